//! The map's columns: equal steps of the wall clock, so that each begins at a round local time.

use std::ops::Range;

use chrono::{NaiveTime, TimeDelta, Timelike};

use crate::say::{DateForm, Voice};
use crate::time::{MINUTE, Span, Time, Zone};

/// In minutes. Each divides a day; past the last, a step is a number of whole days.
const STEPS: [i64; 10] = [1, 5, 15, 30, 60, 120, 180, 240, 360, 720];
const DAY_MINUTES: i64 = 24 * 60;
/// The room that a label needs, in columns.
const LABEL_COLUMNS: usize = 4;

pub struct TimeAxis {
    /// One after the other, with nothing between.
    pub columns: Vec<Span>,
    step: TimeDelta,
    zone: Zone,
}

impl TimeAxis {
    /// The finest axis that covers `span` in at most `most` columns.
    pub fn new(span: Span, zone: Zone, most: usize) -> TimeAxis {
        // Rounding the start down takes up to one column, and a change of the clocks another.
        let least = (span.to.since(span.from) / MINUTE / most.saturating_sub(2).max(1) as f64).ceil() as i64;
        let whole_days = (least + DAY_MINUTES - 1) / DAY_MINUTES * DAY_MINUTES;
        let minutes = STEPS.into_iter().find(|step| *step >= least).unwrap_or(whole_days);
        let (step, start) = (TimeDelta::minutes(minutes), zone.local(span.from).naive_local());
        let into_the_day = i64::from(start.num_seconds_from_midnight()) / 60 / minutes * minutes;
        let first = start.date().and_time(NaiveTime::MIN) + TimeDelta::minutes(into_the_day);
        let walls = std::iter::successors(first.checked_add_signed(step), |wall| wall.checked_add_signed(step));
        let (mut columns, mut from) = (Vec::new(), span.from);
        for edge in walls.map(|wall| zone.instant(wall)).take_while(|edge| *edge < span.to) {
            if edge > from && columns.len() + 1 < most {
                columns.push(Span::new(from, edge));
                from = edge;
            }
        }
        columns.push(Span::new(from, span.to));
        TimeAxis { columns, step, zone }
    }

    pub fn step_seconds(&self) -> f64 {
        self.step.as_seconds_f64()
    }

    pub fn column_of(&self, at: Time) -> Option<usize> {
        self.touched(at, Some(at)).next()
    }

    /// The columns touched by something that lasted from `from` through `to` (`None`: it still does).
    pub fn touched(&self, from: Time, to: Option<Time>) -> Range<usize> {
        let end = self.columns.partition_point(|column| to.is_none_or(|to| column.from <= to));
        self.columns.partition_point(|column| column.to <= from)..end
    }

    /// For each column, its label if it has one: days, or hours where a day is wide.
    pub fn labels(&self, voice: Voice) -> Vec<Option<String>> {
        let every = (self.step.num_minutes() * LABEL_COLUMNS as i64).min(DAY_MINUTES);
        let round = [5, 30, 60, 120, 360, DAY_MINUTES].into_iter().find(|round| *round >= every).unwrap_or(every);
        let mut free_from = 0;
        let label = |(index, column): (usize, &Span)| {
            let local = self.zone.local(column.from);
            let begins_a_day = column.from == self.zone.midnight(local.date_naive());
            let is_round = begins_a_day || i64::from(local.num_seconds_from_midnight()) % (round * 60) == 0;
            let has_room = index >= free_from && (index == 0 || index + LABEL_COLUMNS / 2 < self.columns.len());
            (is_round && has_room).then(|| {
                free_from = index + LABEL_COLUMNS;
                let day = if self.step.num_days() >= 7 { DateForm::Month } else { DateForm::AlignedDay };
                let form = if begins_a_day { day } else { DateForm::Clock };
                local.format(form.pattern(voice)).to_string()
            })
        };
        self.columns.iter().enumerate().map(label).collect()
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use proptest::prelude::*;

    use super::*;

    fn at(text: &str) -> Time {
        DateTime::parse_from_rfc3339(text).unwrap().into()
    }

    #[test]
    fn a_day_of_25_hours_keeps_its_round_edges() {
        let span = Span::new(at("2026-10-20T10:17:00+02:00"), at("2026-10-27T10:17:00+01:00"));
        let axis = TimeAxis::new(span, "Europe/Berlin".parse().unwrap(), 60);
        let long = axis.columns[axis.column_of(at("2026-10-25T02:30:00+01:00")).unwrap()];
        assert_eq!(long, Span::new(at("2026-10-25T00:00:00+02:00"), at("2026-10-25T03:00:00+01:00")));
        let labels: Vec<String> = axis.labels(Voice::PLAIN).into_iter().flatten().collect();
        assert_eq!(labels, ["Oct 21", "Oct 22", "Oct 23", "Oct 24", "Oct 25", "Oct 26", "Oct 27"]);
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(200))]

        #[test]
        fn columns_cover_any_span_within_their_number(from in 1i64..4_000_000_000, power in 0u32..38, most in 1usize..70) {
            let from = Time::from_micros(from * 1_000_000);
            let span = Span::new(from, from.plus(2f64.powi(power as i32)));
            let axis = TimeAxis::new(span, "America/Santiago".parse().unwrap(), most);
            prop_assert!(axis.columns.len() <= most);
            prop_assert!(axis.columns.windows(2).all(|pair| pair[0].from < pair[0].to && pair[0].to == pair[1].from));
            prop_assert_eq!(axis.column_of(span.from), Some(0));
            prop_assert_eq!(axis.column_of(span.to.minus(0.5)), Some(axis.columns.len() - 1));
            prop_assert_eq!(axis.column_of(span.to), None);
        }
    }
}
