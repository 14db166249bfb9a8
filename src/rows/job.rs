//! A job, and the ways in which other rows name jobs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use crate::audit::{View, totals};
use crate::checks::Verdict;
use crate::history::{Delivery, JobId, JobState, Kind};

#[derive(Serialize, JsonSchema)]
pub struct JobRow<'a> {
    id: &'a str,
    name: &'a str,
    home: &'a str,
    profile: &'a str,
    #[schemars(with = "String")]
    kind: Kind,
    #[schemars(with = "String")]
    state: JobState,
    schedule: Option<String>,
    /// In the window, as are `totals`.
    runs: usize,
    #[schemars(with = "BTreeMap<String, usize>")]
    totals: BTreeMap<Verdict, usize>,
    last_run_at: Option<Stamp>,
    #[schemars(with = "Option<String>")]
    last_verdict: Option<Verdict>,
    /// Whether a store shows that the last message was sent.
    last_message_confirmed: Option<bool>,
    last_message_at: Option<Stamp>,
    next_run_at: Option<Stamp>,
}

/// A job as `audit` lists it.
#[derive(Serialize, JsonSchema)]
pub struct AuditedJobRow<'a> {
    #[serde(flatten)]
    pub job: JobRow<'a>,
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

/// The one job that a row is about.
#[derive(Serialize, JsonSchema)]
pub struct JobRef<'a> {
    pub home: &'a str,
    pub profile: &'a str,
    pub job_id: &'a str,
    pub job_name: &'a str,
}

impl<'a> JobRef<'a> {
    pub fn new(view: &View<'a>, index: JobId) -> JobRef<'a> {
        let job = view.job(index);
        let profile = view.audit.history.profile_of(job);
        JobRef { home: &profile.home, profile: &profile.name, job_id: &job.id, job_name: &job.name }
    }
}

/// The jobs that a row is about; none, if it is about the scheduler.
#[derive(Serialize, JsonSchema)]
pub struct JobRefs<'a> {
    job_ids: Vec<&'a str>,
    job_names: Vec<&'a str>,
}

impl<'a> JobRefs<'a> {
    pub fn new(view: &View<'a>, jobs: &[JobId]) -> JobRefs<'a> {
        let (job_ids, job_names) = jobs.iter().map(|job| view.job(*job)).map(|job| (&*job.id, &*job.name)).unzip();
        JobRefs { job_ids, job_names }
    }
}
