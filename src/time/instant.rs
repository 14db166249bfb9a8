//! Instants and stretches of time. Durations are seconds, as `f64`.

use std::num::NonZeroI64;

use chrono::{DateTime, TimeZone, Utc};
use serde::{Deserialize, Serialize};

pub const MINUTE: f64 = 60.0;
pub const HOUR: f64 = 3600.0;
pub const DAY: f64 = 86_400.0;

/// An instant between 1970 and 9999, in microseconds. Arithmetic stops at those ends, so it cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "i64", into = "i64")]
pub struct Time(NonZeroI64);

/// 9999-01-01: leaves room for any zone's offset.
const LAST_MICROS: i64 = 253_370_764_800_000_000;

impl Time {
    pub const MIN: Time = Time::from_micros(1);
    pub const MAX: Time = Time::from_micros(LAST_MICROS);

    pub const fn from_micros(micros: i64) -> Time {
        let micros = if micros > LAST_MICROS { LAST_MICROS } else { micros };
        match NonZeroI64::new(micros) {
            Some(positive) if micros > 0 => Time(positive),
            _ => Time(const { NonZeroI64::new(1).unwrap() }),
        }
    }

    /// `None` for a number that is no plausible time.
    pub fn from_epoch(seconds: f64) -> Option<Time> {
        let micros = (seconds * 1e6).round();
        (micros >= 1.0 && micros <= LAST_MICROS as f64).then(|| Time::from_micros(micros as i64))
    }

    pub fn micros(self) -> i64 {
        self.0.get()
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.micros()).unwrap_or_default()
    }

    pub fn plus(self, seconds: f64) -> Time {
        Time::from_micros(self.micros().saturating_add((seconds * 1e6) as i64))
    }

    pub fn minus(self, seconds: f64) -> Time {
        self.plus(-seconds)
    }

    /// Seconds from `earlier` to this instant.
    pub fn since(self, earlier: Time) -> f64 {
        (self.micros() - earlier.micros()) as f64 / 1e6
    }
}

impl From<i64> for Time {
    fn from(micros: i64) -> Time {
        Time::from_micros(micros)
    }
}

impl From<Time> for i64 {
    fn from(time: Time) -> i64 {
        time.micros()
    }
}

impl<Z: TimeZone> From<DateTime<Z>> for Time {
    fn from(moment: DateTime<Z>) -> Time {
        Time::from_micros(moment.timestamp_micros())
    }
}

/// From `from` up to, but not including, `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub from: Time,
    pub to: Time,
}

impl Span {
    pub fn new(from: Time, to: Time) -> Span {
        Span { from, to }
    }

    pub fn contains(self, at: Time) -> bool {
        self.from <= at && at < self.to
    }

    /// Whether something that lasted from `from` through `to` (`None`: it still does) touches this span.
    pub fn overlaps(self, from: Time, to: Option<Time>) -> bool {
        from < self.to && to.is_none_or(|to| to >= self.from)
    }
}
