//! What happens in one run, before it has a place in time.

use chrono::TimeDelta;

use super::era::Store;
use super::time::{When, minutes, seconds};
use super::tools::Call;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Answered(String),
    Silent,
    Empty,
    Failed(String),
    Gated,
    NoInput,
    InFlight,
    OwnerDied,
    Cancelled,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Call(Box<Call>),
    Compress,
    Compact,
}

#[derive(Clone, Debug)]
pub(super) enum PreRun {
    Output(String),
    Error(String),
}

/// What becomes of a message, if the run has one to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Sending {
    Arrives,
    Fails(String),
    StaysQueued,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndReason {
    CronComplete,
    IncompleteNoOutput,
    Suppressed,
    Compression,
    AgentClose,
    OrphanReap,
}

/// Unless told otherwise: claimed 2 seconds after the job's next slot, and over in 30 seconds.
#[derive(Clone, Debug)]
pub struct Run {
    pub(super) ending: Ending,
    pub(super) steps: Vec<Step>,
    pub(super) slot: Option<When>,
    pub(super) skipped_slots: usize,
    pub(super) is_manual: bool,
    pub(super) lateness: TimeDelta,
    pub(super) duration: TimeDelta,
    pub(super) pre_run: Option<PreRun>,
    pub(super) missing_skill: Option<String>,
    pub(super) is_cut_off: bool,
    pub(super) hit_iteration_limit: bool,
    pub(super) answer_is_saved: bool,
    pub(super) later_chat: Vec<(String, String)>,
    pub(super) sending: Sending,
    pub(super) input_tokens: u32,
    pub(super) output_tokens: u32,
    pub(super) cost: f64,
    pub(super) model: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) end_reason: Option<EndReason>,
    pub(super) ledger_status: Option<String>,
    pub(super) absent_from: Vec<Store>,
}

impl Run {
    fn ending(ending: Ending) -> Self {
        Run {
            ending,
            steps: Vec::new(),
            slot: None,
            skipped_slots: 0,
            is_manual: false,
            lateness: seconds(2),
            duration: seconds(30),
            pre_run: None,
            missing_skill: None,
            is_cut_off: false,
            hit_iteration_limit: false,
            answer_is_saved: true,
            later_chat: Vec::new(),
            sending: Sending::Arrives,
            input_tokens: 4000,
            output_tokens: 200,
            cost: 0.01,
            model: None,
            prompt: None,
            end_reason: None,
            ledger_status: None,
            absent_from: Vec::new(),
        }
    }

    /// The agent's final response or the script's stdout. Markers in it act as they do in the home's era.
    pub fn answered(text: impl Into<String>) -> Self {
        Run::ending(Ending::Answered(text.into()))
    }

    /// An agent answers `[SILENT]`; a script prints nothing.
    pub fn silent() -> Self {
        Run::ending(Ending::Silent)
    }

    /// A blank response: failed in the ledger, yet a success in the document and the log.
    pub fn empty() -> Self {
        Run::ending(Ending::Empty)
    }

    /// `error` as the scheduler stores it: `RuntimeError: …` or `Script exited with code 1…`.
    pub fn failed(error: impl Into<String>) -> Self {
        Run::ending(Ending::Failed(error.into()))
    }

    /// The script answered `wakeAgent: false`.
    pub fn gated() -> Self {
        Run::ending(Ending::Gated).took(seconds(2))
    }

    /// An agent job whose pre-run script printed nothing: no agent, and a document of 0 bytes.
    pub fn no_input() -> Self {
        Run::ending(Ending::NoInput).took(seconds(2))
    }

    /// Never ends. For a run that ends later, write the home at a time inside an ordinary one.
    pub fn in_flight() -> Self {
        Run::ending(Ending::InFlight)
    }

    /// The process dies; a new one starts and marks the row `unknown` when the duration (10 minutes) is up.
    pub fn owner_died() -> Self {
        Run::ending(Ending::OwnerDied).took(minutes(10))
    }

    pub fn cancelled() -> Self {
        Run::ending(Ending::Cancelled)
    }

    /// Serves this slot instead of the job's next one.
    pub fn at(self, when: impl Into<When>) -> Self {
        Run { slot: Some(when.into()), ..self }
    }

    /// Lets `count` slots pass first. Only the unified runtime records them.
    pub fn after_skipping(self, count: usize) -> Self {
        Run { skipped_slots: count, ..self }
    }

    /// "Run now": at the time given to [`Run::at`], else 10 minutes after the job's last run.
    pub fn manual(self) -> Self {
        Run { is_manual: true, lateness: TimeDelta::zero(), ..self }
    }

    pub fn late(self, lateness: TimeDelta) -> Self {
        Run { lateness, ..self }
    }

    /// From the ledger's `started_at` to its `finished_at`. The session is up to 2 seconds shorter.
    pub fn took(self, duration: TimeDelta) -> Self {
        Run { duration, ..self }
    }

    pub fn call(self, call: Call) -> Self {
        self.step(Step::Call(Box::new(call)))
    }

    pub fn calls(self, calls: impl IntoIterator<Item = Call>) -> Self {
        calls.into_iter().fold(self, Run::call)
    }

    /// Later calls and the answer go to a compression child.
    pub fn compress(self) -> Self {
        self.step(Step::Compress)
    }

    /// Compacts in place: the rows so far are archived, and the prompt and the last call appear twice.
    pub fn compact(self) -> Self {
        self.step(Step::Compact)
    }

    fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub fn script_output(self, output: &str) -> Self {
        Run { pre_run: Some(PreRun::Output(output.to_owned())), ..self }
    }

    pub fn script_error(self, error: &str) -> Self {
        Run { pre_run: Some(PreRun::Error(error.to_owned())), ..self }
    }

    pub fn missing_skill(self, skill: &str) -> Self {
        Run { missing_skill: Some(skill.to_owned()), ..self }
    }

    /// The answer's finish reason is `length`.
    pub fn cut_off(self) -> Self {
        Run { is_cut_off: true, ..self }
    }

    /// The answer follows Hermes's notice that the turn budget is spent.
    pub fn iteration_limit(self) -> Self {
        Run { hit_iteration_limit: true, ..self }
    }

    /// The transcript stops before the answer; the other stores still have it.
    pub fn answer_not_saved(self) -> Self {
        Run { answer_is_saved: false, ..self }
    }

    /// Someone resumes the session, half a minute after the run.
    pub fn later_chat(mut self, question: &str, reply: &str) -> Self {
        self.later_chat.push((question.to_owned(), reply.to_owned()));
        self
    }

    pub fn delivery_failed(self, error: &str) -> Self {
        Run { sending: Sending::Fails(error.to_owned()), ..self }
    }

    pub fn delivery_queued(self) -> Self {
        Run { sending: Sending::StaysQueued, ..self }
    }

    pub fn tokens(self, input_tokens: u32, output_tokens: u32) -> Self {
        Run { input_tokens, output_tokens, ..self }
    }

    pub fn cost(self, dollars: f64) -> Self {
        Run { cost: dollars, ..self }
    }

    pub fn model(self, model: &str) -> Self {
        Run { model: Some(model.to_owned()), ..self }
    }

    pub fn prompt(self, prompt: &str) -> Self {
        Run { prompt: Some(prompt.to_owned()), ..self }
    }

    /// Overrides what the era would write.
    pub fn end_reason(self, reason: EndReason) -> Self {
        Run { end_reason: Some(reason), ..self }
    }

    /// Overrides the ledger alone: for a status of the future, or stores that disagree.
    pub fn ledger_status(self, status: &str) -> Self {
        Run { ledger_status: Some(status.to_owned()), ..self }
    }

    /// This store has lost the run.
    pub fn absent_from(mut self, store: Store) -> Self {
        self.absent_from.push(store);
        self
    }

    pub(super) fn tool_calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(|step| match step {
            Step::Call(call) => Some(call.as_ref()),
            Step::Compress | Step::Compact => None,
        })
    }
}

impl EndReason {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            EndReason::CronComplete => "cron_complete",
            EndReason::IncompleteNoOutput => "cron_incomplete_no_output",
            EndReason::Suppressed => "cron_suppressed",
            EndReason::Compression => "compression",
            EndReason::AgentClose => "agent_close",
            EndReason::OrphanReap => "startup_orphan_reap",
        }
    }
}
