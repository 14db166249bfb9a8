//! An incident as it looks from the jobs in view. One that other jobs keep open is over for a job that has recovered.

use super::{Incident, Judged, View};
use crate::checks::{Finding, RunKey};
use crate::time::Time;

pub struct Outlook<'a> {
    pub incident: &'a Incident,
    /// A job in view still fails for its cause.
    pub open: bool,
    /// Those that still fail or, once it is over, all that it hit. The fields below are about these alone.
    pub jobs: Vec<usize>,
    /// Oldest first. Empty for missed slots.
    pub runs: Vec<Judged<'a>>,
    pub finding: Option<&'a Finding>,
    pub from: Time,
    /// `None` while it is open.
    pub to: Option<Time>,
    pub last_good: Option<RunKey>,
    /// The jobs that it hit too, and no longer does.
    pub recovered: Vec<usize>,
}

impl Outlook<'_> {
    pub fn needs_attention(&self) -> bool {
        self.open && !self.incident.acknowledged
    }
}

impl<'a> View<'a> {
    pub fn outlook(&self, incident: &'a Incident) -> Outlook<'a> {
        let in_view = || incident.parts.iter().filter(|part| self.shows_any(&[part.job]));
        let open = in_view().any(|part| part.open);
        let parts: Vec<_> = in_view().filter(|part| part.open || !open).collect();
        let mut jobs: Vec<usize> = parts.iter().map(|part| part.job).collect();
        jobs.sort_unstable();
        jobs.dedup();
        let is_told =
            |judged: &Judged| parts.iter().any(|part| part.job == judged.key.job && part.from <= judged.run.at);
        let runs: Vec<Judged> = incident.runs.iter().map(|key| self.audit.run(*key)).filter(is_told).collect();
        let is_left_out = |job: &usize| self.shows_any(&[*job]) && !jobs.contains(job);
        Outlook {
            incident,
            open,
            finding: runs.last().map_or(incident.finding(self.audit), |latest| latest.judgement.decisive()),
            from: parts.first().map_or(incident.from, |part| part.from),
            to: parts.iter().filter_map(|part| part.to).max().filter(|_| !open),
            last_good: parts.first().map_or(incident.last_good, |part| part.last_good),
            recovered: incident.jobs.iter().copied().filter(is_left_out).collect(),
            jobs,
            runs,
        }
    }

    /// The incidents that touch the window, oldest first.
    pub fn outlooks(&self) -> impl DoubleEndedIterator<Item = Outlook<'a>> {
        self.incidents().map(|incident| self.outlook(incident))
    }
}
