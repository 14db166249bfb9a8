//! What a walk along a job's slots finds.

use crate::history::{Evidence, JobId, Quote};
use crate::time::{MINUTE, Time};

/// A run that starts later than this is late.
pub const LATE: f64 = 5.0 * MINUTE;

#[derive(Debug, Default)]
pub struct JobTimes {
    /// Whether a miss could have been proven.
    pub is_checked: bool,
    /// For each run: the seconds from its slot to its start, where both are known.
    pub lateness: Vec<Option<f64>>,
    /// Proven gaps, oldest first.
    pub gaps: Vec<Gap>,
    /// Slots that passed while a run, given by its index, was still going.
    pub dropped: Vec<(usize, Vec<Time>)>,
}

/// The slots between two runs that were not served on time.
#[derive(Debug, Default)]
pub struct Gap {
    /// The runs on either side, by index. With no `after`, it still lasts.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Slots that had no run.
    pub missed: Vec<Time>,
    /// There may be more of them than a limit let us list.
    pub is_cut: bool,
    /// The slot that `after` served late.
    pub late: Option<Time>,
    /// `after` is one hour off, just after the clocks changed.
    pub clock_slip: bool,
    /// The job has no next run, so the gap says nothing about the scheduler.
    pub is_stranded: bool,
    /// The scheduler's own word on it.
    pub admitted: Option<Evidence>,
    pub(super) proof: Proof,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Proof {
    /// Another schedule may have been in force.
    #[default]
    None,
    /// Its run looks like a catch-up; what other jobs did will tell.
    Plausible,
    /// The job's own run in flight may be holding it up.
    Blocked,
    Proven,
}

/// A stretch in which a scheduler claimed nothing although slots were due.
#[derive(Debug)]
pub struct Outage {
    pub profile: usize,
    /// The first slot that nobody claimed.
    pub from: Time,
    pub to: Option<Time>,
    pub jobs: Vec<JobId>,
    pub slots: usize,
    /// The scheduler's own word on why it started nothing.
    pub obstacle: Option<Quote>,
    pub evidence: Vec<Evidence>,
}
