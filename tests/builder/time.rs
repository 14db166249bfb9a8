//! Instants as tests write them and as Hermes stores them.

use chrono::{DateTime, NaiveDateTime, SecondsFormat, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;

pub type Time = DateTime<Utc>;

/// An instant, or text: `2026-10-02`, `2026-10-02 09:00` or `2026-10-02 09:00:30` in the home's zone, or RFC 3339.
#[derive(Clone, Debug)]
pub enum When {
    Instant(Time),
    Text(String),
}

impl From<Time> for When {
    fn from(time: Time) -> Self {
        When::Instant(time)
    }
}

impl From<&str> for When {
    fn from(text: &str) -> Self {
        When::Text(text.to_owned())
    }
}

impl When {
    pub(super) fn resolve(&self, zone: Tz) -> Time {
        let text = match self {
            When::Instant(time) => return *time,
            When::Text(text) => text,
        };
        if let Ok(time) = DateTime::parse_from_rfc3339(text) {
            return time.to_utc();
        }
        ["", ":00", " 00:00:00"]
            .iter()
            .find_map(|rest| NaiveDateTime::parse_from_str(&format!("{text}{rest}"), "%Y-%m-%d %H:%M:%S").ok())
            .and_then(|wall_clock| zone.from_local_datetime(&wall_clock).earliest())
            .unwrap_or_else(|| panic!("{text:?} is not a time in {zone}"))
            .to_utc()
    }
}

pub fn seconds(count: i64) -> TimeDelta {
    TimeDelta::seconds(count)
}

pub fn minutes(count: i64) -> TimeDelta {
    TimeDelta::minutes(count)
}

pub fn hours(count: i64) -> TimeDelta {
    TimeDelta::hours(count)
}

pub fn days(count: i64) -> TimeDelta {
    TimeDelta::days(count)
}

/// Python's `isoformat`: microseconds, left out when zero.
pub(super) fn iso(time: Time, zone: Tz) -> String {
    let precision = if time.timestamp_subsec_micros() == 0 { SecondsFormat::Secs } else { SecondsFormat::Micros };
    time.with_timezone(&zone).to_rfc3339_opts(precision, false)
}

pub(super) fn epoch(time: Time) -> f64 {
    time.timestamp_micros() as f64 / 1e6
}

pub(super) fn wall_clock(time: Time, zone: Tz, format: &str) -> String {
    time.with_timezone(&zone).format(format).to_string()
}
