//! The model: what every scheduler's records are turned into. It touches no file and no clock.
//!
//! A `History` holds profiles and jobs. A `Profile` is one scheduler's part of a home, with the *stores* (files and
//! tables) that were read for it. A `Job` has a `Schedule`, whose due times are *slots*, and a `Run` for each time that
//! it started. A run's `Outcome` is what the scheduler recorded; our own verdict is made later, in `checks/`. Every fact
//! has an `Origin`: its file, and its line or row.
//!
//! A job on `0 9 * * *` has a slot each morning. If Tuesday's run timed out, its outcome is `Failure`, and its error is
//! a `Quote` whose origin is shown as `cron/executions.db executions[4f2a]`.

mod control;
mod conventions;
mod coverage;
mod cron_field;
mod event;
mod job;
mod job_id;
mod label;
mod origin;
mod quantile;
mod run;
mod schedule;
mod setting_change;
mod tool;
mod usage;
mod wording;

pub use control::{Control, TimeLimit};
pub use conventions::{Conventions, FailureNotices};
pub use coverage::{Condition, Store, StoreKind};
pub use cron_field::{CronField, CronItem};
pub use event::{Event, EventKind, Pause};
pub use job::{Flaw, FlawKind, Job, JobState, Script, Tally};
pub use job_id::JobId;
pub use label::Label;
pub use origin::{Evidence, Origin, Quote, StoreTable};
pub use quantile::{median, quantile};
pub use run::{Defect, Delivery, Kind, Outcome, Response, Run, Setback, Silence, Trigger, Unmasked, Unsent};
pub use schedule::Schedule;
pub use setting_change::{ChangedSetting, SettingChange, setting_changes};
pub use tool::{CallOutcome, Invocation, Prelude, Role, ToolCall, Transcript};
pub use usage::Usage;
pub use wording::Wording;

use crate::say::Message;
use crate::time::{Time, Zone, ZoneBasis};

/// Everything that was read, from every source.
#[derive(Debug, Default)]
pub struct History {
    pub profiles: Vec<Profile>,
    pub jobs: Vec<Job>,
}

/// One scheduler's territory: a profile of a home, or a table of runs.
#[derive(Debug)]
pub struct Profile {
    /// The source, as the user named it.
    pub home: String,
    pub name: String,
    /// Where schedules are read.
    pub zone: Zone,
    pub zone_basis: ZoneBasis,
    pub stores: Vec<Store>,
    /// Oldest first.
    pub events: Vec<Event>,
    /// The scheduler's last sign of life.
    pub heartbeat: Option<(Time, Origin)>,
    /// Its own word on why it could start no run, oldest first.
    pub obstacles: Vec<(Time, Quote)>,
    /// Its owner holds all its jobs.
    pub pause: Option<Pause>,
    /// The zone that its settings name, and the time since which its runs keep to `zone` instead.
    pub left_zone: Option<(Zone, Time)>,
    /// Set for an export, which says nothing about the time after it.
    pub covered_until: Option<Time>,
    /// What the reader of a report should know about this source.
    pub caveats: Vec<Message>,
}

impl Profile {
    pub fn new(home: &str, name: &str, zone: Zone, zone_basis: ZoneBasis) -> Profile {
        Profile {
            home: home.to_owned(),
            name: name.to_owned(),
            zone,
            zone_basis,
            stores: Vec::new(),
            events: Vec::new(),
            heartbeat: None,
            obstacles: Vec::new(),
            pause: None,
            left_zone: None,
            covered_until: None,
            caveats: Vec::new(),
        }
    }

    /// The present, or the end of an export if that is earlier.
    pub fn seen_until(&self, now: Time) -> Time {
        self.covered_until.map_or(now, |until| until.min(now))
    }
}

impl History {
    /// Adds another source's profiles and jobs.
    pub fn append(&mut self, mut other: History) {
        for job in &mut other.jobs {
            job.profile += self.profiles.len();
        }
        self.set_apart(&mut other);
        self.profiles.append(&mut other.profiles);
        self.jobs.append(&mut other.jobs);
    }

    /// Ids that a reader made up can repeat those of another source: one job, run on two machines in the same second.
    fn set_apart(&self, other: &mut History) {
        let is_made_up = |run: &Run| run.session_id.is_none() && run.output_file.is_none() && run.claimed_at.is_none();
        let ours = self.jobs.iter().flat_map(|job| &job.runs).filter(|run| is_made_up(run));
        let taken: std::collections::HashSet<&str> = ours.map(|run| &*run.id).collect();
        for run in other.jobs.iter_mut().flat_map(|job| &mut job.runs).filter(|run| taken.contains(&*run.id)) {
            run.id = format!("{}+{}", run.id, self.profiles.len()).into();
        }
    }

    pub fn job_ids(&self) -> impl DoubleEndedIterator<Item = JobId> + Clone + use<> {
        (0..self.jobs.len()).map(JobId)
    }

    pub fn jobs_with_ids(&self) -> impl Iterator<Item = (JobId, &Job)> + Clone {
        self.job_ids().zip(&self.jobs)
    }

    pub fn profile_of(&self, job: &Job) -> &Profile {
        &self.profiles[job.profile]
    }

    /// The job that the state file knows by these names, also if its profile has been renamed.
    pub fn find_job(&self, home: &str, profile: &str, id: &str) -> Option<JobId> {
        let profile = self.renamed_profile(home, profile, id).unwrap_or(profile);
        let is_there = |job: &Job| self.profile_of(job).home == home && self.profile_of(job).name == profile;
        self.jobs.iter().position(|job| *job.id == *id && is_there(job)).map(JobId)
    }

    /// The new name of a profile that is gone: that of the one profile of its home which has its job.
    pub fn renamed_profile(&self, home: &str, name: &str, job_id: &str) -> Option<&str> {
        if self.profiles.iter().any(|profile| profile.home == home && profile.name == name) {
            return None;
        }
        let holders = self.jobs.iter().filter(|job| *job.id == *job_id).map(|job| self.profile_of(job));
        match holders.filter(|profile| profile.home == home).collect::<Vec<_>>()[..] {
            [only] => Some(&only.name),
            _ => None,
        }
    }

    pub fn stores(&self) -> impl Iterator<Item = (&Profile, &Store)> {
        self.profiles.iter().flat_map(|profile| profile.stores.iter().map(move |store| (profile, store)))
    }

    /// The time of the newest record.
    pub fn latest(&self) -> Option<Time> {
        let runs = self.jobs.iter().flat_map(|job| &job.runs).map(Run::last_seen);
        let others = self.profiles.iter().flat_map(|profile| {
            let heartbeat = profile.heartbeat.as_ref().map(|(at, _)| *at);
            heartbeat.into_iter().chain(profile.events.last().map(|event| event.at))
        });
        runs.chain(others).chain(self.jobs.iter().filter_map(|job| job.last_run_at)).max()
    }

    /// Forgets what began after `now`.
    pub fn hide_after(&mut self, now: Time) {
        for job in &mut self.jobs {
            let known = job.runs.partition_point(|run| run.at <= now);
            if known < job.runs.len() {
                job.last_hidden_run = job.runs.last().map(|run| run.at);
                job.runs.truncate(known);
                job.has_later_runs = true;
            }
        }
        self.jobs.retain(|job| !job.runs.is_empty() || job.created_at.is_none_or(|created| created <= now));
        for profile in &mut self.profiles {
            profile.events.retain(|event| event.at <= now);
        }
    }
}
