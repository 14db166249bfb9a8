//! What stands above a report's content: the agent's talk to itself, titles, dates and a greeting.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::lines::{LinePlace, ReportLine};
use super::words::{undated, words_of};
use crate::config::PhraseKind;
use crate::history::{Job, Kind};
use crate::prose::Phrases;
use crate::text::built_in;

/// A title is no longer than this, in characters.
const TITLE: usize = 70;
const LONGEST_PREAMBLE: usize = 16;
const MOST_TITLES: usize = 4;

/// The report from its title on, without what an agent said to itself or to announce it.
pub fn after_the_preamble<'a>(lines: &'a [ReportLine], job: &Job, phrases: &Phrases) -> &'a [ReportLine] {
    let Some(first) = lines.first() else { return lines };
    if job.kind == Kind::Script || (first.is_set_off && !is_chatter(first, phrases)) {
        return lines;
    }
    let mut has_chattered = is_chatter(first, phrases);
    for (place, line) in lines.iter().enumerate().take(LONGEST_PREAMBLE).skip(1) {
        if (line.is_set_off && repeats_the_name(line, job)) || (line.follows_a_rule && has_chattered) {
            return &lines[place..];
        }
        has_chattered |= is_chatter(line, phrases);
    }
    let chatter = lines.iter().take(lines.len() - 1).take_while(|line| is_chatter(line, phrases)).count();
    &lines[chatter..]
}

/// The report's content. `earlier` are the lines of the job's earlier reports, which show its usual titles.
pub fn after_the_titles<'a>(
    lines: &'a [ReportLine],
    earlier: &[ReportLine],
    job: &Job,
    phrases: &Phrases,
) -> &'a [ReportLine] {
    let usual: HashSet<String> = earlier.iter().map(|line| undated(&line.text)).collect();
    let mut lines = after_the_preamble(lines, job, phrases);
    if job.kind == Kind::Script {
        let steps = lines.iter().position(|line| !announces_a_step(line, phrases)).unwrap_or(0);
        lines = &lines[steps..];
    }
    let candidates = lines.iter().take(MOST_TITLES.min(lines.len().saturating_sub(1)));
    let titles = candidates.take_while(|line| is_a_title(line, &usual, job, phrases)).count();
    // A byline under the title closes the masthead: a heading below it says what its lines are about.
    match (1..titles).find(|place| is_bracketed(&lines[*place].text)) {
        Some(byline) => &lines[byline + 1..],
        None => &lines[titles..],
    }
}

fn is_a_title(line: &ReportLine, usual: &HashSet<String>, job: &Job, phrases: &Phrases) -> bool {
    let text = undated(&line.text);
    let is_dated = text != line.text;
    let is_only_a_date = is_dated && text.chars().filter(|c| c.is_alphanumeric()).count() < 6;
    if line.place == LinePlace::TableHeader || is_only_a_date {
        return true;
    }
    if tells_of_trouble(&text, phrases) {
        return false;
    }
    let has_figures = text.contains(|c: char| c.is_ascii_digit());
    let is_usual = usual.contains(&text) && (is_dated || !has_figures);
    if after_a_greeting(&text).is_some_and(|rest| is_usual || is_an_address(rest)) {
        return true;
    }
    let is_a_byline = is_bracketed(&line.text) && (is_dated || usual.contains(&text));
    if is_a_byline || (usual.contains(&text) && labels_the_job(&text, job)) {
        return true;
    }
    let is_a_caption = (line.is_set_off || is_dated) && text.chars().count() <= TITLE && !holds_a_value(&text);
    let shares_a_word = !words_of(&job.name).is_disjoint(&words_of(&text));
    let names_the_job = !has_figures && ((is_dated && shares_a_word) || repeats_the_name(line, job));
    is_a_caption && (is_usual || names_the_job)
}

fn tells_of_trouble(text: &str, phrases: &Phrases) -> bool {
    phrases.may_hold_a_cue(text) || phrases.holds(PhraseKind::Alarm, text)
}

/// As a script's `Copying...` does.
fn announces_a_step(line: &ReportLine, phrases: &Phrases) -> bool {
    let trails_off = line.text.ends_with("...") || line.text.ends_with('…');
    trails_off && line.text.chars().count() <= TITLE && !tells_of_trouble(&line.text, phrases)
}

/// Whether a line is short, and holds most of its job's name.
pub fn repeats_the_name(line: &ReportLine, job: &Job) -> bool {
    let name = words_of(&job.name);
    undated(&line.text).chars().count() <= TITLE && 2 * name.intersection(&words_of(&line.text)).count() > name.len()
}

/// Whether an agent is talking to itself, or announcing its report.
pub fn is_chatter(line: &ReportLine, phrases: &Phrases) -> bool {
    static READY: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) (?:^|[.!—]\x20) (?:now\x20)?
                (?: i(?:\x20now)?(?:\x20have|'ve\x20(?:got|gathered|collected))\x20(?:all|enough|everything|sufficient|the|a|what)\b
                  | (?:here(?:'s|’s|\x20is|\x20are)|below\x20is|aquí|aqui|voici|hier\x20ist|berikut|вот|dưới\x20đây)\b.{0,80}:$
                  | all\x20(?:the\x20)?(?:data|sources|information)\b.{0,30}(?:collected|gathered|fetched|ready|in\x20hand)
                  | (?:compiling|composing|writing|generating)\x20 )
              | (?:以下|下面)[是为].*[：:]$ | ^.{0,12}(?:数据|资料|信息|素材).{0,8}(?:齐|收集完|获取完|采集完|足够|充足)",
        )
    });
    READY.is_match(&line.text) || phrases.holds(PhraseKind::Intent, &line.text)
}

/// What follows the greeting with which a line opens.
pub fn after_a_greeting(text: &str) -> Option<&str> {
    static GREETING: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) ^[^\p{L}0-9]*
                (?: (?: good\x20(?:morning|afternoon|evening) | hello | hi | halo | hola | olá | bom\x20dia | bonjour
                      | buenos\x20días | guten\x20(?:morgen|tag|abend) | доброе\x20утро )\b
                  | 早上好 | 早安 | 晚上好 | صباح\x20(?:الخير|النور) | مساء\x20الخير )",
        )
    });
    text.get(GREETING.find(text)?.end()..)
}

/// As in `, Ana!`: a name or nothing, and no sentence after it.
fn is_an_address(text: &str) -> bool {
    let words = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    words_of(words).len() <= 3 && !words.contains(|c: char| c.is_numeric() || ".!:。！：".contains(c))
}

fn is_bracketed(text: &str) -> bool {
    let inside = text.strip_prefix(['(', '（']).and_then(|text| text.strip_suffix([')', '）']));
    inside.is_some_and(|inside| inside.chars().count() <= TITLE && !inside.contains([')', '）']))
}

/// As in `Report: Tide table`: most words of the value are the job's name.
fn labels_the_job(text: &str, job: &Job) -> bool {
    let value = words_of(text.split_once([':', '：']).map_or("", |(_, value)| value));
    let name = words_of(&job.name);
    let shared = name.intersection(&value).count();
    2 * shared > name.len() && 3 * shared > 2 * value.len() && !text.contains(|c: char| c.is_ascii_digit())
}

/// As in `Status: all well`, or any whole sentence.
pub fn holds_a_value(text: &str) -> bool {
    let value = text.split_once([':', '：']).map_or("", |(_, value)| value);
    text.ends_with(['.', '。']) || value.contains(|c: char| c.is_alphanumeric() && !c.is_uppercase())
}
