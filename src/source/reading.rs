//! What every reader does to the texts and times that it keeps.

use std::borrow::Cow;

use arcstr::ArcStr;
use chrono::{DateTime, NaiveDateTime};
use rustc_hash::FxHashSet;

use crate::history::Unmasked;
use crate::text::{keep_ends, masked};
use crate::time::{Time, Zone};

/// Told how many more items are done, and how many more there are to do.
pub type Progress<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// What every reader needs to know.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// The zone of legacy times that carry no offset.
    pub naive_zone: Zone,
    pub redact: bool,
    pub progress: &'a Progress<'a>,
}

impl Reading<'_> {
    /// Text to hold on to: both its ends if it is long, and without secrets.
    pub fn keep(&self, text: &str, bytes: usize) -> String {
        let text = text.trim();
        if self.redact && !text.is_empty() { keep_ends(&masked(text), bytes) } else { keep_ends(text, bytes) }
    }

    /// A final response, and the same with its secrets if it had any.
    pub fn keep_response(&self, text: &str) -> (Box<str>, Option<Unmasked>) {
        let (text, keep) = (text.trim(), |text: &str| keep_ends(text, crate::limits::RESPONSE_BYTES));
        match if self.redact { masked(text) } else { text.into() } {
            Cow::Borrowed(_) => (keep(text).into(), None),
            Cow::Owned(safe) => (keep(&safe).into(), Some(Unmasked::new(keep(text)))),
        }
    }

    pub fn keep_error(&self, text: &str) -> String {
        self.keep(text, crate::limits::ERROR_BYTES)
    }

    pub fn keep_prompt(&self, text: &str) -> String {
        crate::text::head(&self.keep_error(text), crate::limits::PROMPT_BYTES).to_owned()
    }

    /// An ISO 8601 time, with the offset that it was written in.
    pub fn stamp(&self, text: &str) -> Option<(Time, Option<i32>)> {
        let stamp = match DateTime::parse_from_rfc3339(text).or_else(|_| text.parse()) {
            Ok(moment) => (moment.into(), Some(moment.offset().local_minus_utc())),
            Err(_) => (self.naive_zone.instant(text.replacen(' ', "T", 1).parse::<NaiveDateTime>().ok()?), None),
        };
        Some(stamp).filter(|(at, _)| *at > Time::MIN && *at < Time::MAX)
    }

    pub fn time(&self, text: &str) -> Option<Time> {
        self.stamp(text).map(|(at, _)| at)
    }
}

/// Shares the few distinct values of a column between its many rows.
#[derive(Default)]
pub struct Interner(FxHashSet<ArcStr>);

impl Interner {
    /// As `Reading::keep_error` has it. A word that is known has been through that before.
    pub fn kept(&mut self, word: &str, reading: Reading) -> ArcStr {
        self.known(word.trim_ascii()).unwrap_or_else(|| self.get(&reading.keep_error(word)))
    }

    pub fn known(&self, word: &str) -> Option<ArcStr> {
        self.0.get(word).cloned()
    }

    pub fn get(&mut self, word: &str) -> ArcStr {
        self.known(word).unwrap_or_else(|| {
            let shared: ArcStr = word.into();
            self.0.insert(shared.clone());
            shared
        })
    }
}

#[cfg(test)]
impl Reading<'static> {
    pub fn for_tests() -> Reading<'static> {
        Reading { naive_zone: Zone::UTC, redact: true, progress: &|_, _| {} }
    }
}
