//! The lines of `--verbose` that are the same for every kind of source.

use log::debug;

use super::reach::Depth;
use crate::history::{Condition, History, Store};
use crate::say::{Say, Voice};
use crate::time::Time;

/// A source can be read up to three times, and its files are then named again.
pub fn start_of_reading(depth: &Depth) {
    match depth.since {
        Time::MAX => debug!("reading the newest records only, to find the present and the zone"),
        Time::MIN => debug!("reading all history"),
        since => {
            let since = since.say(Voice::PLAIN);
            let further = depth.earlier.len();
            debug!("reading from {since}, with {} earlier runs of each job and more of {further} jobs", depth.lookback);
        }
    }
}

/// What became of each store.
pub fn stores(history: &History) {
    if !log::log_enabled!(log::Level::Debug) {
        return;
    }
    for store in history.profiles.iter().flat_map(|profile| &profile.stores) {
        let Store { kind, path, records, skipped, .. } = store;
        match store.condition {
            Condition::Absent => debug!("passed over {path} ({kind}): it is not there"),
            condition => debug!("store {path} ({kind}): {condition}, {records} records, {skipped} unreadable"),
        }
        for problem in &store.problems {
            debug!("passed over a part of {path}: {}", problem.say(Voice::PLAIN));
        }
    }
    for job in history.jobs.iter().filter(|job| job.has_earlier_runs) {
        debug!("passed over the older records of job {}: the window does not need them", job.id);
    }
}
