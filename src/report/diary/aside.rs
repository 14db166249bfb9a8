//! What has happened since the period ended. It changes the page, and no verdict or JSON field.

use crate::audit::{JobSpan, ProblemKind, ProblemView, View};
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

/// What has become of a problem that was open.
#[derive(Clone, Copy)]
pub enum Mended {
    /// By the good run of this time.
    At(Time),
    /// The warning no longer holds.
    Lifted,
}

impl<'a> Aside<'a> {
    fn job_now(self, job: JobId) -> Option<JobId> {
        self.now.same_job(self.then.job(job))
    }

    /// `None` if the problem is still there.
    pub fn mended(self, then: &ProblemView) -> Option<Mended> {
        let jobs: Vec<JobId> = then.jobs().into_iter().map(|job| self.job_now(job)).collect::<Option<_>>()?;
        if self.now.has_open(self.then, then) {
            return None;
        }
        if !then.kind().is_an_incident() {
            return Some(Mended::Lifted);
        }
        if then.kind() == ProblemKind::BadRuns && jobs.iter().any(|job| self.keeps_failing(*job)) {
            return None;
        }
        let audit = self.now.audit;
        let good_runs = jobs.iter().map(|job| audit.first_good_run(*job, self.now.window.from));
        let times: Vec<Option<Time>> = good_runs.map(|good| Some(audit.run(good?).run.at)).collect();
        // One job that runs shows that the scheduler is back.
        if then.kind().is_of_the_scheduler() {
            return Some(times.into_iter().flatten().min().map_or(Mended::Lifted, Mended::At));
        }
        times.into_iter().collect::<Option<Vec<Time>>>()?.into_iter().max().map(Mended::At)
    }

    /// For such a job, one good run mends nothing.
    fn keeps_failing(self, job_now: JobId) -> bool {
        let mut open = self.now.audit.findings.iter().filter(|finding| finding.open);
        open.any(|finding| {
            *finding.check == RECURRING && finding.cause.class != Class::Scheduler && finding.jobs == [job_now]
        })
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
