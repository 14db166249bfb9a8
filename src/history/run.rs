//! One run, joined from whichever stores hold it.

use std::sync::Arc;

use arcstr::ArcStr;
use serde::Serialize;

use super::{CallOutcome, Evidence, Origin, Prelude, Quote, Role, ToolCall, Transcript, Usage, Wording};
use crate::say::say;
use crate::time::Time;

#[derive(Debug)]
pub struct Run {
    pub id: ArcStr,
    pub execution_id: Option<ArcStr>,
    pub session_id: Option<ArcStr>,
    pub output_file: Option<ArcStr>,
    /// The record that `outcome` and the times come from.
    pub origin: Origin,
    pub kind: Kind,
    pub trigger: Trigger,
    /// The earliest time at which it is known to have been under way. Windows and ordering use this.
    pub at: Time,
    /// The slot that it served, where a store says so.
    pub scheduled_at: Option<Time>,
    /// When the scheduler, at the end of this run, meant to start the next.
    pub next_due: Option<Time>,
    pub claimed_at: Option<Time>,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub wording: Arc<Wording>,
    pub outcome: Outcome,
    pub setback: Option<Setback>,
    pub response: Option<Response>,
    pub silence: Option<Silence>,
    pub transcript: Option<Transcript>,
    /// Whether the reason given for the session's end vouches for the run; `None` if it says nothing either way.
    pub session_completed: Option<bool>,
    pub delivery: Delivery,
    /// Equal for runs that were given the same instructions.
    pub prompt_digest: Option<u32>,
    pub usage: Usage,
    pub details: Details,
}

/// What only some runs have. Each is boxed, so that the others need little room for it.
#[derive(Debug, Default)]
pub struct Details {
    pub error: Option<Box<Quote>>,
    pub prelude: Option<Box<Prelude>>,
    pub delivery_proof: Option<Box<Quote>>,
    /// Set where the message was lost though no store holds an error of this run's send.
    pub unsent: Option<Unsent>,
    /// What kept the agent from its work, by the result that it gave the scheduler.
    pub blocker: Option<Box<Quote>>,
    /// The agent ran out of turns.
    pub turn_limit: Option<Box<Quote>>,
    /// The record of a file that was to go with its message, and did not.
    pub lost_attachment: Option<Box<Quote>>,
    /// Two records that contradict each other.
    pub contradiction: Option<Box<[Evidence; 2]>>,
    /// What is wrong with the file that the job is expected to write.
    pub artifact_fault: Option<Box<Evidence>>,
}

/// How a message is known to be lost without an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsent {
    /// The scheduler took it up for sending, and records that it did not arrive.
    Dropped,
    /// A later run found that the job has no chat to send to.
    NoChat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Agent,
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trigger {
    Schedule,
    Manual,
    Retry,
    /// Something else than the clock, such as new data.
    Event,
    Unknown,
}

/// What the scheduler's records say became of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success,
    Failure,
    /// Its owner died or shut down.
    Interrupted,
    InFlight,
    Skipped,
    Unrecognised,
}

/// Why a run failed, where the scheduler's own words say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    /// The scheduler could not claim or dispatch it.
    NotDispatched,
    /// The scheduler refused it, for a fault in its settings.
    Refused,
    /// Its script could not be started.
    NotLaunched,
    /// The scheduler refused it, as the default model is no longer the one that it was made with.
    ModelDrifted,
    /// The scheduler ended it after a long wait for the model.
    Stalled,
    /// Or for a tool.
    ToolHung,
}

#[derive(Debug)]
pub struct Response {
    pub text: ArcStr,
    pub origin: Origin,
    pub defect: Option<Defect>,
    pub unmasked: Option<Unmasked>,
}

impl Response {
    /// For patterns, lengths and comparisons, which masking must not sway. Never quote it.
    pub fn as_written(&self) -> &str {
        self.unmasked.as_ref().map_or(&*self.text, |unmasked| &unmasked.0)
    }
}

/// A response with its secrets still in it. It cannot be stored or printed.
#[derive(Clone)]
pub struct Unmasked(String);

impl Unmasked {
    pub fn new(text: String) -> Unmasked {
        Unmasked(text)
    }
}

impl std::fmt::Debug for Unmasked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

/// Why a response is not an answer that the job wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    /// Blank, or a stand-in for a blank.
    Placeholder,
    /// The runtime's own failure text, or a failure marker that it did not honour.
    RuntimeError,
    /// It ends where the model's output limit cut it.
    CutOff,
    /// Much of it arrived; the runtime's notice below says that the rest did not.
    BrokenOff,
    /// A silence marker that the scheduler did not recognise, and sent.
    LeakedMarker,
}

/// Why a successful run sent nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    /// The response asked for it.
    Marker,
    /// The response only quotes the marker, and the scheduler took that for a request.
    QuotedMarker,
    NoOutput,
    /// A pre-run check found nothing to do.
    Gate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Delivery {
    Delivered,
    Failed,
    Queued,
    Suppressed,
    NotOwed,
    Unknown,
}

impl Run {
    /// As much of its id as `why` needs.
    pub fn short_id(&self) -> &str {
        let is_hex = self.execution_id.is_some() && self.id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hex { crate::text::head(&self.id, 10) } else { &self.id }
    }

    /// A run of which only this much is known.
    pub fn new(id: ArcStr, origin: Origin, kind: Kind, at: Time, outcome: Outcome) -> Run {
        Run {
            id,
            execution_id: None,
            session_id: None,
            output_file: None,
            origin,
            kind,
            trigger: Trigger::Unknown,
            at,
            scheduled_at: None,
            next_due: None,
            claimed_at: None,
            started_at: None,
            finished_at: None,
            wording: Arc::default(),
            outcome,
            setback: None,
            response: None,
            silence: None,
            transcript: None,
            session_completed: None,
            delivery: Delivery::Unknown,
            prompt_digest: None,
            usage: Usage::default(),
            details: Details::default(),
        }
    }

    pub fn wording_mut(&mut self) -> &mut Wording {
        Arc::make_mut(&mut self.wording)
    }

    pub fn details_mut(&mut self) -> &mut Details {
        &mut self.details
    }

    pub fn error(&self) -> Option<&Quote> {
        self.details.error.as_deref()
    }

    pub fn prelude(&self) -> Option<&Prelude> {
        self.details.prelude.as_deref()
    }

    pub fn delivery_proof(&self) -> Option<&Quote> {
        self.details.delivery_proof.as_deref()
    }

    /// The latest time on its records.
    pub fn last_seen(&self) -> Time {
        self.finished_at.or(self.started_at).map_or(self.at, |last| last.max(self.at))
    }

    /// When the work ended. An interrupted run's `finished_at` may be the time that somebody noticed.
    pub fn ended_at(&self) -> Option<Time> {
        self.finished_at.filter(|_| !matches!(self.outcome, Outcome::Interrupted | Outcome::InFlight))
    }

    /// When it was set going, unless only its end is known.
    pub fn began_at(&self) -> Option<Time> {
        self.claimed_at.or(self.started_at)
    }

    pub fn duration(&self) -> Option<f64> {
        Some(self.ended_at()?.since(self.started_at?)).filter(|seconds| *seconds >= 0.0)
    }

    /// Whether it ended before any work, because there was none to do.
    pub fn was_gated(&self) -> bool {
        self.silence == Some(Silence::Gate) || (self.silence == Some(Silence::NoOutput) && self.kind == Kind::Agent)
    }

    /// Whether a message of it went out: by the record or, with none, because it had something to say.
    pub fn reached_somebody(&self) -> bool {
        let had_something_to_say =
            self.outcome == Outcome::Success && self.silence.is_none() && self.response.is_some();
        self.delivery == Delivery::Delivered || (self.delivery == Delivery::Unknown && had_something_to_say)
    }

    /// Whether the agent sent a message with a tool of its own.
    pub fn sent_a_message_itself(&self) -> bool {
        let is_a_send = |call: &ToolCall| call.role == Role::Report && call.asked.tool.ends_with("message");
        self.calls().iter().any(|call| is_a_send(call) && call.worked())
    }

    /// A success of which nothing shows whether it spoke, as when its output was pruned.
    pub fn may_have_spoken(&self) -> bool {
        self.outcome == Outcome::Success
            && self.delivery == Delivery::Unknown
            && self.silence.is_none()
            && self.response.is_none()
    }

    /// See `Response::as_written`.
    pub fn text_as_written(&self) -> Option<&str> {
        self.response.as_ref().map(Response::as_written)
    }

    pub fn text(&self) -> Option<&str> {
        self.response.as_ref().map(|response| &*response.text)
    }

    pub fn calls(&self) -> &[ToolCall] {
        self.transcript.as_ref().map_or(&[], |transcript| &transcript.calls)
    }

    /// The call that sent off sub-agents whose results never came back.
    pub fn unawaited(&self) -> Option<&ToolCall> {
        let mut latest_first = self.calls().iter().rev().filter(|call| !call.delegated);
        let detached = latest_first.clone().find(|call| call.outcome == CallOutcome::Detached)?;
        let last_of_its_tool = latest_first.find(|call| call.asked.tool == detached.asked.tool && !call.failed())?;
        (!last_of_its_tool.worked()).then_some(detached)
    }

    /// What the scheduler's own record says, as evidence.
    pub fn status_quote(&self) -> Evidence {
        self.origin.note(match (self.wording.status.clone(), self.outcome) {
            (Some(status), _) => say!(en: "status {status}", zh: "状态 {status}"),
            (None, Outcome::Success) => say!(en: "recorded as a success", zh: "记录为成功"),
            (None, Outcome::Failure) => say!(en: "recorded as a failure", zh: "记录为失败"),
            (None, Outcome::InFlight) => say!(en: "no end recorded", zh: "没有结束记录"),
            (None, _) => say!(en: "no status recorded", zh: "没有状态记录"),
        })
    }

    /// Its error if one was kept, else its status.
    pub fn error_or_status(&self) -> Evidence {
        self.error().map_or_else(|| self.status_quote(), |error| error.clone().into())
    }
}
