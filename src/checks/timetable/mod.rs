//! Lays each job's runs beside its due slots. A gap is raised only once it is proven; `docs/missed-runs.md` says how.
//!
//! A *slot* is a time at which a job was due. A `Gap` is the slots between two runs that were not served on time, and
//! an `Outage` a time in which the scheduler started nothing. An hourly job that ran at 9 and at 12 has a gap of two
//! slots.

pub mod gaps;
mod outages;
mod proof;
pub mod queue;
mod walk;

use rayon::prelude::*;

pub use self::gaps::LATE;
use self::gaps::{JobTimes, Outage, Proof};
use crate::history::{History, JobId};
use crate::time::Time;

pub struct Timetable {
    /// As `History::jobs`.
    pub jobs: Vec<JobTimes>,
    pub outages: Vec<Outage>,
}

impl Timetable {
    pub fn of(history: &History, now: Time) -> Timetable {
        let share = crate::limits::SLOTS_IN_ALL / history.jobs.len().max(1);
        let walk = |job| walk::walk(job, history.profile_of(job), now, share);
        let mut jobs: Vec<JobTimes> = history.jobs.par_iter().with_max_len(1).map(walk).collect();
        queue::excuse_waiting_slots(history, &mut jobs, now);
        let outages =
            (0..history.profiles.len()).flat_map(|profile| outages::find(history, profile, &mut jobs, now)).collect();
        for times in &mut jobs {
            for gap in times.gaps.iter().filter(|gap| gap.proof != Proof::Proven) {
                gap.after.iter().for_each(|run| times.lateness[*run] = None);
            }
            times.gaps.retain(|gap| gap.proof == Proof::Proven);
        }
        Timetable { jobs, outages }
    }

    /// Whether an outage of the profile accounts for a slot.
    pub fn absorbs(&self, profile: usize, slot: Time) -> bool {
        self.outages
            .iter()
            .any(|outage| outage.profile == profile && outage.from <= slot && outage.to.is_none_or(|to| slot <= to))
    }

    /// Every slot of a job that provably had no run, under an outage or not.
    pub fn missed(&self, job: JobId) -> impl Iterator<Item = Time> {
        self.jobs[job].gaps.iter().flat_map(|gap| gap.missed.iter().copied())
    }
}
