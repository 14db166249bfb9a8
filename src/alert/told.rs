//! What earlier calls have told. It is keyed by what pruning leaves alone: rules, jobs and causes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::audit::View;
use crate::audit::alert_rule::machine::Memory;
use crate::history::JobId;
use crate::limits::REMINDERS_PER_GAP;
use crate::time::{DAY, Time};

/// The name under which the default rule is remembered.
pub const DEFAULT_RULE: &str = "";

#[derive(Default)]
pub struct Told {
    /// By rule and job.
    pub watches: BTreeMap<(String, JobKey), Watch>,
    pub troubles: Vec<Trouble>,
}

/// A job's profile and id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobKey(pub String, pub String);

pub struct Watch {
    /// The present of the last call.
    pub asked_at: Time,
    pub memory: Memory,
}

/// An incident or a damaged store, from its first notice to that of its end.
pub struct Trouble {
    pub kind: TroubleKind,
    /// A `cause_id`, or a store's path.
    pub key: String,
    pub jobs: Vec<JobKey>,
    pub since: Time,
    pub last_notice: Time,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum TroubleKind {
    Incident,
    Store,
}

impl JobKey {
    pub fn of(view: &View, index: JobId) -> JobKey {
        let job = view.job(index);
        JobKey(view.audit.history.profile_of(job).name.clone(), job.id.to_string())
    }
}

impl Told {
    pub fn watch(&self, view: &View, rule: &str, job: JobId) -> Option<&Watch> {
        self.watches.get(&(rule.to_owned(), JobKey::of(view, job)))
    }

    /// The latest call that ran a rule, on any job.
    pub fn last_call(&self, rule: &str) -> Option<Time> {
        self.watches.iter().filter(|((name, _), _)| name == rule).map(|(_, watch)| watch.asked_at).max()
    }

    /// How far back the news of these jobs may reach. A first call must find all that is open.
    pub fn oldest_call(&self, view: &View, rule: &str, jobs: &[JobId]) -> Time {
        let for_a_new_job = self.last_call(rule).unwrap_or(Time::MIN);
        let asked_at = |job: &JobId| self.watch(view, rule, *job).map_or(for_a_new_job, |watch| watch.asked_at);
        jobs.iter().map(asked_at).min().unwrap_or(Time::MAX)
    }

    /// Forgets the calls that claim to have come after `now`: a clock that ran ahead must not silence what follows.
    pub fn forget_after(&mut self, now: Time) {
        self.watches.retain(|_, watch| watch.asked_at <= now);
        self.troubles.retain(|trouble| trouble.last_notice <= now);
    }

    /// Takes the troubles of one kind out, to be put back as far as they last.
    pub fn take(&mut self, kind: TroubleKind) -> Vec<Trouble> {
        self.troubles.extract_if(.., |trouble| trouble.kind == kind).collect()
    }
}

impl Trouble {
    /// The daily reminders that have come due by `until`.
    pub fn reminders(&mut self, until: Time) -> Vec<Time> {
        let days = (until.since(self.last_notice) / DAY).max(0.0) as usize;
        let first = days.saturating_sub(REMINDERS_PER_GAP) + 1;
        let times: Vec<Time> = (first..=days).map(|day| self.last_notice.plus(day as f64 * DAY)).collect();
        self.last_notice = times.last().copied().unwrap_or(self.last_notice);
        times
    }
}
