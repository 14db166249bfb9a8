//! What every reader does to the texts and times that it keeps.

use std::borrow::Cow;

use arcstr::ArcStr;
use chrono::{DateTime, NaiveDateTime};
use rustc_hash::FxHashSet;

use crate::history::Unmasked;
use crate::limits::RESPONSE_BYTES;
use crate::text::{TextMemo, keep_ends, masked};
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
    /// A repeated answer is searched for secrets once, and its runs share one copy.
    pub answers_without_secrets: &'a TextMemo<ArcStr>,
}

impl Reading<'_> {
    /// Text to hold on to: both its ends if it is long, and without secrets.
    pub fn keep(&self, text: &str, bytes: usize) -> String {
        let text = text.trim();
        if self.redact && !text.is_empty() { keep_ends(&masked(text), bytes) } else { keep_ends(text, bytes) }
    }

    /// A final response, and the same with its secrets if it had any.
    pub fn keep_response(&self, text: &str) -> (ArcStr, Option<Unmasked>) {
        let text = text.trim();
        if let Some(known) = self.answers_without_secrets.get(text) {
            return (known, None);
        }
        let as_written = keep_ends(text, RESPONSE_BYTES);
        if !self.redact {
            return (as_written.into(), None);
        }
        if let Cow::Owned(safe) = masked(text) {
            return (keep_ends(&safe, RESPONSE_BYTES).into(), Some(Unmasked::new(as_written)));
        }
        let kept = ArcStr::from(as_written);
        if text.len() <= RESPONSE_BYTES {
            self.answers_without_secrets.insert(&kept, kept.clone());
        }
        (kept, None)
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
        static ANSWERS: std::sync::LazyLock<TextMemo<ArcStr>> = std::sync::LazyLock::new(TextMemo::default);
        Reading { naive_zone: Zone::UTC, redact: true, progress: &|_, _| {}, answers_without_secrets: &ANSWERS }
    }
}
