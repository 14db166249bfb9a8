//! When a job is due. Cron expressions are standard ones; a reader rewrites its scheduler's dialect first.

use std::fmt;
use std::sync::OnceLock;

use chrono::NaiveDateTime;
use croner::Cron;
use croner::parser::CronParser;

use crate::history::CronField;
use crate::time::{DAY, HOUR, MINUTE, Time, Zone};

#[derive(Clone, Debug)]
pub enum Schedule {
    Cron {
        text: String,
        cron: Box<CronMatcher>,
        zone: Option<Zone>,
    },
    /// Seconds from one run to the next: from its end if `drifts`, else from its start.
    Interval {
        seconds: f64,
        drifts: bool,
    },
    Once(Time),
    /// Written in a way that we cannot read with certainty.
    Unreadable(String),
    Unknown,
}

impl Schedule {
    /// A cron expression, read in `zone` if it has one of its own. A sixth field holds the seconds.
    pub fn cron(text: &str, zone: Option<Zone>) -> Schedule {
        let parser = CronParser::builder().sloppy_ranges(true).build();
        match for_croner(text).and_then(|adapted| parser.parse(&adapted).ok()) {
            Some(cron) => {
                let cron = Box::new(CronMatcher { cron, comes_due: OnceLock::new() });
                Schedule::Cron { text: text.trim().to_owned(), cron, zone }
            }
            None => Schedule::Unreadable(text.to_owned()),
        }
    }

    /// The same slots, shown as the scheduler's own dialect has them.
    pub fn written_as(mut self, spelling: &str) -> Schedule {
        if let Schedule::Cron { text, .. } | Schedule::Unreadable(text) = &mut self {
            *text = spelling.trim().to_owned();
        }
        self
    }

    /// A schedule as people write it: `0 9 * * *`, `USING CRON 0 9 * * * UTC`, `every 30m`, `60 MINUTES`.
    pub fn parse(text: &str) -> Schedule {
        let strip = |text: &'_ str, word: &str| -> Option<String> {
            let (head, rest) = text.trim().split_at_checked(word.len())?;
            head.eq_ignore_ascii_case(word).then(|| rest.trim().to_owned())
        };
        let period = strip(text, "every ").or_else(|| strip(text, "@every ")).unwrap_or_else(|| text.to_owned());
        if let Some(seconds) = crate::time::parse_duration(&period).ok().filter(|seconds| *seconds >= 1.0) {
            return Schedule::Interval { seconds, drifts: false };
        }
        let expression = strip(text, "using cron ").unwrap_or_else(|| text.trim().to_owned());
        match expression.rsplit_once(' ').and_then(|(fields, last)| Some((fields, last.parse().ok()?))) {
            Some((fields, zone)) => Schedule::cron(fields, Some(zone)),
            None => Schedule::cron(&expression, None),
        }
    }

    /// The zone in which its slots are read, for a job of a home in `home`.
    pub fn zone(&self, home: Zone) -> Zone {
        match self {
            Schedule::Cron { zone: Some(zone), .. } => *zone,
            _ => home,
        }
    }

    /// The first slot after a moment.
    pub fn next_after(&self, after: Time, home: Zone) -> Option<Time> {
        match self {
            Schedule::Cron { cron, .. } => next_slot(cron, after, self.zone(home)),
            Schedule::Interval { seconds, .. } => Some(after.plus(*seconds)).filter(|slot| *slot > after),
            Schedule::Once(at) => (*at > after).then_some(*at),
            Schedule::Unreadable(_) | Schedule::Unknown => None,
        }
    }

    /// Every slot after a moment, in order.
    pub fn slots_after(&self, after: Time, home: Zone) -> impl Iterator<Item = Time> {
        std::iter::successors(self.next_after(after, home), move |slot| self.next_after(*slot, home))
    }
}

#[derive(Clone, Debug)]
pub struct CronMatcher {
    cron: Cron,
    /// False for 31 February, each search for which would go through thousands of years.
    comes_due: OnceLock<bool>,
}

impl CronMatcher {
    fn next_after(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        if !self.comes_due.get_or_init(|| self.cron.find_next_occurrence(&NaiveDateTime::default(), true).is_ok()) {
            return None;
        }
        self.cron.find_next_occurrence(&wall, false).ok()
    }
}

/// Follows the wall clock: a slot in a skipped hour comes an hour later, and one in a repeated hour comes once.
fn next_slot(cron: &CronMatcher, after: Time, zone: Zone) -> Option<Time> {
    let start = zone.local(after).naive_local();
    let walls = std::iter::successors(Some(start), |wall: &NaiveDateTime| cron.next_after(*wall));
    // In a repeated hour, at most 3,600 wall times lie behind us.
    walls.skip(1).take(2 * HOUR as usize).map(|wall| zone.instant(wall)).find(|slot| *slot > after)
}

/// Rewrites what croner would refuse or read otherwise; `None` where schedulers disagree.
fn for_croner(text: &str) -> Option<String> {
    let fields: Vec<&str> = text.split_whitespace().collect();
    match fields[..] {
        [nickname] if nickname.starts_with('@') => return Some(nickname.to_owned()),
        [_, _, day, _, weekday, ..] if weekday.contains('#') && day != "*" => return None,
        _ if !(5..=7).contains(&fields.len()) || !text.is_ascii() => return None,
        _ => {}
    }
    let mut fields = CronField::rewrite(&fields, CronField::unwrapped)?;
    // The seconds are written sixth; croner has them first.
    if fields.len() > 5 {
        fields[..6].rotate_right(1);
    }
    Some(fields.join(" "))
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Schedule::Cron { text, .. } | Schedule::Unreadable(text) => f.write_str(text),
            Schedule::Interval { seconds, .. } => {
                let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m")];
                let (size, unit) = units.into_iter().find(|(size, _)| seconds % size == 0.0).unwrap_or((1.0, "s"));
                write!(f, "every {}{unit}", seconds / size)
            }
            Schedule::Once(_) => f.write_str("once"),
            Schedule::Unknown => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn at(text: &str) -> Time {
        chrono::DateTime::parse_from_rfc3339(text).unwrap().into()
    }

    fn slots(expression: &str, after: &str, zone: &str, count: usize) -> Vec<String> {
        let zone: Zone = zone.parse().unwrap();
        let schedule = Schedule::cron(expression, None);
        let show = |slot| zone.local(slot).format("%a %d %H:%M:%S").to_string();
        schedule.slots_after(at(after), zone).take(count).map(show).collect()
    }

    #[test]
    fn reads_standard_expressions() {
        let monday = |expression, count| slots(expression, "2026-06-01T00:00:00.5Z", "UTC", count);
        assert_eq!(monday("0 23-1 * * *", 3), ["Mon 01 01:00:00", "Mon 01 23:00:00", "Tue 02 00:00:00"]);
        assert_eq!(monday("0 9-9 * * *", 2), ["Mon 01 09:00:00", "Tue 02 09:00:00"]);
        assert_eq!(monday("0 9 * * 5L", 2), ["Fri 26 09:00:00", "Fri 31 09:00:00"]);
        assert_eq!(monday("0 9 * * SAT-MON", 3), ["Mon 01 09:00:00", "Sat 06 09:00:00", "Sun 07 09:00:00"]);
        assert_eq!(monday("0 9 * * 7-1", 3), ["Mon 01 09:00:00", "Sun 07 09:00:00", "Mon 08 09:00:00"]);
        assert_eq!(monday("0 9 * * mon/2", 4)[3], "Mon 08 09:00:00");
        assert_eq!(monday("5/20 * * * *", 2), ["Mon 01 00:05:00", "Mon 01 00:25:00"]);
        assert_eq!(monday("0 9 * * * 30", 1), ["Mon 01 09:00:30"]);
        assert_eq!(monday("0 9 3 * 7", 2), ["Wed 03 09:00:00", "Sun 07 09:00:00"]);
        assert_eq!(monday("0 9 * * 6-0", 3), ["Sat 06 09:00:00", "Sun 07 09:00:00", "Sat 13 09:00:00"]);
        assert_eq!(monday("0 9 * * 1/2", 4)[3], "Mon 08 09:00:00");
    }

    #[test]
    fn doubtful_expressions_are_unreadable() {
        for text in ["0 0 15 * 1#2", "61 * * * *", "0 22-2/2 * * *", "soon", ""] {
            assert!(matches!(Schedule::cron(text, None), Schedule::Unreadable(_)), "{text}");
        }
    }

    #[test]
    fn follows_the_wall_clock() {
        let spring = slots("30 2 * * *", "2026-03-28T12:00:00Z", "Europe/Berlin", 2);
        assert_eq!(spring, ["Sun 29 03:30:00", "Mon 30 02:30:00"]);
        let autumn = slots("30 2 * * *", "2026-10-24T12:00:00Z", "Europe/Berlin", 2);
        assert_eq!(autumn, ["Sun 25 02:30:00", "Mon 26 02:30:00"]);
    }

    #[test]
    fn parses_what_people_write() {
        assert_eq!(Schedule::parse("60 MINUTES").to_string(), "every 1h");
        assert_eq!(Schedule::parse("every 90m").to_string(), "every 90m");
        let task = Schedule::parse("USING CRON 0 9 * * * Asia/Tokyo");
        assert_eq!(task.next_after(at("2026-06-01T01:00:00Z"), Zone::UTC), Some(at("2026-06-02T00:00:00Z")));
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(200))]

        #[test]
        fn slots_increase_across_clock_changes(
            minute in "(\\*|\\*/7|0|30|15,45)",
            hour in "(\\*|\\*/2|0|1|2|3|22-3)",
            zone in "(Europe/Berlin|America/New_York|Australia/Lord_Howe|America/Santiago)",
            change in "2026-(03-08|03-29|04-05|09-06|10-04|10-25|11-01)",
            hours in -20.0..12.0f64,
        ) {
            let schedule = Schedule::cron(&format!("{minute} {hour} * * *"), None);
            let start = at(&format!("{change}T00:00:00Z")).plus(hours * HOUR);
            let slots: Vec<Time> = schedule.slots_after(start, zone.parse().unwrap()).take(300).collect();
            prop_assert_eq!(slots.len(), 300);
            prop_assert!(start < slots[0] && slots.is_sorted_by(|a, b| a < b));
        }

        #[test]
        fn any_expression_is_read_or_refused(text in "[-0-9*/,#LW@a-z ]{0,24}") {
            let start = at("2026-01-01T00:00:00Z");
            prop_assert!(Schedule::parse(&text).next_after(start, Zone::UTC).is_none_or(|slot| slot > start));
        }
    }
}
