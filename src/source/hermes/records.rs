//! What each store says, one record at a time and before any join.
//!
//! The archive stores these types as they serialise. Add fields with defaults; rename and remove none.

use arcstr::ArcStr;
use chrono::NaiveDateTime;
use serde::{Deserialize, Serialize};

use super::by_job::ByJob;
use crate::history::{FlawKind, JobState, Kind, Origin, Quote, Store, Transcript, Usage};
use crate::source::archive::{archived, stored};
use crate::source::reach::Floors;
use crate::source::transcript::{FinalAnswer, PromptFacts};
use crate::time::{Time, Zone};

pub struct HomeRecords {
    pub profiles: Vec<ProfileRecords>,
    pub floors: Floors,
}

#[derive(Default)]
pub struct ProfileRecords {
    pub name: String,
    /// See `ProfileLayout::borrowed`.
    pub borrowed: bool,
    pub configured_zone: Option<Zone>,
    pub stores: Vec<Store>,
    pub records: Records,
    pub pause_file: Option<PauseFile>,
    /// Some records may be held twice.
    pub has_copies: bool,
}

/// One profile's records.
#[derive(Default)]
pub struct Records {
    pub jobs: Vec<JobEntry>,
    pub executions: ByJob<Execution>,
    pub sessions: ByJob<RunSession>,
    pub session_files: Vec<SessionFile>,
    pub outputs: ByJob<OutputFile>,
    pub sends: Vec<QueuedDelivery>,
    pub usage: Vec<UsageLine>,
    pub lines: Vec<LogLine>,
    pub incidents: Vec<CronIncident>,
    pub heartbeats: Vec<Heartbeat>,
}

/// A job's entry in `jobs.json` at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobEntry {
    pub file: ArcStr,
    pub id: ArcStr,
    /// When the file was last written.
    pub seen_at: Time,
    /// It stands in `jobs.json` now.
    #[serde(skip)]
    pub is_current: bool,
    pub name: Option<String>,
    /// Its start only.
    pub prompt: String,
    pub schedule: WrittenSchedule,
    pub schedule_display: Option<String>,
    pub timezone: Option<String>,
    pub no_agent: bool,
    pub has_script: bool,
    pub enabled: bool,
    pub state: Option<String>,
    pub paused_at: Option<Time>,
    pub paused_reason: Option<String>,
    pub created_at: Option<Time>,
    pub next_run_at: Option<Time>,
    pub last_run_at: Option<Time>,
    /// An instant on the entry, with the offset from UTC that it was written in.
    pub offset: Option<(Time, i32)>,
    pub times: Option<u64>,
    pub completed: Option<u64>,
    pub last_status: Option<String>,
    pub last_error: Option<String>,
    pub last_delivery_error: Option<String>,
    /// Empty for `local`.
    pub targets: Vec<String>,
    /// The end of a hold on the job while its provider's quota is spent.
    pub held_until: Option<Time>,
    /// Its name under `scripts/`.
    #[serde(skip)]
    pub script: Option<String>,
    #[serde(skip)]
    pub script_flaw: Option<FlawKind>,
    #[serde(skip)]
    pub script_sends_by_itself: bool,
    /// It has a `monitor_script` or a `monitor_url`.
    #[serde(skip)]
    pub is_a_monitor: bool,
    #[serde(skip)]
    pub task_digest: u32,
    /// `next_run_at` stands in the entry as null.
    #[serde(skip)]
    pub lacks_next_run: bool,
    /// When and why an outside scheduler last failed to start it.
    #[serde(skip)]
    pub fire_error: Option<(Time, String)>,
}

impl JobEntry {
    pub fn job_state(&self) -> JobState {
        match self.state.as_deref() {
            Some("completed") => JobState::Completed,
            Some("error") => JobState::Suspended,
            _ if self.paused_reason.as_ref().is_some_and(|reason| reason.starts_with("Auto-paused by scheduler")) => {
                JobState::Suspended
            }
            Some("paused") => JobState::Paused,
            _ if !self.enabled || self.paused_at.is_some() => JobState::Paused,
            _ => JobState::Active,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WrittenSchedule {
    Cron(String),
    Minutes(f64),
    Once(Option<Time>),
    /// Any other spelling.
    Text(String),
}

/// A row of the ledger.
#[derive(Debug, Serialize, Deserialize)]
pub struct Execution {
    pub file: ArcStr,
    /// Read from an older copy of its store.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_snapshot: bool,
    /// Read from the archive; the row may have moved on.
    #[serde(skip)]
    pub is_archived: bool,
    pub id: ArcStr,
    pub job_id: ArcStr,
    pub source: Option<ArcStr>,
    pub status: ArcStr,
    pub claimed_at: Time,
    /// Seconds east of UTC, as `claimed_at` was written.
    pub offset: Option<i32>,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub scheduled_at: Option<Time>,
    pub error: Option<ArcStr>,
    pub delivery_outcome: Option<ArcStr>,
}

/// A run's session, with its compression children and sub-agents folded in.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunSession {
    pub file: ArcStr,
    /// Read from an older copy of its store.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_snapshot: bool,
    pub id: ArcStr,
    pub job_id: ArcStr,
    pub admission: Option<Box<ExecutionLink>>,
    pub profile_name: Option<ArcStr>,
    /// From the title: often the only name left of a deleted job.
    pub job_name: Option<ArcStr>,
    pub model: Option<ArcStr>,
    pub started_at: Time,
    /// Seconds east of UTC, as the wall clock in the id shows.
    pub offset: Option<i32>,
    pub ended_at: Option<Time>,
    pub last_message_at: Option<Time>,
    pub end_reason: Option<ArcStr>,
    /// The database has the shape of 0.17 or older.
    pub old_schema: bool,
    /// Read from its JSON file, which records no end and stops at a compression.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_file: bool,
    #[serde(with = "stored::StoredUsage")]
    pub usage: Usage,
    pub prompt: PromptFacts,
    /// `None` if no message survives.
    #[serde(default, with = "stored")]
    pub transcript: Option<Transcript>,
    pub answer: Option<FinalAnswer>,
    /// The message that tells the agent that it is out of turns.
    pub turn_limit_row: Option<i64>,
}

impl RunSession {
    /// Its process died, and a later start of Hermes closed it.
    pub fn was_orphaned(&self) -> bool {
        self.end_reason.as_deref() == Some("startup_orphan_reap")
    }
}

/// A session as its JSON file has it. Its times are on the home's wall clock until the zone is known.
#[derive(Debug, Serialize, Deserialize)]
pub struct SessionFile(pub RunSession);

/// The unified runtime's link from a session to its execution.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExecutionLink {
    pub execution_id: ArcStr,
    pub outcome: Option<String>,
}

/// An output file.
#[derive(Debug, Serialize, Deserialize)]
pub struct OutputFile {
    pub file: ArcStr,
    pub job_id: ArcStr,
    /// The end of the run, on the home's wall clock.
    pub stamp: NaiveDateTime,
    /// Read from the archive; the file may be gone.
    #[serde(skip)]
    pub is_archived: bool,
    pub document: Document,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    pub job_name: Option<String>,
    pub schedule: Option<ArcStr>,
    pub is_script: bool,
    /// It states the lengths of its sections, as the newest builds do.
    pub framed: bool,
    pub prompt: PromptFacts,
    /// The start of the job's own text in the prompt. Only a job's latest prompt is searched for it.
    #[serde(skip)]
    pub instructions: Option<String>,
    pub ending: DocumentEnding,
    /// The response, or the error.
    pub text: ArcStr,
    #[serde(skip)]
    pub unmasked: Option<crate::history::Unmasked>,
    /// The line on which `text` starts.
    pub line: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DocumentEnding {
    Answered,
    Failed,
    NoOutput,
    Gate,
    /// No run: a note that a one-shot was removed unfired.
    NeverFired,
}

impl OutputFile {
    pub fn origin(&self, line: u64) -> Origin {
        Origin::line(&if self.is_archived { archived(&self.file) } else { self.file.clone() }, line)
    }
}

impl Document {
    pub fn kind(&self) -> Kind {
        if self.is_script { Kind::Script } else { Kind::Agent }
    }
}

/// A row of the delivery queue.
#[derive(Debug, Serialize, Deserialize)]
pub struct QueuedDelivery {
    pub file: ArcStr,
    pub execution_id: ArcStr,
    pub status: String,
    /// It carries a failure notice, not a report.
    pub for_failure: bool,
    /// `None` once only its tombstone is left.
    pub created_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub error: Option<String>,
}

/// A line of `usage_audit.jsonl`.
#[derive(Debug, Serialize, Deserialize)]
pub struct UsageLine {
    pub file: ArcStr,
    pub line: u64,
    pub job_id: ArcStr,
    pub at: Time,
    pub seconds: Option<f64>,
    #[serde(with = "stored::StoredUsage")]
    pub usage: Usage,
    pub model: Option<ArcStr>,
    pub silent: Option<bool>,
    pub error: Option<String>,
}

/// A log record that some check uses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogLine {
    pub file: ArcStr,
    pub line: u64,
    /// On the wall clock of a zone that the log does not name.
    pub wall: NaiveDateTime,
    pub event: LogEvent,
    pub job_id: Option<ArcStr>,
    pub job_name: Option<String>,
    pub text: String,
}

impl LogLine {
    pub fn quote(&self) -> Quote {
        Origin::line(&self.file, self.line).quote(&*self.text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LogEvent {
    RunStarted,
    RunReturned,
    RunFailed,
    TurnLimit,
    Silent,
    Delivered,
    NotDelivered,
    AttachmentLost,
    NowhereToSend,
    SlotMissed,
    SlotDropped,
    SchedulerStarted,
    SchedulerStopped,
    Error,
    Crash,
    TurnServed,
    SchedulerPaused,
}

/// A row of `cron_incidents`.
#[derive(Debug, Serialize, Deserialize)]
pub struct CronIncident {
    pub file: ArcStr,
    pub id: ArcStr,
    pub job_id: ArcStr,
    pub state: String,
    pub first_seen_at: Time,
    pub last_seen_at: Time,
    /// The name of the output file of its latest run.
    pub output_name: Option<String>,
    pub error: String,
}

/// `ESTOP`, which stands for as long as `hermes pause` holds. It says nothing of the past, so it is not archived.
#[derive(Clone, Debug)]
pub struct PauseFile {
    pub file: ArcStr,
    pub engaged_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Heartbeat {
    pub file: ArcStr,
    pub at: Time,
    /// The ticker's last error, if its last tick raised one.
    pub error: Option<String>,
}
