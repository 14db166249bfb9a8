//! Works out one job's past trouble from its problems, and from its runs since.

use super::aside::Aside;
use super::past::{Ending, PastTrouble};
use crate::audit::{Judged, ProblemKind, ProblemView, View};
use crate::checks::{Confidence, Effect, Finding};
use crate::history::{Delivery, JobId};
use crate::time::{DAY, HOUR, Time};

/// Missed slots that a good run followed within this time are only counted.
const LONGEST_BLIP: f64 = 2.5 * HOUR;

/// One job's runs, in the period and since.
pub struct JobHistory<'v, 'a> {
    pub view: &'v View<'a>,
    pub aside: Option<Aside<'v>>,
    pub job: JobId,
}

impl<'a> JobHistory<'_, 'a> {
    /// `None` if its problems leave the reader nothing to know.
    pub fn trouble(&self, problems: &[ProblemView<'a>]) -> Option<PastTrouble<'a>> {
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
        let missed: Vec<Time> = stretches.flat_map(|stretch| stretch.missed_slots()).collect();

        // The ending is that of its bad runs, if it had any.
        let latest =
            told.iter().max_by_key(|problem| (problem.kind() != ProblemKind::MissedSlots, problem.finding().from))?;
        let was_open = told.iter().any(|problem| problem.is_open());
        let is_forgotten = self.view.job(self.job).is_forgotten();
        let past =
            PastTrouble { jobs: vec![self.job], faults, missed, ending: self.ending(latest), was_open, is_forgotten };
        (!self.is_for_another_diary(&past)).then_some(past)
    }

    /// Nothing of it happened in the period, nor was it mended for good then or by the next morning.
    fn is_for_another_diary(&self, past: &PastTrouble) -> bool {
        let end_is_no_news = match past.ending {
            Ending::Fine(at) | Ending::Unverified(at) => at > self.view.window.to.plus(DAY),
            Ending::Unsent(_) | Ending::InDoubt(_) | Ending::Relapsed { .. } => true,
            Ending::Stopped | Ending::NoGoodRun => false,
        };
        past.is_before(self.view) && (past.is_forgotten || end_is_no_news)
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
