//! The one account of what is wrong with a job: since when, whether it is over, and what ended it.
//!
//! The audit works this out once. Reports and `alert` only select problems and put them into words.

use std::ops::Range;

use crate::checks::{Cause, RunKey};
use crate::history::JobId;
use crate::time::Time;

/// Trouble with one cause, in one job or several.
#[derive(Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// What `why` takes to explain it: an incident's own id, or the id of a warning's first job.
    pub id: String,
    pub cause: Cause,
    /// The finding that stands for it: the latest in a job that still has the problem.
    pub lead: FindingId,
    /// Oldest first. A job has two if it recovered and failed again while other jobs kept the problem open.
    pub spans: Vec<JobSpan>,
    /// The jobs of its spans, ascending.
    pub jobs: Vec<JobId>,
    /// The runs of its spans, oldest first.
    pub runs: Vec<RunKey>,
    pub from: Time,
    /// `None` while it goes on. It can stay `open` after this: missed slots are open until a good run.
    pub to: Option<Time>,
    /// Some job still has it.
    pub open: bool,
    pub acknowledged: bool,
}

/// In the order in which they head a job's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// Runs that failed, were interrupted, did no work or were not delivered.
    BadRuns,
    /// Slots of one job that had no run.
    MissedSlots,
    /// The scheduler was down.
    Outage,
    /// Any other finding of a warning's severity or worse, such as a degraded run.
    Warning,
    /// Such a finding on the scheduler itself, such as outages that keep coming back.
    SchedulerWarning,
}

impl ProblemKind {
    /// Incidents have ids of their own, and alert rules are scored against them.
    pub fn is_an_incident(self) -> bool {
        matches!(self, ProblemKind::BadRuns | ProblemKind::MissedSlots | ProblemKind::Outage)
    }

    pub fn is_of_the_scheduler(self) -> bool {
        matches!(self, ProblemKind::Outage | ProblemKind::SchedulerWarning)
    }
}

/// Where the audit keeps a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingId {
    /// With its place among that run's findings.
    OnRun(RunKey, usize),
    /// Its place in `Audit::findings`.
    OnHistory(usize),
}

impl FindingId {
    /// The finding that made a run bad. It stands first.
    pub fn decisive(run: RunKey) -> FindingId {
        FindingId::OnRun(run, 0)
    }
}

/// One job's share of a problem.
///
/// Take the runs `ok, timeout, timeout, 401, 401`. The span of the 401 has two `runs`, and is `from` the fourth run.
/// Its `streak` is four runs long, and the job is `bad_since` the second.
#[derive(Clone, Debug)]
pub struct JobSpan {
    pub job: JobId,
    /// The job's latest finding of this problem.
    pub latest: FindingId,
    /// The runs that had this cause, oldest first. Missed slots and findings on history have none.
    pub runs: Vec<RunKey>,
    /// When this cause first hit the job.
    pub from: Time,
    /// As `Problem::to`.
    pub to: Option<Time>,
    /// When the job began to go wrong, for whatever cause.
    pub bad_since: Time,
    /// The places among the job's runs from `bad_since` through the last of `runs`. Empty unless the runs are bad.
    pub streak: Range<usize>,
    pub last_good: Option<RunKey>,
    /// The first good run after it, even if other faults came between.
    pub next_good: Option<RunKey>,
    /// `None` while it is open.
    pub end: Option<End>,
    pub acknowledged: bool,
}

/// What ended a problem in one job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// A good run came.
    Recovered,
    /// A run went wrong for another cause, so the job is still bad.
    Superseded,
    /// The job's owner stopped it.
    Stopped,
    /// What a warning was about no longer holds.
    Lifted,
}

impl JobSpan {
    pub fn is_open(&self) -> bool {
        self.end.is_none()
    }
}

impl Problem {
    /// The problem that some spans make up. They must be oldest first.
    pub(super) fn of_spans(kind: ProblemKind, cause: Cause, spans: Vec<JobSpan>) -> Option<Problem> {
        let first = spans.first()?;
        let mut jobs: Vec<JobId> = spans.iter().map(|span| span.job).collect();
        jobs.sort_unstable();
        jobs.dedup();
        let goes_on = spans.iter().any(|span| span.to.is_none());
        let open = spans.iter().any(JobSpan::is_open);
        Some(Problem {
            kind,
            id: String::new(),
            cause,
            lead: first.latest,
            jobs,
            runs: spans.iter().flat_map(|span| span.runs.iter().copied()).collect(),
            from: first.from,
            to: if goes_on { None } else { spans.iter().filter_map(|span| span.to).max() },
            open,
            acknowledged: spans.iter().all(|span| span.acknowledged || (open && !span.is_open())),
            spans,
        })
    }

    pub fn is_open_in(&self, job: JobId) -> bool {
        self.spans.iter().any(|span| span.job == job && span.is_open())
    }

    /// When it first hit one of its jobs.
    pub fn start_in(&self, job: JobId) -> Time {
        self.spans.iter().find(|span| span.job == job).map_or(self.from, |span| span.from)
    }
}
