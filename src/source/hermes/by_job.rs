//! The records of which there is one for each run, kept job by job.

use std::collections::BTreeMap;

use arcstr::ArcStr;

use crate::source::archive::{Record, keep_one_of_each};

/// A job's records lie in one block, which the join frees as it makes the job's runs. Boxed one by one, they would
/// share their pages with what stays.
pub struct ByJob<R>(BTreeMap<ArcStr, Vec<R>>);

impl<R> Default for ByJob<R> {
    fn default() -> Self {
        ByJob(BTreeMap::new())
    }
}

impl<R: Record> ByJob<R> {
    /// Empty, with room for so many records of each job.
    pub fn with_room<'a>(counts: impl Iterator<Item = (&'a ArcStr, usize)>) -> Self {
        ByJob(counts.map(|(job, count)| (job.clone(), Vec::with_capacity(count))).collect())
    }

    pub fn push(&mut self, record: R) {
        let job = record.place().0.unwrap_or_default();
        match self.0.get_mut(job) {
            Some(records) => records.push(record),
            None => drop(self.0.insert(job.into(), vec![record])),
        }
    }

    /// Adds records that are all of one job.
    pub fn add(&mut self, job: ArcStr, records: Vec<R>) {
        append(self.0.entry(job).or_default(), records);
    }

    pub fn append(&mut self, other: ByJob<R>) {
        other.0.into_iter().for_each(|(job, records)| self.add(job, records));
    }

    pub fn keep_one_of_each(&mut self) {
        self.0.values_mut().for_each(keep_one_of_each::<R, _>);
    }

    pub fn iter(&self) -> impl Iterator<Item = &R> {
        self.0.values().flatten()
    }

    pub fn jobs(&self) -> impl Iterator<Item = &ArcStr> {
        self.0.iter().filter(|(_, records)| !records.is_empty()).map(|(job, _)| job)
    }

    /// Leaves it empty.
    pub fn take(&mut self) -> impl Iterator<Item = (ArcStr, Vec<R>)> + use<R> {
        std::mem::take(&mut self.0).into_iter().filter(|(_, records)| !records.is_empty())
    }
}

/// As a rule there is nothing to append to, and then nothing is copied.
pub fn append<R>(records: &mut Vec<R>, more: Vec<R>) {
    if records.is_empty() {
        *records = more;
    } else {
        records.extend(more);
    }
}
