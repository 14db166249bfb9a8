//! Boils a session's messages down to its prompt's facts, its tool outcomes and its final answer.

use std::rc::Rc;

use arcstr::ArcStr;

use super::call::{CallId, CallRequest, ParsedCall, Roles};
use super::message::{FinalAnswer, MessageContent, PromptFacts, TranscriptMessage};
use super::result::ToolResult;
use crate::history::{CallOutcome, ToolCall, Transcript};
use crate::limits;
use crate::source::reading::Reading;
use crate::time::{MINUTE, Time};

/// How far back a result or a copy is matched with its call.
const CALLS_SEARCHED: usize = 1_000;

/// A run's conversation, which may continue through several sessions.
pub struct Conversation {
    pub prompt: Option<PromptFacts>,
    pub calls: Vec<ToolCall>,
    pub answer: Option<FinalAnswer>,
    pub turn_limit_row: Option<i64>,
    messages: u32,
    last_row: i64,
    pub last_at: Option<Time>,
    ends_at_compaction: bool,
    /// Beside `calls`.
    asked: Vec<PendingCall>,
    roles: Roles,
}

struct PendingCall {
    request: CallRequest,
    answered: bool,
    /// A copy of it may follow.
    may_repeat: bool,
}

impl Conversation {
    pub fn new(roles: Roles) -> Conversation {
        Conversation {
            prompt: None,
            calls: Vec::new(),
            answer: None,
            turn_limit_row: None,
            messages: 0,
            last_row: 0,
            last_at: None,
            ends_at_compaction: false,
            asked: Vec::new(),
            roles,
        }
    }

    /// Takes the calls out. `None` if it has no message.
    pub fn transcript(&mut self, file: &ArcStr) -> Option<Transcript> {
        (self.messages > 0).then(|| Transcript {
            file: file.clone(),
            table: None,
            calls: std::mem::take(&mut self.calls).into(),
            messages: self.messages,
            last_row: self.last_row,
            ends_at_compaction: self.ends_at_compaction,
        })
    }

    /// Adds one session's messages, up to the end of the run.
    pub fn add(&mut self, mut messages: Vec<TranscriptMessage>, ended_at: Option<Time>, reading: Reading) {
        messages.sort_unstable_by_key(|message| message.id);
        let results = messages.iter().filter(|message| matches!(message.said, MessageContent::Result { .. })).count();
        self.calls.reserve_exact(results);
        self.asked.reserve_exact(results);
        // A compression child starts with copies of its parent's last rows.
        self.asked.iter_mut().for_each(|asked| asked.may_repeat = true);
        self.ends_at_compaction |= self.messages > 0;
        for message in messages {
            if self.is_later_chat(&message, ended_at) {
                break;
            }
            self.messages += 1;
            self.last_row = message.id;
            self.last_at = self.last_at.max(message.at);
            let earlier = self.answer.take();
            match message.said {
                MessageContent::Prompt(facts) => drop(self.prompt.get_or_insert(facts)),
                MessageContent::Notice => self.answer = earlier.filter(|answer| answer.cut),
                MessageContent::Compaction => {
                    self.ends_at_compaction = true;
                    self.answer = earlier.filter(|answer| answer.cut);
                }
                MessageContent::Homecoming => {
                    let detached = self.calls.iter_mut().filter(|call| call.outcome == CallOutcome::Detached);
                    detached.for_each(|call| call.outcome = CallOutcome::Ok);
                }
                MessageContent::Other => self.answer = earlier,
                MessageContent::TurnLimit => self.turn_limit_row = Some(message.id),
                MessageContent::Calls(requests) => {
                    for request in requests {
                        self.ask(request, message.id, message.compacted);
                    }
                }
                MessageContent::Result { call_id, tool, result } => {
                    self.settle(call_id, tool.as_deref(), result, message.id, reading)
                }
                MessageContent::Text(mut answer) => {
                    // An answer that was cut goes on in the next message.
                    if let Some(start) = earlier.filter(|earlier| earlier.cut) {
                        answer.unmasked = None;
                        answer.text =
                            crate::text::keep_ends(&format!("{}\n{}", start.text, answer.text), limits::RESPONSE_BYTES)
                                .into();
                    }
                    self.answer = Some(answer);
                }
            }
        }
    }

    /// People reply in a cron session, and a reply can reopen it.
    fn is_later_chat(&self, message: &TranscriptMessage, ended_at: Option<Time>) -> bool {
        let after = |moment: Option<Time>, seconds: f64| {
            message.at.zip(moment).is_some_and(|(at, moment)| at.since(moment) > seconds)
        };
        let replies =
            matches!(message.said, MessageContent::Prompt(_)) && self.answer.is_some() && after(self.last_at, MINUTE);
        replies || after(ended_at, 2.0)
    }

    fn ask(&mut self, request: CallRequest, row: i64, compacted: bool) {
        let CallRequest { id, call } = &request;
        let is_the_original = |asked: &&mut PendingCall| {
            let earlier = &asked.request.call.kept;
            asked.may_repeat
                && asked.request.id == *id
                && earlier.tool == call.kept.tool
                && (earlier.digest == call.kept.digest || id.is_unique())
        };
        if let Some(original) = self.asked.iter_mut().rev().take(CALLS_SEARCHED).find(is_the_original) {
            original.may_repeat = compacted;
            return;
        }
        self.ends_at_compaction = false;
        self.calls.push(ToolCall {
            asked: call.kept.clone(),
            role: call.role,
            outcome: CallOutcome::Unknown,
            error: None,
            truncated: false,
            reads_saved_result: false,
            delegated: false,
            row,
        });
        self.asked.push(PendingCall { request, answered: false, may_repeat: compacted });
    }

    fn settle(&mut self, id: CallId, tool: Option<&str>, result: ToolResult, row: i64, reading: Reading) {
        let recent = || self.asked.iter().enumerate().rev().take(CALLS_SEARCHED);
        let fits = |asked: CallId| asked == id || asked.is_absent() || id.is_absent();
        let place = match recent().find(|(_, asked)| !asked.answered && fits(asked.request.id)) {
            Some((place, _)) => place,
            // A result whose call was unreadable still counts; a second copy of one does not.
            None if recent().all(|(_, asked)| asked.request.id != id) => {
                let call = ParsedCall::new(tool.unwrap_or("tool"), "", self.roles, reading);
                self.ask(CallRequest { id, call: Rc::new(call) }, row, false);
                self.calls.len().saturating_sub(1)
            }
            None => return,
        };
        if let (Some(asked), Some(call)) = (self.asked.get_mut(place), self.calls.get_mut(place)) {
            let result = result.in_light_of(&asked.request.call.subject, &asked.request.call.code);
            asked.answered = true;
            (call.outcome, call.truncated, call.row) = (result.outcome, result.truncated, row);
            call.error = result.error.map(|error| reading.keep(&error, limits::TOOL_ERROR_BYTES).into());
        }
    }
}
