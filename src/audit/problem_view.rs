//! A problem as it looks from some of its jobs. One that other jobs keep open is over for a job that has recovered.

use std::collections::HashMap;

use super::model::{Audit, Judged};
use super::problem::{End, JobSpan, Problem, ProblemKind};
use crate::checks::{Finding, RECURRING, RunKey};
use crate::history::{JobId, JobState};
use crate::time::Time;

#[derive(Clone)]
pub struct ProblemView<'a> {
    audit: &'a Audit,
    pub problem: &'a Problem,
    /// The spans that it tells of, oldest first. Either all are open, or none is.
    pub spans: Vec<&'a JobSpan>,
}

/// The runs that an open problem counts, and that had another fault than the one it quotes.
pub struct OtherFault<'a> {
    /// The latest finding of the fault that has lately been the commonest among them.
    pub latest: &'a Finding,
    pub runs: usize,
    /// They all had that fault.
    pub is_the_only_one: bool,
    /// Most of all the runs had it, and it still comes between the others.
    pub prevails: bool,
}

impl<'a> ProblemView<'a> {
    /// Tells of those of the jobs that still have the problem. Once none has, it tells of all that had it.
    pub fn new(audit: &'a Audit, problem: &'a Problem, is_shown: impl Fn(JobId) -> bool) -> ProblemView<'a> {
        let mut spans: Vec<&JobSpan> = problem.spans.iter().filter(|span| is_shown(span.job)).collect();
        if spans.iter().any(|span| span.is_open()) {
            spans.retain(|span| span.is_open());
        }
        if spans.iter().any(|span| span.is_open() && !span.acknowledged) {
            spans.retain(|span| !span.acknowledged);
        }
        ProblemView { audit, problem, spans }
    }

    /// The same, for fewer jobs. `None` if none is left.
    pub fn only(&self, keep: impl Fn(&JobSpan) -> bool) -> Option<ProblemView<'a>> {
        let spans: Vec<&JobSpan> = self.spans.iter().copied().filter(|span| keep(span)).collect();
        if spans.is_empty() {
            return None;
        }
        Some(self.with_spans(spans))
    }

    /// The same problem, for other spans of it.
    pub fn with_spans(&self, spans: Vec<&'a JobSpan>) -> ProblemView<'a> {
        ProblemView { spans, ..*self }
    }

    /// The same, for each of its jobs alone.
    pub fn by_job(&self) -> Vec<ProblemView<'a>> {
        self.jobs().into_iter().filter_map(|job| self.only(|span| span.job == job)).collect()
    }

    pub fn kind(&self) -> ProblemKind {
        self.problem.kind
    }

    pub fn is_open(&self) -> bool {
        self.spans.first().map_or(self.problem.open, |span| span.is_open())
    }

    pub fn is_acknowledged(&self) -> bool {
        self.spans.last().map_or(self.problem.acknowledged, |span| span.acknowledged)
    }

    pub fn needs_attention(&self) -> bool {
        self.is_open() && !self.is_acknowledged()
    }

    /// Whether its job has missed so many slots in a row, up to the present, that it has stopped running.
    pub fn is_a_standstill(&self) -> bool {
        const SLOTS: usize = 3;
        self.kind() == ProblemKind::MissedSlots && self.to().is_none() && self.missed_slots().len() >= SLOTS
    }

    /// Whether it is the warning that a job's trouble, or the scheduler's, keeps coming back.
    pub fn recurs(&self) -> bool {
        *self.finding().check == RECURRING
    }

    pub fn is_of_a_job_that_keeps_failing(&self) -> bool {
        self.kind() == ProblemKind::Warning && self.recurs()
    }

    pub fn is_of_a_scheduler_that_keeps_going_down(&self) -> bool {
        self.kind() == ProblemKind::SchedulerWarning && self.recurs()
    }

    /// Ascending.
    pub fn jobs(&self) -> Vec<JobId> {
        let mut jobs: Vec<JobId> = self.spans.iter().map(|span| span.job).collect();
        jobs.sort_unstable();
        jobs.dedup();
        jobs
    }

    /// Whether all its jobs have run as often as they were meant to, so that nothing more can go wrong.
    pub fn is_of_finished_jobs(&self) -> bool {
        let mut states = self.spans.iter().map(|span| self.audit.history.jobs[span.job].state);
        !self.spans.is_empty() && states.all(|state| matches!(state, JobState::Completed | JobState::Gone))
    }

    /// The latest finding in these jobs. An outage has one for each profile, and the widest stands for it.
    pub fn finding(&self) -> &'a Finding {
        if self.kind() == ProblemKind::Outage {
            let findings = self.spans.iter().map(|span| self.audit.finding(span.latest));
            let widest = findings.max_by_key(|finding| (finding.jobs.len(), finding.from));
            return widest.unwrap_or(self.audit.finding(self.problem.lead));
        }
        let latest = self.audit.latest_finding(self.spans.iter().copied());
        self.audit.finding(latest.unwrap_or(self.problem.lead))
    }

    /// When this cause began.
    pub fn from(&self) -> Time {
        self.spans.first().map_or(self.problem.from, |span| span.from)
    }

    /// When it ceased. Missed slots and degraded runs stay open after that, until a good run.
    pub fn to(&self) -> Option<Time> {
        if self.spans.is_empty() {
            return self.problem.to;
        }
        if self.is_open() && self.kind() == ProblemKind::BadRuns {
            return None;
        }
        let ends: Option<Vec<Time>> = self.spans.iter().map(|span| span.to).collect();
        ends?.into_iter().max()
    }

    /// The start that every page gives. A job that still fails has been bad since its last good run, whatever the
    /// cause was at first.
    pub fn since(&self) -> Time {
        if !self.is_open() {
            return self.from();
        }
        self.spans.iter().map(|span| span.bad_since).min().unwrap_or(self.problem.from)
    }

    /// The runs that every page counts, from `since` on, oldest first.
    pub fn runs(&self) -> Vec<Judged<'a>> {
        if self.is_open() && self.kind() == ProblemKind::BadRuns {
            return self.streak();
        }
        let keys = self.spans.iter().flat_map(|span| &span.runs);
        oldest_first(keys.map(|key| self.audit.run(*key)))
    }

    /// Its bad runs with those of other causes that came before and between them, oldest first.
    pub fn streak(&self) -> Vec<Judged<'a>> {
        let keys = self.spans.iter().flat_map(|span| span.streak.clone().map(|run| RunKey { job: span.job, run }));
        oldest_first(keys.map(|key| self.audit.run(key)).filter(|judged| judged.judgement.cause().is_some()))
    }

    /// What made those of `runs` bad that need another cure than the latest. `None` if there are none.
    pub fn other_fault(&self) -> Option<OtherFault<'a>> {
        const LAST_FEW: usize = 3;
        const RECENT: usize = 7;
        if self.kind() != ProblemKind::BadRuns {
            return None;
        }
        let quoted = self.finding();
        let faults: Vec<&Finding> = self.faults().collect();
        let others: Vec<&Finding> = faults.iter().copied().filter(|fault| !fault.needs_the_same_cure(quoted)).collect();
        // In a long streak, what went wrong at its start has most likely been mended.
        let latest = commonest_fault(others.rchunks(RECENT).next()?)?;
        let alike = others.iter().filter(|fault| fault.needs_the_same_cure(latest)).count();
        let goes_on = faults.iter().rev().take(LAST_FEW).any(|fault| fault.needs_the_same_cure(latest));
        let has_been_seen_since = latest.from > self.start_of_the_latest_fault();
        let prevails = 2 * alike > faults.len() && goes_on && has_been_seen_since;
        Some(OtherFault { latest, runs: others.len(), is_the_only_one: alike == others.len(), prevails })
    }

    /// When the first of `runs` began that needs the same cure as the latest, however its error was worded.
    pub fn start_of_the_latest_fault(&self) -> Time {
        let latest = self.finding();
        self.faults().find(|fault| fault.needs_the_same_cure(latest)).map_or(self.from(), |fault| fault.from)
    }

    fn faults(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        self.runs().into_iter().filter_map(|judged| judged.judgement.decisive())
    }

    /// The slots that had no run, oldest first. Those under an outage belong to the outage alone.
    pub fn missed_slots(&self) -> Vec<Time> {
        let mut slots: Vec<Time> =
            self.spans.iter().flat_map(|span| self.audit.missed_slots_of(self.kind(), span)).collect();
        slots.sort_unstable();
        slots
    }

    /// The last good run of any of these jobs before the problem began.
    pub fn last_good(&self) -> Option<Judged<'a>> {
        let since = self.since();
        let good_runs = self.spans.iter().filter_map(|span| span.last_good).map(|key| self.audit.run(key));
        good_runs.filter(|good| good.run.at < since).max_by_key(|good| good.run.at)
    }

    /// The run with which all of these jobs were working again. After an outage, one job's run is enough.
    pub fn recovery(&self) -> Option<Judged<'a>> {
        let good_runs = self.spans.iter().map(|span| span.next_good.map(|key| self.audit.run(key)));
        if self.kind().is_of_the_scheduler() {
            return good_runs.flatten().min_by_key(|good| good.run.at);
        }
        let good_runs: Vec<Judged> = good_runs.collect::<Option<_>>()?;
        good_runs.into_iter().max_by_key(|good| good.run.at)
    }

    /// What ended it in the job that had it last. `None` while it is open.
    pub fn end(&self) -> Option<End> {
        self.spans.iter().max_by_key(|span| self.audit.finding(span.latest).from)?.end
    }
}

fn oldest_first<'a>(runs: impl Iterator<Item = Judged<'a>>) -> Vec<Judged<'a>> {
    let mut runs: Vec<Judged> = runs.collect();
    runs.sort_by_key(|judged| judged.run.at);
    runs
}

/// The latest finding of the cause that most of them have. They must be oldest first.
pub fn commonest_fault<'a>(faults: &[&'a Finding]) -> Option<&'a Finding> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for fault in faults {
        *counts.entry(&fault.cause.id).or_default() += 1;
    }
    faults.iter().copied().max_by_key(|fault| counts.get(fault.cause.id.as_str()))
}
