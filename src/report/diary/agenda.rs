//! Sorts the problems for the page: what needs the reader, what is over, and what they have acknowledged.

use super::aside::{Aside, Mended};
use super::by_cause::{CauseGroup, Standing, ascending};
use crate::audit::{AttentionEntry, MASKED_INCIDENT, NOISY_ALERT, ProblemKind};
use crate::checks::RECURRING;
use crate::history::JobId;

pub struct Agenda<'a> {
    pub open: Vec<AttentionEntry<'a>>,
    pub over: Vec<PastTrouble<'a>>,
    pub acknowledged: Vec<JobId>,
}

/// Something that is over.
pub struct PastTrouble<'a> {
    pub group: CauseGroup<'a>,
    /// The same jobs' earlier faults, of other causes.
    pub earlier: Vec<CauseGroup<'a>>,
    /// What mended it after the period, if it was still open at the end.
    pub mended: Option<Mended>,
}

impl<'a> Agenda<'a> {
    pub fn new(groups: &[CauseGroup<'a>], aside: Option<Aside>) -> Agenda<'a> {
        let mut open = Vec::new();
        let mut over = Vec::new();
        let mut acknowledged = Vec::new();
        for group in groups {
            if group.standing == Standing::Acknowledged {
                acknowledged.extend(group.jobs());
                continue;
            }
            if group.standing.is_over() {
                over.push(PastTrouble { group: group.clone(), earlier: Vec::new(), mended: None });
                continue;
            }
            for problem in group.problems().cloned() {
                match aside.and_then(|aside| aside.mended(&problem)) {
                    None => open.push(problem),
                    mended => {
                        let group = CauseGroup::of(group.standing, problem);
                        over.push(PastTrouble { group, earlier: Vec::new(), mended });
                    }
                }
            }
        }
        let open = AttentionEntry::group(open);
        let over = once_for_each_job(worth_telling(over, &open));
        Agenda { open, over, acknowledged: ascending(acknowledged.into_iter()) }
    }
}

/// A bad spell of a job that goes on failing is not over, and a warning about an incident ends with it.
fn worth_telling<'a>(mut over: Vec<PastTrouble<'a>>, open: &[AttentionEntry]) -> Vec<PastTrouble<'a>> {
    let failing = open.iter().filter(|entry| is_of_bad_runs(entry));
    let still_failing = ascending(failing.flat_map(|entry| entry.main.jobs()));
    let past_failures = over.iter().filter(|past| past.group.kind() == ProblemKind::BadRuns);
    let have_failed = ascending(past_failures.flat_map(|past| past.group.jobs()).chain(still_failing.iter().copied()));
    over.retain(|past| !is_told_elsewhere(&past.group, &still_failing, &have_failed));
    over.sort_by_key(|past| !past.group.kind().is_an_incident());
    over
}

fn is_of_bad_runs(entry: &AttentionEntry) -> bool {
    let main = &entry.main;
    main.kind() == ProblemKind::BadRuns || (main.kind() == ProblemKind::Warning && *main.finding().check == RECURRING)
}

fn is_told_elsewhere(group: &CauseGroup, still_failing: &[JobId], have_failed: &[JobId]) -> bool {
    let is_overtaken = group.jobs().iter().all(|job| still_failing.contains(job));
    if is_overtaken && matches!(group.kind(), ProblemKind::BadRuns | ProblemKind::Warning) {
        return true;
    }
    let is_about_failures = [&RECURRING, &NOISY_ALERT, &MASKED_INCIDENT].contains(&group.finding().check);
    is_about_failures && group.jobs().iter().all(|job| have_failed.contains(job))
}

/// A job that failed in several ways is told of once, by its latest fault.
fn once_for_each_job(over: Vec<PastTrouble>) -> Vec<PastTrouble> {
    let mut merged: Vec<PastTrouble> = Vec::new();
    for past in over {
        match merged.iter_mut().find(|known| are_failures_of_the_same_jobs(&known.group, &past.group)) {
            Some(known) if past.group.finding().from > known.group.finding().from => {
                known.earlier.push(std::mem::replace(&mut known.group, past.group));
                known.mended = past.mended;
            }
            Some(known) => known.earlier.push(past.group),
            None => merged.push(past),
        }
    }
    merged
}

fn are_failures_of_the_same_jobs(one: &CauseGroup, other: &CauseGroup) -> bool {
    one.kind() == ProblemKind::BadRuns && other.kind() == ProblemKind::BadRuns && one.jobs() == other.jobs()
}
