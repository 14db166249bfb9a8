//! Time zones: named where we know the name, else the offset that the records show.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Utc};
use chrono_tz::Tz;
use serde::Serialize;

use super::instant::{DAY, Span, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Named(Tz),
    Fixed(FixedOffset),
}

/// How a source's zone became known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneBasis {
    /// The scheduler's own settings name it.
    Configured,
    /// Offsets in the records show it.
    Inferred,
    /// The user's `source_timezone`.
    Stated,
    /// Nothing tells; this machine's zone stands in.
    Assumed,
}

impl Zone {
    pub const UTC: Zone = Zone::Named(Tz::UTC);

    /// The zone that is `seconds` east of UTC all year.
    pub fn fixed(seconds: i32) -> Zone {
        FixedOffset::east_opt(seconds).filter(|_| seconds != 0).map_or(Zone::UTC, Zone::Fixed)
    }

    fn offset(self, at: Time) -> FixedOffset {
        match self {
            Zone::Named(Tz::UTC) => Utc.fix(),
            Zone::Named(zone) => zone.offset_from_utc_datetime(&at.utc().naive_utc()).fix(),
            Zone::Fixed(offset) => offset,
        }
    }

    /// Seconds east of UTC at an instant.
    pub fn offset_at(self, at: Time) -> i32 {
        self.offset(at).local_minus_utc()
    }

    pub fn local(self, at: Time) -> DateTime<FixedOffset> {
        at.utc().with_timezone(&self.offset(at))
    }

    pub fn date(self, at: Time) -> NaiveDate {
        self.local(at).date_naive()
    }

    /// The instants at which clocks showed `wall`: none in a skipped hour, two in a repeated one.
    pub fn instants(self, wall: NaiveDateTime) -> MappedLocalTime<Time> {
        match self {
            Zone::Named(zone) => zone.from_local_datetime(&wall).map(Time::from),
            Zone::Fixed(offset) => offset.from_local_datetime(&wall).map(Time::from),
        }
    }

    /// The first instant at which clocks showed `wall`, or would have, had they not jumped.
    pub fn instant(self, wall: NaiveDateTime) -> Time {
        self.instants(wall).earliest().unwrap_or_else(|| {
            let as_utc = Time::from(wall.and_utc());
            as_utc.minus(f64::from(self.offset_at(as_utc.minus(DAY))))
        })
    }

    pub fn midnight(self, date: NaiveDate) -> Time {
        self.instant(date.and_time(NaiveTime::MIN))
    }

    /// A calendar day, which lasts 23 or 25 hours when clocks change.
    pub fn day(self, date: NaiveDate) -> Span {
        Span::new(self.midnight(date), date.succ_opt().map_or(Time::MAX, |next| self.midnight(next)))
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Zone, String> {
        let text = text.trim();
        if let Some(zone) = chrono_tz::TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(text)) {
            return Ok(Zone::Named(*zone));
        }
        text.parse::<FixedOffset>().map(|offset| Zone::fixed(offset.local_minus_utc())).map_err(|_| {
            let hint = crate::text::did_you_mean(text, chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name()));
            format!("`{text}` is not a time zone such as Europe/Berlin, UTC or +08:00{hint}")
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Zone::Named(zone) => f.write_str(zone.name()),
            Zone::Fixed(offset) => offset.fmt(f),
        }
    }
}
