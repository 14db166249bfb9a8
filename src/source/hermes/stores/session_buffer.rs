//! Room for each session that is to be read, so that any thread can put one straight where it will stay.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use arcstr::ArcStr;
use rayon::prelude::*;

use crate::source::hermes::by_job::ByJob;
use crate::source::hermes::records::{ExecutionLink, RunSession};
use crate::source::hermes::session::{FirstSession, SessionRow};

pub struct SessionBuffer {
    jobs: Vec<(ArcStr, Vec<SessionRow>)>,
    /// By the session's row.
    admissions: HashMap<i64, ExecutionLink>,
    /// As `jobs`.
    slots: Mutex<Vec<Vec<BufferEntry>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct BufferIndex {
    job: u32,
    run: u32,
}

#[expect(clippy::large_enum_variant, reason = "nearly every slot is filled")]
enum BufferEntry {
    Empty,
    Filled(RunSession),
    /// Only a part of it was seen.
    Spoilt,
}

impl SessionBuffer {
    pub fn new(jobs: Vec<(ArcStr, Vec<SessionRow>)>, admissions: HashMap<i64, ExecutionLink>) -> SessionBuffer {
        let slots = jobs.par_iter().map(|(_, rows)| rows.iter().map(|_| BufferEntry::Empty).collect()).collect();
        SessionBuffer { jobs, admissions, slots: Mutex::new(slots) }
    }

    pub fn count(&self) -> usize {
        self.jobs.iter().map(|(_, rows)| rows.len()).sum()
    }

    pub fn places(&self) -> impl Iterator<Item = BufferIndex> {
        let of_job = |(job, (_, rows)): (u32, &(ArcStr, Vec<SessionRow>))| {
            (0..rows.len() as u32).map(move |run| BufferIndex { job, run })
        };
        (0..).zip(&self.jobs).flat_map(of_job)
    }

    pub fn row(&self, place: BufferIndex) -> SessionRow {
        self.jobs[place.job as usize].1[place.run as usize]
    }

    pub fn wanted(&self, place: BufferIndex) -> FirstSession<'_> {
        let row = self.row(place);
        FirstSession { row, job: &self.jobs[place.job as usize].0, admission: self.admissions.get(&row.id) }
    }

    /// A session that is put twice was read in two parts, and is dropped. So is one that is put as `None`.
    pub fn put(&self, sessions: Vec<(BufferIndex, Option<RunSession>)>) {
        let mut slots = self.slots();
        for (place, session) in sessions {
            let slot = &mut slots[place.job as usize][place.run as usize];
            *slot =
                session.filter(|_| matches!(slot, BufferEntry::Empty)).map_or(BufferEntry::Spoilt, BufferEntry::Filled);
        }
    }

    /// Empties the places that hold no session, or with `all` every place, and returns them in the order of their rows.
    pub fn vacate(&self, all: bool) -> Vec<BufferIndex> {
        let mut slots = self.slots();
        let mut vacant = Vec::new();
        for (place, slot) in self.places().zip(slots.iter_mut().flatten()) {
            if all || !matches!(slot, BufferEntry::Filled(_)) {
                *slot = BufferEntry::Empty;
                vacant.push(place);
            }
        }
        vacant.sort_unstable_by_key(|place| self.row(*place).id);
        vacant
    }

    pub fn into_sessions(self) -> ByJob<RunSession> {
        let filled = |slot| match slot {
            BufferEntry::Filled(session) => Some(session),
            BufferEntry::Empty | BufferEntry::Spoilt => None,
        };
        let slots = std::mem::take(&mut *self.slots());
        let of_jobs: Vec<Vec<RunSession>> =
            slots.into_par_iter().map(|slots| slots.into_iter().filter_map(filled).collect()).collect();
        let mut sessions = ByJob::default();
        self.jobs.into_iter().zip(of_jobs).for_each(|((job, _), of_job)| sessions.add(job, of_job));
        sessions
    }

    fn slots(&self) -> MutexGuard<'_, Vec<Vec<BufferEntry>>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
