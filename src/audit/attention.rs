//! Who needs attention? Each job has one entry, whatever is wrong with it, and jobs that fail for one cause share one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::problem::ProblemKind;
use super::problem_view::ProblemView;
use super::view::View;
use crate::checks::Severity;
use crate::history::JobId;

/// One item under "Needs attention", about some jobs or about the scheduler.
pub struct AttentionEntry<'a> {
    /// The problem that heads it.
    pub main: ProblemView<'a>,
    /// What else is open in its jobs, the weightiest first.
    pub also: Vec<ProblemView<'a>>,
    /// Earlier one-shots that went wrong in the same way, the newest first. They ran at other times, so each is an
    /// incident of its own.
    pub likewise: Vec<ProblemView<'a>>,
}

impl<'a> AttentionEntry<'a> {
    /// Sorts open problems into entries, the gravest and newest first, and one-shots last.
    pub fn group(mut problems: Vec<ProblemView<'a>>) -> Vec<AttentionEntry<'a>> {
        problems.sort_by_cached_key(precedence);
        let (of_the_scheduler, of_jobs): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(|problem| problem.kind().is_of_the_scheduler());
        let mut entries = entries_of_jobs(of_jobs);
        entries.extend(entries_of_the_scheduler(of_the_scheduler));
        entries.sort_by_cached_key(AttentionEntry::place);
        with_like_one_shots_together(entries)
    }

    fn headed_by(main: ProblemView<'a>) -> AttentionEntry<'a> {
        AttentionEntry { main, also: Vec::new(), likewise: Vec::new() }
    }

    /// The main problem, then the others.
    pub fn problems(&self) -> impl Iterator<Item = &ProblemView<'a>> {
        std::iter::once(&self.main).chain(&self.also).chain(&self.likewise)
    }

    /// Of the jobs in some entries, those whose runs still go wrong, or keep doing so.
    pub fn failing_jobs(entries: &[AttentionEntry]) -> Vec<JobId> {
        let failing = entries.iter().flat_map(AttentionEntry::problems).filter(|problem| is_of_bad_runs(problem));
        let jobs: BTreeSet<JobId> = failing.flat_map(ProblemView::jobs).collect();
        jobs.into_iter().collect()
    }

    /// The jobs that it lists.
    pub fn jobs(&self) -> Vec<JobId> {
        std::iter::once(&self.main).chain(&self.likewise).flat_map(ProblemView::jobs).collect()
    }

    fn place(&self) -> impl Ord + use<> {
        let main = &self.main;
        let is_of_jobs = !main.kind().is_of_the_scheduler();
        (
            main.is_of_finished_jobs(),
            Reverse(main.finding().severity),
            is_of_jobs,
            Reverse(main.jobs().len()),
            Reverse(main.from()),
        )
    }
}

fn is_of_bad_runs(problem: &ProblemView) -> bool {
    problem.kind() == ProblemKind::BadRuns || problem.is_of_a_job_that_keeps_failing()
}

/// Of a job's problems, the first in this order heads its entry.
fn precedence(problem: &ProblemView) -> impl Ord + use<> {
    let finding = problem.finding();
    // A job that keeps failing explains the warnings about its notices.
    let keeps_failing = problem.recurs();
    // Of several stretches of missed slots, the first says since when the job has not worked.
    let age = if problem.kind() == ProblemKind::MissedSlots { problem.from().micros() } else { -finding.from.micros() };
    // How the last runs of a job went is old news once it has stopped running.
    (!problem.is_a_standstill(), problem.kind(), !keeps_failing, Reverse(finding.severity), age)
}

fn entries_of_jobs(problems: Vec<ProblemView>) -> Vec<AttentionEntry> {
    let mut entries: Vec<AttentionEntry> = Vec::new();
    let mut entry_of: BTreeMap<JobId, usize> = BTreeMap::new();
    for problem in problems {
        let listed_in: BTreeSet<usize> = problem.jobs().iter().filter_map(|job| entry_of.get(job)).copied().collect();
        for place in listed_in {
            entries[place].also.extend(problem.only(|span| entry_of.get(&span.job) == Some(&place)));
        }
        if let Some(main) = problem.only(|span| !entry_of.contains_key(&span.job)) {
            entry_of.extend(main.jobs().into_iter().map(|job| (job, entries.len())));
            entries.push(AttentionEntry::headed_by(main));
        }
    }
    entries
}

fn with_like_one_shots_together(entries: Vec<AttentionEntry>) -> Vec<AttentionEntry> {
    let mut joined: Vec<AttentionEntry> = Vec::new();
    for entry in entries {
        match joined.iter_mut().find(|newer| are_like_one_shots(&newer.main, &entry.main)) {
            Some(newer) if entry.also.is_empty() => newer.likewise.push(entry.main),
            _ => joined.push(entry),
        }
    }
    joined
}

/// Where no error was recorded, the check that fired is all that can be compared.
fn are_like_one_shots(one: &ProblemView, other: &ProblemView) -> bool {
    if !one.is_of_finished_jobs() || !other.is_of_finished_jobs() {
        return false;
    }
    let ours = one.finding();
    let theirs = other.finding();
    let have_no_error = ours.cause.source.is_none() && theirs.cause.source.is_none();
    let have_one_remedy = ours.cause.remedy.is_some() && ours.cause.remedy == theirs.cause.remedy;
    ours.cause == theirs.cause || have_one_remedy || (have_no_error && ours.check == theirs.check)
}

/// Outages, and the warning that they keep coming back, have one cause and so share an entry.
fn entries_of_the_scheduler(problems: Vec<ProblemView>) -> Vec<AttentionEntry> {
    let mut entries: Vec<AttentionEntry> = Vec::new();
    for problem in problems {
        match entries.iter_mut().find(|entry| entry.main.problem.cause == problem.problem.cause) {
            Some(entry) => entry.also.push(problem),
            None => entries.push(AttentionEntry::headed_by(problem)),
        }
    }
    entries
}

impl<'a> View<'a> {
    /// The problems that are open and not acknowledged.
    pub fn open_problems(&self) -> Vec<ProblemView<'a>> {
        let open = self.audit.problems().filter(|problem| problem.open && self.touches(problem));
        open.map(|problem| self.problem(problem)).filter(ProblemView::needs_attention).collect()
    }

    pub fn attention(&self) -> Vec<AttentionEntry<'a>> {
        AttentionEntry::group(self.open_problems())
    }

    /// The jobs that an open problem hits, ascending.
    pub fn needy_jobs(&self) -> Vec<JobId> {
        let jobs: BTreeSet<JobId> = self.open_problems().iter().flat_map(ProblemView::jobs).collect();
        jobs.into_iter().collect()
    }

    /// Whether anything this grave is open and not acknowledged.
    pub fn needs_attention(&self, least: Severity) -> bool {
        self.open_problems().iter().any(|problem| problem.finding().severity >= least)
    }
}
