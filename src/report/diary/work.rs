//! What each job did in the period, and what it should have done.

use crate::audit::{Judged, View};
use crate::checks::{MISSED_RUN, SCHEDULER_OUTAGE, Verdict};
use crate::history::JobId;
use crate::time::Time;

pub struct Work<'a> {
    pub job: JobId,
    /// Oldest first.
    pub runs: Vec<Judged<'a>>,
    /// Slots that provably had no run.
    pub missed: Vec<Time>,
}

/// Every job that ran, was due or is still active, in order of name.
pub fn by_job<'a>(view: &View<'a>) -> Vec<Work<'a>> {
    let work = |job: &JobId| {
        let is_ignored =
            [&MISSED_RUN, &SCHEDULER_OUTAGE].iter().any(|check| view.audit.rules[*job].ignores(check.code));
        let missed = view.audit.timetable.missed(*job).filter(|slot| !is_ignored && view.window.contains(*slot));
        Work { job: *job, runs: view.runs_of(*job).collect(), missed: missed.collect() }
    };
    let mut all: Vec<Work> = view.jobs.iter().map(work).collect();
    all.retain(|work| !work.runs.is_empty() || !work.missed.is_empty() || !view.job(work.job).is_retired());
    all.sort_by_cached_key(|work| view.name(work.job).to_lowercase());
    all
}

impl<'a> Work<'a> {
    /// The runs that did their work and had something to say, whether or not it arrived.
    pub fn reports(&self) -> impl DoubleEndedIterator<Item = Judged<'a>> {
        self.runs.iter().copied().filter(|judged| match judged.verdict {
            Verdict::Ok | Verdict::Undelivered => true,
            verdict => verdict == Verdict::Degraded && judged.run.silence.is_none(),
        })
    }

    pub fn quiet_runs(&self) -> usize {
        self.runs.iter().filter(|judged| judged.verdict == Verdict::Quiet).count()
    }

    /// Its last run, if the job reported nothing and that run shows it alive and well.
    pub fn heartbeat(&self) -> Option<Judged<'a>> {
        let last = self.runs.iter().rfind(|judged| !matches!(judged.verdict, Verdict::Running | Verdict::Skipped))?;
        let has_stopped = self.missed.last().is_some_and(|slot| *slot > last.run.at);
        (last.verdict == Verdict::Quiet && !has_stopped && self.reports().next().is_none()).then_some(*last)
    }

    pub fn had_trouble(&self) -> bool {
        let is_amiss = |judged: &Judged| judged.verdict.is_bad() || judged.verdict == Verdict::Degraded;
        !self.missed.is_empty() || self.runs.iter().any(is_amiss)
    }
}
