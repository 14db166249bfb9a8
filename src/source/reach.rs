//! Decides how far back to read each job, from indexes that cost little to load.

use std::collections::HashMap;

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use crate::time::{HOUR, Time};

/// How far a wall-clock time, read as UTC, can be from the instant that it means.
pub const ZONE_SLACK: f64 = 14.0 * HOUR;

/// How much history a command needs.
#[derive(Clone, Debug)]
pub struct Depth {
    /// Everything from here on.
    pub since: Time,
    /// And so many runs of each job before that.
    pub lookback: usize,
    /// Jobs, by id or by name, that are needed from an earlier time than `since`. `Time::MIN` asks for all of one.
    pub earlier: HashMap<ArcStr, Time>,
}

impl Depth {
    pub fn new(since: Time, lookback: usize) -> Depth {
        Depth { since, lookback, earlier: HashMap::new() }
    }

    pub fn since_for(&self, job: &str) -> Time {
        self.earlier.get(job).map_or(self.since, |earlier| self.since.min(*earlier))
    }

    /// Asks for a job from a time on. Returns whether that is more than was asked for so far.
    pub fn reach_back(&mut self, job: &str, from: Time) -> bool {
        if from >= self.since_for(job) {
            return false;
        }
        self.earlier.insert(job.into(), from);
        true
    }

    /// Adds the id of each job that is asked for by its name. Indexes know only ids.
    pub(super) fn with_ids(&self, names_by_id: Vec<(&ArcStr, &str)>) -> Depth {
        let mut depth = self.clone();
        for (id, name) in names_by_id {
            depth.reach_back(id, self.since_for(name));
        }
        depth
    }
}

/// One store's records by job: the time of each, and what to fetch it by.
#[derive(Default)]
pub struct Index<K> {
    jobs: FxHashMap<ArcStr, Vec<(Time, K)>>,
    /// How far those times may be off.
    slack: f64,
}

impl<K> Index<K> {
    pub fn new(slack: f64) -> Index<K> {
        Index { jobs: FxHashMap::default(), slack }
    }

    pub fn add(&mut self, job: &str, at: Time, key: K) {
        match self.jobs.get_mut(job) {
            Some(records) => records.push((at, key)),
            None => drop(self.jobs.insert(job.into(), vec![(at, key)])),
        }
    }

    fn jobs(&self) -> impl Iterator<Item = (&ArcStr, &[(Time, K)])> {
        self.jobs.iter().map(|(job, records)| (job, records.as_slice()))
    }

    /// The records that may lie at or above their job's floor.
    pub fn wanted<'a>(&'a self, floors: &'a Floors) -> impl Iterator<Item = (&'a ArcStr, &'a K)> {
        self.jobs().flat_map(move |(job, records)| {
            let floor = floors.of(job).minus(self.slack);
            records.iter().filter(move |(at, _)| *at >= floor).map(move |(_, key)| (job, key))
        })
    }

    /// The same, job by job.
    pub fn into_wanted(self, floors: &Floors) -> Vec<(ArcStr, Vec<K>)> {
        let of_job = |(job, mut records): (ArcStr, Vec<(Time, K)>)| {
            let floor = floors.of(&job).minus(self.slack);
            records.retain(|(at, _)| *at >= floor);
            let mut keys: Vec<K> = records.into_iter().map(|(_, key)| key).collect();
            keys.shrink_to_fit();
            (job, keys)
        };
        self.jobs.into_iter().map(of_job).collect()
    }
}

/// An index, whatever it fetches by.
pub trait Dated {
    /// Visits each job with the times of its records.
    fn each_job(&self, visit: &mut dyn FnMut(&ArcStr, Vec<Time>));
    fn slack(&self) -> f64;
}

impl<K> Dated for Index<K> {
    fn each_job(&self, visit: &mut dyn FnMut(&ArcStr, Vec<Time>)) {
        self.jobs().for_each(|(job, records)| visit(job, records.iter().map(|(at, _)| *at).collect()));
    }

    fn slack(&self) -> f64 {
        self.slack
    }
}

/// For each job, the time before which nothing is read.
#[derive(Default)]
pub struct Floors {
    /// The start of the window. `None` if everything is read.
    since: Option<Time>,
    floors: FxHashMap<ArcStr, Time>,
    unread: FxHashMap<ArcStr, Unread>,
}

/// The runs of a job that lie below its floor.
#[derive(Clone, Copy)]
pub struct Unread {
    pub count: usize,
    pub oldest: Time,
}

impl Floors {
    /// The floors that take in enough of every index.
    pub fn new(indexes: &[&dyn Dated], depth: &Depth) -> Floors {
        let mut floors = Floors { since: Some(depth.since), ..Floors::default() };
        for index in indexes {
            index.each_job(&mut |job, times| floors.lower(job, times, index.slack(), depth));
        }
        for index in indexes {
            index.each_job(&mut |job, times| floors.count_unread(job, &times, index.slack()));
        }
        floors
    }

    fn lower(&mut self, job: &ArcStr, mut earlier: Vec<Time>, slack: f64, depth: &Depth) {
        let since = depth.since_for(job);
        earlier.retain(|at| at.plus(slack) < since);
        let needed = match earlier.len() {
            _ if since == Time::MIN => Time::MIN,
            0 => since.minus(2.0 * slack),
            held => earlier.select_nth_unstable(held.saturating_sub(depth.lookback).min(held - 1)).1.minus(slack),
        };
        // The other records of that run lie a little earlier.
        let floor = self.floors.entry(job.clone()).or_insert(Time::MAX);
        *floor = needed.minus(HOUR).min(*floor);
    }

    fn count_unread(&mut self, job: &ArcStr, times: &[Time], slack: f64) {
        let floor = self.needed_from(job);
        let below = times.iter().copied().filter(|at| at.minus(slack) < floor);
        if let Some(oldest) = below.clone().min().filter(|oldest| oldest.plus(slack) < floor) {
            self.add_unread(job, Unread { count: below.count(), oldest });
        }
    }

    /// Notes what one store holds below a job's floor. Stores hold the same runs, so the fullest counts.
    pub fn add_unread(&mut self, job: &ArcStr, more: Unread) {
        let unread = self.unread.entry(job.clone()).or_insert(more);
        *unread = Unread { count: unread.count.max(more.count), oldest: unread.oldest.min(more.oldest) };
    }

    pub fn since(&self) -> Time {
        self.since.unwrap_or(Time::MIN)
    }

    /// A moment just before the oldest run of a job that is needed, or else the start of the window.
    pub fn needed_from(&self, job: &str) -> Time {
        self.floors.get(job).copied().unwrap_or(self.since())
    }

    /// `Time::MIN` for a job with no run below its floor: it is read whole, and so loses no record.
    pub fn of(&self, job: &str) -> Time {
        if self.unread.contains_key(job) { self.needed_from(job) } else { Time::MIN }
    }

    pub fn unread(&self, job: &str) -> Option<Unread> {
        self.unread.get(job).copied()
    }
}
