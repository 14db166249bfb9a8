//! What earlier calls have told. It is keyed by what pruning leaves alone: rules and jobs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::blindness::ToldBlindness;
use super::inventory::Inventory;
use super::policy::AlertState;
use crate::audit::View;
use crate::audit::alert_rule::machine::Memory;
use crate::history::{History, JobId};
use crate::time::Time;

#[derive(Default)]
pub struct Told {
    /// By rule and job.
    pub watches: BTreeMap<(String, JobKey), Watch>,
    /// Under the default policy.
    pub jobs: BTreeMap<JobKey, AlertState>,
    pub calls: CallMemory,
}

/// A job's profile and id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobKey(pub String, pub String);

/// How far a rule of the config has followed a job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watch {
    /// The present of the last call.
    pub asked_at: Time,
    pub memory: Memory,
}

/// What belongs to no job. Calls with other `--job` or `--profile` may serve another chat, and have their own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallMemory {
    pub last_call: Option<Time>,
    /// When the latest messages were sent, oldest first.
    pub messages: Vec<Time>,
    pub scheduler: Option<AlertState>,
    pub(super) blindnesses: Vec<ToldBlindness>,
    pub(super) inventory: Inventory,
    /// Takes back the last message, should the scheduler record that it could not send it.
    pub last_message: Option<Undo>,
}

/// The states that a call's notices came from, as they were before it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Undo {
    pub(super) jobs: Vec<(JobKey, AlertState)>,
    pub(super) scheduler: Option<AlertState>,
    pub(super) watches: Vec<(String, JobKey, Option<Watch>)>,
    pub(super) blindnesses: Option<Vec<ToldBlindness>>,
}

impl JobKey {
    pub fn of(view: &View, index: JobId) -> JobKey {
        let job = view.job(index);
        JobKey(view.audit.history.profile_of(job).name.clone(), job.id.to_string())
    }
}

impl Told {
    pub(super) fn watch(&self, view: &View, rule: &str, job: JobId) -> Option<&Watch> {
        self.watches.get(&(rule.to_owned(), JobKey::of(view, job)))
    }

    /// The latest call that ran a rule, on any job.
    pub(super) fn last_call_of(&self, rule: &str) -> Option<Time> {
        self.watches.iter().filter(|((name, _), _)| name == rule).map(|(_, watch)| watch.asked_at).max()
    }

    /// Makes a call's notices news again.
    pub fn undo(&mut self, undo: Undo) {
        self.jobs.extend(undo.jobs);
        if undo.scheduler.is_some() {
            self.calls.scheduler = undo.scheduler;
        }
        if let Some(blindnesses) = undo.blindnesses {
            self.calls.blindnesses = blindnesses;
        }
        for (rule, job, watch) in undo.watches {
            match watch {
                Some(watch) => self.watches.insert((rule, job), watch),
                None => self.watches.remove(&(rule, job)),
            };
        }
    }

    /// Notes a damaged store that has been told of.
    pub fn add_damaged_store(&mut self, path: String, since: Time, last_notice: Time) {
        let what = super::blindness::Blindness::DamagedStore { path };
        self.calls.blindnesses.push(ToldBlindness { what, since, last_notice, reminders: 0 });
    }

    /// Takes back the times after `now`: a clock that ran ahead must not silence what follows.
    pub(super) fn rewind_to(&mut self, now: Time) {
        for watch in self.watches.values_mut().filter(|watch| watch.asked_at > now) {
            watch.asked_at = now;
            watch.memory.rewind_to(now);
        }
        for state in self.jobs.values_mut().chain(&mut self.calls.scheduler) {
            state.rewind_to(now);
        }
        for blindness in &mut self.calls.blindnesses {
            blindness.last_notice = blindness.last_notice.min(now);
        }
        self.calls.last_call = Some(now);
        self.calls.last_message = None;
    }

    /// Gives the jobs of a renamed profile their new keys.
    pub(super) fn follow_renamed_profiles(&mut self, history: &History, home: &str) {
        let renamed = |key: JobKey| match history.renamed_profile(home, &key.0, &key.1) {
            Some(profile) => JobKey(profile.to_owned(), key.1),
            None => key,
        };
        self.jobs = std::mem::take(&mut self.jobs).into_iter().map(|(key, state)| (renamed(key), state)).collect();
        let watches = std::mem::take(&mut self.watches).into_iter();
        self.watches = watches.map(|((rule, key), watch)| ((rule, renamed(key)), watch)).collect();
    }
}
