//! Sorts the events of a transcript into the runs that it holds.
//!
//! A job may run in a session that its owner chats in. There a run is the turn that opens with the job's own prompt
//! and ends before the next message of a user. Nothing of the chat around it is kept.

use arcstr::ArcStr;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::entry;
use super::messages::{self, KnownCalls, RawMessage, role};
use super::records::{RunRecord, RunTranscript, SessionStore};
use crate::limits;
use crate::source::json::{has_more_values_than, number, text};
use crate::source::reading::{Interner, Reading};
use crate::source::transcript::{Conversation, MessageContent, PromptFacts, TranscriptMessage};
use crate::time::{Span, Time};

/// Clocks are read in turn.
const JITTER: f64 = 2.0;

#[derive(Deserialize)]
struct TranscriptEvent<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    timestamp: Option<&'a RawValue>,
    message: Option<RawMessage<'a>>,
}

/// For each run of a session, what survives of its turn.
pub type RunTranscripts = Vec<Option<Box<RunTranscript>>>;

/// What the sessions of one batch have in common.
#[derive(Default)]
pub struct ParseCache {
    words: Interner,
    calls: KnownCalls,
}

/// Where in a session to look for one run.
#[derive(Clone)]
pub struct TurnBounds {
    span: Span,
    job_id: ArcStr,
    /// Other runs or a chat may lie in the same session.
    is_shared: bool,
}

impl TurnBounds {
    /// Of the runs of one session, which are oldest first.
    pub fn of(runs: &[&mut RunRecord]) -> Vec<TurnBounds> {
        let mut bounds = Vec::new();
        for run in runs {
            let is_shared = runs.len() > 1 || !run.owns_session;
            let span = if is_shared {
                Span::new(run.started_at.minus(JITTER), run.finished_at.plus(JITTER))
            } else {
                Span::new(Time::MIN, Time::MAX)
            };
            bounds.push(TurnBounds { span, job_id: run.job_id.clone(), is_shared });
        }
        bounds
    }
}

/// Takes the events of one session in their order, and gives each run its turn.
pub struct TurnSplitter<'a> {
    /// Oldest first.
    turns: Vec<Turn>,
    /// The turn that the session is in. `None` during a chat.
    current: Option<usize>,
    known: &'a mut ParseCache,
    reading: Reading<'a>,
}

struct Turn {
    bounds: TurnBounds,
    messages: Vec<TranscriptMessage>,
    job_name: Option<ArcStr>,
    prompt: Option<ArcStr>,
    /// An event in it could not be read, or a user broke in. Its answer, or a retry that worked, may be missing.
    is_incomplete: bool,
}

/// The first message of a run: `[cron:<job id> <name>] <prompt>`, and then what OpenClaw adds.
struct CronPrompt<'a> {
    /// The job's id and name.
    label: &'a str,
    text: &'a str,
}

impl<'a> CronPrompt<'a> {
    fn parse(content: &'a str) -> Option<CronPrompt<'a>> {
        let (_, rest) = content.split_once("[cron:")?;
        let (label, rest) = rest.split_once("] ")?;
        Some(CronPrompt { label, text: rest.split("\nCurrent time:").next()? })
    }

    fn is_of(&self, job_id: &str) -> bool {
        self.label.strip_prefix(job_id).is_some_and(|name| name.is_empty() || name.starts_with(' '))
    }
}

impl<'a> TurnSplitter<'a> {
    pub fn new(bounds: &[TurnBounds], known: &'a mut ParseCache, reading: Reading<'a>) -> TurnSplitter<'a> {
        let turns = bounds.iter().cloned().map(Turn::new).collect();
        let current = bounds.iter().position(|bounds| !bounds.is_shared);
        TurnSplitter { turns, current, known, reading }
    }

    /// False if it is no event.
    pub fn add(&mut self, row: i64, json: &str) -> bool {
        let Some(event) = parse(json) else {
            self.note_damage();
            return false;
        };
        let written = text(event.timestamp).and_then(|stamp| self.reading.time(&stamp));
        let at = written.or_else(|| entry::time(number(event.message.as_ref()?.timestamp)?));
        let said = match &event.message {
            Some(body) => self.read_message(body, row, at),
            None if text(event.kind).as_deref() == Some("compaction") => Some(MessageContent::Compaction),
            None => None,
        };
        if let Some((said, turn)) = said.zip(self.turn_at(at)) {
            // A compaction after the answer only tidies up.
            if !(turn.is_answered() && matches!(said, MessageContent::Compaction)) {
                turn.messages.push(TranscriptMessage { id: row, at, compacted: false, said });
            }
        }
        true
    }

    /// The turn that the session is in, unless its run was over by then.
    fn turn_at(&mut self, at: Option<Time>) -> Option<&mut Turn> {
        let turn = self.turns.get_mut(self.current?)?;
        (at <= Some(turn.bounds.span.to)).then_some(turn)
    }

    /// `None` for a message that is no run's.
    fn read_message(&mut self, body: &RawMessage, row: i64, at: Option<Time>) -> Option<MessageContent> {
        let role = text(body.role);
        if role.as_deref() == Some("user") {
            return self.by_the_user(&body.text(), row, at);
        }
        self.turn_at(at)?;
        Some(match role.as_deref() {
            Some("assistant") => messages::by_the_agent(body, row, &mut self.known.calls, self.reading),
            Some("toolResult") => messages::by_a_tool(body),
            _ => MessageContent::Other,
        })
    }

    fn by_the_user(&mut self, content: &str, row: i64, at: Option<Time>) -> Option<MessageContent> {
        let prompt = CronPrompt::parse(content);
        if self.turns.first().is_some_and(|turn| turn.bounds.is_shared) {
            let opened = prompt.as_ref().zip(at).and_then(|(prompt, at)| self.turn_opened_by(prompt, at));
            if opened != self.current
                && let Some(left) = self.turn_at(at)
            {
                left.is_incomplete |= !left.is_answered();
            }
            self.current = opened;
        }
        let turn = self.turns.get_mut(self.current?)?;
        let Some(prompt) = prompt else {
            return Some(MessageContent::Prompt(PromptFacts { place: row, ..PromptFacts::default() }));
        };
        // The prompt comes again when another model takes over.
        if turn.prompt.is_none() {
            let words = &mut self.known.words;
            turn.job_name = prompt.label.split_once(' ').map(|(_, name)| words.kept(name, self.reading));
            let whole = words.kept(prompt.text, self.reading);
            turn.prompt = Some(words.get(crate::text::head(&whole, limits::PROMPT_BYTES)));
        }
        Some(MessageContent::Notice)
    }

    /// The latest run of the prompt's job that had begun by then, if it was still going.
    fn turn_opened_by(&self, prompt: &CronPrompt, at: Time) -> Option<usize> {
        let begun = self.turns.partition_point(|turn| turn.bounds.span.from <= at);
        let place = self.turns.get(..begun)?.iter().rposition(|turn| prompt.is_of(&turn.bounds.job_id))?;
        (at <= self.turns.get(place)?.bounds.span.to).then_some(place)
    }

    /// An event that cannot be read belongs to the latest run that has begun, or to the one after.
    fn note_damage(&mut self) {
        let begun = self.turns.iter().rposition(|turn| !turn.messages.is_empty()).unwrap_or(0);
        for turn in self.turns.iter_mut().skip(begun).take(2) {
            turn.is_incomplete = true;
        }
    }

    pub fn finish(self, file: &ArcStr, store: SessionStore) -> RunTranscripts {
        self.turns.into_iter().map(|turn| turn.finish(file, store, self.reading)).collect()
    }
}

fn parse(json: &str) -> Option<TranscriptEvent<'_>> {
    if has_more_values_than(json, limits::JSON_VALUES) {
        return None;
    }
    serde_json::from_str(json).ok()
}

impl Turn {
    fn new(bounds: TurnBounds) -> Turn {
        Turn { bounds, messages: Vec::new(), job_name: None, prompt: None, is_incomplete: false }
    }

    fn is_answered(&self) -> bool {
        let last = self.messages.iter().rfind(|message| !matches!(message.said, MessageContent::Other));
        matches!(last, Some(TranscriptMessage { said: MessageContent::Text(_), .. }))
    }

    fn finish(self, file: &ArcStr, store: SessionStore, reading: Reading) -> Option<Box<RunTranscript>> {
        if self.is_incomplete {
            return None;
        }
        let mut conversation = Conversation::new(role);
        conversation.add(self.messages, None, reading);
        Some(Box::new(RunTranscript {
            transcript: Some(conversation.transcript(file)?),
            store,
            answer: conversation.answer,
            job_name: self.job_name,
            prompt: self.prompt,
            opens_with_its_prompt: self.bounds.is_shared,
        }))
    }
}
