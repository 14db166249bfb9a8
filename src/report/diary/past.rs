//! The jobs' trouble that is over. Each job is told of once, and jobs with the same story share a line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::mem::{Discriminant, discriminant};

use super::aside::Aside;
use crate::audit::{AttentionEntry, Judged, ProblemKind, ProblemView, View, commonest_fault};
use crate::checks::{Confidence, Effect, Finding};
use crate::history::{Delivery, JobId};
use crate::time::{DAY, HOUR, Time};

/// Missed slots that a good run followed within this time are only counted.
const LONGEST_BLIP: f64 = 2.5 * HOUR;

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

/// What jobs that share a line have in common.
#[derive(PartialEq, Eq, Hash)]
enum Story<'a> {
    Forgotten,
    Of { cause: Option<&'a str>, ending: Discriminant<Ending>, is_before: bool },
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
    fn is_before(&self, view: &View) -> bool {
        self.times().all(|at| at < view.window.from)
    }

    fn times(&self) -> impl Iterator<Item = Time> {
        self.faults.iter().map(|fault| fault.from).chain(self.missed.iter().copied())
    }

    /// `None` if it shares a line with no other.
    fn story(&self, view: &View) -> Option<Story<'a>> {
        // Each of these has times of its own, which would not fit in one sentence.
        if self.is_only_a_recovery(view) || matches!(self.ending, Ending::Relapsed { .. }) {
            return None;
        }
        if self.is_forgotten {
            return Some(Story::Forgotten);
        }
        let cause = self.commonest_fault().map(|fault| fault.cause.id.as_str());
        Some(Story::Of { cause, ending: discriminant(&self.ending), is_before: self.is_before(view) })
    }

    fn take_in(&mut self, other: PastTrouble<'a>) {
        self.jobs.extend(other.jobs);
        self.faults.extend(other.faults);
        self.missed.extend(other.missed);
        self.ending = self.ending.max(other.ending);
        self.was_open |= other.was_open;
    }
}

/// One job's runs, in the period and since.
struct JobHistory<'v, 'a> {
    view: &'v View<'a>,
    aside: Option<Aside<'v>>,
    job: JobId,
}

impl<'a> JobHistory<'_, 'a> {
    /// `None` if its problems leave the reader nothing to know.
    fn trouble(&self, problems: &[ProblemView<'a>]) -> Option<PastTrouble<'a>> {
        let of_kind = |kind| problems.iter().filter(move |problem| problem.kind() == kind);
        let mut told: Vec<&ProblemView> = of_kind(ProblemKind::BadRuns).collect();
        // Beside lost runs, one that was only degraded hardly matters.
        if told.is_empty() {
            told.extend(of_kind(ProblemKind::Warning).filter(|warning| is_a_proven_flaw_of_a_run(warning)));
        }
        let mut faults: Vec<&Finding> = told.iter().flat_map(|problem| faults_of(problem)).collect();
        faults.sort_by_key(|fault| (fault.from, fault.run));
        faults.dedup_by_key(|fault| fault.run);
        if of_kind(ProblemKind::MissedSlots).any(|stretch| self.is_worth_a_line(stretch)) {
            told.extend(of_kind(ProblemKind::MissedSlots));
        }
        let stretches = told.iter().filter(|problem| problem.kind() == ProblemKind::MissedSlots);
        let mut missed: Vec<Time> = stretches.flat_map(|stretch| stretch.missed_slots()).collect();
        missed.sort_unstable();

        // The ending is that of its bad runs, if it had any.
        let latest =
            told.iter().max_by_key(|problem| (problem.kind() != ProblemKind::MissedSlots, problem.finding().from))?;
        let was_open = told.iter().any(|problem| problem.is_open());
        let job = self.view.job(self.job);
        let is_forgotten = job.is_nameless() && job.is_retired();
        let past =
            PastTrouble { jobs: vec![self.job], faults, missed, ending: self.ending(latest), was_open, is_forgotten };
        (!self.is_for_another_diary(&past)).then_some(past)
    }

    /// Nothing of it happened in the period, nor was it mended for good then or by the next morning.
    fn is_for_another_diary(&self, past: &PastTrouble) -> bool {
        past.is_before(self.view)
            && match past.ending {
                _ if past.is_forgotten => true,
                Ending::Fine(at) | Ending::Unverified(at) => at > self.view.window.to.plus(DAY),
                Ending::Unsent(_) | Ending::InDoubt(_) | Ending::Relapsed { .. } => true,
                Ending::Stopped | Ending::NoGoodRun => false,
            }
    }

    fn is_worth_a_line(&self, stretch: &ProblemView) -> bool {
        let slots = stretch.missed_slots();
        let Some(first) = slots.first().copied() else { return false };
        let is_a_blip = self.next_good_run(stretch).is_some_and(|good| good.run.at.since(first) <= LONGEST_BLIP);
        // The last diary told of it, and the job has merely run since.
        let is_old = slots.iter().all(|slot| *slot < self.view.window.from && slot.since(first) < DAY);
        !is_a_blip && !is_old && !self.is_missed_every_day(first)
    }

    /// As when a machine is off at night.
    fn is_missed_every_day(&self, slot: Time) -> bool {
        let was_missed = |then: Time| self.view.audit.timetable.missed(self.job).any(|at| at.since(then).abs() < HOUR);
        let has_run_between = self.view.audit.runs_of(self.job).any(|judged| {
            let age = slot.since(judged.run.at);
            0.0 < age && age < DAY
        });
        has_run_between && was_missed(slot.minus(DAY)) && was_missed(slot.minus(2.0 * DAY))
    }

    fn next_good_run(&self, problem: &ProblemView<'a>) -> Option<Judged<'_>> {
        problem.recovery().or_else(|| self.aside?.first_good_run(self.job))
    }

    fn ending(&self, latest: &ProblemView<'a>) -> Ending {
        match self.next_good_run(latest) {
            Some(good) => self.ending_from(good.run.at, latest.finding().effect == Effect::MessageLost),
            None if self.view.job(self.job).was_retired_by(self.view.audit.now) => Ending::Stopped,
            None if self.aside.is_some_and(|aside| aside.was_stopped(self.job)) => Ending::Stopped,
            None => Ending::NoGoodRun,
        }
    }

    /// How the job fared from its first good run on, until the day after the period.
    fn ending_from(&self, first_good: Time, lost_messages: bool) -> Ending {
        let until = first_good.max(self.view.window.to.plus(DAY));
        let all_runs = self.aside.and_then(|aside| aside.runs_of(self.job));
        let mut runs = all_runs.unwrap_or_else(|| self.view.audit.runs_of(self.job).collect());
        runs.retain(|judged| first_good <= judged.run.at && judged.run.at <= until);
        let is_sent = |judged: &Judged| matches!(judged.run.delivery, Delivery::Delivered | Delivery::Unknown);
        let owes_messages = self.view.job(self.job).owes_messages;
        if lost_messages && owes_messages && !runs.iter().any(|judged| judged.verdict.is_good() && is_sent(judged)) {
            return Ending::Unsent(first_good);
        }
        let is_a_relapse = |judged: &&Judged| judged.verdict.is_bad() && judged.run.at >= self.view.window.to;
        if let Some(bad) = runs.iter().find(is_a_relapse) {
            let is_over = runs.last().is_some_and(|last| last.verdict.is_good());
            return Ending::Relapsed { worked: first_good, failed: bad.run.at, is_over };
        }
        runs.retain(|judged| judged.verdict.is_healthy());
        match runs.first() {
            None => Ending::InDoubt(first_good),
            Some(first) if runs.iter().all(is_unverified) => Ending::Unverified(first.run.at),
            Some(first) => Ending::Fine(first.run.at),
        }
    }
}

fn is_unverified(judged: &Judged) -> bool {
    judged.judgement.confidence == Confidence::Unverified
}

/// Once it is over, a delay or a mere doubt leaves the reader nothing to know.
fn is_a_proven_flaw_of_a_run(warning: &ProblemView) -> bool {
    let finding = warning.finding();
    finding.run.is_some() && finding.confidence == Confidence::Certain
}

/// With those of the runs before it that went wrong in a row, whatever their cause.
fn faults_of<'a>(problem: &ProblemView<'a>) -> Vec<&'a Finding> {
    if problem.kind() == ProblemKind::Warning {
        return problem.runs().iter().filter_map(|judged| judged.judgement.findings.first()).collect();
    }
    problem.streak().iter().filter_map(|judged| judged.judgement.decisive()).collect()
}
