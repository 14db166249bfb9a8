//! A run with its place in time, and what the scheduler makes of it.

use std::rc::Rc;

use chrono::TimeDelta;
use chrono_tz::Tz;

use super::era::{Era, Store};
use super::ids::{error_signature, hex};
use super::job::{Job, Kind, ROOT_PROFILE};
use super::run::{Ending, Run, Sending};
use super::time::{Time, hours, seconds, wall_clock};

const EMPTY_RESPONSE: &str = "Agent completed but produced empty response (model error, timeout, or misconfiguration)";
const OWNER_EXITED: &str = "Scheduler restarted after this execution's owner exited before a durable terminal state; \
                            whether side effects ran is unknown.";

/// How to find a run in a report. What the era or the kind of run does not leave behind is empty.
#[derive(Clone, Debug)]
pub struct RunHandle {
    pub execution_id: String,
    pub session_id: String,
    /// Relative to the home's root.
    pub output_path: String,
    pub slot: Time,
    pub claimed_at: Time,
    pub started_at: Time,
    /// For a run that never ends, the time of its last activity.
    pub finished_at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    Completed,
    Failed(String),
    Unknown,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    NothingToSend,
    /// A failure notice inside the cooldown of an earlier one.
    Withheld,
    Attempted(Sending),
}

/// Slots that got no run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Skipped {
    pub first: Time,
    pub count: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Record {
    pub job_id: String,
    /// The definition at the time of the run.
    pub job: Rc<Job>,
    pub run: Run,
    pub handle: RunHandle,
    pub skipped: Option<Skipped>,
    pub status: Status,
    pub delivery: Delivery,
}

impl Record {
    pub fn new(job_id: &str, job: Rc<Job>, mut run: Run, slot: Time, claimed_at: Time, era: Era) -> Self {
        run.ending = match (job.kind, run.ending) {
            (Kind::Script, Ending::Empty | Ending::NoInput) => Ending::Silent,
            (Kind::Agent, Ending::Silent) => Ending::Answered("[SILENT]".to_owned()),
            (Kind::Agent, Ending::Answered(text)) if text.trim().is_empty() => Ending::Empty,
            (Kind::Agent, Ending::Answered(text)) if run.hit_iteration_limit && era == Era::V0_13 => {
                Ending::Failed(format!("RuntimeError: {text}"))
            }
            (_, ending) => ending,
        };
        let started_at = claimed_at + TimeDelta::milliseconds(12);
        let handle = RunHandle {
            execution_id: String::new(),
            session_id: String::new(),
            output_path: String::new(),
            slot,
            claimed_at,
            started_at,
            finished_at: started_at + run.duration,
        };
        let status = status_of(&run.ending, job.kind, era);
        Record { job_id: job_id.to_owned(), job, run, handle, skipped: None, status, delivery: Delivery::NothingToSend }
    }

    /// `ordinal` tells apart two runs that were claimed at the same instant.
    pub fn assign_ids(&mut self, ordinal: usize, era: Era, zone: Tz) {
        let Record { job_id, job, .. } = &*self;
        let seed = format!("{} {job_id} {ordinal} {}", job.profile, self.handle.claimed_at);
        let session_id = match era {
            Era::Unified if job.kind == Kind::Agent => format!("local-{}", hex(&format!("session {seed}"), 64)),
            _ if self.woke_agent() => {
                format!("cron_{job_id}_{}", wall_clock(self.handle.started_at, zone, "%Y%m%d_%H%M%S"))
            }
            _ => String::new(),
        };
        if matches!(self.status, Status::Completed | Status::Failed(_)) {
            let stamp = wall_clock(self.work_ended_at(), zone, "%Y-%m-%d_%H-%M-%S");
            self.handle.output_path = format!("{}cron/output/{job_id}/{stamp}.md", profile_prefix(&job.profile));
        }
        self.handle.session_id = session_id;
        if era.has(Store::Ledger) {
            self.handle.execution_id = hex(&seed, 32);
        }
    }

    /// Hermes's alert policy: from 0.21 the same failure is announced at most every 6 hours.
    pub fn settle_delivery(&mut self, earlier: &[Record], era: Era) {
        let has_message = match &self.status {
            Status::Completed => self.response().is_some_and(|text| !era.silences(text)),
            Status::Failed(_) => self.incident_signature().is_some(),
            Status::Running | Status::Unknown | Status::Cancelled => false,
        };
        if !has_message || self.job.target.is_none() {
            return;
        }
        let signature = self.incident_signature();
        let was_just_announced = signature.is_some()
            && earlier
                .iter()
                .rev()
                .take_while(|record| !record.resolves_incidents())
                .take_while(|record| self.handle.finished_at - record.handle.finished_at < hours(6))
                .any(|record| record.was_delivered() && record.incident_signature() == signature);
        self.delivery = if era >= Era::V0_21 && was_just_announced {
            Delivery::Withheld
        } else {
            Delivery::Attempted(self.run.sending.clone())
        };
    }

    pub fn response(&self) -> Option<&str> {
        match &self.run.ending {
            Ending::Answered(text) => Some(text),
            _ => None,
        }
    }

    pub fn error(&self) -> Option<&str> {
        match &self.status {
            Status::Failed(error) => Some(error),
            Status::Unknown => Some(OWNER_EXITED),
            Status::Running | Status::Completed | Status::Cancelled => None,
        }
    }

    pub fn delivery_error(&self) -> Option<&str> {
        match &self.delivery {
            Delivery::Attempted(Sending::Fails(error)) => Some(error),
            _ => None,
        }
    }

    pub fn was_delivered(&self) -> bool {
        self.delivery == Delivery::Attempted(Sending::Arrives)
    }

    pub fn incident_signature(&self) -> Option<String> {
        match &self.status {
            Status::Failed(error) if !self.resolves_incidents() => Some(error_signature(&self.job_id, error)),
            _ => None,
        }
    }

    /// Hermes takes an empty response for a success here.
    pub fn resolves_incidents(&self) -> bool {
        self.status == Status::Completed || self.run.ending == Ending::Empty
    }

    pub fn woke_agent(&self) -> bool {
        self.job.kind == Kind::Agent && !matches!(self.run.ending, Ending::Gated | Ending::NoInput)
    }

    pub fn model(&self) -> &str {
        self.run.model.as_deref().unwrap_or(&self.job.model)
    }

    pub fn has_finished(&self, now: Time) -> bool {
        self.status != Status::Running && self.handle.finished_at <= now
    }

    /// Whether the run got as far as its document, its delivery and the job's counters.
    pub fn is_booked(&self, now: Time) -> bool {
        self.has_finished(now) && matches!(self.status, Status::Completed | Status::Failed(_))
    }

    /// Where the job's schedule resumes from.
    pub fn released_at(&self) -> Time {
        if self.status == Status::Running { self.handle.claimed_at } else { self.handle.finished_at }
    }

    /// The session lies inside the execution: set-up comes before it and delivery after.
    pub fn work_started_at(&self) -> Time {
        self.handle.started_at + self.overhead()
    }

    pub fn work_ended_at(&self) -> Time {
        self.handle.finished_at - self.overhead()
    }

    fn overhead(&self) -> TimeDelta {
        (self.run.duration / 10).min(seconds(1))
    }

    pub fn lateness(&self) -> TimeDelta {
        self.handle.claimed_at - self.handle.slot
    }

    pub fn is_catch_up(&self, zone: Tz) -> bool {
        self.lateness() > seconds(120) && self.lateness() > self.job.schedule.grace(self.handle.slot, zone)
    }
}

fn status_of(ending: &Ending, kind: Kind, era: Era) -> Status {
    match ending {
        Ending::Answered(text) if kind == Kind::Agent && era >= Era::V0_21 => {
            match text.split_once('\n').unwrap_or((text, "")) {
                (first_line, _) if first_line.trim_end() != "[CRON_FAILURE]" => Status::Completed,
                (_, reason) if reason.trim().is_empty() => Status::Failed("Cron agent reported failure.".to_owned()),
                (_, reason) => Status::Failed(reason.trim().to_owned()),
            }
        }
        Ending::Answered(_) | Ending::Silent | Ending::Gated | Ending::NoInput => Status::Completed,
        Ending::Empty => Status::Failed(EMPTY_RESPONSE.to_owned()),
        Ending::Failed(error) => Status::Failed(error.clone()),
        Ending::InFlight => Status::Running,
        Ending::OwnerDied => Status::Unknown,
        Ending::Cancelled => Status::Cancelled,
    }
}

/// A profile's folder relative to the root, with its closing slash.
pub(super) fn profile_prefix(profile: &str) -> String {
    if profile == ROOT_PROFILE { String::new() } else { format!("profiles/{profile}/") }
}
