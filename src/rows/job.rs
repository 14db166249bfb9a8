//! A job, and the ways in which other rows name jobs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use crate::audit::{View, totals};
use crate::checks::Verdict;
use crate::history::{Delivery, JobId, JobState, Kind};

/// A scheduled job.
#[derive(Serialize, JsonSchema)]
pub struct JobRow<'a> {
    /// Unique within its home and profile.
    id: &'a str,
    /// Its name.
    name: &'a str,
    /// The source that it was read from.
    home: &'a str,
    /// Its profile.
    profile: &'a str,
    /// What does its work.
    kind: Kind,
    /// `suspended` means that the scheduler stopped it, and `gone` that it vanished with no sign of a deletion.
    state: JobState,
    /// Its schedule, as last defined.
    schedule: Option<String>,
    /// How many runs it has in the window.
    runs: usize,
    /// Those runs, counted by verdict.
    #[schemars(with = "BTreeMap<String, usize>")]
    totals: BTreeMap<Verdict, usize>,
    /// When its latest run began, in the window or not.
    last_run_at: Option<Stamp>,
    /// That run's verdict.
    last_verdict: Option<Verdict>,
    /// A record shows that its last message was sent.
    last_message_confirmed: Option<bool>,
    /// When it last wrote a message.
    last_message_at: Option<Stamp>,
    /// When it is next due.
    next_run_at: Option<Stamp>,
}

/// A job as `audit` lists it.
#[derive(Serialize, JsonSchema)]
pub struct AuditedJobRow<'a> {
    #[serde(flatten)]
    pub job: JobRow<'a>,
    /// It has open trouble that is not acknowledged.
    pub needs_attention: bool,
}

impl<'a> JobRow<'a> {
    pub fn new(view: &View<'a>, index: JobId) -> JobRow<'a> {
        let (job, last) = (view.job(index), view.audit.runs_of(index).next_back());
        let profile = view.audit.history.profile_of(job);
        let spoke = view.last_spoke(index);
        JobRow {
            id: &job.id,
            name: &job.name,
            home: &profile.home,
            profile: &profile.name,
            kind: job.kind,
            state: job.state,
            schedule: Some(job.schedule.to_string()).filter(|schedule| !schedule.is_empty()),
            runs: view.runs_of(index).len(),
            totals: totals(view.runs_of(index)),
            last_run_at: Stamp::of(view, last.map(|judged| judged.run.at)),
            last_verdict: last.map(|judged| judged.verdict),
            last_message_confirmed: spoke.map(|judged| judged.run.delivery == Delivery::Delivered),
            last_message_at: Stamp::of(view, spoke.map(|judged| judged.run.last_seen())),
            next_run_at: Stamp::of(view, job.next_run_at.filter(|_| job.state == JobState::Active)),
        }
    }
}

/// The fields that name one job.
#[derive(Serialize, JsonSchema)]
pub struct JobRef<'a> {
    /// The source that the job was read from.
    pub home: &'a str,
    /// The job's profile.
    pub profile: &'a str,
    /// The job's id.
    pub job_id: &'a str,
    /// The job's name.
    pub job_name: &'a str,
}

impl<'a> JobRef<'a> {
    pub fn new(view: &View<'a>, index: JobId) -> JobRef<'a> {
        let job = view.job(index);
        let profile = view.audit.history.profile_of(job);
        JobRef { home: &profile.home, profile: &profile.name, job_id: &job.id, job_name: &job.name }
    }
}

/// The fields that name several jobs. Both are empty if no job is concerned.
#[derive(Serialize, JsonSchema)]
pub struct JobRefs<'a> {
    /// The jobs' ids.
    job_ids: Vec<&'a str>,
    /// Their names, in the same order.
    job_names: Vec<&'a str>,
}

impl<'a> JobRefs<'a> {
    pub fn new(view: &View<'a>, jobs: &[JobId]) -> JobRefs<'a> {
        let (job_ids, job_names) = jobs.iter().map(|job| view.job(*job)).map(|job| (&*job.id, &*job.name)).unzip();
        JobRefs { job_ids, job_names }
    }
}
