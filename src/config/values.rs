//! Values that are checked as they are parsed, so that a mistake is reported with its line.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use chrono::NaiveDate;
use globset::{GlobBuilder, GlobMatcher};
use regex::{Regex, RegexBuilder};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::history::Job;
use crate::text::masked;

/// Any value that the config spells as a string.
#[derive(Clone, Copy, Debug)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map(Parsed).map_err(D::Error::custom)
    }
}

/// Seconds, written with a unit.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Duration(pub f64);

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Duration, String> {
        crate::time::parse_duration(text).map(Duration)
    }
}

impl TryFrom<String> for Duration {
    type Error = String;

    fn try_from(text: String) -> Result<Duration, String> {
        text.parse()
    }
}

/// A regular expression that matches in any case. Jobs share it, as each copy would grow caches of its own.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Arc<Regex>);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Pattern, String> {
        let built = RegexBuilder::new(&text).case_insensitive(true).size_limit(crate::limits::PATTERN_BYTES).build();
        built.map(Arc::new).map(Pattern).map_err(|error| {
            let (shown, error) = (crate::text::excerpt(&text, 80), error.to_string());
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{shown}` is not a usable regular expression: {cause}")
        })
    }
}

/// A job's id, its name, or a glob over either, in any case.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct JobPattern {
    pub text: String,
    /// A name such as `[daily` is no glob, and still a name.
    glob: Option<GlobMatcher>,
}

impl From<String> for JobPattern {
    fn from(text: String) -> JobPattern {
        let glob = GlobBuilder::new(&text).case_insensitive(true).build().ok();
        let short = text.len() <= 1_000;
        JobPattern { glob: glob.filter(|_| short).map(|glob| glob.compile_matcher()), text }
    }
}

impl JobPattern {
    pub fn matches(&self, job: &Job) -> bool {
        let fits = |name: &str| name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name));
        let was_masked = || job.name.contains('[') && masked(&self.text) == job.name;
        fits(&job.id) || fits(&job.name) || was_masked()
    }
}

pub(super) fn any_of_words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Pattern>, D::Error> {
    let words = Vec::<String>::deserialize(from)?;
    let escaped: Vec<String> = words.iter().filter(|word| !word.is_empty()).map(|word| regex::escape(word)).collect();
    (!escaped.is_empty()).then(|| Pattern::try_from(escaped.join("|"))).transpose().map_err(D::Error::custom)
}

/// A value's text, whether or not it stands in quotes.
pub(super) fn as_written<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}

pub(super) fn date<'de, D: Deserializer<'de>>(from: D) -> Result<NaiveDate, D::Error> {
    let text = as_written(from)?;
    text.parse().map_err(|_| D::Error::custom(format!("`{text}` is not a date such as 2027-01-15")))
}

/// An incident's id is the one that reports show first, and would match nothing here.
pub(super) fn cause_id<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let id = String::deserialize(from)?.trim().to_lowercase();
    if id.starts_with("inc-") {
        return Err(D::Error::custom(format!("`{id}` is an incident; `cronaudit why {id}` gives the id of its cause")));
    }
    Ok(id)
}
