//! The stores and jobs that earlier calls saw. A home that has lost them may hold no sign of that itself.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::blindness::{Blindness, Sighting};
use crate::audit::View;
use crate::history::{Condition, JobState, Profile, Schedule, Store, StoreKind};
use crate::say::Words;
use crate::time::{DAY, Time};

/// What has been gone for this long was meant to go.
const REMEMBERED: f64 = 7.0 * DAY;
/// No scheduler prunes a run as new as this, so a store that held one cannot have been pruned empty.
const FRESH: f64 = 2.0 * DAY;
/// People do delete two jobs in one sitting.
const JOBS_GONE_TOGETHER: usize = 3;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Inventory {
    stores: Vec<SeenStore>,
    /// The recurring jobs that were active, by id.
    jobs: BTreeMap<String, SeenJob>,
}

/// It goes by its kind, since an upgrade of the scheduler may move it.
#[derive(Serialize, Deserialize)]
struct SeenStore {
    profile: String,
    kind: String,
    path: String,
    seen_at: Time,
}

#[derive(Serialize, Deserialize)]
struct SeenJob {
    name: String,
    seen_at: Time,
}

impl Inventory {
    /// The stores that are now empty or gone. It also notes those that are there.
    pub fn emptied_stores(&mut self, view: &View, home: &str) -> Vec<Sighting> {
        let now = view.audit.now;
        let profiles: Vec<&Profile> =
            view.audit.history.profiles.iter().filter(|profile| profile.home == home).collect();
        self.stores.retain(|seen| {
            let profile = profiles.iter().find(|profile| profile.name == seen.profile);
            now.since(seen.seen_at) < REMEMBERED && profile.is_some_and(|profile| seen.is_missing_from(profile))
        });
        let emptied = self.stores.iter().map(|seen| Blindness::EmptiedStore { path: seen.path.clone() });
        let sightings = emptied.map(|what| Sighting::new(what, "")).collect();
        for profile in profiles {
            for store in profile.stores.iter().filter(|store| is_in_use(store, now)) {
                let path = store.path.clone();
                self.stores.push(SeenStore {
                    profile: profile.name.clone(),
                    kind: store.kind.to_string(),
                    path,
                    seen_at: now,
                });
            }
        }
        sightings
    }

    /// The jobs that went together and left no record. It also notes those that are there.
    pub fn vanished_jobs(&mut self, view: &View, home: &str) -> Option<Sighting> {
        let history = &view.audit.history;
        let now = view.audit.now;
        let of_the_home = history.jobs.iter().filter(|job| history.profile_of(job).home == home);
        let present: BTreeSet<&str> = of_the_home.map(|job| &*job.id).collect();
        self.jobs.retain(|id, seen| now.since(seen.seen_at) < REMEMBERED && !present.contains(id.as_str()));
        let mut by_last_sight: BTreeMap<Time, Vec<String>> = BTreeMap::new();
        for seen in self.jobs.values() {
            by_last_sight.entry(seen.seen_at).or_default().push(seen.name.clone());
        }
        let mut has_active_jobs = false;
        for id in view.jobs.iter().copied() {
            let job = view.job(id);
            if job.state == JobState::Active && !job.is_our_own() && !matches!(job.schedule, Schedule::Once(_)) {
                has_active_jobs = true;
                self.jobs.insert(job.id.to_string(), SeenJob { name: view.name(id), seen_at: now });
            }
        }
        let fewest = if has_active_jobs { JOBS_GONE_TOGETHER } else { 1 };
        let names = by_last_sight.into_values().rfind(|names| names.len() >= fewest)?;
        Some(Sighting::new(Blindness::VanishedJobs, view.voice().join(names, Words::LIST)))
    }
}

impl SeenStore {
    /// Damage is told as that.
    fn is_missing_from(&self, profile: &Profile) -> bool {
        let mut alike = profile.stores.iter().filter(|store| !store.is_snapshot && store.kind.to_string() == self.kind);
        alike.all(|store| store.records == 0 && store.condition != Condition::Damaged)
    }
}

fn is_in_use(store: &Store, now: Time) -> bool {
    if store.is_snapshot || store.records == 0 {
        return false;
    }
    match store.kind {
        StoreKind::Jobs => true,
        StoreKind::Ledger | StoreKind::Sessions | StoreKind::Outputs => {
            store.newest.is_some_and(|newest| now.since(newest) < FRESH)
        }
        _ => false,
    }
}
