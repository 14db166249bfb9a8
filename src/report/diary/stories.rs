//! Gathers the past trouble of all jobs. Each job is told of once, and jobs with the same story share a line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::mem::{Discriminant, discriminant};

use super::aside::Aside;
use super::job_history::JobHistory;
use super::past::{Ending, PastTrouble};
use crate::audit::{AttentionEntry, ProblemView, View};
use crate::history::JobId;

/// What jobs that share a line have in common.
#[derive(PartialEq, Eq, Hash)]
struct Story<'a> {
    cause: Option<&'a str>,
    ending: Discriminant<Ending>,
    is_before: bool,
}

pub fn find<'a>(
    view: &View<'a>,
    aside: Option<Aside>,
    over: Vec<ProblemView<'a>>,
    open: &[AttentionEntry],
) -> Vec<PastTrouble<'a>> {
    let mut by_job: BTreeMap<JobId, Vec<ProblemView>> = BTreeMap::new();
    for problem in over {
        for job in problem.jobs() {
            by_job.entry(job).or_default().extend(problem.only(|span| span.job == job));
        }
    }
    // A bad spell of a job that goes on failing is not over.
    for job in AttentionEntry::failing_jobs(open) {
        by_job.remove(&job);
    }
    let mut all: Vec<PastTrouble> = Vec::new();
    let mut place_of: HashMap<Story, usize> = HashMap::new();
    for (job, problems) in by_job {
        let Some(past) = JobHistory { view, aside, job }.trouble(&problems) else { continue };
        let place = past.story(view).map_or(all.len(), |story| *place_of.entry(story).or_insert(all.len()));
        match all.get_mut(place) {
            Some(known) => known.take_in(past),
            None => all.push(past),
        }
    }
    for past in &mut all {
        past.faults.sort_by_key(|fault| fault.from);
        past.missed.sort_unstable();
    }
    all.sort_by_cached_key(|past| (past.ending == Ending::Stopped, past.is_before(view), Reverse(past.faults.len())));
    all
}

impl<'a> PastTrouble<'a> {
    /// `None` if it shares a line with no other.
    fn story(&self, view: &View) -> Option<Story<'a>> {
        // Each of these has times of its own, which would not fit in one sentence.
        if self.is_only_a_recovery(view) || matches!(self.ending, Ending::Relapsed { .. }) {
            return None;
        }
        // It gets no line at all.
        if self.is_forgotten {
            return None;
        }
        let cause = self.commonest_fault().map(|fault| fault.cause.id.as_str());
        Some(Story { cause, ending: discriminant(&self.ending), is_before: self.is_before(view) })
    }

    fn take_in(&mut self, other: PastTrouble<'a>) {
        self.jobs.extend(other.jobs);
        self.faults.extend(other.faults);
        self.missed.extend(other.missed);
        self.ending = self.ending.max(other.ending);
        self.was_open |= other.was_open;
    }
}
