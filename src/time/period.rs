//! The calendar days that a diary covers.

use chrono::{Days, NaiveDate};

use super::instant::{Span, Time};
use super::zone::Zone;

/// What is usual is learnt from this many days before the period.
const USUAL_DAYS: u64 = 7;

#[derive(Clone, Copy)]
pub struct Period {
    pub first: NaiveDate,
    pub last: NaiveDate,
    /// The day on which the diary is written.
    pub today: NaiveDate,
    zone: Zone,
    /// The present, if the last day is not over.
    pub cut_at: Option<Time>,
}

impl Period {
    /// `days` days, of which `last` is the last.
    pub fn new(last: NaiveDate, days: u16, zone: Zone, now: Time) -> Period {
        let first = last.checked_sub_days(Days::new(u64::from(days.saturating_sub(1)))).unwrap_or(last);
        Period { first, last, today: zone.date(now), zone, cut_at: Some(now).filter(|now| *now < zone.day(last).to) }
    }

    /// Its last instant. Judging as of then keeps later events out of the diary.
    pub fn end(self) -> Time {
        self.cut_at.unwrap_or(Time::from_micros(self.zone.day(self.last).to.micros() - 1))
    }

    pub fn window(self) -> Span {
        Span::new(self.zone.midnight(self.first), Time::from_micros(self.end().micros() + 1))
    }

    pub fn days(self) -> i64 {
        (self.last - self.first).num_days() + 1
    }

    /// The length of its last day, in seconds.
    pub fn day_length(self) -> f64 {
        let day = self.zone.day(self.last);
        day.to.since(day.from)
    }

    /// The days that it is compared with, the latest first.
    pub fn days_before(self) -> impl Iterator<Item = Span> {
        let dates = (1..=USUAL_DAYS).filter_map(move |back| self.first.checked_sub_days(Days::new(back)));
        dates.map(move |date| self.zone.day(date))
    }

    /// The start of the history that the diary needs.
    pub fn read_from(self) -> Time {
        self.days_before().last().unwrap_or(self.window()).from
    }
}
