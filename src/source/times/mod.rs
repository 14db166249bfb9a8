//! The times of one file, in the usual spellings. What the file leaves open is refused, never guessed.
//!
//! A `Spelling` is one time taken apart as it was written. `03/04/2026 09:00` leaves open both the order of day and
//! month and the zone. A `TimeReader` settles those for the whole file: a `25/04/2026` further down shows that days come
//! first.

mod spelling;

use std::fmt;

use chrono::{NaiveDate, NaiveDateTime};

use self::spelling::{Spelling, WrittenDate, WrittenZone};
use crate::config::{Config, DateOrder};
use crate::say::{Message, Say, Voice, say};
use crate::text::{excerpt, head, masked};
use crate::time::{DAY, HOUR, Time, Zone};

/// Show it every time of a file with `observe`, then `read` each.
#[derive(Clone, Debug)]
pub struct TimeReader {
    zone: Option<Zone>,
    stated_order: Option<DateOrder>,
    /// Which of `DateOrder::ALL` every date so far allows.
    possible: [bool; 3],
}

/// A time, with the zone that its own text gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReadTime {
    pub at: Time,
    pub zone: Option<Zone>,
    /// The clocks showed it twice, and the first was taken.
    pub is_repeated: bool,
}

/// Names the value and the fix; the caller adds the file and the line.
#[derive(Debug, PartialEq)]
pub struct TimeError {
    value: String,
    fault: TimeFault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TimeFault {
    NoTime,
    AgainstOrder,
    OpenOrder,
    OpenZone,
}

impl TimeError {
    /// Whether the value is sound and a setting is missing or wrong, so that the whole file is in doubt.
    pub fn needs_a_setting(&self) -> bool {
        self.fault != TimeFault::NoTime
    }

    pub fn message(&self) -> Message {
        let value = self.value.clone();
        match self.fault {
            TimeFault::NoTime => say!(
                en: "`{value}` is not a time such as 2026-03-02T09:00:00+01:00",
                zh: "`{value}` 不是形如 2026-03-02T09:00:00+01:00 的时间"
            ),
            TimeFault::AgainstOrder => say!(
                en: "`{value}` is in a file whose dates contradict the config's `date_order`",
                zh: "`{value}` 所在文件的日期与配置中的 `date_order` 矛盾"
            ),
            TimeFault::OpenOrder => say!(
                en: "`{value}` is ambiguous, and the file does not settle which number is the day and which the \
                     month; set date_order = \"dmy\", \"mdy\" or \"ymd\" in cronaudit.toml",
                zh: "`{value}` 有歧义，从文件中看不出哪个是日、哪个是月；\
                     请在 cronaudit.toml 中设置 date_order = \"dmy\"、\"mdy\" 或 \"ymd\"",
            ),
            TimeFault::OpenZone => say!(
                en: "`{value}` does not settle its time zone; set source_timezone in cronaudit.toml, \
                     such as source_timezone = \"Europe/Berlin\" or \"UTC\"",
                zh: "`{value}` 的时区无法确定；请在 cronaudit.toml 中设置 source_timezone，\
                     例如 source_timezone = \"Asia/Shanghai\" 或 \"UTC\"",
            ),
        }
    }
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().say(Voice::PLAIN))
    }
}

impl std::error::Error for TimeError {}

impl TimeReader {
    /// Takes the config's `source_timezone` and `date_order`.
    pub fn for_config(config: &Config) -> TimeReader {
        TimeReader::new(config.source_timezone.map(|zone| zone.0), config.date_order)
    }

    pub fn new(zone: Option<Zone>, stated_order: Option<DateOrder>) -> TimeReader {
        TimeReader { zone, stated_order, possible: [true; 3] }
    }

    /// The same reader, for a column that names its own zone.
    pub fn in_zone(&self, zone: Zone) -> TimeReader {
        TimeReader { zone: Some(zone), ..*self }
    }

    /// Learns the order of dates: `13/03/2026` rules out that the month comes first.
    pub fn observe(&mut self, text: &str) {
        if !text.bytes().take(4).all(|byte| byte.is_ascii_digit())
            && let Some(Spelling::Wall(WrittenDate::Ordered(readings), ..)) = Spelling::of(text)
            && readings.iter().any(Option::is_some)
        {
            self.possible.iter_mut().zip(readings).for_each(|(possible, date)| *possible &= date.is_some());
        }
    }

    pub fn read(&self, text: &str) -> Result<ReadTime, TimeError> {
        let read = match Spelling::of(text) {
            Some(Spelling::Instant(at, zone)) => Ok(ReadTime { at, zone, is_repeated: false }),
            Some(Spelling::Wall(date, time, place)) => {
                self.date(date).and_then(|date| self.place(date.and_time(time), place))
            }
            None => Err(TimeFault::NoTime),
        };
        // Programs write the first instant of 1970, or of the year 1, for "never".
        let is_real = |read: &ReadTime| Time::MIN.plus(DAY) < read.at && read.at < Time::MAX;
        read.and_then(|read| Some(read).filter(is_real).ok_or(TimeFault::NoTime))
            .map_err(|fault| TimeError { value: excerpt(&masked(head(text, 1000)), 60), fault })
    }

    fn date(&self, date: WrittenDate) -> Result<NaiveDate, TimeFault> {
        let readings = match date {
            WrittenDate::Certain(date) => return Ok(date),
            WrittenDate::Ordered([None, None, None]) => return Err(TimeFault::NoTime),
            WrittenDate::Ordered(readings) => readings,
        };
        let allowed = match self.stated_order {
            Some(stated) if self.rules_out(stated) => return Err(TimeFault::AgainstOrder),
            Some(stated) => DateOrder::ALL.map(|order| order == stated),
            // A file that mixes orders settles nothing.
            None if self.possible == [false; 3] => [true; 3],
            None => self.possible,
        };
        let mut dates = readings.into_iter().zip(allowed).filter_map(|(date, allowed)| date.filter(|_| allowed));
        let first = dates.next().ok_or(TimeFault::AgainstOrder)?;
        dates.all(|other| other == first).then_some(first).ok_or(TimeFault::OpenOrder)
    }

    /// Whether every date of the file fits another order, and some do not fit this one.
    fn rules_out(&self, stated: DateOrder) -> bool {
        let mut possible = DateOrder::ALL.into_iter().zip(self.possible).filter(|(_, possible)| *possible).peekable();
        possible.peek().is_some() && possible.all(|(order, _)| order != stated)
    }

    fn place(&self, wall: NaiveDateTime, place: WrittenZone) -> Result<ReadTime, TimeFault> {
        let east = |hours: &f64| Zone::fixed((hours * HOUR) as i32);
        let own = match place {
            WrittenZone::In(zone) => Some(zone),
            WrittenZone::Unsaid | WrittenZone::Abbreviated([]) => None,
            WrittenZone::Abbreviated([hours]) => Some(east(hours)),
            WrittenZone::Abbreviated(several) => {
                let is_stated = |zone: &Zone| {
                    let at = zone.instant(wall);
                    self.zone.is_some_and(|stated| stated.offset_at(at) == zone.offset_at(at))
                };
                Some(several.iter().map(east).find(is_stated).ok_or(TimeFault::OpenZone)?)
            }
        };
        let zone = own.or(self.zone).ok_or(TimeFault::OpenZone)?;
        let is_repeated = matches!(zone.instants(wall), chrono::MappedLocalTime::Ambiguous(..));
        Ok(ReadTime { at: zone.instant(wall), zone: own, is_repeated })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(file: &[&str], zone: Option<&str>, order: Option<DateOrder>) -> Result<String, TimeFault> {
        let mut reader = TimeReader::new(zone.map(|zone| zone.parse().unwrap()), order);
        file.iter().for_each(|text| reader.observe(text));
        reader.read(file[0]).map(|read| read.at.utc().format("%F %T%.f").to_string()).map_err(|error| error.fault)
    }

    #[test]
    fn reads_the_usual_spellings() {
        for text in [
            "2026-03-02 09:00:02.000 -0800",
            "2026-03-02 17:00:02.000 Z",
            "2026-03-02 18:00:02+01",
            "2026-03-02T22:30:02,000+0530",
            "2026-03-02 17:00:02 +0000 UTC",
            "2026-03-02T18:00:02+01:00[Europe/Berlin]",
            "2026-03-02 12:00:02 America/New_York",
            "20260302T170002Z",
            "2026-03-03_01-00-02",
            "1772470802",
            "1772470802000",
            "46084.04169",
            "2026/3/3 1:00:02",
            "2026年3月3日 星期二 上午1:00:02",
            "2026年03月03日01时00分02秒",
            "Mon, 2 Mar 2026 12:00:02 -0500",
            "Mon Mar  2 09:00:02 PST 2026",
            "Tue Mar  3 01:00:02 AM CST 2026",
            "Mon Mar 02 2026 18:00:02 GMT+0100 (Central European Standard Time)",
            "March 2nd, 2026 at 5:00:02\u{202f}p.m. UTC",
            "2. März 2026 18:00:02 MEZ",
            "02-MAR-26 17:00:02 GMT",
            "02/Mar/2026:17:00:02 +0000",
        ] {
            assert_eq!(read(&[text], Some("Asia/Shanghai"), None).as_deref(), Ok("2026-03-02 17:00:02"), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_time() {
        for text in ["", "soon", "17:00", "42", "1.77247E+12", "2026-02-30 10:00Z", "0001-01-01T00:00:00Z", "Mar 2"] {
            assert_eq!(read(&[text], Some("UTC"), None), Err(TimeFault::NoTime), "{text}");
        }
    }

    #[test]
    fn never_guesses() {
        let in_utc = |file: &[&str], order| read(file, Some("UTC"), order);
        assert_eq!(in_utc(&["02/03/2026"], None), Err(TimeFault::OpenOrder));
        assert_eq!(in_utc(&["02/03/2026", "13/03/2026", "03/13/2026"], None), Err(TimeFault::OpenOrder));
        assert_eq!(in_utc(&["02.03.2026", "13.03.2026"], None).as_deref(), Ok("2026-03-02 00:00:00"));
        assert_eq!(in_utc(&["2/3/26 12:05 AM", "2/13/26"], None).as_deref(), Ok("2026-02-03 00:05:00"));
        assert_eq!(in_utc(&["26/03/02"], Some(DateOrder::Ymd)).as_deref(), Ok("2026-03-02 00:00:00"));
        assert_eq!(in_utc(&["13/03/2026"], Some(DateOrder::Mdy)), Err(TimeFault::AgainstOrder));
        assert_eq!(in_utc(&["02/03/2026", "13/03/2026"], Some(DateOrder::Mdy)), Err(TimeFault::AgainstOrder));
        assert_eq!(in_utc(&["2026-03-02 09:00 CST"], None), Err(TimeFault::OpenZone));
        assert_eq!(read(&["2026-03-02 09:00"], None, None), Err(TimeFault::OpenZone));
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(200))]

        #[test]
        fn a_written_time_is_read_back_or_refused_as_ambiguous(
            seconds in 1_000_000_000..4_000_000_000u32,
            quarter_hours in -48..56i32,
            date in "%F|%Y/%-m/%-d|%d\\.%m\\.%Y|%-m/%-d/%Y|%d/%m/%y|%a, %d %b %Y|%B %-d, %Y|%Y年%-m月%-d日",
            clock in " (%T|%T%\\.3f|%-I:%M:%S %p)( %z|%:z|)",
        ) {
            let (at, zone) = (Time::from_epoch(seconds.into()).unwrap(), Zone::fixed(quarter_hours * 900));
            let text = zone.local(at).format(&format!("{date}{clock}")).to_string();
            let mut reader = TimeReader::new(Some(zone).filter(|_| !clock.ends_with('z')), None);
            reader.observe(&text);
            match reader.read(&text) {
                Ok(read) => prop_assert_eq!(read.at, at, "{}", text),
                Err(error) => prop_assert!(error.fault == TimeFault::OpenOrder && !date.starts_with("%Y"), "{}", error),
            }
        }

        #[test]
        fn any_text_is_read_or_refused(text in "([0-9]{1,4}|[-/.:, T+年Z]|Mar|PM){0,14}") {
            let read = TimeReader::new(Some(Zone::UTC), Some(DateOrder::Dmy)).read(&text);
            prop_assert!(read.map_or_else(|error| matches!(error.fault, TimeFault::NoTime | TimeFault::AgainstOrder), |read| read.at > Time::MIN));
        }
    }
}
