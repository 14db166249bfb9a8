//! One line of the log. Its names are the columns of any table of runs.

use chrono::{DateTime, FixedOffset};
use serde::Serialize;

use crate::history::Kind;
use crate::source::table::transcripts::Step;

/// How each of our lines begins. It tells our rows from any others.
pub const OPENING: &[u8] = br#"{"cronaudit_log":"#;
const FORMAT: u32 = 1;

/// Its texts are masked and bounded by whoever fills it.
#[derive(Serialize)]
pub struct LogRow {
    cronaudit_log: u32,
    pub run_id: String,
    pub job: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    pub status: LogStatus,
    /// With the machine's offset, from which the zone of the schedule is told.
    pub started_at: DateTime<FixedOffset>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<DateTime<FixedOffset>>,
    /// Negative for the signal that ended it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LogStatus {
    Running,
    Succeeded,
    Failed,
    /// The wrapper was told to stop, and passed that on.
    Interrupted,
    /// No run: the job is not meant to run again.
    Retired,
}

impl LogRow {
    pub fn started(run_id: String, job: String, kind: Kind, started_at: DateTime<FixedOffset>) -> LogRow {
        LogRow {
            cronaudit_log: FORMAT,
            run_id,
            job,
            kind,
            schedule: None,
            status: LogStatus::Running,
            started_at,
            finished_at: None,
            exit_code: None,
            output: None,
            error: None,
            model: None,
            input_tokens: None,
            output_tokens: None,
            cost: None,
            steps: Vec::new(),
        }
    }
}

pub fn is_a_log(bytes: &[u8]) -> bool {
    bytes.starts_with(OPENING)
}

/// Leaves out a last row of ours that is still being written, or that a power cut left half written.
pub fn without_a_torn_row(bytes: &[u8]) -> &[u8] {
    let (whole, last) = bytes.split_at(memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1));
    let is_ours = last.starts_with(OPENING) || OPENING.starts_with(last);
    let is_torn = is_ours && serde_json::from_slice::<serde::de::IgnoredAny>(last).is_err();
    if is_torn { whole } else { bytes }
}
