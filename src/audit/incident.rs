//! A stretch of bad runs or missed slots with one cause.

use crate::checks::{Cause, RunKey};
use crate::history::JobId;
use crate::time::Time;

#[derive(Debug)]
pub struct Incident {
    pub id: String,
    pub cause: Cause,
    pub jobs: Vec<JobId>,
    /// Its bad runs, oldest first. Empty for missed slots.
    pub runs: Vec<RunKey>,
    pub(super) lead: Lead,
    /// The stretches of single jobs that it is made of, oldest first.
    pub parts: Vec<Part>,
    /// Its first bad run or missed slot.
    pub from: Time,
    /// The run that ended it: the next good one, or the first with another cause. `None` while it lasts.
    pub to: Option<Time>,
    pub open: bool,
    pub acknowledged: bool,
    /// The last good run before it, of the job that it hit first.
    pub last_good: Option<RunKey>,
}

/// One job's share of an incident.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub job: JobId,
    pub from: Time,
    pub to: Option<Time>,
    /// The job still fails for this cause.
    pub open: bool,
    pub last_good: Option<RunKey>,
}

#[derive(Debug)]
pub(super) enum Lead {
    Run(RunKey),
    Finding(usize),
}
