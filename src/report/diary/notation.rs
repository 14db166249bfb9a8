//! How the diary writes names, times and amounts.

use chrono::Datelike;

use super::page::Page;
use crate::time::Time;

/// Jobs named in a line that folds routine.
const NAMED: usize = 8;

impl Page<'_> {
    pub(super) fn sentence(&self, label: &str, rest: &str) -> String {
        [label, self.say.colon, rest, self.say.full_stop].concat()
    }

    pub(super) fn all_names(&self, jobs: &[usize]) -> String {
        match jobs {
            [] => self.say.scheduler.to_owned(),
            jobs => jobs.iter().map(|job| self.view.name(*job)).collect::<Vec<_>>().join(self.say.list_comma),
        }
    }

    pub(super) fn some_names(&self, mut jobs: impl Iterator<Item = usize>) -> String {
        let names = self.all_names(&jobs.by_ref().take(NAMED).collect::<Vec<_>>());
        match jobs.count() {
            0 => names,
            more => (self.say.and_more)(&names, more),
        }
    }

    pub(super) fn stretch(&self, from: Time, to: Time) -> String {
        let spans_days = self.view.zone.date(from) != self.view.zone.date(to);
        let (from, to) = (self.time(from, spans_days), self.time(to, spans_days));
        if from == to { from } else { (self.say.range)(&from, &to) }
    }

    pub(super) fn clock(&self, at: Time) -> String {
        self.time(at, false)
    }

    /// As little of the date as tells it apart, and the offset in an hour that the clocks repeat.
    fn time(&self, at: Time, with_date: bool) -> String {
        let (period, local) = (self.diary.period, self.view.zone.local(at));
        let date = match local.date_naive() {
            date if !with_date && period.days() == 1 && date == period.last => "",
            date if date.year() == period.last.year() => "%m-%d ",
            _ => "%Y-%m-%d ",
        };
        let is_repeated = self.view.zone.instants(local.naive_local()).single().is_none();
        local.format(&format!("{date}%H:%M{}", if is_repeated { "%:z" } else { "" })).to_string()
    }
}
