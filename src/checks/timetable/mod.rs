//! Lays each job's runs beside its due slots. A gap is raised only once it is proven; `docs/on-call.md` says how.

mod outages;
mod proof;
mod walk;

use rayon::prelude::*;

use crate::history::{Evidence, History, Quote};
use crate::time::{MINUTE, Time};

/// A run that starts later than this is late.
pub const LATE: f64 = 5.0 * MINUTE;

pub struct Timetable {
    /// As `History::jobs`.
    pub jobs: Vec<JobTimes>,
    pub outages: Vec<Outage>,
}

#[derive(Debug, Default)]
pub struct JobTimes {
    /// Whether a miss could have been proven.
    pub is_checked: bool,
    /// For each run: the seconds from its slot to its start, where both are known.
    pub lateness: Vec<Option<f64>>,
    /// Proven gaps, oldest first.
    pub gaps: Vec<Gap>,
    /// Slots that passed while a run, given by its index, was still going.
    pub dropped: Vec<(usize, Vec<Time>)>,
}

/// The slots between two runs that were not served on time.
#[derive(Debug, Default)]
pub struct Gap {
    /// The runs on either side, by index. With no `after`, it still lasts.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Slots that had no run.
    pub missed: Vec<Time>,
    /// There may be more of them than a limit let us list.
    pub is_cut: bool,
    /// The slot that `after` served late.
    pub late: Option<Time>,
    /// `after` is one hour off, just after the clocks changed.
    pub clock_slip: bool,
    /// The job has no next run, so the gap says nothing about the scheduler.
    pub is_stranded: bool,
    /// The scheduler's own word on it.
    pub admitted: Option<Evidence>,
    proof: Proof,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Proof {
    /// Another schedule may have been in force.
    #[default]
    None,
    /// Its run looks like a catch-up; what other jobs did will tell.
    Plausible,
    /// The job's own run in flight may be holding it up.
    Blocked,
    Proven,
}

/// A stretch in which a scheduler claimed nothing although slots were due.
#[derive(Debug)]
pub struct Outage {
    pub profile: usize,
    /// The first slot that nobody claimed.
    pub from: Time,
    pub to: Option<Time>,
    pub jobs: Vec<usize>,
    pub slots: usize,
    /// The scheduler's own word on why it started nothing.
    pub obstacle: Option<Quote>,
    pub evidence: Vec<Evidence>,
}

impl Timetable {
    pub fn of(history: &History, now: Time) -> Timetable {
        let share = crate::limits::SLOTS_IN_ALL / history.jobs.len().max(1);
        let walk = |job| walk::walk(job, history.profile_of(job), now, share);
        let mut jobs: Vec<JobTimes> = history.jobs.par_iter().with_max_len(1).map(walk).collect();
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
    pub fn missed(&self, job: usize) -> impl Iterator<Item = Time> {
        self.jobs[job].gaps.iter().flat_map(|gap| gap.missed.iter().copied())
    }
}
