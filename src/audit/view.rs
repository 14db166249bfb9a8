//! The part of an audit that a command was asked about: a window, and some jobs.

use std::ops::Range;

use chrono::SecondsFormat;

use super::model::{Audit, Judged};
use super::problem::Problem;
use super::problem_view::ProblemView;
use crate::checks::{Finding, RunKey};
use crate::history::{Job, JobId};
use crate::say::{DateForm, Lang, Say, Voice, Words, tell};
use crate::time::{Span, Time, Zone};

#[derive(Clone)]
pub struct View<'a> {
    pub audit: &'a Audit,
    pub window: Span,
    /// For display and day boundaries.
    pub zone: Zone,
    pub lang: Lang,
    /// Ascending.
    pub jobs: Vec<JobId>,
}

impl<'a> View<'a> {
    pub fn voice(&self) -> Voice {
        Voice { lang: self.lang, zone: self.zone }
    }

    pub fn advice(&self, finding: &Finding) -> Option<String> {
        finding.advice().map(|advice| self.say(advice))
    }

    pub fn say(&self, what: impl Say) -> String {
        what.say(self.voice())
    }

    pub fn job(&self, index: JobId) -> &'a Job {
        &self.audit.history.jobs[index]
    }

    pub fn shows_any(&self, jobs: &[JobId]) -> bool {
        jobs.is_empty() || jobs.iter().any(|job| self.jobs.binary_search(job).is_ok())
    }

    fn range(&self, job: JobId) -> Range<usize> {
        let begun_before = |at: Time| self.job(job).runs.partition_point(|run| run.at < at);
        begun_before(self.window.from)..begun_before(self.window.to)
    }

    /// One job's runs in the window, oldest first.
    pub fn runs_of(
        &self,
        job: JobId,
    ) -> impl DoubleEndedIterator<Item = Judged<'a>> + ExactSizeIterator + Clone + use<'a> {
        let audit = self.audit;
        self.range(job).map(move |run| audit.run(RunKey { job, run }))
    }

    /// Every run in the window, job by job.
    pub fn runs(&self) -> impl Iterator<Item = Judged<'a>> + Clone {
        self.jobs.iter().flat_map(|job| self.runs_of(*job))
    }

    pub fn runs_in_order(&self) -> Vec<Judged<'a>> {
        let mut runs: Vec<Judged> = self.runs().collect();
        runs.sort_by_key(|judged| judged.run.at);
        runs
    }

    pub fn shows(&self, finding: &Finding) -> bool {
        self.window.overlaps(finding.from, finding.to) && self.shows_any(&finding.jobs)
    }

    /// The findings on runs, on history and on alerts that touch the window, oldest first.
    pub fn findings(&self) -> Vec<&'a Finding> {
        let on_runs = self.runs().flat_map(|judged| &judged.judgement.findings);
        let mut findings: Vec<&Finding> =
            on_runs.chain(self.audit.findings.iter().filter(|finding| self.shows(finding))).collect();
        findings.sort_by_key(|finding| finding.from);
        findings
    }

    /// Whether a problem lies in the window, and hit a job in view.
    pub(super) fn touches(&self, problem: &Problem) -> bool {
        self.window.overlaps(problem.from, problem.to) && self.shows_any(&problem.jobs)
    }

    /// The incidents that touch the window, oldest first.
    pub fn incidents(&self) -> impl DoubleEndedIterator<Item = &'a Problem> + Clone {
        self.audit.incidents.iter().filter(|incident| self.touches(incident))
    }

    /// The incidents and then the warnings that touch the window, as they look from the jobs in view.
    pub fn problems(&self) -> impl Iterator<Item = ProblemView<'a>> {
        self.audit.problems().filter(|problem| self.touches(problem)).map(|problem| self.problem(problem))
    }

    /// A problem as it looks from the jobs in view.
    pub fn problem(&self, problem: &'a Problem) -> ProblemView<'a> {
        ProblemView::new(self.audit, problem, |job| self.shows_any(&[job]))
    }

    /// The latest run whose report may have reached somebody.
    pub fn last_spoke(&self, job: JobId) -> Option<Judged<'a>> {
        self.audit.runs_of(job).rfind(|judged| self.job(job).owes_messages && judged.run.reached_somebody())
    }

    /// A job's name, with its profile or home where there are several.
    pub fn name(&self, job: JobId) -> String {
        let history = &self.audit.history;
        let job = self.job(job);
        let profile = history.profile_of(job);
        let name = distinct_name(job, &history.jobs);
        let is_first_of_its_home =
            history.profiles.iter().position(|other| other.home == profile.home) == Some(job.profile);
        match (history.profiles.iter().any(|other| other.home != profile.home), is_first_of_its_home) {
            (false, true) => name,
            (false, false) => format!("{name} ({})", profile.name),
            (true, true) => format!("{name} ({})", profile.home),
            (true, false) => format!("{name} ({}, {})", profile.home, profile.name),
        }
    }

    /// The first few of several jobs.
    pub fn names(&self, jobs: &[JobId]) -> String {
        const NAMED: usize = 4;
        let voice = self.voice();
        let names = voice.join(jobs.iter().take(NAMED).map(|job| self.name(*job)), Words::LIST);
        match jobs.len().saturating_sub(NAMED) {
            _ if jobs.is_empty() => tell!(voice, en: "The scheduler", zh: "调度器"),
            0 => names,
            more => tell!(voice, en: "{names} and {more} more", zh: "{names} 及另外 {more} 个任务"),
        }
    }

    /// `Oct 25 09:00`, with the year if that is not the present one.
    pub fn clock(&self, at: Time) -> String {
        use chrono::Datelike;
        let local = self.zone.local(at);
        let this_year = local.year() == self.zone.local(self.audit.now).year();
        let form = if this_year { DateForm::DayAndClock } else { DateForm::FullWithClock };
        form.show(at, self.voice())
    }

    /// RFC 3339, for programs.
    pub fn stamp(&self, at: Time) -> String {
        self.zone.local(at).to_rfc3339_opts(SecondsFormat::AutoSi, false)
    }
}

/// Two live jobs of one name are told apart by the start of their ids.
fn distinct_name(job: &Job, all: &[Job]) -> String {
    let is_its_namesake = |other: &Job| other.name == job.name && other.profile == job.profile && other.id != job.id;
    if job.is_retired() || !all.iter().any(|other| is_its_namesake(other) && !other.is_retired()) {
        return job.short_name();
    }
    format!("{} ({})", job.short_name(), crate::text::head(&job.id, 8))
}
