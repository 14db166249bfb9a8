//! Reduces a row of `messages` to what it tells about a run.

use std::borrow::Cow;

use serde_json::Value;

use super::tool_call::ParsedCalls;
use super::{markers, prompt, tool_result};
use crate::history::CallOutcome;
use crate::limits;
use crate::source::reading::Reading;
use crate::source::sqlite::Cells;
use crate::source::transcript::{CallId, FinalAnswer, MessageContent, TranscriptMessage};
use crate::text::lossy;
use crate::time::Time;

// The columns of `queries/hermes/messages.sql`.
const DISPLAY_KIND: usize = 0;
const COMPACTED: usize = 1;
pub const ID: usize = 2;
pub const ROLE: usize = 3;
pub const CONTENT: usize = 4;
pub const TOOL_CALL_ID: usize = 5;
pub const TOOL_CALLS: usize = 6;
pub const TOOL_NAME: usize = 7;
pub const FINISH_REASON: usize = 8;
const ACTIVE: usize = 9;
const TIMESTAMP: usize = 10;
pub const SESSION_ID: usize = 11;

/// Multimodal content is this and a list of parts.
pub const PARTS: &str = "\0json:";

pub struct MessageReader<'a> {
    reading: Reading<'a>,
    calls: ParsedCalls,
    /// The messages whose JSON was not parsed, for holding too many values.
    pub oversized: Vec<i64>,
}

impl<'a> MessageReader<'a> {
    pub fn new(reading: Reading<'a>) -> MessageReader<'a> {
        MessageReader { reading, calls: ParsedCalls::default(), oversized: Vec::new() }
    }

    /// `None` for a message that was undone.
    pub fn read(&mut self, row: &impl Cells) -> Option<TranscriptMessage> {
        let (id, compacted) = (row.integer(ID)?, row.integer(ACTIVE) == Some(0));
        if compacted && row.integer(COMPACTED) == Some(0) {
            return None;
        }
        let said = match row.bytes(ROLE) {
            b"tool" => self.by_a_tool(row, id),
            b"user" => self.by_the_user(row, id),
            b"assistant" => self.by_the_agent(row, id),
            _ => MessageContent::Other,
        };
        Some(TranscriptMessage { id, at: row.number(TIMESTAMP).and_then(Time::from_epoch), compacted, said })
    }

    fn by_a_tool(&mut self, row: &impl Cells, id: i64) -> MessageContent {
        let result =
            tool_result::plainly_fine(row.bytes(CONTENT)).unwrap_or_else(|| tool_result::parse(&self.content(row, id)));
        let tool = (result.outcome != CallOutcome::Ok).then(|| row.text(TOOL_NAME).map(Into::into)).flatten();
        MessageContent::Result { call_id: CallId::of(row.bytes(TOOL_CALL_ID)), tool, result }
    }

    fn by_the_user(&mut self, row: &impl Cells, id: i64) -> MessageContent {
        let content = self.content(row, id);
        if content.starts_with(markers::TURN_LIMIT_NOTICE) {
            MessageContent::TurnLimit
        } else if markers::is_compaction_summary(&content) {
            MessageContent::Compaction
        } else if content.starts_with("[ASYNC DELEGATION ") {
            MessageContent::Homecoming
        } else if content.starts_with("[System: ") {
            MessageContent::Notice
        } else {
            MessageContent::Prompt(prompt::read(&content, id, self.reading).0)
        }
    }

    fn by_the_agent(&mut self, row: &impl Cells, id: i64) -> MessageContent {
        let calls = row.bytes(TOOL_CALLS);
        if let Some(request) = self.calls.recall(calls) {
            return MessageContent::Calls(vec![request]);
        }
        if !calls.is_empty() {
            match self.within_limit(&lossy(calls), id).and_then(|calls| self.calls.parse(calls, self.reading)) {
                Some(requests) if requests.is_empty() => {}
                // The results of calls that cannot be read still count.
                requests => return MessageContent::Calls(requests.unwrap_or_default()),
            }
        }
        let (content, finish) = (self.content(row, id), row.bytes(FINISH_REASON));
        if markers::is_compaction_summary(&content) {
            return MessageContent::Compaction;
        }
        let (text, unmasked) = self.reading.keep_response(&content);
        MessageContent::Text(FinalAnswer {
            text,
            unmasked,
            row: id,
            cut: matches!(finish, b"length" | b"incomplete" | b"content_filter"),
            failed_turn: matches!(finish, b"error" | b"agent_error") || row.bytes(DISPLAY_KIND) == b"failed_turn",
        })
    }

    fn content<'r>(&mut self, row: &'r impl Cells, id: i64) -> Cow<'r, str> {
        let content = row.text(CONTENT).unwrap_or_default();
        let Some(json) = content.strip_prefix(PARTS) else { return content };
        match self.within_limit(json, id).and_then(|json| crate::source::json::parse(json).ok()) {
            Some(Value::Array(parts)) => {
                let texts = parts.iter().map(|part| part.as_str().or(part["text"].as_str()).unwrap_or("[image]"));
                texts.collect::<Vec<_>>().join("\n").into()
            }
            Some(Value::String(text)) => text.into(),
            _ => json.to_owned().into(),
        }
    }

    /// `None` for JSON of so many values that, parsed, it would fill the memory.
    fn within_limit<'j>(&mut self, json: &'j str, id: i64) -> Option<&'j str> {
        if crate::source::json::has_more_values_than(json, limits::JSON_VALUES) {
            self.oversized.push(id);
            return None;
        }
        Some(json)
    }
}
