//! What has happened since the period ended. It changes the page, and no verdict or JSON field.

use crate::audit::{AttentionEntry, JobSpan, Judged, ProblemKind, ProblemView, View};
use crate::checks::{Class, RECURRING};
use crate::history::JobId;
use crate::time::Time;

#[derive(Clone, Copy)]
pub struct Aside<'a> {
    /// As of the period's end.
    pub then: &'a View<'a>,
    /// Its window is the time since.
    pub now: &'a View<'a>,
}

impl<'a> Aside<'a> {
    fn job_now(self, job: JobId) -> Option<JobId> {
        self.now.same_job(self.then.job(job))
    }

    /// Whether a problem that was open at the end of the period no longer is.
    pub fn has_mended(self, then: &ProblemView) -> bool {
        let jobs = then.jobs();
        if jobs.iter().any(|job| self.job_now(*job).is_none()) || self.now.has_open(self.then, then) {
            return false;
        }
        if !then.kind().is_an_incident() || then.kind().is_of_the_scheduler() {
            return true;
        }
        if jobs.iter().all(|job| self.was_stopped(*job)) {
            return true;
        }
        let keeps_failing = jobs.iter().filter_map(|job| self.job_now(*job)).any(|job| self.keeps_failing(job));
        if then.kind() == ProblemKind::BadRuns && keeps_failing {
            return false;
        }
        jobs.iter().all(|job| self.first_good_run(*job).is_some())
    }

    /// Whether its owner has paused or deleted it by now.
    pub fn was_stopped(self, job: JobId) -> bool {
        self.job_now(job).is_some_and(|job| self.now.job(job).was_stopped_by_its_owner(self.now.audit.now))
    }

    /// Since the period ended.
    pub fn first_good_run(self, job: JobId) -> Option<Judged<'a>> {
        let audit = self.now.audit;
        Some(audit.run(audit.first_good_run(self.job_now(job)?, self.now.window.from)?))
    }

    /// All its runs up to the present, oldest first. `None` if the job is no longer known.
    pub fn runs_of(self, job: JobId) -> Option<Vec<Judged<'a>>> {
        Some(self.now.audit.runs_of(self.job_now(job)?).collect())
    }

    /// When an outage that outlasted the period came to its end.
    pub fn end_of_the_outage(self, from: Time) -> Option<Time> {
        self.now.audit.timetable.outages.iter().filter_map(|outage| outage.to).filter(|to| *to > from).min()
    }

    /// For such a job, one good run mends nothing.
    fn keeps_failing(self, job_now: JobId) -> bool {
        let mut open = self.now.audit.findings.iter().filter(|finding| finding.open);
        open.any(|finding| {
            *finding.check == RECURRING && finding.cause.class != Class::Scheduler && finding.jobs == [job_now]
        })
    }

    /// The incidents that have begun since, but for those in jobs that the page shows as failing, and outages that it
    /// shows as going on.
    pub fn fresh(self, told: &[AttentionEntry]) -> Vec<ProblemView<'a>> {
        let mut fresh = Vec::new();
        for problem in self.now.open_problems().into_iter().filter(|problem| problem.kind().is_an_incident()) {
            let alike = told.iter().flat_map(AttentionEntry::problems).filter(|other| other.kind() == problem.kind());
            let mut told_jobs: Vec<JobId> = alike.flat_map(ProblemView::jobs).collect();
            if problem.kind() == ProblemKind::BadRuns {
                told_jobs.extend(AttentionEntry::failing_jobs(told));
            }
            let told_jobs: Vec<JobId> = told_jobs.into_iter().filter_map(|job| self.job_now(job)).collect();
            fresh.extend(problem.only(|span| self.began_since(span) && !told_jobs.contains(&span.job)));
        }
        fresh
    }

    fn began_since(self, span: &JobSpan) -> bool {
        span.from >= self.now.window.from
    }
}
