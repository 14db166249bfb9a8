//! Sorts the events of a transcript into the runs that share it.

use arcstr::ArcStr;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::entry;
use super::messages::{self, Body, KnownCalls, role};
use super::records::{RunRecord, Session, SessionStore};
use crate::limits;
use crate::source::json::{number, text};
use crate::source::reading::{Interner, Reading};
use crate::source::transcript::{Conversation, Message, PromptFacts, Said};
use crate::time::{Span, Time};

/// Clocks are read in turn.
const JITTER: f64 = 2.0;

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    timestamp: Option<&'a RawValue>,
    message: Option<Body<'a>>,
}

/// For each run of a session, what survives of its part.
pub type Parts = Vec<Option<Box<Session>>>;

/// What the sessions of one batch have in common.
#[derive(Default)]
pub struct Known {
    words: Interner,
    calls: KnownCalls,
}

/// The messages of one session, sorted into the runs that it holds.
pub struct Slices<'a> {
    /// Oldest first.
    slices: Vec<Slice>,
    known: &'a mut Known,
    reading: Reading<'a>,
}

struct Slice {
    from: Time,
    to: Time,
    messages: Vec<Message>,
    job_name: Option<ArcStr>,
    prompt: Option<ArcStr>,
    /// An event in it could not be read, and may have been the answer or a retry that worked.
    is_damaged: bool,
}

impl<'a> Slices<'a> {
    /// The stretch of a session that belongs to each of its runs, which are oldest first.
    pub fn bounds(runs: &[&mut RunRecord]) -> Vec<Span> {
        match runs {
            [only] if only.owns_session => vec![Span::new(Time::MIN, Time::MAX)],
            _ => runs.iter().map(|run| Span::new(run.started_at.minus(JITTER), run.finished_at.plus(JITTER))).collect(),
        }
    }

    pub fn new(bounds: &[Span], known: &'a mut Known, reading: Reading<'a>) -> Slices<'a> {
        let slice = |&Span { from, to }: &Span| Slice {
            from,
            to,
            messages: Vec::new(),
            job_name: None,
            prompt: None,
            is_damaged: false,
        };
        Slices { slices: bounds.iter().map(slice).collect(), known, reading }
    }

    /// False if it is no event.
    pub fn add(&mut self, row: i64, json: &str) -> bool {
        let is_tame = json.len() <= limits::JSON_VALUES
            || memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).count() <= limits::JSON_VALUES;
        let Some(event) = is_tame.then(|| serde_json::from_str::<Event>(json).ok()).flatten() else {
            self.note_damage();
            return false;
        };
        let written = text(event.timestamp).and_then(|stamp| self.reading.time(&stamp));
        let at = written.or_else(|| entry::time(number(event.message.as_ref()?.timestamp)?));
        let place = self.slices.partition_point(|slice| slice.from <= at.unwrap_or(Time::MIN)).checked_sub(1);
        let Some(slice) = place.map(|place| &mut self.slices[place]).filter(|slice| at <= Some(slice.to)) else {
            return true;
        };
        let said = match (&event.message, text(event.kind).as_deref()) {
            (Some(body), _) => match text(body.role).as_deref() {
                Some("user") => slice.by_the_user(body, row, &mut self.known.words, self.reading),
                Some("assistant") => messages::by_the_agent(body, row, &mut self.known.calls, self.reading),
                Some("toolResult") => messages::by_a_tool(body),
                _ => Said::Other,
            },
            (None, Some("compaction")) => Said::Compaction,
            _ => return true,
        };
        // A compaction after the answer only tidies up.
        let is_answered = matches!(slice.messages.last(), Some(Message { said: Said::Text(_), .. }));
        if !(is_answered && matches!(said, Said::Compaction)) {
            slice.messages.push(Message { id: row, at, compacted: false, said });
        }
        true
    }

    /// Of the event that would have come next: it belongs to the latest run that has begun, or to the one after.
    fn note_damage(&mut self) {
        let begun = self.slices.iter().rposition(|slice| !slice.messages.is_empty()).unwrap_or(0);
        self.slices.iter_mut().skip(begun).take(2).for_each(|slice| slice.is_damaged = true);
    }

    pub fn finish(self, file: &ArcStr, store: SessionStore) -> Parts {
        let part = |Slice { messages, job_name, prompt, is_damaged, .. }| {
            let mut conversation = Conversation::new(role);
            conversation.add(messages, None, self.reading);
            let transcript = Some(conversation.transcript(file).filter(|_| !is_damaged)?);
            Some(Box::new(Session { transcript, store, answer: conversation.answer, job_name, prompt }))
        };
        self.slices.into_iter().map(part).collect()
    }
}

impl Slice {
    /// The first message is `[cron:<job id> <name>] <prompt>`, and then what OpenClaw adds.
    fn by_the_user(&mut self, body: &Body, row: i64, words: &mut Interner, reading: Reading) -> Said {
        let content = body.text();
        let Some((label, prompt)) = content.split_once("[cron:").and_then(|(_, rest)| rest.split_once("] ")) else {
            return Said::Prompt(PromptFacts { place: row, ..PromptFacts::default() });
        };
        if self.prompt.is_none() {
            let own = prompt.split("\nCurrent time:").next().unwrap_or_default();
            self.job_name = label.split_once(' ').map(|(_, name)| words.kept(name, reading));
            let whole = words.kept(own, reading);
            self.prompt = Some(words.get(crate::text::head(&whole, limits::PROMPT_BYTES)));
        }
        // The prompt comes again when another model takes over.
        Said::Notice
    }
}
