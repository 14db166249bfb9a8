//! An incident as it looks from the jobs in view. One that other jobs keep open is over for a job that has recovered.

use super::{Incident, Judged, View};
use crate::checks::{Finding, RunKey};
use crate::history::JobId;
use crate::time::Time;

pub struct Outlook<'a> {
    pub incident: &'a Incident,
    /// A job in view still fails for its cause.
    pub open: bool,
    /// Those that still fail or, once it is over, all that it hit. The fields below are about these alone.
    pub jobs: Vec<JobId>,
    /// Oldest first. Empty for missed slots.
    pub runs: Vec<Judged<'a>>,
    pub finding: Option<&'a Finding>,
    pub from: Time,
    /// `None` while it lasts. Missed slots that have ended stay open until a good run.
    pub to: Option<Time>,
    pub last_good: Option<RunKey>,
    /// It ended at a run that went wrong for another cause.
    pub gave_way: bool,
    /// The jobs that it hit too, and no longer does.
    pub recovered: Vec<JobId>,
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
        let mut jobs: Vec<JobId> = parts.iter().map(|part| part.job).collect();
        jobs.sort_unstable();
        jobs.dedup();
        let is_told =
            |judged: &Judged| parts.iter().any(|part| part.job == judged.key.job && part.from <= judged.run.at);
        let runs: Vec<Judged> = incident.runs.iter().map(|key| self.audit.run(*key)).filter(is_told).collect();
        let is_left_out = |job: &JobId| self.shows_any(&[*job]) && !jobs.contains(job);
        let from = parts.first().map_or(incident.from, |part| part.from);
        Outlook {
            incident,
            open,
            finding: runs.last().map_or(incident.finding(self.audit), |latest| latest.judgement.decisive()),
            from,
            to: parts.iter().filter_map(|part| part.to).max().filter(|_| !open || runs.is_empty()),
            last_good: parts
                .iter()
                .filter_map(|part| part.last_good)
                .filter(|key| self.audit.run(*key).run.at < from)
                .max_by_key(|key| self.audit.run(*key).run.at),
            gave_way: !open && runs.last().is_some_and(|last| self.is_followed_by_a_bad_run(last.key)),
            recovered: incident.jobs.iter().copied().filter(is_left_out).collect(),
            jobs,
            runs,
        }
    }

    fn is_followed_by_a_bad_run(&self, key: RunKey) -> bool {
        let mut later = self.audit.judgements[key.job].iter().skip(key.run + 1).map(|judgement| judgement.verdict);
        later.find(|verdict| verdict.is_good() || verdict.is_bad()).is_some_and(|verdict| verdict.is_bad())
    }

    /// The incidents that touch the window, oldest first.
    pub fn outlooks(&self) -> impl DoubleEndedIterator<Item = Outlook<'a>> {
        self.incidents().map(|incident| self.outlook(incident))
    }
}
