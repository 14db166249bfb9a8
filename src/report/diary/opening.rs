//! The first words of a report that are worth reading.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthChar;

use crate::config::PhraseKind;
use crate::history::{Job, Kind};
use crate::prose::Phrases;
use crate::text::{built_in, excerpt, head};

/// Bytes of a report in which its opening is sought.
pub const READ: usize = 4_000;
/// Columns: about two lines on a phone.
const WIDTH: usize = 80;
/// A title is no longer than this, in characters.
const TITLE: usize = 70;

/// A line without its markup.
struct Row {
    text: String,
    /// A heading, or a line that opens in bold or with a symbol.
    is_set_off: bool,
    follows_a_rule: bool,
    /// It names a table's columns.
    is_a_header: bool,
}

fn rows(report: &str) -> Vec<Row> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"^(?:#{1,6} |[>*+•-] |```\w*)+|\*+|`|[━─═]{2,}|[=_-]{3,}|</?[a-z]{1,6}>|^:[a-z_]{3,30}: |\]\(https?:[^)]*\)",
        )
    });
    let (mut rows, mut follows_a_rule) = (Vec::<Row>::new(), false);
    for line in head(report.trim_start(), READ).lines().map(str::trim).filter(|line| !line.is_empty()) {
        let bare = MARKUP.replace_all(&line.replace("](http", "]](http"), "").into_owned();
        let text = match bare.strip_prefix('|') {
            Some(cells) => cells.split_terminator('|').map(str::trim).collect::<Vec<_>>().join(", "),
            None => bare.trim().trim_matches('_').replace('|', "·"),
        };
        if text.chars().any(|c| c.is_alphanumeric() || c.width() == Some(2)) && !line.starts_with("MEDIA:") {
            let is_set_off = !line.starts_with(char::is_alphanumeric) && !line.starts_with("- ");
            rows.push(Row { text, is_set_off, follows_a_rule, is_a_header: false });
            follows_a_rule = false;
        } else if let Some(above) = rows.last_mut().filter(|_| line.starts_with('|')) {
            above.is_a_header = true;
        } else {
            follows_a_rule = true;
        }
    }
    rows
}

/// How many rows an agent spent talking to itself, or announcing its report.
fn preamble(rows: &[Row], job: &Job, phrases: &Phrases) -> usize {
    const LONGEST: usize = 16;
    if job.kind == Kind::Script || rows.first().is_none_or(|row| row.is_set_off && !is_chatter(row, phrases)) {
        return 0;
    }
    let early = || rows.iter().enumerate().take(LONGEST).skip(1);
    let has_chatter = |end: usize| rows[..end].iter().any(|row| is_chatter(row, phrases));
    let title = early().find(|(_, row)| row.is_set_off && names(row, job)).map(|(place, _)| place);
    let rule = early().find(|(_, row)| row.follows_a_rule).map(|(place, _)| place).filter(|rule| has_chatter(*rule));
    let chatter = rows.iter().take(rows.len() - 1).take_while(|row| is_chatter(row, phrases)).count();
    title.into_iter().chain(rule).min().unwrap_or(chatter)
}

fn is_chatter(row: &Row, phrases: &Phrases) -> bool {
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
    READY.is_match(&row.text) || phrases.holds(PhraseKind::Intent, &row.text)
}

/// Its words, or its pairs of characters where a script has no spaces.
fn pieces(text: &str) -> HashSet<String> {
    let mut pieces = HashSet::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() > 1) {
        if word.chars().any(|c| c.width() == Some(2)) {
            pieces.extend(word.chars().zip(word.chars().skip(1)).map(|(a, b)| format!("{a}{b}")));
        } else {
            pieces.insert(word.to_owned());
        }
    }
    pieces
}

/// Whether a row is a title that repeats most of its job's name.
fn names(row: &Row, job: &Job) -> bool {
    let name = pieces(&job.name);
    undated(&row.text).chars().count() <= TITLE && 2 * name.intersection(&pieces(&row.text)).count() > name.len()
}

/// The report from its title on.
pub fn of(report: &str, job: &Job, phrases: &Phrases) -> String {
    let rows = rows(report);
    joined(rows[preamble(&rows, job, phrases)..].iter()).unwrap_or_else(|| excerpt(report, WIDTH))
}

/// The same without a greeting, and the titles and dates that the job's name, or its `previous` report, has too.
pub fn news(report: &str, job: &Job, previous: Option<&str>, phrases: &Phrases) -> String {
    const MOST_TITLES: usize = 4;
    let (rows, earlier) = (rows(report), rows(previous.unwrap_or_default()));
    let usual: HashSet<String> = earlier.iter().map(|row| undated(&row.text)).collect();
    let rows = &rows[preamble(&rows, job, phrases)..];
    let rows = &rows[progress(rows, job, phrases)..];
    let is_a_title = |row: &&Row| {
        let rest = undated(&row.text);
        let (is_dated, has_figures) = (rest != row.text, rest.contains(|c: char| c.is_ascii_digit()));
        let is_a_caption = (row.is_set_off || is_dated) && rest.chars().count() <= TITLE && !holds_a_value(&rest);
        let is_a_byline = is_bracketed(&row.text) && (is_dated || usual.contains(&rest));
        let is_a_label = usual.contains(&rest) && labels_the_job(&rest, job);
        let is_only_a_date = is_dated && rest.chars().filter(|c| c.is_alphanumeric()).count() < 6;
        let is_a_masthead = is_dated && !pieces(&job.name).is_disjoint(&pieces(&rest)) && !has_figures;
        let is_usual = usual.contains(&rest) && (is_dated || !has_figures);
        let is_known = is_a_masthead || is_usual || (!has_figures && names(row, job));
        let tells_of_trouble = || phrases.may_hold_a_cue(&rest) || phrases.holds(PhraseKind::Alarm, &rest);
        let only_greets = after_a_greeting(&rest).is_some_and(|more| is_usual || is_an_address(more));
        let says_nothing = (is_a_caption && is_known) || is_a_byline || is_a_label || only_greets;
        row.is_a_header || is_only_a_date || (says_nothing && !tells_of_trouble())
    };
    let titles = rows.iter().take(MOST_TITLES.min(rows.len().saturating_sub(1))).take_while(is_a_title).count();
    // A byline under the title closes the masthead: a heading below it says what its rows are about.
    let titles = (1..titles).find(|place| is_bracketed(&rows[*place].text)).map_or(titles, |byline| byline + 1);
    joined(rows[titles..].iter().filter(|row| !row.is_a_header)).unwrap_or_else(|| excerpt(report, WIDTH))
}

/// How many rows a script spent announcing its steps, as in `Copying...`, before one that tells a result.
fn progress(rows: &[Row], job: &Job, phrases: &Phrases) -> usize {
    let is_a_step = |row: &Row| {
        (row.text.ends_with("...") || row.text.ends_with('…'))
            && row.text.chars().count() <= TITLE
            && !phrases.may_hold_a_cue(&row.text)
            && !phrases.holds(PhraseKind::Alarm, &row.text)
    };
    if job.kind == Kind::Script { rows.iter().position(|row| !is_a_step(row)).unwrap_or(0) } else { 0 }
}

/// What follows the greeting with which a row opens.
fn after_a_greeting(text: &str) -> Option<&str> {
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
    pieces(words).len() <= 3 && !words.contains(|c: char| c.is_numeric() || ".!:。！：".contains(c))
}

fn is_bracketed(text: &str) -> bool {
    let inside = text.strip_prefix(['(', '（']).and_then(|text| text.strip_suffix([')', '）']));
    inside.is_some_and(|inside| inside.chars().count() <= TITLE && !inside.contains([')', '）']))
}

/// As in `Report: Tide table`: most words of the value are the job's name.
fn labels_the_job(text: &str, job: &Job) -> bool {
    let value = pieces(text.split_once([':', '：']).map_or("", |(_, value)| value));
    let name = pieces(&job.name);
    let shared = name.intersection(&value).count();
    2 * shared > name.len() && 3 * shared > 2 * value.len() && !text.contains(|c: char| c.is_ascii_digit())
}

/// As in `Status: all well`, or any whole sentence.
fn holds_a_value(text: &str) -> bool {
    let value = text.split_once([':', '：']).map_or("", |(_, value)| value);
    text.ends_with(['.', '。']) || value.contains(|c: char| c.is_alphanumeric() && !c.is_uppercase())
}

fn undated(text: &str) -> String {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x) (?:\p{L}{3,12},\x20|\p{Lu}\p{L}{1,6}(?:day|dag|tag)\x20)?
                (?: [0-9]{1,2}\.?\x20(?:de\x20)?\p{L}{3,10},?\x20(?:de\x20)?20[0-9]{2}
                  | \p{Lu}\p{L}{2,9}\x20[0-9]{1,2}(?:st|nd|rd|th)?,?\x20+20[0-9]{2}
                  | [0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}T? )
              | (?:[0-9]{4}\x20?年\x20?)?[0-9]{1,2}\x20?月\x20?[0-9]{1,2}\x20?日 | (?:星期|周)[一二三四五六日天]
              | 第[0-9]{1,2}周
              | (?:\p{Lu}\p{Ll}{2}\x20+){2}[0-9]{1,2}\x20[0-9:]{8}\x20[A-Z]{3,4}\x20[0-9]{4}
              | [0-9]{1,2}:[0-9]{2}(?::[0-9.]{2,9})?(?:[+-][0-9:]{5}|\x20?[A-Z]{1,4}(?-u:\b))? | (?:UTC|GMT)[+-][0-9]+
              | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(?:,?\x20\p{Lu}\p{L}{2,9}\x20[0-9]{1,2}(?-u:\b))?",
        )
    });
    DATE.replace_all(text, "").into_owned()
}

fn joined<'a>(mut rows: impl Iterator<Item = &'a Row>) -> Option<String> {
    let mut joined = rows.next()?.text.clone();
    for row in rows {
        let runs_on = joined.ends_with(['.', ':', '!', '?', ',', '{', '[', '。', '：', '，']);
        joined += if runs_on { " " } else { " · " };
        joined += &row.text;
    }
    let mut width = 0;
    let fitting = joined.chars().take_while(|c| {
        width += c.width().unwrap_or(0);
        width <= WIDTH
    });
    Some(excerpt(&joined, fitting.count()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    fn tides() -> (Job, Phrases) {
        (Job { name: "Tide table".into(), ..Job::new(0, "j".into(), Kind::Agent) }, Phrases::new(&Config::default()))
    }

    #[test]
    fn an_opening_is_the_report_without_markup_or_preamble() {
        let (job, phrases) = tides();
        for (report, opening) in [
            ("# **Prices**\n\n---\n- tea: `3`\n- rice is up.\nNo more", "Prices · tea: 3 · rice is up. No more"),
            ("| Tea | Price |\n|--|--:|\n| green | 3 |", "Tea, Price · green, 3"),
            ("✅", "✅"),
            ("The gauges agree.\nLet me write it up.\n\n---\n\nHigh water 14:32", "High water 14:32"),
            ("Alle Pegel gelesen.\n\n## Tide table\nFlut 14:32", "Tide table · Flut 14:32"),
            ("以下是今天的报告：\n\n高潮 14:32", "高潮 14:32"),
            ("The pier is closed.\n\n---\n\n# Sources", "The pier is closed. Sources"),
            ("Let me know of any change.", "Let me know of any change."),
        ] {
            assert_eq!(of(report, &job, &phrases), opening);
        }
        assert_eq!(of(&"好".repeat(100), &job, &phrases).chars().count(), 40);
    }

    #[test]
    fn news_starts_below_the_usual_titles() {
        let (job, phrases) = tides();
        let previous = Some("# Tide table, Monday, October 5, 2026\n## Harbour\n✅ Gauge: working\nHigh water 3.9 m");
        for (report, expected) in [
            ("# Tide table, Tuesday, October 6, 2026\n## Harbour\nHigh water 4.1 m", "High water 4.1 m"),
            ("# Storm surge tonight\nStay away", "Storm surge tonight · Stay away"),
            ("✅ Gauge: working\nHigh water 4.1 m", "✅ Gauge: working · High water 4.1 m"),
            ("# Tide table failed\nTry later", "Tide table failed · Try later"),
            ("# Tide table", "Tide table"),
        ] {
            assert_eq!(news(report, &job, previous, &phrases), expected);
        }
    }

    #[test]
    fn news_starts_below_a_greeting_or_a_masthead() {
        let (job, phrases) = tides();
        let previous = Some("Good morning, all. It is Monday, October 5.\nHigh water 3.9 m");
        let news = |first: &str| news(&format!("{first}\nHigh water 4.1 m"), &job, previous, &phrases);
        for first in [
            "☀️ GOOD MORNING",
            "Hello, Ana!",
            "早上好！",
            "Good morning, all. It is Tuesday, October 6.",
            "🌊 TIDES — Saturday, October 3rd, 2026 — table",
            "📋 Tide table · 第41周",
        ] {
            assert_eq!(news(first), "High water 4.1 m", "{first}");
        }
        for first in ["Good morning! Pier closed.", "Hello, the north pier is closed.", "Hi, gauge failed", "High tide"]
        {
            assert!(news(first).starts_with(first), "{first}");
        }
    }

    #[test]
    fn news_starts_below_a_label_a_byline_and_a_scripts_steps() {
        let (job, phrases) = tides();
        let script = Job { kind: Kind::Script, ..job };
        let previous = Some("Output: Tide table\n(id: tides)\n# North pier\nHigh water 3.9 m");
        for (report, expected) in [
            ("Output: Tide table\n(id: tides)\n-----\nHigh water 4.1 m", "High water 4.1 m"),
            ("# Tide table\n(id: tides)\n# North pier\n4.1 m", "North pier · 4.1 m"),
            ("(made 2026-10-06 06:00 in Brest)\nHigh water 4.1 m", "High water 4.1 m"),
            ("(the north gauge is new)\nHigh water 4.1 m", "(the north gauge is new) · High water 4.1 m"),
            ("Withdrawn: Tide table\nAsk the pilot", "Withdrawn: Tide table · Ask the pilot"),
            ("Reading gauges...\n→ north...\nHigh water 4.1 m", "High water 4.1 m"),
            ("Gauge failed, retrying...\nHigh water 4.1 m", "Gauge failed, retrying... High water 4.1 m"),
            ("Reading gauges...", "Reading gauges..."),
        ] {
            assert_eq!(news(report, &script, previous, &phrases), expected);
        }
    }
}
