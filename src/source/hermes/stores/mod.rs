//! One reader for each of Hermes's stores. Each says in a `Store` what it found, and never fails as a whole.

mod database;
pub mod deliveries;
pub mod heartbeat;
pub mod jobs;
pub mod ledger;
pub mod logs;
pub mod outputs;
pub mod sessions;
pub mod settings;
mod sweep;
pub mod usage;

use std::sync::Arc;

use chrono::{DateTime, NaiveDateTime};
use rustc_hash::FxHashSet;

use crate::history::{Condition, Store, Time, Zone};
use crate::source::files;

/// What every reader needs to know.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// The zone of legacy times that carry no offset.
    pub naive_zone: Zone,
    pub redact: bool,
    pub progress: &'a crate::source::Progress<'a>,
}

impl Reading<'_> {
    /// Text to hold on to: both its ends if it is long, and without secrets.
    pub fn keep(&self, text: &str, bytes: usize) -> String {
        let text = text.trim();
        match self.redact && !text.is_empty() {
            true => crate::text::keep_ends(&crate::text::masked(text), bytes),
            false => crate::text::keep_ends(text, bytes),
        }
    }

    pub fn keep_error(&self, text: &str) -> String {
        self.keep(text, crate::limits::ERROR_BYTES)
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
pub struct Words(FxHashSet<Arc<str>>);

impl Words {
    /// As `Reading::keep_error` has it. A word that is known has been through that before.
    pub fn kept(&mut self, word: &str, reading: Reading) -> Arc<str> {
        self.0.get(word.trim()).cloned().unwrap_or_else(|| self.get(&reading.keep_error(word)))
    }

    pub fn get(&mut self, word: &str) -> Arc<str> {
        self.0.get(word).cloned().unwrap_or_else(|| {
            let shared: Arc<str> = word.into();
            self.0.insert(shared.clone());
            shared
        })
    }
}

/// Marks a store that could not be opened: absent if it is not there, else damaged.
pub fn note_failure(store: &mut Store, error: &std::io::Error) {
    match files::is_missing(error) {
        true => store.condition = Condition::Absent,
        false => store.damage(error.to_string()),
    }
}

/// The wall clock in digits, in the order year to second, with anything between them.
pub fn wall_clock(text: &str) -> Option<NaiveDateTime> {
    let mut digits = text.bytes().filter(u8::is_ascii_digit).map(|digit| u32::from(digit - b'0'));
    let mut field = |width: usize| (0..width).try_fold(0, |number, _| Some(number * 10 + digits.next()?));
    let date = chrono::NaiveDate::from_ymd_opt(field(4)? as i32, field(2)?, field(2)?)?;
    date.and_hms_milli_opt(field(2)?, field(2)?, field(2)?, field(3).unwrap_or(0))
}

#[cfg(test)]
impl Reading<'static> {
    pub fn for_tests() -> Reading<'static> {
        Reading { naive_zone: Zone::UTC, redact: true, progress: &|_, _| {} }
    }
}
