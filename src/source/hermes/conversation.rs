//! Boils a session's messages down to its prompt's facts, its tool outcomes and its final answer.

use std::borrow::Cow;

use rusqlite::Row;
use serde_json::Value;

use super::records::{Answer, PromptFacts};
use super::stores::{Reading, Words};
use super::tool_call::{self, Request};
use super::tool_result::ToolResult;
use super::{markers, prompt};
use crate::history::{CallOutcome, MINUTE, Time, ToolCall};
use crate::limits;
use crate::source::sqlite::Cells;

const SUBJECT_BYTES: usize = 160;
/// How far back a result or a copy is matched with its call.
const CALLS_SEARCHED: usize = 1_000;

/// A row of `messages`, reduced as it is read.
pub struct Message {
    id: i64,
    at: Option<Time>,
    /// Archived by in-place compaction, which may also have inserted it again.
    compacted: bool,
    said: Said,
}

enum Said {
    Prompt(PromptFacts),
    /// Hermes speaking as the user.
    Notice,
    TurnLimit,
    Calls(Vec<Request>),
    Result {
        call_id: String,
        tool: Option<String>,
        result: ToolResult,
    },
    Text(Answer),
    Other,
}

impl Message {
    /// From a row of `queries/hermes/messages.sql`; `None` for a message that was undone.
    pub fn read(row: &Row, reading: Reading) -> Option<Message> {
        let (id, compacted) = (row.integer(0)?, row.integer(7) == Some(0));
        if compacted && row.integer(8) == Some(0) {
            return None;
        }
        let said = match row.bytes(1) {
            b"tool" => Said::by_a_tool(row),
            b"user" => Said::by_the_user(&content(row), id, reading),
            b"assistant" => Said::by_the_agent(row, id, reading),
            _ => Said::Other,
        };
        Some(Message { id, at: row.number(10).and_then(Time::from_epoch), compacted, said })
    }
}

impl Said {
    fn by_a_tool(row: &Row) -> Said {
        let result = ToolResult::plainly_fine(row.bytes(2)).unwrap_or_else(|| ToolResult::parse(&content(row)));
        let tool = (result.outcome != CallOutcome::Ok).then(|| row.text(5).map(Cow::into_owned)).flatten();
        Said::Result { call_id: row.text(3).unwrap_or_default().into_owned(), tool, result }
    }

    fn by_the_user(content: &str, id: i64, reading: Reading) -> Said {
        if content.starts_with(markers::TURN_LIMIT_NOTICE) {
            Said::TurnLimit
        } else if content.starts_with("[System: ") || markers::is_compaction_summary(content) {
            Said::Notice
        } else {
            Said::Prompt(prompt::facts(content, id, reading))
        }
    }

    fn by_the_agent(row: &Row, id: i64, reading: Reading) -> Said {
        match row.text(4).map(|calls| tool_call::requests(within_limit(&calls)?)) {
            Some(None) => return Said::Calls(Vec::new()),
            Some(Some(requests)) if !requests.is_empty() => return Said::Calls(requests),
            _ => {}
        }
        let (content, finish) = (content(row), row.bytes(6));
        if markers::is_compaction_summary(&content) {
            return Said::Notice;
        }
        Said::Text(Answer {
            text: reading.keep(&content, limits::RESPONSE_BYTES),
            row: id,
            cut: matches!(finish, b"length" | b"incomplete" | b"content_filter"),
            failed_turn: matches!(finish, b"error" | b"agent_error") || row.bytes(9) == b"failed_turn",
        })
    }
}

fn content<'a>(row: &'a Row) -> Cow<'a, str> {
    row.text(2).map(plain_text).unwrap_or_default()
}

/// `None` for JSON of so many values that, parsed, it would fill the memory.
fn within_limit(json: &str) -> Option<&str> {
    let values = || memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).count();
    (json.len() <= limits::JSON_VALUES || values() <= limits::JSON_VALUES).then_some(json)
}

/// Multimodal content is a NUL, `json:` and a list of parts.
fn plain_text(content: Cow<'_, str>) -> Cow<'_, str> {
    let Some(json) = content.strip_prefix("\0json:") else { return content };
    match within_limit(json).and_then(|json| serde_json::from_str(json).ok()) {
        Some(Value::Array(parts)) => {
            let texts = parts.iter().map(|part| part.as_str().or(part["text"].as_str()).unwrap_or("[image]"));
            texts.collect::<Vec<_>>().join("\n").into()
        }
        Some(Value::String(text)) => text.into(),
        _ => json.to_owned().into(),
    }
}

/// A run's conversation, which may continue through several sessions.
#[derive(Default)]
pub struct Conversation {
    pub prompt: Option<PromptFacts>,
    pub calls: Vec<ToolCall>,
    pub answer: Option<Answer>,
    pub turn_limit_row: Option<i64>,
    pub messages: u32,
    pub last_row: i64,
    pub last_at: Option<Time>,
    /// Beside `calls`: each one's id and whole subject, and whether a copy of it may follow.
    asked: Vec<Asked>,
}

struct Asked {
    id: String,
    subject: String,
    code: String,
    answered: bool,
    may_repeat: bool,
}

impl Conversation {
    /// Adds one session's messages, up to the end of the run.
    pub fn add(&mut self, mut messages: Vec<Message>, ended_at: Option<Time>, words: &mut Words, reading: Reading) {
        messages.sort_unstable_by_key(|message| message.id);
        // A compression child starts with copies of its parent's last rows.
        self.asked.iter_mut().for_each(|asked| asked.may_repeat = true);
        for message in messages {
            if self.is_later_chat(&message, ended_at) {
                break;
            }
            self.messages += 1;
            self.last_row = message.id;
            self.last_at = self.last_at.max(message.at);
            let earlier = self.answer.take();
            match message.said {
                Said::Prompt(facts) => drop(self.prompt.get_or_insert(facts)),
                Said::Notice => self.answer = earlier.filter(|answer| answer.cut),
                Said::Other => self.answer = earlier,
                Said::TurnLimit => self.turn_limit_row = Some(message.id),
                Said::Calls(requests) => {
                    for request in requests {
                        self.ask(request, message.id, message.compacted, words, reading);
                    }
                }
                Said::Result { call_id, tool, result } => {
                    self.settle(&call_id, tool, result, message.id, words, reading)
                }
                Said::Text(mut answer) => {
                    // An answer that was cut goes on in the next message.
                    if let Some(start) = earlier.filter(|earlier| earlier.cut) {
                        answer.text =
                            crate::text::keep_ends(&format!("{}\n{}", start.text, answer.text), limits::RESPONSE_BYTES);
                    }
                    self.answer = Some(answer);
                }
            }
        }
    }

    /// People reply in a cron session, and a reply can reopen it.
    fn is_later_chat(&self, message: &Message, ended_at: Option<Time>) -> bool {
        let after = |moment: Option<Time>, seconds: f64| {
            message.at.zip(moment).is_some_and(|(at, moment)| at.since(moment) > seconds)
        };
        let replies = matches!(message.said, Said::Prompt(_)) && self.answer.is_some() && after(self.last_at, MINUTE);
        replies || after(ended_at, 2.0)
    }

    fn ask(&mut self, request: Request, row: i64, compacted: bool, words: &mut Words, reading: Reading) {
        let Request { id, tool, subject, code, digest } = request;
        // Some providers number their calls anew in each turn, so an id alone proves no copy.
        let mut earlier = self.asked.iter_mut().zip(&self.calls).rev().take(CALLS_SEARCHED);
        if let Some((asked, _)) = earlier.find(|(asked, call)| {
            asked.may_repeat && asked.id == id && *call.tool == tool && (call.digest == digest || id.len() > 12)
        }) {
            asked.may_repeat = compacted;
            return;
        }
        self.calls.push(ToolCall {
            role: tool_call::role(&tool, &subject, &code),
            tool: words.get(&tool),
            subject: crate::text::head(
                &reading.keep(crate::text::head(&subject, 8 * SUBJECT_BYTES), usize::MAX),
                SUBJECT_BYTES,
            )
            .into(),
            digest,
            outcome: CallOutcome::Unknown,
            error: None,
            truncated: false,
            delegated: false,
            row,
        });
        self.asked.push(Asked { id, subject, code, answered: false, may_repeat: compacted });
    }

    fn settle(
        &mut self,
        id: &str,
        tool: Option<String>,
        result: ToolResult,
        row: i64,
        words: &mut Words,
        reading: Reading,
    ) {
        let recent = || self.asked.iter().enumerate().rev().take(CALLS_SEARCHED);
        let waiting =
            recent().find(|(_, asked)| !asked.answered && (asked.id == id || asked.id.is_empty() || id.is_empty()));
        let place = match (waiting, tool) {
            (Some((place, _)), _) => place,
            // A result whose call was unreadable still counts; a second copy of one does not.
            (None, tool) if recent().all(|(_, asked)| asked.id != id) => {
                let request = Request {
                    id: id.to_owned(),
                    tool: tool.unwrap_or_else(|| "tool".into()),
                    subject: String::new(),
                    code: String::new(),
                    digest: 0,
                };
                self.ask(request, row, false, words, reading);
                self.calls.len().saturating_sub(1)
            }
            (None, _) => return,
        };
        if let (Some(asked), Some(call)) = (self.asked.get_mut(place), self.calls.get_mut(place)) {
            let result = result.in_light_of(&asked.subject, &asked.code);
            asked.answered = true;
            (call.outcome, call.truncated, call.row) = (result.outcome, result.truncated, row);
            call.error = result.error.map(|error| reading.keep(&error, limits::TOOL_ERROR_BYTES).into());
        }
    }
}
