//! The dialect of croniter, the library that reads Hermes's cron expressions.

use chrono::{Datelike, NaiveDate};

use crate::history::{CronField, CronItem, Schedule};
use crate::time::{Span, Zone};

pub fn schedule(text: &str, zone: Option<Zone>) -> Schedule {
    let fields: Vec<&str> = text.split_whitespace().collect();
    match CronField::rewrite(&fields, in_standard_terms) {
        Some(standard) => Schedule::cron(&standard.join(" "), zone).written_as(text),
        None => Schedule::Unreadable(text.to_owned()),
    }
}

fn in_standard_terms(field: CronField, item: CronItem) -> Option<String> {
    let (least, most) = (field.least, field.most);
    let last_weekday = item.text.strip_prefix(['l', 'L']).filter(|_| field.is_weekday());
    match (item.from, item.to, item.step) {
        (Some(from), Some(to), None) if from == to => Some(format!("{least}-{most}")),
        (Some(from), Some(to), Some(_)) if from == to => None,
        (Some(from), None, Some(step)) if from == most => Some(format!("{least}-{most}/{step}")),
        (Some(_), ..) => Some(item.text.to_owned()),
        _ if last_weekday.is_some() => last_weekday.map(|weekday| format!("{weekday}L")),
        // It refuses `5L` and `15W`.
        _ if item.text.ends_with(['w', 'W']) || (field.is_weekday() && item.text.ends_with(['l', 'L'])) => None,
        _ => Some(item.text.to_owned()),
    }
}

/// The days within `span` that croniter 6.0.0 passes over: 1 March, for a step that overshoots a short February.
pub fn skipped_days(text: &str, span: Span, zone: Zone) -> impl Iterator<Item = Span> {
    let overshoots = matches!(text.split_whitespace().nth(2), Some("*/10" | "*/30"));
    let years = (zone.date(span.from).year()..=zone.date(span.to).year() + 1).take_while(move |_| overshoots);
    let days = years.filter_map(|year| NaiveDate::from_ymd_opt(year, 3, 1)).filter(|day| !day.leap_year());
    days.map(move |day| zone.day(day))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Time;

    /// The first slots after Monday, 1 June 2026.
    fn slots(text: &str) -> Vec<String> {
        let start = Time::from_epoch(1_780_272_000.5).unwrap();
        let schedule = schedule(text, None);
        assert_eq!(schedule.to_string(), text);
        let show = |slot: Time| slot.utc().format("%a %d %H").to_string();
        schedule.slots_after(start, Zone::UTC).take(4).map(show).collect()
    }

    #[test]
    fn reads_its_quirks() {
        assert_eq!(slots("0 9-9 * * *")[..2], ["Mon 01 01", "Mon 01 02"]);
        assert_eq!(slots("0 23/2 * * *")[..2], ["Mon 01 02", "Mon 01 04"]);
        assert_eq!(slots("0 9 * * MON-MON")[1], "Tue 02 09");
        assert_eq!(slots("0 9 * * MON/2"), ["Mon 01 09", "Wed 03 09", "Fri 05 09", "Mon 08 09"]);
        assert_eq!(slots("0 9 * * fri-mon"), ["Mon 01 09", "Fri 05 09", "Sat 06 09", "Sun 07 09"]);
        assert_eq!(slots("0 9 1 NOV-FEB *")[0], "Sun 01 09");
        assert_eq!(slots("0 9 * * L5")[0], "Fri 26 09");
        assert_eq!(slots("0 9 L JUL *")[0], "Fri 31 09");
        assert_eq!(slots("@daily")[0], "Tue 02 00");
        assert!(slots("0 9 * * 5L").is_empty() && slots("0 9 15W * *").is_empty());
    }
}
