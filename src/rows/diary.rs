//! A job's day.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use crate::checks::Verdict;

/// One job's day.
#[derive(Serialize, JsonSchema)]
pub struct DiaryJobRow<'a> {
    /// The job's id.
    pub job_id: &'a str,
    /// The job's name.
    pub job_name: &'a str,
    /// The source that it was read from.
    pub home: &'a str,
    /// Its profile.
    pub profile: &'a str,
    /// It had open trouble that was not acknowledged.
    pub needs_attention: bool,
    /// How many runs it had.
    pub runs: usize,
    /// How many of them were bad.
    pub bad_runs: usize,
    /// How many wrote a report.
    pub reports: usize,
    /// How many were silent on purpose.
    pub quiet_runs: usize,
    /// It ran, and was healthy and silent.
    pub quiet_and_alive: bool,
    /// When its last run began.
    pub last_run_at: Option<Stamp>,
    /// That run's verdict.
    pub last_verdict: Option<Verdict>,
    /// The time of its last report.
    pub report_at: Option<Stamp>,
    /// The run that wrote that report.
    pub report_run_id: Option<&'a str>,
    /// A line from that report.
    pub opening: Option<String>,
    /// The file that holds that report.
    pub output_file: Option<&'a str>,
    /// The due times at which it did not run.
    pub missed_at: Vec<Stamp>,
    /// The input and output tokens of its runs.
    pub tokens: Option<u64>,
    /// Their cost, in US dollars.
    pub cost: Option<f64>,
}
