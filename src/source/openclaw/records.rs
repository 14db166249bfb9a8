//! What each store says, one record at a time and before any join.
//!
//! The archive stores these types as they serialise. Add fields with defaults; rename and remove none.

use std::sync::LazyLock;

use arcstr::ArcStr;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::markers;
use crate::history::{Origin, StoreTable, Transcript, Unmasked, Usage};
use crate::source::archive::{ArchivedRecords, MessageKind, Purpose, Record, RecordKind, archived, revive, stored};
use crate::source::transcript::FinalAnswer;
use crate::text::built_in;
use crate::time::Time;

#[derive(Default)]
#[expect(clippy::vec_box, reason = "the join frees each as it goes")]
pub struct FolderRecords {
    pub jobs: Vec<JobDefinition>,
    pub runs: Vec<Box<RunRecord>>,
    pub boots: Vec<Boot>,
    /// By job: moments beside which a record could not be read.
    pub holes: Vec<(ArcStr, Time)>,
    /// By job: when its trigger was checked and did not fire.
    pub quiet_checks: Vec<(ArcStr, Time)>,
    /// By job: when a run that has not started yet was queued.
    pub queued: Vec<(ArcStr, Time)>,
}

/// A job's definition at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobDefinition {
    pub file: ArcStr,
    pub in_database: bool,
    pub id: ArcStr,
    /// When it last changed.
    pub seen_at: Time,
    pub name: Option<String>,
    pub payload: Payload,
    /// The start of its message, text or command.
    pub prompt: String,
    pub schedule: ScheduleSetting,
    pub enabled: bool,
    /// Why the scheduler itself disabled it.
    pub auto_disabled: Option<String>,
    pub created_at: Option<Time>,
    /// Empty if it sends nothing.
    pub targets: Vec<String>,
    /// Only of an entry that stands in the list now.
    #[serde(skip)]
    pub state: Option<Box<DefinitionState>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Payload {
    AgentTurn,
    /// A text for the main session, whose work no record shows.
    SystemEvent,
    Heartbeat,
    Command,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScheduleSetting {
    Cron {
        expression: String,
        zone: Option<String>,
        most_stagger: Option<f64>,
    },
    /// Seconds from one start to the next.
    Every(f64),
    At(Time),
    /// On an event, or in a way that we do not know.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct DefinitionState {
    pub next_run_at: Option<Time>,
    pub running_since: Option<Time>,
    /// `timeoutSeconds`. An old value would mislead, so it is not archived.
    pub time_limit: Option<f64>,
    /// What it says of the last run, which may have no record of its own.
    pub last_run: Option<RunRecord>,
    pub queued_at: Option<Time>,
    /// When its trigger was last checked.
    pub last_checked_at: Option<Time>,
    /// An interval has no slot before this.
    pub anchor: Option<Time>,
    pub task_digest: u32,
    pub failures_in_a_row: usize,
    /// It has a prompt for an agent, and is to run in the main session, which takes only events.
    pub has_a_prompt_for_the_main_session: bool,
}

/// A finished run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunRecord {
    pub file: ArcStr,
    pub place: RecordLocation,
    pub job_id: ArcStr,
    pub job_name: Option<ArcStr>,
    pub status: ArcStr,
    pub started_at: Time,
    pub finished_at: Time,
    pub next_run_at: Option<Time>,
    /// On the oldest record that a store holds of its job: the time before which others may have been pruned.
    pub held_from: Option<Time>,
    pub is_manual: bool,
    pub is_a_command: bool,
    pub summary: Option<ArcStr>,
    #[serde(skip)]
    pub unmasked: Option<Unmasked>,
    /// The scheduler kept only the start of the answer.
    pub is_summary_cut: bool,
    pub error: Option<String>,
    /// The agent gave its result as `blocked`, in these words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocker: Option<ArcStr>,
    pub sending: DeliveryFields,
    pub session_id: Option<ArcStr>,
    /// The session's key says that no other run shares it.
    pub owns_session: bool,
    pub model: Option<ArcStr>,
    #[serde(with = "stored::StoredUsage")]
    pub usage: Usage,
    pub session: Option<Box<RunTranscript>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordLocation {
    Line(u64),
    RunLogRow(i64),
    TaskRow(i64),
    /// Only the job's state tells of it.
    JobState,
}

/// What a record says about the run's message.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeliveryFields {
    pub status: Option<ArcStr>,
    /// Only if it is no copy of the run's error.
    pub error: Option<String>,
    /// Why nothing was sent, on purpose.
    pub suppression: Option<ArcStr>,
    /// The scheduler says that the fault lay in the delivery.
    pub is_at_fault: bool,
    /// Whether a notice of the run's failure arrived, where one was sent.
    pub notice_arrived: Option<bool>,
    /// The send was the scheduler's to make, the agent made none, and the record says `not-delivered`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_left_unsent: bool,
}

/// The part of a transcript that belongs to one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunTranscript {
    #[serde(with = "stored")]
    pub transcript: Option<Transcript>,
    pub store: SessionStore,
    pub answer: Option<FinalAnswer>,
    /// From the first message: all that is left of a deleted job.
    pub job_name: Option<ArcStr>,
    pub prompt: Option<ArcStr>,
    /// It was cut from a shared session at the run's own prompt. An older archive cut those by time alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub opens_with_its_prompt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionStore {
    File,
    Events,
    Deleted,
}

/// One lifetime of the gateway.
#[derive(Debug, Serialize, Deserialize)]
pub struct Boot {
    pub file: ArcStr,
    pub row: i64,
    pub started_at: Time,
    pub stopped: Option<(Time, String)>,
}

/// Opens the target of a job that posts to an address.
pub const WEBHOOK: &str = "webhook:";

/// Whoever knows a webhook's address can post to it, so only its host is kept. Any other target stays as it is.
pub fn without_webhook_path(target: &str) -> String {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"(?s)^(webhook:(?:[A-Za-z]+://)?)(?:[^/?#]*@)?([^/?#]*)[/?#].+"));
    ADDRESS.replace(target, "$1$2/[redacted]").into_owned()
}

impl JobDefinition {
    pub fn origin(&self) -> Origin {
        Origin::keyed(&self.file, StoreTable(if self.in_database { "cron_jobs" } else { "jobs" }), &self.id)
    }
}

impl RunRecord {
    pub fn origin(&self) -> Origin {
        match self.place {
            RecordLocation::Line(line) => Origin::line(&self.file, line),
            RecordLocation::RunLogRow(row) => Origin::row(&self.file, StoreTable("cron_run_logs"), row),
            RecordLocation::TaskRow(row) => Origin::row(&self.file, StoreTable("task_runs"), row),
            RecordLocation::JobState => Origin::keyed(&self.file, StoreTable("state"), &self.job_id),
        }
    }
}

impl RunTranscript {
    /// Whether its messages are exactly a job's prompt, then calls that are each followed by their result, and an answer.
    fn has_no_room_for_a_chat(&self) -> bool {
        let (Some(transcript), Some(answer), Some(_)) = (&self.transcript, &self.answer, &self.prompt) else {
            return false;
        };
        let mut results = transcript.calls.iter().rev().zip(0..);
        transcript.last_row == answer.row
            && transcript.messages as usize == 2 + 2 * transcript.calls.len()
            && results.all(|(call, later)| answer.row.checked_sub(call.row) == Some(1 + 2 * later))
    }
}

impl SessionStore {
    pub fn table(self) -> Option<StoreTable> {
        match self {
            SessionStore::File => None,
            SessionStore::Events => Some(StoreTable("transcript_events")),
            SessionStore::Deleted => Some(StoreTable("session_transcript_archives")),
        }
    }
}

pub const KINDS: [RecordKind; 3] = [JobDefinition::KIND, RunRecord::KIND, Boot::KIND];

impl ArchivedRecords for FolderRecords {
    fn add(&mut self, kind: &str, body: &str) -> serde_json::Result<()> {
        match kind {
            "openclaw_job" => self.jobs.push(revive(body)?),
            "openclaw_run" => self.runs.push(Box::new(revive(body)?)),
            "openclaw_boot" => self.boots.push(revive(body)?),
            _ => {}
        }
        Ok(())
    }
}

impl Record for JobDefinition {
    const KIND: RecordKind = RecordKind { name: "openclaw_job", purpose: Purpose::Job, slack: 0.0 };

    /// Older releases touch an entry with each run, so its time tells only one pause from another.
    fn key(&self) -> String {
        let seen_at = if self.enabled { Time::MIN } else { self.seen_at };
        let content = JobDefinition { seen_at, file: "".into(), state: None, ..self.clone() };
        format!("{} {:08x}", self.id, crate::text::digest(&serde_json::to_vec(&content).unwrap_or_default()))
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.id), self.seen_at)
    }

    fn progress(&self) -> i64 {
        self.seen_at.micros()
    }

    fn drop_private_parts(&mut self) -> bool {
        let safe: Vec<String> = self.targets.iter().map(|target| without_webhook_path(target)).collect();
        std::mem::replace(&mut self.targets, safe) != self.targets
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}

impl Record for RunRecord {
    const KIND: RecordKind = RecordKind { name: "openclaw_run", purpose: Purpose::Run, slack: 0.0 };

    /// A migration keeps these, wherever it puts the record. Two runs of a job can share a start.
    fn key(&self) -> String {
        format!("{} {} {}", self.job_id, self.started_at.micros(), self.finished_at.micros())
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.started_at)
    }

    /// A transcript is pruned long before its record, and a record's predecessor before itself.
    fn progress(&self) -> i64 {
        let has_a_transcript = self.session.as_ref().is_some_and(|session| session.transcript.is_some());
        2 * i64::from(has_a_transcript) + i64::from(self.held_from.is_none())
    }

    fn message(&self) -> Option<MessageKind> {
        if self.status != "ok" {
            let has_arrived = self.sending.notice_arrived == Some(true);
            return if has_arrived { Some(MessageKind::FailureNotice) } else { None };
        }
        let summary = self.summary.as_ref()?;
        if markers::is_no_reply(summary)
            || markers::has_a_token_at_an_end(summary)
            || self.sending.suppression.is_some()
        {
            return None;
        }
        Some(MessageKind::Report)
    }

    /// What was cut from a shared session by time alone may hold its owner's chat. The run's summary stays.
    fn drop_private_parts(&mut self) -> bool {
        let Some(session) = &mut self.session else { return false };
        let is_emptied = session.transcript.is_none() && session.answer.is_none();
        if is_emptied || self.owns_session || session.opens_with_its_prompt || session.has_no_room_for_a_chat() {
            return false;
        }
        session.transcript = None;
        session.answer = None;
        true
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
        if let Some(transcript) = self.session.as_mut().and_then(|session| session.transcript.as_mut()) {
            transcript.file = archived(&transcript.file);
        }
    }
}

impl Record for Boot {
    const KIND: RecordKind = RecordKind { name: "openclaw_boot", purpose: Purpose::Note, slack: 0.0 };

    fn key(&self) -> String {
        self.started_at.micros().to_string()
    }

    fn place(&self) -> (Option<&str>, Time) {
        (None, self.started_at)
    }

    fn progress(&self) -> i64 {
        i64::from(self.stopped.is_some())
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}
