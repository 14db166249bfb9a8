//! `cronaudit.toml`: parsed strictly, and resolved into the rules for each job.
//!
//! A *section* is a table as the user wrote it, such as one `[[job]]`. `JobRules` is what holds for one job once every
//! section that matches it has been applied. With `match = "*"` and then `match = "crawl-*"`, the job `crawl-news` gets
//! the keys of both, and the later section wins where they differ.

mod alert;
mod compare;
mod job;
mod keywords;
mod metric;
mod pattern_count;
mod phrase_kind;
mod price;
mod quiet_hours;
mod threshold;
mod values;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use chrono::NaiveDate;
use serde::Deserialize;

pub use alert::{Alert, AlertKeys, Condition, FEWEST_RUNS, GroupBy, InARow, Pacing, Side};
pub use compare::CompareLimits;
pub use job::{Expect, JobRole, JobRules, JobSection};
pub use keywords::{KeywordsSection, Veto};
pub use metric::{Metric, Unit};
pub use phrase_kind::PhraseKind;
pub use price::{Price, fill_in_cost};
pub use quiet_hours::QuietHours;
pub use threshold::{Amount, Repeat, Threshold, Window};
pub use values::{Duration, JobPattern, Parsed, Pattern};

use crate::history::Job;
use crate::say::Lang;
use crate::time::{MINUTE, Zone};

const USUAL_TOLERANCE: f64 = 90.0 * MINUTE;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The language of reports, unless `--lang` names one.
    pub lang: Lang,
    /// The zone of times that carry none, where the source does not tell.
    pub source_timezone: Option<Parsed<Zone>>,
    /// How to read `02/03/2026`, where the file does not tell.
    pub date_order: Option<DateOrder>,
    pub keywords: KeywordsSection,
    /// Additions to the built-in phrase lists.
    pub phrases: BTreeMap<PhraseKind, Vec<String>>,
    pub job: Vec<JobSection>,
    pub ack: Vec<Ack>,
    pub price: Vec<Price>,
    pub compare: CompareLimits,
    #[serde(deserialize_with = "alert::distinct")]
    pub alert: Vec<Alert>,
    /// An incident that lasts longer deserves an alert.
    tolerance: Option<Duration>,
    quiet_hours: Option<Parsed<QuietHours>>,
}

/// Which of day, month and year comes first in a written date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    #[serde(alias = "DMY")]
    Dmy,
    #[serde(alias = "MDY")]
    Mdy,
    #[serde(alias = "YMD")]
    Ymd,
}

impl DateOrder {
    pub const ALL: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
}

/// Quiets one cause up to and including a day.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ack {
    #[serde(deserialize_with = "values::cause_id")]
    pub cause: String,
    #[serde(deserialize_with = "values::date")]
    pub until: NaiveDate,
}

impl Config {
    /// The rules that `replay` and `tune` offer besides the config's. The first is the default policy of `alert`.
    pub fn presets(&self) -> Result<Vec<Alert>> {
        let default = AlertKeys {
            name: Some("default".to_owned()),
            metric: Some(Metric::Trouble),
            above: Some(Threshold::Fixed(Amount::Seconds(self.tolerance()))),
            ..AlertKeys::default()
        };
        let mut presets = vec![Alert::try_from(default).map_err(|fault| anyhow!(fault))?];
        presets.extend(Config::parse(include_str!("presets.toml"), "presets")?.alert);
        Ok(presets)
    }

    /// The seconds that a blip may last.
    pub fn tolerance(&self) -> f64 {
        self.tolerance.map_or(USUAL_TOLERANCE, |tolerance| tolerance.0)
    }

    /// The same for one job, to which a rule on `trouble` may give its own. The last such rule wins.
    pub fn tolerance_of(&self, job: &Job) -> f64 {
        let own = self.alert.iter().rev().filter(|rule| rule.watches(job)).find_map(Alert::tolerance);
        own.unwrap_or(self.tolerance())
    }

    pub fn quiet_hours(&self) -> Option<QuietHours> {
        self.quiet_hours.map(|hours| hours.0)
    }

    pub fn rules_for(&self, job: &Job) -> JobRules {
        JobRules::new(&self.keywords, &self.job, job)
    }

    /// Parses the text of the file `name`. An error gives the line and, for a misspelt key, the nearest valid one.
    pub fn parse(text: &str, name: &str) -> Result<Config> {
        Config::parse_with_checks(text, name, |_| Ok(()))
    }

    /// Also has each code under `ignore` vetted, by a caller that knows the checks.
    pub fn parse_with_checks(text: &str, name: &str, vet: impl Fn(&str) -> Result<(), String>) -> Result<Config> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let line_at = |offset: usize| {
            let line = crate::text::head(text, offset).matches('\n').count();
            (line + 1, text.lines().nth(line).unwrap_or_default())
        };
        let mistake = |(line, written): (usize, &str), cause: String| {
            anyhow!("{name}, line {line}: {cause}\n    {}", crate::text::excerpt(written, 120))
        };
        pattern_count::vet(text).map_err(|cause| anyhow!("{name}: {cause}"))?;
        let config: Config = toml::from_str(text).map_err(|error| {
            let line = line_at(error.span().map_or(0, |span| span.start));
            // A mistake in a value that parsed has a better message of its own.
            let slip = typing_slip(line.1).filter(|_| text.parse::<toml::Table>().is_err());
            mistake(line, slip.unwrap_or_else(|| with_hint(error.message())))
        })?;
        for code in config.job.iter().flat_map(|entry| &entry.ignore) {
            vet(code.get_ref()).map_err(|cause| mistake(line_at(code.span().start), cause))?;
        }
        Ok(config)
    }
}

/// What a word processor, an input method or a Windows path does to a line, which then looks right and is not TOML.
fn typing_slip(line: &str) -> Option<String> {
    let plain = |c: char| match c {
        '“' | '”' | '„' | '«' | '»' => Some('"'),
        '‘' | '’' => Some('\''),
        '\u{a0}' | '\u{202f}' | '\u{3000}' => Some(' '),
        // Full-width forms.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        _ => None,
    };
    let outside_quotes = line.split('"').step_by(2).flat_map(str::chars).take_while(|c| *c != '#');
    let lookalike = outside_quotes.chain(line.trim_end().chars().last()).find_map(|c| Some((c, plain(c)?)));
    let has_a_quoted_backslash = line.split('"').skip(1).step_by(2).any(|text| text.contains('\\'));
    match lookalike {
        Some((typed, plain)) => {
            Some(format!("`{typed}` (U+{:04X}) only looks like `{plain}`; type the plain one", u32::from(typed)))
        }
        None if has_a_quoted_backslash && line.parse::<toml::Table>().is_err() => {
            Some("`\\` starts an escape in double quotes; put a path or a pattern in single quotes".to_owned())
        }
        None if line.contains('\0') => Some("this is UTF-16 with no byte-order mark; save it as UTF-8".to_owned()),
        None => None,
    }
}

/// serde lists the valid names in backticks, after the unknown one.
fn with_hint(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(unknown) if message.starts_with("unknown ") => {
            format!("{}{}", message.replacen("field", "key", 1), crate::text::did_you_mean(unknown, names))
        }
        _ => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Config::parse(text, "cronaudit.toml").unwrap_err().to_string()
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        let misspelt = error("# mine\n[[job]]\nmatch = \"a\"\nmax_silense = \"1d\"\n");
        assert!(misspelt.contains("line 4") && misspelt.contains("did you mean `max_silence`?"), "{misspelt}");
        assert!(error("[[job]]\nmatch = \"a\"\nmax_silence = \"soon\"").contains("not a duration"));
        assert!(error("source_timezone = \"Europe/Berln\"").contains("Europe/Berlin"));
        assert!(error("[keywords]\nexpected = [\"(a{1000}){1000}\"]").contains("size limit"));
    }

    #[test]
    fn typing_slips_are_named() {
        assert!(error("# mine\rsource_timezone = “UTC”").contains("line 2: `“` (U+201C) only looks like `\"`"));
        assert!(error("source_timezone\u{a0}= \"UTC\"").contains("U+00A0"));
        assert!(error("[keywords]\nwords = [\"a\"，\"b\"]").contains("looks like `,`"));
        assert!(error("[keywords]\nexpected = [\"\\d errors\"]").contains("single quotes"));
        assert!(Config::parse("[keywords]\r\nwords = [\"“失败”，\"]", "").is_ok());
    }

    #[test]
    fn dates_may_be_quoted() {
        for until in ["2027-01-15", "\"2027-01-15\""] {
            let config = Config::parse(&format!("[[ack]]\ncause = \"a\"\nuntil = {until}"), "").unwrap();
            assert_eq!(config.ack[0].until.to_string(), "2027-01-15");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_config_is_read_or_refused_with_its_line(
            text in r#"((\[\[(job|ack|alert)\]\]|\[keywords\]|(match|expected|max_silence|until|source_timezone|tolerance|潮) = \[?(1e999|2027-01-15|“|"(\PC|[*({\[\\]|9d){0,3}")\]?)[\r\n]){0,4}"#,
        ) {
            let error = Config::parse(&text, "it").err().map(|error| error.to_string());
            proptest::prop_assert!(error.is_none_or(|error| error.starts_with("it, line ")));
        }
    }
}
