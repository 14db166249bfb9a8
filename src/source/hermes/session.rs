//! Reads one run's session, through its compression children and sub-agents.

use std::collections::{HashMap, HashSet};

use arcstr::ArcStr;
use rusqlite::{Connection, OptionalExtension, Statement};

use super::message::MessageReader;
use super::records::{ExecutionLink, RunSession};
use super::session_header::SessionHeader;
use super::stores::wall_clock;
use super::tool_call::{self, DELEGATE};
use crate::history::{CallOutcome, Role, ToolCall, Usage};
use crate::limits;
use crate::say::say;
use crate::source::reading::{Interner, Reading};
use crate::source::sqlite::{BATCH, RowFault, each_row_by_id, is_local};
use crate::source::store_path::StorePath;
use crate::source::transcript::{Conversation, TranscriptMessage};
use crate::time::Time;

/// The job and the wall clock in `cron_<job>_<YYYYMMDD>_<HHMMSS>`. A job's id can hold `_`.
pub fn legacy_id(id: &str) -> Option<(&str, &str)> {
    let rest = id.strip_prefix("cron_")?;
    let (job, stamp) = rest.split_at_checked(rest.len().checked_sub(16)?)?;
    let shape = stamp.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    (!job.is_empty() && shape.eq(*b"_00000000_000000")).then_some((job, stamp))
}

/// A run has about ten messages.
pub const SESSIONS_PER_BATCH: usize = BATCH / 10;

#[derive(Clone, Copy, Default)]
pub struct SessionRow {
    pub id: i64,
    /// Of the session's own id, by which its messages name it.
    pub id_hash: u64,
}

/// The first session of a run.
pub struct FirstSession<'a> {
    pub row: SessionRow,
    pub job: &'a str,
    pub admission: Option<&'a ExecutionLink>,
}

/// What this database's era has, and which sessions descend from which.
#[derive(Default)]
pub struct SessionsLayout {
    pub session_statement: String,
    pub message_statement: String,
    pub message_range_statement: String,
    pub old_schema: bool,
    pub children: HashMap<String, Vec<i64>>,
}

pub struct SessionReader<'a> {
    headers: Statement<'a>,
    messages: Statement<'a>,
    shape: &'a SessionsLayout,
    file: ArcStr,
    from_snapshot: bool,
    words: Interner,
    reading: Reading<'a>,
    message_reader: MessageReader<'a>,
    /// What could not be read.
    pub faults: Vec<RowFault>,
}

/// Everything behind one run, gathered on the walk down from its first session.
#[derive(Default)]
struct SessionTree {
    /// Row ids, so that a cycle of parents ends.
    seen: HashSet<i64>,
    usage: Usage,
    sub_agents: Vec<SessionHeader>,
    /// It has more sessions than were read.
    is_cut: bool,
}

impl<'a> SessionReader<'a> {
    pub fn new(
        db: &'a Connection,
        shape: &'a SessionsLayout,
        store_path: &StorePath,
        reading: Reading<'a>,
    ) -> rusqlite::Result<Self> {
        let (headers, messages) = (db.prepare(&shape.session_statement)?, db.prepare(&shape.message_statement)?);
        Ok(SessionReader {
            headers,
            messages,
            shape,
            // A name of its own: threads that share one wait for each other to count its uses.
            file: ArcStr::from(&*store_path.name),
            from_snapshot: store_path.is_snapshot,
            words: Interner::default(),
            reading,
            message_reader: MessageReader::new(reading),
            faults: Vec::new(),
        })
    }

    /// `None` if the session has been pruned meanwhile, or cannot be read.
    pub fn run(&mut self, wanted: &FirstSession) -> rusqlite::Result<Option<RunSession>> {
        let row_id = wanted.row.id;
        let first = match self.header(row_id) {
            Err(error) if is_local(&error) => {
                self.faults
                    .push(RowFault::new(say!(en: "the session in row {row_id}", zh: "第 {row_id} 行的会话"), &error));
                None
            }
            other => other?,
        };
        first.map_or(Ok(None), |first| self.build(wanted, first, None))
    }

    /// With the first session's `messages`, if they have been read already.
    pub fn build(
        &mut self,
        wanted: &FirstSession,
        first: SessionHeader,
        messages: Option<Vec<TranscriptMessage>>,
    ) -> rusqlite::Result<Option<RunSession>> {
        let Some(started_at) = first.started_at else { return Ok(None) };
        let stamp = legacy_id(&first.id).and_then(|(_, stamp)| wall_clock(stamp));
        let mut session = RunSession {
            file: self.file.clone(),
            from_snapshot: self.from_snapshot,
            id: first.id.clone(),
            job_id: self.words.get(wanted.job),
            admission: wanted.admission.cloned().map(Box::new),
            profile_name: first.profile_name.clone(),
            job_name: first.job_name.clone(),
            model: first.model.clone(),
            started_at,
            offset: stamp.and_then(|stamp| offset_between(stamp.and_utc().into(), started_at)),
            ended_at: first.ended_at,
            last_message_at: None,
            end_reason: first.end_reason.clone(),
            old_schema: self.shape.old_schema,
            from_file: false,
            usage: first.usage,
            prompt: Default::default(),
            transcript: None,
            answer: None,
            turn_limit_row: None,
        };
        match self.fill(&mut session, first, wanted.row.id, messages) {
            Err(error) if is_local(&error) => self
                .faults
                .push(RowFault::new(say!(en: "session {id}", zh: "会话 {id}", id = session.id.to_string()), &error)),
            other => other?,
        }
        // A snapshot cannot know how its open sessions ended.
        Ok(Some(session).filter(|session| !self.from_snapshot || session.ended_at.is_some()))
    }

    fn fill(
        &mut self,
        session: &mut RunSession,
        first: SessionHeader,
        row_id: i64,
        messages: Option<Vec<TranscriptMessage>>,
    ) -> rusqlite::Result<()> {
        let mut family = SessionTree::default();
        if self.shape.children.contains_key(&*first.id) {
            family.seen.insert(row_id);
        }
        let (mut conversation, last) = self.chain(first, messages, &mut family)?;
        let mut delegated: Vec<ToolCall> = Vec::new();
        while let Some(sub_agent) = family.sub_agents.pop() {
            let calls = self.chain(sub_agent, None, &mut family)?.0.calls;
            delegated.extend(calls.into_iter().map(|call| ToolCall { delegated: true, ..call }));
        }
        if family.is_cut {
            let (id, limit) = (session.id.clone(), limits::SESSIONS_PER_RUN);
            self.faults.push(RowFault(say!(
                en: "session {id} has descendants beyond the limit of {limit} sessions a run",
                zh: "会话 {id} 的子会话超过每次运行 {limit} 个的上限"
            )));
        }
        let calls = &mut conversation.calls;
        if delegated.iter().any(|call| call.role != Role::Bookkeeping) {
            // "Completed" says only that the sub-agent wrote a summary; its own calls say how it fared.
            calls
                .iter_mut()
                .filter(|call| {
                    &*call.asked.tool == DELEGATE && (call.worked() || call.outcome == CallOutcome::NoToolWorked)
                })
                .for_each(|call| call.role = Role::Bookkeeping);
            calls.append(&mut delegated);
            calls.sort_by_key(|call| call.row);
        }
        session.transcript = conversation.transcript(&self.file);
        // Up to 0.17 nothing closes a compression child; its answer then marks the end.
        let answered_at = conversation.last_at.filter(|_| last.id != session.id && conversation.answer.is_some());
        session.ended_at = last.ended_at.or(answered_at);
        session.last_message_at = conversation.last_at;
        session.usage = family.usage;
        session.prompt = conversation.prompt.unwrap_or_default();
        session.answer = conversation.answer;
        session.turn_limit_row = conversation.turn_limit_row;
        session.job_name = session.job_name.take().or(last.job_name);
        session.end_reason = last.end_reason.or(session.end_reason.take());
        Ok(())
    }

    /// Follows one conversation through its compressions, and returns it with its last session.
    fn chain(
        &mut self,
        mut current: SessionHeader,
        mut known: Option<Vec<TranscriptMessage>>,
        family: &mut SessionTree,
    ) -> rusqlite::Result<(Conversation, SessionHeader)> {
        let mut conversation = Conversation::new(tool_call::role);
        loop {
            let messages = known.take().map_or_else(|| self.messages_of(&current), Ok)?;
            conversation.add(messages, current.ended_at, self.reading);
            family.usage = family.usage.plus(current.usage);
            let mut successor = None;
            for child in self.shape.children.get(&*current.id).into_iter().flatten() {
                family.is_cut |= family.seen.len() >= limits::SESSIONS_PER_RUN;
                if family.is_cut || !family.seen.insert(*child) {
                    continue;
                }
                match self.header(*child)? {
                    Some(child) if child.is_sub_agent || !child.follows(&current) => family.sub_agents.push(child),
                    Some(child) if current.ended_by("compression") => successor = successor.or(Some(child)),
                    // A person's branch of the finished session.
                    _ => {}
                }
            }
            match successor {
                Some(next) => current = next,
                None => return Ok((conversation, current)),
            }
        }
    }

    fn messages_of(&mut self, session: &SessionHeader) -> rusqlite::Result<Vec<TranscriptMessage>> {
        let (mut messages, mut rows) = (Vec::new(), self.messages.query([&*session.id])?);
        while let Some(row) = rows.next()? {
            messages.extend(self.message_reader.read(row));
        }
        for id in self.message_reader.oversized.drain(..) {
            let (session, limit) = (session.id.clone(), limits::JSON_VALUES);
            self.faults.push(RowFault(say!(
                en: "message {id} of session {session} has over the limit of {limit} JSON values",
                zh: "会话 {session} 的消息 {id} 超过 {limit} 个 JSON 值的上限"
            )));
        }
        Ok(messages)
    }

    /// The sessions in these rows, which ascend. One that cannot be read is left out.
    pub fn headers_in(&mut self, row_ids: &[i64]) -> rusqlite::Result<Vec<SessionHeader>> {
        let mut headers = Vec::with_capacity(row_ids.len());
        each_row_by_id(&mut self.headers, row_ids, |row| {
            headers.push(SessionHeader::read(row, &mut self.words, self.reading));
        })?;
        Ok(headers)
    }

    fn header(&mut self, row_id: i64) -> rusqlite::Result<Option<SessionHeader>> {
        self.headers
            .query_row([row_id, row_id], |row| Ok(SessionHeader::read(row, &mut self.words, self.reading)))
            .optional()
    }
}

/// The zone offset that makes a wall-clock stamp, read as UTC, lie just before an instant.
fn offset_between(stamp: Time, instant: Time) -> Option<i32> {
    let ahead = stamp.since(instant);
    let offset = (ahead / 900.0).round() * 900.0;
    (offset.abs() <= crate::source::reach::ZONE_SLACK && (-120.0..2.0).contains(&(ahead - offset)))
        .then_some(offset as i32)
}
