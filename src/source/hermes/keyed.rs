//! The natural key of each kind of record, so that copies from snapshots and the archive count once.

use super::records::*;
use crate::source::archive::KnownJobs;
use crate::source::archive::{
    ArchivedRecords, MessageKind, Purpose, Record, RecordKind, Writer, archived, keep_one_of_each, revive,
};
use crate::source::reach::ZONE_SLACK;
use crate::source::silence::Marker;
use crate::text::{digest, masked};
use crate::time::Time;
use anyhow::Result;

pub const KINDS: [RecordKind; 10] = [
    JobEntry::KIND,
    Execution::KIND,
    RunSession::KIND,
    SessionFile::KIND,
    OutputFile::KIND,
    QueuedDelivery::KIND,
    UsageLine::KIND,
    LogLine::KIND,
    CronIncident::KIND,
    Heartbeat::KIND,
];

impl ArchivedRecords for Records {
    fn add(&mut self, kind: &str, body: &str) -> serde_json::Result<()> {
        match kind {
            "job" => self.jobs.push(revive(body)?),
            "execution" => self.executions.push(revive(body)?),
            "session" => self.sessions.push(revive(body)?),
            "session_file" => self.session_files.push(revive(body)?),
            "output" => self.outputs.push(revive(body)?),
            "delivery" => self.sends.push(revive(body)?),
            "usage" => self.usage.push(revive(body)?),
            "log" => self.lines.push(revive(body)?),
            "incident" => self.incidents.push(revive(body)?),
            "heartbeat" => self.heartbeats.push(revive(body)?),
            _ => {}
        }
        Ok(())
    }
}

impl Records {
    /// With `only`, just the records of those jobs.
    pub fn store_in(&self, writer: &mut Writer, profile: &str, only: Option<&KnownJobs>) -> Result<()> {
        writer.store(profile, &self.jobs, only)?;
        writer.store(profile, self.executions.iter(), only)?;
        writer.store(profile, self.sessions.iter(), only)?;
        writer.store(profile, &self.session_files, only)?;
        writer.store(profile, self.outputs.iter(), only)?;
        writer.store(profile, &self.sends, only)?;
        writer.store(profile, &self.usage, only)?;
        writer.store(profile, &self.lines, only)?;
        writer.store(profile, &self.incidents, only)?;
        writer.store(profile, &self.heartbeats, only)
    }

    pub fn append(&mut self, other: Records) {
        self.jobs.extend(other.jobs);
        self.executions.append(other.executions);
        self.sessions.append(other.sessions);
        self.session_files.extend(other.session_files);
        self.outputs.append(other.outputs);
        self.sends.extend(other.sends);
        self.usage.extend(other.usage);
        self.lines.extend(other.lines);
        self.incidents.extend(other.incidents);
        self.heartbeats.extend(other.heartbeats);
    }

    pub fn keep_one_of_each(&mut self) {
        self.executions.keep_one_of_each();
        self.sessions.keep_one_of_each();
        keep_one_of_each::<SessionFile, _>(&mut self.session_files);
        self.outputs.keep_one_of_each();
        keep_one_of_each::<QueuedDelivery, _>(&mut self.sends);
        keep_one_of_each::<UsageLine, _>(&mut self.usage);
        keep_one_of_each::<LogLine, _>(&mut self.lines);
        keep_one_of_each::<CronIncident, _>(&mut self.incidents);
    }
}

impl Record for JobEntry {
    const KIND: RecordKind = RecordKind { name: "job", purpose: Purpose::Job, slack: 0.0 };

    /// An entry that has not changed is the same snapshot, dated when it was first seen.
    fn key(&self) -> String {
        let content = JobEntry { seen_at: Time::MIN, file: "".into(), ..self.clone() };
        let last_run_at = self.last_run_at.map_or(0, Time::micros);
        format!("{} {last_run_at} {:08x}", self.id, digest(&serde_json::to_vec(&content).unwrap_or_default()))
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.id), self.seen_at)
    }

    fn progress(&self) -> i64 {
        -self.seen_at.micros()
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}

impl Record for Execution {
    const KIND: RecordKind = RecordKind { name: "execution", purpose: Purpose::Run, slack: 0.0 };

    fn key(&self) -> String {
        self.id.to_string()
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.claimed_at)
    }

    fn progress(&self) -> i64 {
        match &*self.status {
            "claimed" => 0,
            "running" => 1,
            "unknown" => 2,
            _ if matches!(self.delivery_outcome.as_deref(), None | Some("queued")) => 3,
            _ => 4,
        }
    }

    fn message(&self) -> Option<MessageKind> {
        if self.delivery_outcome.as_deref() != Some("delivered") {
            return None;
        }
        Some(if self.status == "completed" { MessageKind::Report } else { MessageKind::FailureNotice })
    }

    fn mark_archived(&mut self) {
        (self.file, self.is_archived) = (archived(&self.file), true);
    }
}

impl Record for RunSession {
    const KIND: RecordKind = RecordKind { name: "session", purpose: Purpose::Run, slack: 0.0 };

    fn key(&self) -> String {
        self.id.to_string()
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.started_at)
    }

    fn progress(&self) -> i64 {
        let messages = self.transcript.as_ref().map_or(0, |transcript| i64::from(transcript.messages));
        let settled = self.admission.as_ref().is_some_and(|admission| admission.outcome.is_some());
        // Each of these is written by itself as the run ends.
        4 * messages + i64::from(self.ended_at.is_some()) + i64::from(self.job_name.is_some()) + i64::from(settled)
    }

    fn message(&self) -> Option<MessageKind> {
        report_in(&self.answer.as_ref().filter(|answer| !answer.failed_turn)?.text)
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
        if let Some(transcript) = &mut self.transcript {
            transcript.file = self.file.clone();
        }
    }
}

impl Record for SessionFile {
    const KIND: RecordKind = RecordKind { name: "session_file", purpose: Purpose::Run, slack: ZONE_SLACK };

    fn key(&self) -> String {
        self.0.key()
    }

    fn place(&self) -> (Option<&str>, Time) {
        self.0.place()
    }

    fn progress(&self) -> i64 {
        self.0.progress()
    }

    fn message(&self) -> Option<MessageKind> {
        self.0.message()
    }

    fn mark_archived(&mut self) {
        self.0.mark_archived();
    }
}

impl Record for OutputFile {
    const KIND: RecordKind = RecordKind { name: "output", purpose: Purpose::Run, slack: ZONE_SLACK };

    fn key(&self) -> String {
        format!("{} {}", self.job_id, self.stamp)
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.stamp.and_utc().into())
    }

    fn message(&self) -> Option<MessageKind> {
        if self.document.ending != DocumentEnding::Answered {
            return None;
        }
        report_in(&self.document.text)
    }

    fn mark_archived(&mut self) {
        self.is_archived = true;
    }
}

fn report_in(answer: &str) -> Option<MessageKind> {
    if answer.is_empty() || Marker::of(answer).is_some() {
        return None;
    }
    Some(MessageKind::Report)
}

impl Record for QueuedDelivery {
    const KIND: RecordKind = RecordKind { name: "delivery", purpose: Purpose::Note, slack: 0.0 };

    fn key(&self) -> String {
        self.execution_id.to_string()
    }

    fn place(&self) -> (Option<&str>, Time) {
        (None, self.created_at.or(self.finished_at).unwrap_or(Time::MIN))
    }

    fn progress(&self) -> i64 {
        match (self.status.as_str(), self.created_at) {
            ("pending", _) => 0,
            ("delivering", _) => 1,
            ("unknown", _) => 2,
            (_, None) => 3,
            _ => 4,
        }
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}

impl Record for UsageLine {
    const KIND: RecordKind = RecordKind { name: "usage", purpose: Purpose::Note, slack: 0.0 };

    fn key(&self) -> String {
        format!("{} {}", self.job_id, self.at.micros())
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.at)
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}

impl Record for LogLine {
    const KIND: RecordKind = RecordKind { name: "log", purpose: Purpose::Note, slack: ZONE_SLACK };

    fn key(&self) -> String {
        format!("{} {} {:08x}", self.wall, self.event, digest(masked(&self.text).as_bytes()))
    }

    fn place(&self) -> (Option<&str>, Time) {
        (self.job_id.as_deref(), self.wall.and_utc().into())
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}

impl Record for CronIncident {
    const KIND: RecordKind = RecordKind { name: "incident", purpose: Purpose::Note, slack: 0.0 };

    fn key(&self) -> String {
        self.id.to_string()
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.last_seen_at)
    }

    fn progress(&self) -> i64 {
        2 * self.last_seen_at.micros() + i64::from(matches!(self.state.as_str(), "resolved" | "closed"))
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}

impl Record for Heartbeat {
    const KIND: RecordKind = RecordKind { name: "heartbeat", purpose: Purpose::Note, slack: 0.0 };

    fn key(&self) -> String {
        self.at.micros().to_string()
    }

    fn place(&self) -> (Option<&str>, Time) {
        (None, self.at)
    }

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
    }
}
