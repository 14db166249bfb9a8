//! `sessions/session_cron_*.json`: transcripts, which backups often keep where they drop `state.db`.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use arcstr::ArcStr;
use chrono::NaiveDateTime;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::wall_clock;
use crate::history::{Store, StoreKind, Usage};
use crate::limits;
use crate::say::{Message, Problem, say};
use crate::source::files;
use crate::source::hermes::message::{self, MessageReader};
use crate::source::hermes::records::{RunSession, SessionFile};
use crate::source::hermes::session::legacy_id;
use crate::source::hermes::tool_call;
use crate::source::json::unquoted;
use crate::source::reach::{Floors, Index, ZONE_SLACK};
use crate::source::reading::Reading;
use crate::source::sqlite::Cells;
use crate::source::store_path::StorePath;
use crate::source::transcript::Conversation;
use crate::time::Time;

pub struct SessionFiles {
    folder: StorePath,
    /// Its times are on the wall clock until the home's zone is known.
    pub store: Store,
    /// Of session ids.
    pub index: Index<ArcStr>,
}

impl SessionFiles {
    /// `None` if the folder holds no run. People's chats lie there too, and are never opened.
    pub fn open(folder: &StorePath) -> Option<SessionFiles> {
        let (mut store, mut index) = (folder.store(StoreKind::Transcripts), Index::new(ZONE_SLACK));
        match files::names(&folder.path) {
            Err(error) if files::is_missing(&error) => return None,
            Err(error) => store.damage(&error),
            Ok(names) => {
                let ids = names.iter().filter_map(|name| name.strip_prefix("session_")?.strip_suffix(".json"));
                for (id, (job, at)) in ids.filter_map(|id| Some((id, job_and_start(id)?))) {
                    store.saw(at);
                    index.add(job, at, id.into());
                }
                let others = names.len().saturating_sub(store.records);
                log::debug!("passed over {others} files in {}: they are no job's sessions", folder.path.display());
                store.oldest?;
            }
        }
        Some(SessionFiles { folder: folder.clone(), store, index })
    }

    /// Passes over the sessions that are `known` from the database, which has more on them.
    pub fn load(&mut self, floors: &Floors, known: &HashSet<&str>, reading: Reading) -> Vec<SessionFile> {
        let mut wanted: Vec<&ArcStr> = self.index.wanted(floors).map(|(_, id)| id).collect();
        wanted.retain(|id| !known.contains(&***id));
        wanted.sort_unstable();
        (reading.progress)(0, wanted.len());
        let read_one = |id: &&ArcStr| {
            (reading.progress)(1, 0);
            let store_path = self.folder.join(&format!("session_{id}.json"));
            read(&store_path, id, reading).map_err(|error| Message::from(&error).at(&store_path.name))
        };
        let results: Vec<Result<SessionFile, Message>> = wanted.par_iter().map(read_one).collect();
        results.into_iter().filter_map(|read| read.map_err(|error| self.store.skip(error)).ok()).collect()
    }
}

fn job_and_start(id: &str) -> Option<(&str, Time)> {
    let (job, stamp) = legacy_id(id)?;
    Some((job, wall_clock(stamp)?.and_utc().into()))
}

#[derive(Deserialize)]
struct SessionJson<'a> {
    model: Option<String>,
    /// These two are on the system's clock, which may not be the home's. Only their distance is used.
    session_start: Option<String>,
    last_updated: Option<String>,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
}

fn read(store_path: &StorePath, id: &ArcStr, reading: Reading) -> Result<SessionFile> {
    let (job, started_at) =
        job_and_start(id).context(Problem(say!(en: "its name holds no job", zh: "文件名中没有任务 ID")))?;
    let bytes = files::read(&store_path.path, limits::FILE_BYTES)?;
    let text = crate::text::lossy(&bytes);
    let contents: SessionJson =
        serde_json::from_str(&text).context(Problem(say!(en: "not a session", zh: "不是会话记录")))?;
    let most = limits::JSON_VALUES;
    ensure!(
        contents.messages.len() <= most,
        Problem(say!(en: "over the limit of {most} messages", zh: "超过 {most} 条消息的上限"))
    );
    let (mut reader, mut messages) = (MessageReader::new(reading), Vec::new());
    for (number, raw) in (1..).zip(&contents.messages) {
        let entry: MessageJson = serde_json::from_str(raw.get())
            .with_context(|| Problem(say!(en: "message {number}", zh: "第 {number} 条消息")))?;
        if entry.is_synthetic.is_none() {
            messages.extend(reader.read(&entry.as_row(number)));
        }
    }
    let mut conversation = Conversation::new(tool_call::role);
    conversation.add(messages, None, reading);

    let clock = |text: &Option<String>| text.as_deref().and_then(wall_clock);
    let seconds = |(start, last): (NaiveDateTime, NaiveDateTime)| (last - start).as_seconds_f64().max(0.0);
    let last_message_at = clock(&contents.session_start)
        .zip(clock(&contents.last_updated))
        .map(seconds)
        .map(|seconds| started_at.plus(seconds));
    Ok(SessionFile(RunSession {
        file: store_path.name.clone(),
        from_snapshot: false,
        id: id.clone(),
        job_id: job.into(),
        admission: None,
        profile_name: None,
        job_name: None,
        model: contents.model.map(|model| reading.keep_error(&model).into()),
        started_at,
        offset: None,
        ended_at: last_message_at.filter(|_| conversation.answer.is_some()),
        last_message_at,
        end_reason: None,
        old_schema: false,
        from_file: true,
        usage: Usage::default(),
        transcript: conversation.transcript(&store_path.name),
        prompt: conversation.prompt.unwrap_or_default(),
        answer: conversation.answer,
        turn_limit_row: conversation.turn_limit_row,
    }))
}

/// One of a file's messages.
#[derive(Deserialize)]
struct MessageJson<'a> {
    #[serde(borrow)]
    role: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    tool_call_id: Option<&'a RawValue>,
    tool_calls: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    tool_name: Option<&'a RawValue>,
    finish_reason: Option<&'a RawValue>,
    /// Hermes wrote it, to prod a model that stayed empty.
    #[serde(rename = "_empty_recovery_synthetic")]
    is_synthetic: Option<&'a RawValue>,
}

/// A message as the table `messages` would hold it.
struct EntryRow<'a> {
    number: i64,
    cells: [(usize, Cow<'a, str>); 6],
}

impl<'a> MessageJson<'a> {
    fn as_row(&self, number: i64) -> EntryRow<'a> {
        let text = |value: Option<&'a RawValue>| value.map(unquoted).unwrap_or_default();
        let content = match self.content {
            Some(parts) if parts.get().starts_with('[') => format!("{}{}", message::PARTS, parts.get()).into(),
            plain => text(plain),
        };
        let cells = [
            (message::ROLE, text(self.role)),
            (message::CONTENT, content),
            (message::TOOL_CALL_ID, text(self.tool_call_id)),
            (message::TOOL_CALLS, text(self.tool_calls)),
            (message::TOOL_NAME, text(self.tool_name.or(self.name))),
            (message::FINISH_REASON, text(self.finish_reason)),
        ];
        EntryRow { number, cells }
    }
}

impl EntryRow<'_> {
    fn cell(&self, column: usize) -> &str {
        self.cells.iter().find(|(own, _)| *own == column).map_or("", |(_, text)| text)
    }
}

impl Cells for EntryRow<'_> {
    fn text(&self, column: usize) -> Option<Cow<'_, str>> {
        Some(self.cell(column)).filter(|text| !text.is_empty()).map(Cow::Borrowed)
    }

    fn bytes(&self, column: usize) -> &[u8] {
        self.cell(column).as_bytes()
    }

    fn number(&self, _: usize) -> Option<f64> {
        None
    }

    fn integer(&self, column: usize) -> Option<i64> {
        (column == message::ID).then_some(self.number)
    }
}
