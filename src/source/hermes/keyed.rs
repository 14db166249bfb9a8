//! The natural key of each kind of record, so that copies from snapshots and the archive count once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::records::*;
use crate::source::reach::ZONE_SLACK;
use crate::text::{digest, masked};
use crate::time::Time;

/// The archive stores these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RecordKind {
    Job,
    Execution,
    Session,
    SessionFile,
    Output,
    Delivery,
    Usage,
    Log,
    Incident,
    Heartbeat,
}

impl RecordKind {
    /// How far the time of a record of this kind may be off.
    pub fn slack(self) -> f64 {
        if matches!(self, RecordKind::SessionFile | RecordKind::Output | RecordKind::Log) { ZONE_SLACK } else { 0.0 }
    }
}

pub trait Record: Serialize + DeserializeOwned {
    const KIND: RecordKind;

    fn key(&self) -> String;

    /// Its job, if it names one by id, and its time.
    fn place(&self) -> (Option<&str>, Time);

    /// Of two copies of a record, the one with the higher number is the later or the fuller.
    fn progress(&self) -> i64 {
        0
    }

    /// Makes evidence from it say that it comes from the archive.
    fn mark_archived(&mut self);
}

/// A file's name, as evidence from the archive gives it.
pub fn archived(file: &str) -> Arc<str> {
    format!("archive:{file}").into()
}

/// Keeps the furthest copy of each record, and of equals the first.
pub fn keep_one_of_each<R: Record, Holder: std::borrow::Borrow<R>>(records: &mut Vec<Holder>) {
    let mut places: HashMap<String, usize> = HashMap::with_capacity(records.len());
    for holder in std::mem::take(records) {
        match places.entry(holder.borrow().key()) {
            Entry::Vacant(place) => {
                place.insert(records.len());
                records.push(holder);
            }
            Entry::Occupied(place) if holder.borrow().progress() > records[*place.get()].borrow().progress() => {
                records[*place.get()] = holder;
            }
            Entry::Occupied(_) => {}
        }
    }
}

impl Records {
    pub fn append(&mut self, other: Records) {
        self.jobs.extend(other.jobs);
        self.executions.extend(other.executions);
        self.sessions.extend(other.sessions);
        self.session_files.extend(other.session_files);
        self.outputs.extend(other.outputs);
        self.sends.extend(other.sends);
        self.usage.extend(other.usage);
        self.lines.extend(other.lines);
        self.incidents.extend(other.incidents);
        self.heartbeats.extend(other.heartbeats);
    }

    pub fn keep_one_of_each(&mut self) {
        keep_one_of_each::<Execution, _>(&mut self.executions);
        keep_one_of_each::<Session, _>(&mut self.sessions);
        keep_one_of_each::<SessionFile, _>(&mut self.session_files);
        keep_one_of_each::<Output, _>(&mut self.outputs);
        keep_one_of_each::<Sending, _>(&mut self.sends);
        keep_one_of_each::<UsageLine, _>(&mut self.usage);
        keep_one_of_each::<LogLine, _>(&mut self.lines);
        keep_one_of_each::<IncidentRow, _>(&mut self.incidents);
    }
}

impl Record for JobEntry {
    const KIND: RecordKind = RecordKind::Job;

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
    const KIND: RecordKind = RecordKind::Execution;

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

    fn mark_archived(&mut self) {
        (self.file, self.is_archived) = (archived(&self.file), true);
    }
}

impl Record for Session {
    const KIND: RecordKind = RecordKind::Session;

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

    fn mark_archived(&mut self) {
        self.file = archived(&self.file);
        if let Some(transcript) = &mut self.transcript {
            transcript.file = self.file.clone();
        }
    }
}

impl Record for SessionFile {
    const KIND: RecordKind = RecordKind::SessionFile;

    fn key(&self) -> String {
        self.0.key()
    }

    fn place(&self) -> (Option<&str>, Time) {
        self.0.place()
    }

    fn progress(&self) -> i64 {
        self.0.progress()
    }

    fn mark_archived(&mut self) {
        self.0.mark_archived();
    }
}

impl Record for Output {
    const KIND: RecordKind = RecordKind::Output;

    fn key(&self) -> String {
        format!("{} {}", self.job_id, self.stamp)
    }

    fn place(&self) -> (Option<&str>, Time) {
        (Some(&self.job_id), self.stamp.and_utc().into())
    }

    fn mark_archived(&mut self) {
        self.is_archived = true;
    }
}

impl Record for Sending {
    const KIND: RecordKind = RecordKind::Delivery;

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
    const KIND: RecordKind = RecordKind::Usage;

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
    const KIND: RecordKind = RecordKind::Log;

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

impl Record for IncidentRow {
    const KIND: RecordKind = RecordKind::Incident;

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
    const KIND: RecordKind = RecordKind::Heartbeat;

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
