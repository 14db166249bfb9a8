//! Times and days as a request names them.

use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::time::{DAY, Time, Zone};

pub const LAST_WEEK: Moment = Moment::Ago(7.0 * DAY);
/// Of a time, with or without an offset after it. Our own messages leave the seconds out.
const FORMS: [&str; 2] = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// The start of history.
    All,
    /// Seconds before the present.
    Ago(f64),
    /// In the display zone.
    Wall(NaiveDateTime),
    At(Time),
}

impl Moment {
    pub fn resolve(self, now: Time, zone: Zone) -> Time {
        match self {
            Moment::All => Time::MIN,
            Moment::Ago(seconds) => now.minus(seconds),
            Moment::Wall(wall) => zone.instant(wall),
            Moment::At(at) => at,
        }
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Moment, String> {
        let iso = text.trim().replacen(' ', "T", 1);
        let with_an_offset = || {
            let loose = |form: &str| DateTime::parse_from_str(&iso, &format!("{form}%#z")).ok();
            DateTime::parse_from_rfc3339(&iso).ok().or_else(|| FORMS.into_iter().find_map(loose))
        };
        let wall = || {
            let timed = FORMS.iter().find_map(|form| NaiveDateTime::parse_from_str(&iso, form).ok());
            timed.or_else(|| Some(iso.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN)))
        };
        let in_range = |wall: &NaiveDateTime| (1970..9999).contains(&wall.year());
        (text == "all")
            .then_some(Moment::All)
            .or_else(|| with_an_offset().map(|at| Moment::At(at.into())))
            .or_else(|| wall().filter(in_range).map(Moment::Wall))
            .or_else(|| crate::time::parse_duration(text).ok().map(Moment::Ago))
            .ok_or_else(|| {
                "expected a duration such as 24h or 7d, a date such as 2026-10-10, an RFC 3339 time, or all".to_owned()
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Now {
    /// The newest record.
    Latest,
    At(Moment),
}

impl FromStr for Now {
    type Err = String;

    fn from_str(text: &str) -> Result<Now, String> {
        match text.parse() {
            _ if text == "latest" => Ok(Now::Latest),
            Ok(Moment::All) | Err(_) => {
                Err("expected an RFC 3339 time, a date such as 2026-10-10, or latest".to_owned())
            }
            Ok(moment) => Ok(Now::At(moment)),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Day {
    Today,
    Yesterday,
    On(NaiveDate),
}

impl Day {
    pub fn resolve(self, today: NaiveDate) -> NaiveDate {
        match self {
            Day::Today => today,
            Day::Yesterday => today.pred_opt().unwrap_or(today),
            Day::On(date) => date,
        }
    }
}

impl FromStr for Day {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Day, Self::Err> {
        match text {
            "today" => Ok(Day::Today),
            "yesterday" => Ok(Day::Yesterday),
            _ => {
                let date = text.parse::<NaiveDate>().ok().filter(|date| (1971..9999).contains(&date.year()));
                date.map(Day::On).ok_or("expected a date such as 2026-10-25, today or yesterday")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_date_is_local_midnight() {
        let resolve = |text: &str| text.parse::<Moment>().unwrap().resolve(Time::MAX, "Asia/Tokyo".parse().unwrap());
        assert_eq!(resolve("2026-10-10"), resolve("2026-10-09T15:00:00Z"));
        assert_eq!(resolve("2026-10-10 09:30"), resolve("2026-10-10T00:30:00+00:00"));
    }

    #[test]
    fn a_time_with_an_offset_needs_no_seconds() {
        let whole = "2026-10-10T07:30:00Z".parse::<Moment>().unwrap();
        for text in
            ["2026-10-10T09:30+02:00", "2026-10-10 09:30 +02:00", "2026-10-10T07:30Z", "2026-10-10 09:30:00 +0200"]
        {
            assert_eq!(text.parse(), Ok(whole), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_text_is_a_moment_or_refused(text in "[-+]?[0-9]{1,24}(-[0-9]{2}){0,2}([T ][0-9:.]{0,12})?(Z|[-+][0-9:]{0,5}|[dhw]|\\PC)?") {
            if let Ok(moment) = text.parse::<Moment>() {
                let at = moment.resolve(Time::MAX, "Pacific/Apia".parse().unwrap());
                prop_assert!(Zone::UTC.local(at).to_rfc3339().len() >= 25);
            }
        }
    }
}
