//! Sorts the problems for the page: what needs the reader, what is over, and what they have acknowledged.

use super::aside::{Aside, Mended};
use super::by_cause::{CauseGroup, Standing, ascending};
use crate::audit::{AttentionEntry, ProblemKind, ProblemView, View};
use crate::checks::Confidence;
use crate::history::JobId;
use crate::time::{DAY, HOUR};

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
    pub fn new(view: &View, groups: &[CauseGroup<'a>], aside: Option<Aside>) -> Agenda<'a> {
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
                    // Nothing of it happened in the period, and its end is news for a later diary.
                    Some(Mended::At(at)) if at > view.window.to.plus(DAY) && is_before_the_period(&problem, view) => {}
                    mended => {
                        let group = CauseGroup::of(group.standing, problem);
                        over.push(PastTrouble { group, earlier: Vec::new(), mended });
                    }
                }
            }
        }
        let open = AttentionEntry::group(open);
        let over = worth_telling(once_for_each_cause(over), &open);
        let over = once_for_each_stopped_job(once_for_each_job(over), view);
        Agenda { open, over, acknowledged: ascending(acknowledged.into_iter()) }
    }
}

fn is_before_the_period(problem: &ProblemView, view: &View) -> bool {
    problem.runs().last().is_some_and(|last| last.run.at < view.window.from)
}

/// What was mended after midnight comes first, and takes in the same cause's earlier spells.
fn once_for_each_cause(over: Vec<PastTrouble>) -> Vec<PastTrouble> {
    let mut merged: Vec<PastTrouble> = Vec::new();
    for past in over {
        match merged.iter_mut().find(|known| known.mended.is_some() && known.group.is_like(&past.group)) {
            Some(known) if past.mended.is_none() => known.group.take_in(past.group),
            _ => merged.push(past),
        }
    }
    merged
}

/// A bad spell of a job that goes on failing is not over.
fn worth_telling<'a>(over: Vec<PastTrouble<'a>>, open: &[AttentionEntry]) -> Vec<PastTrouble<'a>> {
    let still_failing = AttentionEntry::failing_jobs(open);
    let mut kept = Vec::new();
    for past in over.into_iter().filter(|past| !is_trivial(past)) {
        if !matches!(past.group.kind(), ProblemKind::BadRuns | ProblemKind::Warning) {
            kept.push(past);
        } else if let Some(group) = past.group.without(&still_failing) {
            kept.push(PastTrouble { group, ..past });
        }
    }
    // Beside a job's lost runs, one that was only in doubt hardly matters.
    let failures = kept.iter().filter(|past| past.group.kind() == ProblemKind::BadRuns);
    let have_failed = ascending(failures.flat_map(|past| past.group.jobs()));
    kept.retain(|past| past.group.kind() != ProblemKind::Warning || past.group.without(&have_failed).is_some());
    kept.sort_by_key(|past| !past.group.kind().is_an_incident());
    kept
}

/// Once they are over, a few missed slots, a delay and a mere doubt leave the reader nothing to know.
fn is_trivial(past: &PastTrouble) -> bool {
    let group = &past.group;
    if group.kind() == ProblemKind::MissedSlots {
        return group.problems().all(was_soon_made_up_for);
    }
    let finding = group.finding();
    !group.kind().is_an_incident() && (finding.run.is_none() || finding.confidence != Confidence::Certain)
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

/// Of a job that has been stopped since, one line about its bad runs is enough.
fn once_for_each_stopped_job<'a>(over: Vec<PastTrouble<'a>>, view: &View) -> Vec<PastTrouble<'a>> {
    let mut kept = Vec::new();
    let mut told: Vec<JobId> = Vec::new();
    for past in over {
        let jobs = past.group.jobs();
        if !jobs.is_empty() && jobs.iter().all(|job| told.contains(job) && view.job(*job).is_retired()) {
            continue;
        }
        if past.group.kind() == ProblemKind::BadRuns {
            told.extend(jobs);
        }
        kept.push(past);
    }
    kept
}

fn are_failures_of_the_same_jobs(one: &CauseGroup, other: &CauseGroup) -> bool {
    let is_a_failure = matches!(one.kind(), ProblemKind::BadRuns | ProblemKind::MissedSlots);
    is_a_failure && one.kind() == other.kind() && one.jobs() == other.jobs()
}
