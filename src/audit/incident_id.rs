//! An incident's id, and the ids that were printed while less of it was known. `why` must resolve them all.

use super::model::Audit;
use super::problem::{Problem, ProblemKind};
use crate::checks::{Cause, Class, Fault, MISSED_RUN};
use crate::history::JobId;
use crate::time::Time;

pub fn id_of(audit: &Audit, cause: &Cause, first_job: JobId, from: Time) -> String {
    let job = &audit.history.jobs[first_job];
    let profile = &audit.history.profile_of(job).name;
    format!("inc-{}", crate::text::short_id(&format!("{} {profile} {} {}", cause.id, job.id, from.micros())))
}

impl Problem {
    /// An id holds its incident's first job and start. Those move when a stretch turns out to be part of a longer
    /// one, or a job's miss turns out to be the start of an outage.
    pub fn was_called(&self, id: &str, audit: &Audit) -> bool {
        if self.kind == ProblemKind::BadRuns {
            return self.runs.iter().any(|key| id_of(audit, &self.cause, key.job, audit.run(*key).run.at) == id);
        }
        self.jobs.iter().any(|job| self.was_called_after_a_slot(*job, id, audit))
    }

    fn was_called_after_a_slot(&self, job: JobId, id: &str, audit: &Audit) -> bool {
        let own_cause = Cause::of(&Fault::Own(Class::Scheduler), &MISSED_RUN, &audit.history.jobs[job]);
        let gaps = audit.timetable.jobs[job].gaps.iter();
        let slots = gaps.flat_map(|gap| gap.missed.iter().chain(&gap.late)).copied();
        let within = slots.filter(|slot| self.from <= *slot && self.to.is_none_or(|to| *slot <= to));
        let mut starts = std::iter::once(self.from).chain(within);
        starts.any(|from| id_of(audit, &own_cause, job, from) == id || id_of(audit, &self.cause, job, from) == id)
    }
}
