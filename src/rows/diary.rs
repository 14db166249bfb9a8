//! A job's day.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use crate::checks::Verdict;

#[derive(Serialize, JsonSchema)]
pub struct DiaryJobRow<'a> {
    pub job_id: &'a str,
    pub job_name: &'a str,
    pub home: &'a str,
    pub profile: &'a str,
    pub needs_attention: bool,
    pub runs: usize,
    pub bad_runs: usize,
    pub reports: usize,
    pub quiet_runs: usize,
    pub quiet_and_alive: bool,
    pub last_run_at: Option<Stamp>,
    #[schemars(with = "Option<String>")]
    pub last_verdict: Option<Verdict>,
    /// This and the next three are of its last report.
    pub report_at: Option<Stamp>,
    pub report_run_id: Option<&'a str>,
    pub opening: Option<String>,
    pub output_file: Option<&'a str>,
    pub missed_at: Vec<Stamp>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}
