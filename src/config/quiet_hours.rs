//! `quiet_hours`: the time of day in which `alert` says nothing.

use std::str::FromStr;

use chrono::NaiveTime;

use crate::text::excerpt;
use crate::time::{Time, Zone};

/// It may run over midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuietHours {
    from: NaiveTime,
    to: NaiveTime,
}

impl FromStr for QuietHours {
    type Err = String;

    fn from_str(text: &str) -> Result<QuietHours, String> {
        let mistake = || format!("`{}` is not a time of day such as 23:00-07:00", excerpt(text, 60));
        let (from, to) = text.split_once(['-', '–', '—', '~', '～']).ok_or_else(mistake)?;
        let from = time_of_day(from).ok_or_else(mistake)?;
        let to = time_of_day(to).ok_or_else(mistake)?;
        if from == to {
            return Err(format!("`{}` would never end; leave `quiet_hours` out for none", excerpt(text, 60)));
        }
        Ok(QuietHours { from, to })
    }
}

fn time_of_day(text: &str) -> Option<NaiveTime> {
    match text.trim().replace('：', ":").as_str() {
        "24:00" => Some(NaiveTime::MIN),
        other => NaiveTime::parse_from_str(other, "%H:%M").ok(),
    }
}

impl QuietHours {
    /// The first moment, from `at` on, that lies outside them.
    pub fn end_after(self, at: Time, zone: Zone) -> Time {
        let local = zone.local(at).naive_local();
        let has_begun = self.from <= local.time();
        let has_ended = self.to <= local.time();
        let is_quiet = if self.from < self.to { has_begun && !has_ended } else { has_begun || !has_ended };
        if !is_quiet {
            return at;
        }
        let day = if has_ended { local.date().succ_opt().unwrap_or(local.date()) } else { local.date() };
        zone.instant(day.and_time(self.to)).max(at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_end_on_the_local_clock() {
        let zone: Zone = "Europe/Berlin".parse().unwrap();
        let at = |text: &str| zone.instant(format!("2026-10-{text}:00").parse().unwrap());
        let end = |hours: &str, text: &str| hours.parse::<QuietHours>().unwrap().end_after(at(text), zone);
        assert_eq!(end("23:00-07:00", "24T23:00"), at("25T07:00"));
        assert_eq!(end("23:00 – 7:00", "25T01:00"), at("25T07:00"));
        assert_eq!(end("23:00-07:00", "25T07:00"), at("25T07:00"));
        assert_eq!(end("22:00-24:00", "25T22:30"), at("26T00:00"));
        assert_eq!(end("12:00-14:00", "25T11:59"), at("25T11:59"));
        for text in ["23-7", "23:00", "07:00-07:00", "25:00-07:00", ""] {
            assert!(text.parse::<QuietHours>().is_err(), "{text}");
        }
    }
}
