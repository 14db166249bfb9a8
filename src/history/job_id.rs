//! How the audit refers to a job.

use std::ops::{Index, IndexMut};

/// A job's place in `History::jobs`, and in every list that holds one item for each job.
///
/// It holds for one audit only. What outlasts an audit is the scheduler's own id, `Job::id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub usize);

impl<T> Index<JobId> for [T] {
    type Output = T;

    fn index(&self, job: JobId) -> &T {
        &self[job.0]
    }
}

impl<T> IndexMut<JobId> for [T] {
    fn index_mut(&mut self, job: JobId) -> &mut T {
        &mut self[job.0]
    }
}

impl<T> Index<JobId> for Vec<T> {
    type Output = T;

    fn index(&self, job: JobId) -> &T {
        &self[job.0]
    }
}

impl<T> IndexMut<JobId> for Vec<T> {
    fn index_mut(&mut self, job: JobId) -> &mut T {
        &mut self[job.0]
    }
}
