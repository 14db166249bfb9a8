//! The line with which a report warns its reader.

use unicode_width::UnicodeWidthStr;

use super::fitting::{cut_to, joined};
use super::lines::{LinePlace, ReportLine, lines_of};
use super::masthead::{after_the_preamble, holds_a_value, repeats_the_name};
use super::words::undated;
use crate::config::PhraseKind;
use crate::history::Job;
use crate::prose::{Phrases, fold};
use crate::text::head;

/// Columns.
const WIDTH: usize = 160;
/// An alarm's word or sign stands within so many bytes of the start of its line.
const OPENING: usize = 24;
/// Columns. A shorter alarm is a caption, and the line below says what it is about.
const SHORTEST_ALARM: usize = 32;
const LINES_UNDER_A_CAPTION: usize = 6;

/// A monitor may warn in any line. Another job's report is an alarm only if it opens as one.
pub fn alarm(report: &str, job: &Job, is_a_monitor: bool, phrases: &Phrases) -> Option<String> {
    let lines = lines_of(report);
    let lines = after_the_preamble(&lines, job, phrases);
    let searched = if is_a_monitor { lines.len() } else { 1 };
    let place = lines.iter().take(searched).position(|line| raises_an_alarm(line, job, phrases))?;
    let line = &lines[place];
    let is_a_caption = undated(&line.text).width() < SHORTEST_ALARM || !holds_a_value(&line.text);
    if !is_a_caption {
        return Some(cut_to(&line.text, WIDTH));
    }
    let mut below = lines.iter().skip(place + 1).filter(|below| below.place != LinePlace::TableHeader);
    let Some(first) = below.next() else { return Some(cut_to(&line.text, WIDTH)) };
    // Under a caption, a table's healthy rows may stand above the one that is meant.
    let says_too_little = !has_a_fact(first) || gives_the_all_clear(&first.text, phrases);
    if says_too_little
        && !raises_an_alarm(first, job, phrases)
        && let Some(meant) = below.clone().take(LINES_UNDER_A_CAPTION).find(|below| is_an_alarming_row(below, phrases))
    {
        return Some(cut_to(&joined(&[line.clone(), meant.clone()]), WIDTH));
    }
    // As in "Warnings" above "None".
    if gives_the_all_clear(&first.text, phrases) && !raises_an_alarm(first, job, phrases) {
        return None;
    }
    // A red dot above a heading decorates a title.
    if first.place == LinePlace::Heading && !phrases.holds(PhraseKind::Alarm, &line.text.replace('🔴', "")) {
        return None;
    }
    let mut quoted = vec![line.clone(), first.clone()];
    if first.text.ends_with([':', '：']) || (first.is_set_off && !has_a_fact(first)) {
        quoted.extend(below.next().cloned());
    }
    Some(cut_to(&joined(&quoted), WIDTH))
}

fn is_an_alarming_row(line: &ReportLine, phrases: &Phrases) -> bool {
    has_a_fact(line) && phrases.holds(PhraseKind::Alarm, &line.text) && !gives_the_all_clear(&line.text, phrases)
}

fn has_a_fact(line: &ReportLine) -> bool {
    holds_a_value(&line.text) || undated(&line.text).contains(|c: char| c.is_ascii_digit())
}

fn raises_an_alarm(line: &ReportLine, job: &Job, phrases: &Phrases) -> bool {
    // A script that the answer shows may hold the words of an alarm.
    let is_source_code = line.text.starts_with("echo ") || line.text.contains("${");
    if line.place == LinePlace::TableHeader || is_source_code || counts_none(&line.text) {
        return false;
    }
    let opening = fold(head(&line.text, OPENING));
    let found = phrases.find(&opening);
    let Some(alarm) = found.iter().position(|found| found.kind == PhraseKind::Alarm) else { return false };
    let is_denied = found.iter().take(alarm).any(|found| found.kind == PhraseKind::Negation);
    // A job called "Price alert" says "alert" in every title.
    let is_its_title = phrases.holds(PhraseKind::Alarm, &job.name) && repeats_the_name(line, job);
    // Where a rise is shown in red, a red dot beside a figure is a quotation.
    let is_a_price = line.text.contains('🔴') && line.text.contains(['+', '↑', '📈', '涨']);
    let is_over = line.text.contains('✅') || phrases.holds(PhraseKind::Recovery, head(&line.text, 2 * OPENING));
    !is_denied && !is_its_title && !is_a_price && !is_over
}

/// As in `Warnings: 0` or `0 critical`, or in the row `Warnings, 0` of a table.
fn counts_none(text: &str) -> bool {
    if text.ends_with(", 0") {
        return true;
    }
    let value = text.split_once([':', '：']).map_or(text, |(_, value)| value);
    let value = value.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let first_word = value.split(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    ["0", "none", "无", "暂无"].contains(&first_word)
}

fn gives_the_all_clear(text: &str, phrases: &Phrases) -> bool {
    counts_none(text) || text.contains('✅') || phrases.holds(PhraseKind::Calm, text)
}
