//! What has happened since the period ended. It changes the page, and no verdict or JSON field.

use crate::audit::{JobSpan, ProblemView, View};
use crate::history::JobId;
use crate::time::Time;

#[derive(Clone, Copy)]
pub struct Aside<'a> {
    /// As of the period's end.
    pub then: &'a View<'a>,
    /// Its window is the time since.
    pub now: &'a View<'a>,
}

/// What has become of a problem that was open.
#[derive(Clone, Copy)]
pub enum Mended {
    /// By the good run of this time.
    At(Time),
    /// The warning no longer holds.
    Lifted,
}

impl<'a> Aside<'a> {
    /// The two audits number their jobs differently if one was created in between.
    fn job_now(self, job: JobId) -> Option<JobId> {
        let job = self.then.job(job);
        let mut jobs = self.now.audit.history.jobs_with_ids();
        jobs.find(|(_, other)| other.profile == job.profile && other.id == job.id).map(|(id, _)| id)
    }

    /// `None` if the problem is still there.
    pub fn mended(self, then: &ProblemView) -> Option<Mended> {
        let jobs: Vec<JobId> = then.jobs().into_iter().map(|job| self.job_now(job)).collect::<Option<_>>()?;
        if self.is_open_now(then, &jobs) {
            return None;
        }
        if !then.kind().is_an_incident() {
            return Some(Mended::Lifted);
        }
        let audit = self.now.audit;
        let good_runs = jobs.iter().map(|job| audit.first_good_run(*job, self.now.window.from));
        let times: Vec<Option<Time>> = good_runs.map(|good| Some(audit.run(good?).run.at)).collect();
        // One job that runs shows that the scheduler is back.
        if then.kind().is_of_the_scheduler() {
            return times.into_iter().flatten().min().map(Mended::At);
        }
        times.into_iter().collect::<Option<Vec<Time>>>()?.into_iter().max().map(Mended::At)
    }

    fn is_open_now(self, then: &ProblemView, jobs: &[JobId]) -> bool {
        let audit = self.now.audit;
        for problem in audit.problems().filter(|problem| problem.open && problem.kind == then.kind()) {
            let is_the_same = if problem.kind.is_an_incident() {
                problem.cause == then.problem.cause
            } else {
                audit.finding(problem.lead).check == then.finding().check
            };
            if is_the_same && (jobs.is_empty() || jobs.iter().any(|job| problem.is_open_in(*job))) {
                return true;
            }
        }
        false
    }

    /// The incidents that have begun since, in jobs of which the page does not tell the same cause already.
    pub fn fresh(self, told: &[&ProblemView]) -> Vec<ProblemView<'a>> {
        let mut fresh = Vec::new();
        for problem in self.now.open_problems().into_iter().filter(|problem| problem.kind().is_an_incident()) {
            let alike = told.iter().filter(|other| other.problem.cause == problem.problem.cause);
            let told_jobs: Vec<JobId> =
                alike.flat_map(|other| other.jobs()).filter_map(|job| self.job_now(job)).collect();
            fresh.extend(problem.only(|span| self.began_since(span) && !told_jobs.contains(&span.job)));
        }
        fresh
    }

    fn began_since(self, span: &JobSpan) -> bool {
        span.from >= self.now.window.from
    }
}
