//! Trouble that is over, and how it ended.

use crate::audit::{Judged, View, commonest_fault};
use crate::checks::Finding;
use crate::history::JobId;
use crate::time::Time;

pub struct PastTrouble<'a> {
    pub jobs: Vec<JobId>,
    /// The findings of the runs that went wrong, oldest first. With none, it is about missed slots alone.
    pub faults: Vec<&'a Finding>,
    /// Oldest first.
    pub missed: Vec<Time>,
    pub ending: Ending,
    /// It was still open when the period ended.
    pub was_open: bool,
    /// Its jobs have been deleted, and left no names to know them by.
    pub is_forgotten: bool,
}

/// What came after a job's trouble.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// A healthy run.
    Fine(Time),
    /// A run with no error, and with nothing else on record to judge it by.
    Unverified(Time),
    /// After lost messages, a run with no error and no record of a send.
    Unsent(Time),
    /// A degraded run, and no healthy one.
    InDoubt(Time),
    /// A good run, and after the period a bad one. `is_over` if a good one came last.
    Relapsed {
        worked: Time,
        failed: Time,
        is_over: bool,
    },
    /// Its owner paused or deleted it.
    Stopped,
    NoGoodRun,
}

impl<'a> PastTrouble<'a> {
    pub fn commonest_fault(&self) -> Option<&'a Finding> {
        commonest_fault(&self.faults)
    }

    pub fn runs(&self, view: &View<'a>) -> Vec<Judged<'a>> {
        self.faults.iter().filter_map(|fault| Some(view.audit.run(fault.run?))).collect()
    }

    pub fn began(&self) -> Option<Time> {
        self.times().min()
    }

    /// Whether the last diary told all of it but its good end.
    pub fn is_only_a_recovery(&self, view: &View) -> bool {
        self.is_before(view) && matches!(self.ending, Ending::Fine(_) | Ending::Unverified(_))
    }

    /// Whether only its end lies in the period.
    pub fn is_before(&self, view: &View) -> bool {
        self.times().all(|at| at < view.window.from)
    }

    fn times(&self) -> impl Iterator<Item = Time> {
        self.faults.iter().map(|fault| fault.from).chain(self.missed.iter().copied())
    }
}
