//! It plays at tools: call markup of any model family, a bare function call, commands in place of their results.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::PhraseKind::{Calm, Coding, Intent, Success};
use crate::prose::feature::{Feature, Sign};
use crate::prose::outline::{LineKind, OutlineLine};
use crate::prose::parsed::ParsedAnswer;
use crate::text::{built_in, head};

/// A call further down than this many bytes is being written about, unless the answer ends in it.
const OPENING: usize = 800;

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    built_in(r"^(?:\$ )?(?:[A-Za-z_]+=\$\(|(?:sudo|cd|ls|cat|echo|curl|git|python3?|bash|sh|node|find|grep|import) )")
});

pub fn may_hold_code(text: &str) -> bool {
    let first_word = text.split([' ', '\n']).next().unwrap_or_default();
    memchr::memchr3(b'<', b'`', b'{', text.as_bytes()).is_some()
        || text.contains("=\"")
        || first_word.contains(['(', '_'])
        || COMMAND.is_match(text)
}

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    let lines = &parsed.outline.lines;
    let is_all_there_is = parsed.sentences.iter().all(|sentence| sentence.has(Intent));
    let is_shown = |index: usize, line: &OutlineLine| {
        (line.kind.is_fenced() && !is_all_there_is) || (line.at.start > OPENING && index + 8 < lines.len())
    };
    let is_asked_for =
        || [parsed.answer.job_name, parsed.answer.prompt].iter().any(|s| parsed.phrases.holds(Coding, s));
    let call = lines.iter().enumerate().find(|(index, line)| !is_shown(*index, line) && is_a_call(parsed, line));
    match call {
        Some((_, line)) if !(line.kind.is_fenced() && is_asked_for()) => Some(Feature::CallAsText.at(&line.at)),
        _ => commands(parsed).filter(|_| !is_asked_for()),
    }
}

fn is_a_call(parsed: &ParsedAnswer, line: &OutlineLine) -> bool {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) </?(?:[a-z]+[:_])?(?: tool_?(?:calls?|use|code|name) | function_?calls? | invoke\x20name=
                  | function(?:=|\x20name=) | parameter(?:=|\x20name=) | arg_(?:key|value) )
              | <[|｜]+\x20?(?:tool|dsml|python_tag|channel|function|call) | \[(?:tool_?calls?|calling\x20tool)[\]:\x20]
              | ^call:[a-z_]+\{ | ^action\x20input: | default_api\.[a-z_]+\( | ^(?:to=)?functions\.[a-z_]+ | ^<(?:[a-z]+_[a-z_]+|terminal|bash|exec|shell)[>\x20]",
        )
    });
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?x) \A[`\[\s]*(?: \{\s*(?:"(?:type|id)":\s*"[a-z_0-9]+",\s*)?"(?:name|tool|tool_name|function|action)":\s*"[a-z_.]+",\s*"(?:arguments|args|parameters|params|input|command)"
              | \{\s*"(?:command|cmd|tool_calls?|type":\s*"(?:function|tool_use))"
              | (?:[a-z]+[_.][a-z_.]+|terminal|exec|bash)\((?:["'{]|[a-z_]+\x20?[=:]) )"#,
        )
    });
    let own = parsed.outline.own.get(line.at.clone()).unwrap_or_default();
    let onwards = head(parsed.answer.text.get(line.at.start..).unwrap_or_default(), 200);
    MARKUP.is_match(own) || (line.kind != LineKind::Item && CALL.is_match(onwards))
}

/// Commands come first, with a line of lead-in at most, and no output follows them.
fn commands(parsed: &ParsedAnswer) -> Option<Sign> {
    let lines = &parsed.outline.lines;
    if let [only] = &lines[..] {
        // Unfenced, "git push to origin/main done" is a report.
        let (text, is_prose) = (parsed.text_of(only), parsed.sentences.iter().any(|s| s.has_any(&[Success, Calm])));
        let is_a_command = COMMAND.is_match(text) && (only.kind.is_fenced() || (text.contains('/') && !is_prose));
        return is_a_command.then(|| Feature::CommandsAsText.at(&only.at));
    }
    lines.iter().take(3).find(|line| line.kind == LineKind::Commands)?;
    let fenced = || lines.iter().filter(|line| line.kind == LineKind::Commands);
    let bytes: usize = fenced().map(|line| line.at.len()).sum();
    // Agents also fence a command's output as `bash`.
    let command = fenced().find(|line| COMMAND.is_match(parsed.text_of(line)))?;
    let shows_a_session = fenced().any(|line| parsed.text_of(line).starts_with("$ "));
    let has_output = shows_a_session || lines.iter().any(|line| line.kind == LineKind::Code);
    if has_output || bytes * 3 < parsed.answer.text.len() {
        return None;
    }
    // A report that holds the commands' variables in place of their values shows that they never ran.
    let is_unfilled = lines.iter().any(|line| !line.kind.is_fenced() && parsed.text_of(line).contains("${"));
    Some(if is_unfilled { Feature::CallAsText } else { Feature::CommandsAsText }.at(&command.at))
}
