//! Some days as they stood when they ended, beside the same home before and after them.

use super::problem_view::ProblemView;
use super::view::View;
use crate::history::{Job, JobId};
use crate::time::Period;

pub struct PeriodViews<'a> {
    pub period: Period,
    /// As of the period's start. It is made only if a warning that dates from before then is open.
    pub before: Option<View<'a>>,
    /// As of the period's end.
    pub during: View<'a>,
    /// As of the present, if the period is over. Its window is the time since.
    pub after: Option<View<'a>>,
    /// No zone was asked for, so a job's times are in the zone of its profile.
    pub uses_own_zones: bool,
}

impl View<'_> {
    /// This audit's id for another audit's job. They differ if a job was created in between.
    pub fn same_job(&self, job: &Job) -> Option<JobId> {
        let mut jobs = self.audit.history.jobs_with_ids();
        jobs.find(|(_, own)| own.profile == job.profile && own.id == job.id).map(|(id, _)| id)
    }

    /// Whether a problem of another audit is open in this one, in any of its jobs.
    pub fn has_open(&self, other: &View, problem: &ProblemView) -> bool {
        let their_jobs = problem.jobs();
        let jobs: Vec<JobId> = their_jobs.iter().filter_map(|job| self.same_job(other.job(*job))).collect();
        for own in self.audit.problems().filter(|own| own.open && own.kind == problem.kind()) {
            let is_the_same = if own.kind.is_an_incident() {
                own.cause == problem.problem.cause
            } else {
                self.audit.finding(own.lead).check == problem.finding().check
            };
            if is_the_same && (their_jobs.is_empty() || jobs.iter().any(|job| own.is_open_in(*job))) {
                return true;
            }
        }
        false
    }
}
