//! A program's error, shown as the program wrote it: in an agent's answer, or among a script's lines.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::JobRole;
use crate::config::PhraseKind::{Failure, Inability, Recovery};
use crate::history::Kind;
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::states;
use crate::prose::outline::{LineKind, OutlineLine};
use crate::prose::parsed::{OtherContent, ParsedAnswer};
use crate::text::built_in;

/// In lines.
const OPENING: usize = 8;

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    let answer = parsed.answer;
    // `script-error` tells a script's own stack trace from one that it found in a log.
    if answer.author == Kind::Script && (answer.text.contains("Traceback") || answer.text.contains("\n    at ")) {
        return None;
    }
    let excused = (answer.excused)();
    let is_excused =
        |line: &OutlineLine| excused.iter().any(|range| range.start < line.at.end && line.at.start < range.end);
    let mut lines = parsed.outline.lines.iter().enumerate().filter(|(_, line)| line.kind != LineKind::Commands);
    let is_a_fenced_warning = |line: &OutlineLine| {
        let words = parsed.text_of(line).strip_prefix(['⚠', '❌']).filter(|_| line.kind == LineKind::Code);
        words.is_some_and(|words| parsed.phrases.holds_any(&[Failure, Inability], words))
    };
    let is_an_error = |line: &OutlineLine| holds_an_error(parsed.text_of(line)) || is_a_fenced_warning(line);
    let (index, line) = lines.find(|(_, line)| is_an_error(line) && !is_excused(line))?;
    let mut later = parsed.sentences.iter().filter(|sentence| (index..=index + 2).contains(&sentence.line));
    if parsed.has_mended || later.any(|sentence| states(sentence, Recovery)) {
        return None;
    }
    // A script that logs its own error and goes on has lost a step, however long its log.
    if answer.author == Kind::Script && parsed.other_content == OtherContent::Report && !parsed.speaks_of_others {
        return Some(Feature::StepFailed.at(&line.at));
    }
    // A script that watches prices has nobody else's exceptions to print.
    if answer.author == Kind::Script && answer.role == JobRole::Monitor && !answer.watches_systems {
        return Some(Feature::OwnFailure.at(&line.at));
    }
    // Deep in a report, it is an illustration.
    (parsed.other_content != OtherContent::Report || index < OPENING).then(|| Feature::RelayedError.at(&line.at))
}

pub fn holds_an_error(text: &str) -> bool {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?xm) ^Traceback | ^[A-Za-z_.]*(?:Error|Exception):\x20 | ^(?:[Ff]atal|error):\x20[^0-9] | ^[Uu]sage:\x20[!-~]+\x20[\[<-]
              # A log's level, after its time.
              | ^[-0-9:.,TZ+\x20\[\]]*(?:ERROR|FATAL)[\]:\x20]
              | "error":\x20?(?:"[^"]|\{) | "(?:ok|success)":\x20?false | "status":\x20?(?:[45][0-9][0-9]|"(?:error|failed))
              | Permission\x20denied | command\x20not\x20found | No\x20such\x20file\x20or | \[Errno\x20 | urlopen\x20error
              # What Python and JavaScript print for an exception that was caught.
              | object\x20(?:has\x20no\x20attribute|is\x20not\x20[a-z]+ble) | index\x20out\x20of\x20range | No\x20module\x20named
              | '\x20is\x20not\x20defined | Expecting\x20value:\x20line | Cannot\x20read\x20propert | Max\x20retries\x20exceeded"#,
        )
    });
    ERROR.is_match(text)
}
