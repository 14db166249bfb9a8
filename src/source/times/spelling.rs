//! What the text of one time says, before the order of its date and its zone are settled.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use regex::{Captures, Regex};

use crate::config::DateOrder;
use crate::text::built_in;
use crate::time::{DAY, Time, Zone};

pub enum Spelling {
    /// With the offset that it was written in, if any.
    Instant(Time, Option<Zone>),
    Wall(WrittenDate, NaiveTime, WrittenZone),
}

#[derive(Clone, Copy)]
pub enum WrittenDate {
    Certain(NaiveDate),
    /// What it would be in each of `DateOrder::ALL`.
    Ordered([Option<NaiveDate>; 3]),
}

#[derive(Clone, Copy)]
pub enum WrittenZone {
    Unsaid,
    In(Zone),
    /// An abbreviation, with the hours east of UTC that it may stand for; none if we do not know it.
    Abbreviated(&'static [f64]),
}

#[rustfmt::skip]
const ABBREVIATIONS: [(&str, &[f64]); 33] = [
    ("z", &[0.0]), ("ut", &[0.0]), ("utc", &[0.0]), ("gmt", &[0.0]), ("wet", &[0.0]), ("west", &[1.0]),
    ("bst", &[1.0]), ("cet", &[1.0]), ("cest", &[2.0]), ("mez", &[1.0]), ("mesz", &[2.0]), ("eet", &[2.0]),
    ("eest", &[3.0]), ("msk", &[3.0]), ("ist", &[5.5, 1.0, 2.0]), ("hkt", &[8.0]), ("sgt", &[8.0]),
    ("awst", &[8.0]), ("jst", &[9.0]), ("kst", &[9.0]), ("aest", &[10.0]), ("aedt", &[11.0]), ("nzst", &[12.0]),
    ("nzdt", &[13.0]), ("est", &[-5.0]), ("edt", &[-4.0]), ("cst", &[-6.0, 8.0, -5.0]), ("cdt", &[-5.0]),
    ("mst", &[-7.0]), ("mdt", &[-6.0]), ("pst", &[-8.0]), ("pdt", &[-7.0]), ("hst", &[-10.0]),
];

/// English, German, French and Spanish. Any start of three letters or more counts, if it fits one month only.
const MONTHS: [&str; 12] = [
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 9] = ["t", "at", "of", "de", "st", "nd", "rd", "th", "uhr"];

impl Spelling {
    pub fn of(text: &str) -> Option<Spelling> {
        // Spreadsheets guard a cell from themselves with `'…` or `="…"`.
        let text = text.trim().trim_start_matches(['\'', '=']).trim_matches('"');
        let by_a_program = DateTime::parse_from_rfc3339(text)
            .or_else(|_| DateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S%.f %z"))
            .ok()
            .filter(|_| text.bytes().take(4).all(|byte| byte.is_ascii_digit()));
        match by_a_program {
            Some(moment) => {
                Some(Spelling::Instant(moment.into(), Some(Zone::fixed(moment.offset().local_minus_utc()))))
            }
            None if text.len() > 100 => None,
            None => of_a_number(text).or_else(|| of_words(text)),
        }
    }

    fn naive(wall: NaiveDateTime) -> Spelling {
        Spelling::Wall(WrittenDate::Certain(wall.date()), wall.time(), WrittenZone::Unsaid)
    }
}

/// The count of digits tells a spreadsheet's serial day, a date without separators, and each unit since 1970.
fn of_a_number(text: &str) -> Option<Spelling> {
    let text = text.trim_start_matches('@');
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let number: f64 = format!("{whole}.{fraction}").parse().ok()?;
    let since_1970 = |per_second: f64| Time::from_epoch(number / per_second).map(|at| Spelling::Instant(at, None));
    match whole.len() {
        5 if number < 80_000.0 => {
            let step = if fraction.len() < 8 { 1000.0 } else { 1.0 };
            let millis = (number * DAY * 1000.0 / step).round() * step;
            let first_day = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
            first_day.checked_add_signed(TimeDelta::try_milliseconds(millis as i64)?).map(Spelling::naive)
        }
        8 | 12 | 14 => {
            NaiveDateTime::parse_from_str(&format!("{whole:0<14}"), "%Y%m%d%H%M%S").ok().map(Spelling::naive)
        }
        10 => since_1970(1.0),
        13 => since_1970(1e3),
        16 => since_1970(1e6),
        19 => since_1970(1e9),
        _ => None,
    }
}

/// Takes out the clock and its offset; the words and numbers that are left make the date.
fn of_words(text: &str) -> Option<Spelling> {
    static NO_COLONS: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"^([^:]{8,}?)[T _]([0-9]{2})[.-]?([0-9]{2})[.-]?([0-9]{2})((?:[^0-9].*)?)$"));
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x) (?:(?<before>上午|下午|午前|午後|오전|오후)\s*|^|[^0-9])
            (?<hour>[0-9]{1,2}) [:：时時点] (?<minute>[0-9]{1,2})
            (?: [:：分] (?<second>[0-9]{1,2}) (?<fraction>[.,][0-9]{1,9})? 秒? | 分)?
            (?: \s* (?<after>[AaPp])\.?\s?[Mm](?-u:\b)\.? )?
            (?: \s* (?:UTC|GMT)? (?<sign>[-+−]) (?<hours>[0-9]{1,2}) (?::?(?<minutes>[0-9]{2}))? (?:\s*\(.*\))? )?",
        )
    });
    let text = if text.contains([':', '：']) { text.into() } else { NO_COLONS.replace(text, "$1 $2:$3:$4$5") };
    let Some(clock) = CLOCK.captures(&text) else {
        return date_of(&text).map(|(date, place)| Spelling::Wall(date, NaiveTime::MIN, place));
    };
    let (start, end) = (clock.name("before").or(clock.name("hour"))?.start(), clock.get(0)?.end());
    let (date, place) = date_of(&format!("{} {}", text.get(..start)?, text.get(end..)?))?;
    let place = match clock.name("sign") {
        Some(sign) => {
            let seconds = 3600 * part(&clock, "hours") + 60 * part(&clock, "minutes");
            let seconds = i32::try_from(seconds).ok().filter(|seconds| *seconds <= 15 * 3600)?;
            WrittenZone::In(Zone::fixed(if sign.as_str() == "+" { seconds } else { -seconds }))
        }
        None => place,
    };
    Some(Spelling::Wall(date, time_of(&clock)?, place))
}

fn part(clock: &Captures, name: &str) -> u32 {
    clock.name(name).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0)
}

fn time_of(clock: &Captures) -> Option<NaiveTime> {
    let hour = match (clock.name("before").or(clock.name("after")).map(|half| half.as_str()), part(clock, "hour")) {
        (None, hour) => hour,
        (Some("p" | "P" | "下午" | "午後" | "오후"), hour) => {
            if hour < 12 {
                hour + 12
            } else {
                hour
            }
        }
        (Some(_), hour) => (hour <= 12).then_some(hour % 12)?,
    };
    let fraction = clock.name("fraction").and_then(|fraction| fraction.as_str().get(1..)).unwrap_or_default();
    let nanos = format!("{fraction:0<9}").parse().ok()?;
    NaiveTime::from_hms_nano_opt(hour, part(clock, "minute"), part(clock, "second"), nanos)
}

fn date_of(text: &str) -> Option<(WrittenDate, WrittenZone)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"[0-9]+|[A-Z][A-Za-z]+(?:/[A-Z][-+A-Za-z_0-9]+)+|(?:星期|周|\()[一二三四五六日天月火水木金土]|\p{Latin}+|[^-\s/.,:_()\[\]]",
        )
    });
    let (mut numbers, mut month, mut place, mut year_leads) = (Vec::new(), None, WrittenZone::Unsaid, false);
    for token in TOKEN.find_iter(text).map(|token| token.as_str()) {
        let word = token.to_lowercase();
        let begins = |name: &str| word.chars().count() >= 3 && name.starts_with(&word);
        let mut months = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(begins));
        if token.bytes().all(|byte| byte.is_ascii_digit()) {
            numbers.push(token);
        } else if let Some((_, hours)) = ABBREVIATIONS.iter().find(|(name, _)| *name == word) {
            place = WrittenZone::Abbreviated(hours);
        } else if let (Some((number, _)), None, None) = (months.next(), months.next(), month) {
            month = Some(number);
        } else if token.len() > 1 && token.contains('/') {
            place = WrittenZone::In(Zone::Named(token.parse().ok()?));
        } else if token.starts_with(['年', '月', '日', '号', '년', '월', '일', '星', '周', '(']) {
            year_leads |= matches!(token, "年" | "년");
        } else if !WEEKDAYS.into_iter().any(begins) && !FILLERS.contains(&word.as_str()) {
            let is_a_zone = (3..=5).contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_uppercase());
            place = is_a_zone.then_some(WrittenZone::Abbreviated(&[]))?;
        }
    }
    let date = match (month, &numbers[..]) {
        (Some(month), [year, day]) if year.len() == 4 => WrittenDate::Certain(day_of(year, month, day)?),
        (Some(month), [day, year]) => WrittenDate::Certain(day_of(year, month, day)?),
        (None, [digits]) if digits.len() == 8 => {
            WrittenDate::Certain(NaiveDate::parse_from_str(digits, "%Y%m%d").ok()?)
        }
        (None, [year, month, day]) if year.len() == 4 || year_leads => {
            WrittenDate::Certain(day_of(year, month.parse().ok()?, day)?)
        }
        (None, [first, second, third]) => WrittenDate::Ordered(DateOrder::ALL.map(|order| match order {
            DateOrder::Dmy => day_of(third, second.parse().ok()?, first),
            DateOrder::Mdy => day_of(third, first.parse().ok()?, second),
            DateOrder::Ymd => day_of(first, second.parse().ok()?, third),
        })),
        _ => return None,
    };
    Some((date, place))
}

fn day_of(year: &str, month: u32, day: &str) -> Option<NaiveDate> {
    let century = match year.len() {
        2 => 2000,
        4 => 0,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(century + year.parse::<i32>().ok()?, month, day.parse().ok()?)
}
