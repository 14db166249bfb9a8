//! The line with which a report warns its reader.

use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::fitting::{cut_to, joined};
use super::lines::{LinePlace, ReportLine, lines_of};
use super::masthead::{after_the_preamble, holds_a_value, repeats_the_name};
use super::words::undated;
use crate::config::PhraseKind;
use crate::history::Job;
use crate::prose::{Phrases, fold};
use crate::text::{built_in, head};

/// Columns.
const WIDTH: usize = 160;
/// An alarm's word or sign stands within so many bytes of the start of its line.
const OPENING: usize = 24;
/// Columns. A shorter alarm is a caption, and the line below says what it is about.
const SHORTEST_ALARM: usize = 32;
const LINES_UNDER_A_CAPTION: usize = 6;

/// The words of a report that warn.
pub struct AlarmLine {
    pub text: String,
    /// It opens the report, or is marked as grave. Any other may be a mere remark.
    pub is_prominent: bool,
}

/// A monitor may warn in any line, and the gravest counts. Another job's report is an alarm only if it opens as one.
pub fn alarm(report: &str, job: &Job, is_a_monitor: bool, phrases: &Phrases) -> Option<AlarmLine> {
    let lines = lines_of(report);
    let lines = after_the_preamble(&lines, job, phrases);
    let searched = if is_a_monitor { lines.len() } else { 1 };
    let watches_systems = is_a_monitor && phrases.is_a_watcher(job);
    let mut first: Option<AlarmLine> = None;
    for (place, line) in lines.iter().enumerate().take(searched) {
        if watches_systems && let Some(text) = what_is_down(lines, place, phrases) {
            return Some(AlarmLine { text, is_prominent: true });
        }
        let may_outrank = first.as_ref().is_none_or(|first| !first.is_prominent && is_grave(line));
        if !may_outrank || (place > 0 && !is_marked(line, phrases)) || !raises_an_alarm(line, job, phrases) {
            continue;
        }
        let is_weighty = is_grave(line) || (place == 0 && watches_systems);
        if !is_weighty && is_an_aside(line, phrases) {
            continue;
        }
        let Some(text) = with_its_subject(lines, place, job, phrases) else { continue };
        if place == 0 {
            return Some(AlarmLine { text, is_prominent: true });
        }
        first = Some(AlarmLine { text, is_prominent: is_grave(line) });
    }
    first
}

/// Inside a report, "alert" may be a word of any sentence. So an alarm there has a sign, or opens with its word.
fn is_marked(line: &ReportLine, phrases: &Phrases) -> bool {
    let words = fold(line.text.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let mut alarm_words = phrases.find(head(&words, OPENING)).into_iter();
    has_a_sign(line)
        || line.text.contains('🔴')
        || alarm_words.any(|word| word.kind == PhraseKind::Alarm && word.at.start == 0)
}

fn is_grave(line: &ReportLine) -> bool {
    line.text.contains(['🚨', '🆘', '⛔']) || line.text.to_lowercase().contains("critical")
}

/// As in `Proxy, ❌ not running`, or `Overall status: degraded` with the first line below that names trouble.
fn what_is_down(lines: &[ReportLine], place: usize, phrases: &Phrases) -> Option<String> {
    static BAD_STATE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) ^[^\p{L}]* (?: overall(?:\x20(?:status|health))? | (?:system\x20)?status | health | (?:总体|整体|系统)?状态 )
                \s*[:：][^\p{L}0-9]* (?: degraded | unhealthy | critical | down | failing | 异常 | 故障 | 严重 )",
        )
    });
    let line = lines.get(place)?;
    if BAD_STATE.is_match(&line.text) {
        let is_a_reason = |below: &&ReportLine| {
            !is_a_caption(below) && names_a_fault(below, phrases) && !gives_the_all_clear(&below.text, phrases)
        };
        let reason = lines.iter().skip(place + 1).find(is_a_reason);
        let quoted: Vec<ReportLine> = std::iter::once(line).chain(reason).cloned().collect();
        return Some(cut_to(&joined(&quoted), WIDTH));
    }
    let is_crossed_out = line.text.contains('❌') && !line.text.contains('✅') && !counts_none(&line.text);
    let names_an_outage = phrases.holds(PhraseKind::Outage, &line.text) || line.text.contains(" DOWN");
    let is_down = names_an_outage && !phrases.holds(PhraseKind::Recovery, &line.text);
    (is_crossed_out && is_down && !is_a_heading(line)).then(|| cut_to(&line.text, WIDTH))
}

fn is_a_heading(line: &ReportLine) -> bool {
    matches!(line.place, LinePlace::Heading | LinePlace::TableHeader)
}

/// The line below a caption says what it is about.
fn is_a_caption(line: &ReportLine) -> bool {
    line.place != LinePlace::TableRow && (undated(&line.text).width() < SHORTEST_ALARM || !holds_a_value(&line.text))
}

/// The alarm at a place, with what stands under it if it is only a caption. `None` if that shows it to be no alarm.
fn with_its_subject(lines: &[ReportLine], place: usize, job: &Job, phrases: &Phrases) -> Option<String> {
    let line = lines.get(place)?;
    if !is_a_caption(line) {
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
    // In a report whose sections all have a sign, this one may only decorate a title.
    let is_a_section = place > 0 && line.place == LinePlace::Heading && !is_grave(line);
    if is_a_section && !names_trouble(line, phrases) && !names_trouble(first, phrases) && !has_a_sign(first) {
        return None;
    }
    let mut quoted = vec![line.clone(), first.clone()];
    if first.text.ends_with([':', '：']) || (first.is_set_off && !has_a_fact(first)) {
        quoted.extend(below.next().cloned());
    }
    Some(cut_to(&joined(&quoted), WIDTH))
}

/// By its words, and not only by a sign.
fn names_trouble(line: &ReportLine, phrases: &Phrases) -> bool {
    let words: String = line.text.chars().filter(|c| c.is_alphanumeric() || c.is_ascii()).collect();
    phrases.may_hold_a_cue(&words) || phrases.holds_any(&[PhraseKind::Alarm, PhraseKind::Outage], &words)
}

/// Stricter than `names_trouble`, which also takes "no errors" for trouble.
fn names_a_fault(line: &ReportLine, phrases: &Phrases) -> bool {
    use PhraseKind::{Alarm, Failure, Inability, Negation, Outage, Trouble};
    let found = phrases.find(&fold(&line.text));
    let mut undenied = found.iter().take_while(|found| found.kind != Negation);
    undenied.any(|found| matches!(found.kind, Alarm | Failure | Inability | Outage | Trouble))
}

/// As in `⚠️ over 80%, 🚨 over 95%`: it says what the signs would mean.
fn is_a_legend(line: &ReportLine) -> bool {
    static LEGEND: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) ^[^\p{L}0-9]* (?: (?:(?:alert|warning|critical)\x20)? (?: thresholds? | legend | levels? )
                | (?:告警|预警|警告|报警)?(?: 阈值 | 规则 | 条件 ) | 图例 ) \s*[:：,]",
        )
    });
    let levels = ['🟢', '🟡', '🔴', '⚠', '🚨'].into_iter().filter(|sign| line.text.contains(*sign)).count();
    LEGEND.is_match(&line.text) || (levels > 1 && line.text.matches(['>', '<', '≥', '≤']).count() > 1)
}

fn has_a_sign(line: &ReportLine) -> bool {
    line.text.contains(['⚠', '❌', '🚨', '❗', '‼', '⛔', '🆘'])
}

/// A note, a tip or a disclaimer, or a setback that cost nothing.
fn is_an_aside(line: &ReportLine, phrases: &Phrases) -> bool {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) ^[^\p{L}0-9]* (?: (?: notes? | tips? | reminder | disclaimer | caveats? | nota | hinweis )(?-u:\b)
                | 注[:：] | 注意事项 | 备注 | 说明 | \p{Han}{0,4}提示 | 免责 | 声明 | 反思 | 建议 | 以上 | 仅供 )",
        )
    });
    LABEL.is_match(&line.text)
        || (phrases.holds(PhraseKind::Contrast, &line.text) && phrases.holds(PhraseKind::Success, &line.text))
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
    if line.place == LinePlace::TableHeader || is_source_code || is_a_legend(line) || counts_none(&line.text) {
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
    // A red dot also marks top news, a priority or a loss. Only beside a system's state is it a warning by itself.
    let is_a_mere_dot = line.text.contains('🔴')
        && !has_a_sign(line)
        && !names_trouble(line, phrases)
        && (is_a_caption(line) || !phrases.is_a_watcher(job));
    let is_over = line.text.contains('✅') || phrases.holds(PhraseKind::Recovery, head(&line.text, 2 * OPENING));
    !is_denied && !is_its_title && !is_a_price && !is_a_mere_dot && !is_over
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
