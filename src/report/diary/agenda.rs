//! Sorts the problems for the page: what needs the reader, what is over, and what they have acknowledged.

use super::aside::{Aside, Mended};
use super::by_cause::{CauseGroup, Standing, ascending};
use crate::audit::{AttentionEntry, MASKED_INCIDENT, NOISY_ALERT, ProblemKind, ProblemView};
use crate::checks::{LATE_RUN, RECURRING};
use crate::history::JobId;
use crate::time::HOUR;

/// Missed slots that a good run followed within this time are only counted.
const LONGEST_BLIP: f64 = 2.5 * HOUR;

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

/// A bad spell of a job that goes on failing is not over.
fn worth_telling<'a>(over: Vec<PastTrouble<'a>>, open: &[AttentionEntry]) -> Vec<PastTrouble<'a>> {
    let failing = open.iter().filter(|entry| entry.problems().any(is_of_bad_runs));
    let still_failing = ascending(failing.flat_map(AttentionEntry::jobs));
    let mut kept = Vec::new();
    for past in over.into_iter().filter(|past| !is_trivial(past)) {
        if !matches!(past.group.kind(), ProblemKind::BadRuns | ProblemKind::Warning) {
            kept.push(past);
        } else if let Some(group) = past.group.without(&still_failing) {
            kept.push(PastTrouble { group, ..past });
        }
    }
    kept.sort_by_key(|past| !past.group.kind().is_an_incident());
    kept
}

fn is_of_bad_runs(problem: &ProblemView) -> bool {
    let kind = problem.kind();
    kind == ProblemKind::BadRuns || (kind == ProblemKind::Warning && *problem.finding().check == RECURRING)
}

/// Once they are over, a delay, a few missed slots and a warning about other trouble leave the reader nothing to know.
fn is_trivial(past: &PastTrouble) -> bool {
    let group = &past.group;
    if group.kind() == ProblemKind::MissedSlots {
        return group.problems().all(was_soon_made_up_for);
    }
    [&RECURRING, &NOISY_ALERT, &MASKED_INCIDENT, &LATE_RUN].contains(&group.finding().check)
}

fn was_soon_made_up_for(problem: &ProblemView) -> bool {
    problem.recovery().is_some_and(|good| good.run.at.since(problem.from()) <= LONGEST_BLIP)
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
