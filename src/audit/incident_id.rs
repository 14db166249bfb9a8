//! Finds an incident by an id that was printed while less of it was known. `why` must resolve every id that we print.

use super::incident::Incident;
use super::incidents::id_of;
use super::model::Audit;
use crate::checks::{Cause, Class, Fault, MISSED_RUN};
use crate::history::JobId;

impl Incident {
    /// An id holds its incident's first job and start. Those move when a stretch turns out to be part of a longer
    /// one, or a job's miss the start of an outage.
    pub fn was_called(&self, id: &str, audit: &Audit) -> bool {
        let began_with_a_run =
            self.runs.iter().any(|key| id_of(audit, &self.cause, key.job, audit.run(*key).run.at) == id);
        began_with_a_run
            || (self.runs.is_empty() && self.jobs.iter().any(|job| self.began_with_a_slot(*job, id, audit)))
    }

    fn began_with_a_slot(&self, job: JobId, id: &str, audit: &Audit) -> bool {
        let own = Cause::of(&Fault::Own(Class::Scheduler), &MISSED_RUN, &audit.history.jobs[job]);
        let gaps = audit.timetable.jobs[job].gaps.iter();
        let slots = gaps.flat_map(|gap| gap.missed.iter().chain(&gap.late)).copied();
        let within = slots.filter(|slot| self.from <= *slot && self.to.is_none_or(|to| *slot <= to));
        let mut starts = std::iter::once(self.from).chain(within);
        starts.any(|from| [&own, &self.cause].into_iter().any(|cause| id_of(audit, cause, job, from) == id))
    }
}
