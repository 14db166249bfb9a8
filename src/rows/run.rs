//! A run, with its verdict.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::{Stamp, seconds};
use super::job::JobRef;
use crate::audit::{Judged, View};
use crate::checks::{Confidence, Keywords, Verdict};
use crate::history::{Delivery, Kind, Trigger};

/// One run of a job.
#[derive(Serialize, JsonSchema)]
pub struct RunRow<'a> {
    /// What `why` and `mark` take: its execution id, else its session id, else its output file.
    id: &'a str,
    #[serde(flatten)]
    job: JobRef<'a>,
    /// What did the work.
    kind: Kind,
    /// The id of the scheduler's record.
    execution_id: Option<&'a str>,
    /// The id of the agent's session.
    session_id: Option<&'a str>,
    /// The file with its answer, relative to the source.
    output_file: Option<&'a str>,
    /// What started it.
    trigger: Trigger,
    /// When it was due.
    scheduled_at: Option<Stamp>,
    /// When it started.
    started_at: Option<Stamp>,
    /// When it finished.
    finished_at: Option<Stamp>,
    /// How long it took.
    duration: Option<f64>,
    /// How long after its due time it started.
    lateness: Option<f64>,
    /// The scheduler's word for it, unchanged.
    status: Option<&'a str>,
    /// What really happened.
    verdict: Verdict,
    /// How sure the verdict is.
    confidence: Confidence,
    /// The result of the keyword scan.
    keywords: Keywords,
    /// What became of its message.
    delivery: Delivery,
    /// The codes of the checks that fired.
    findings: Vec<&'a str>,
    /// The finding that decided the verdict.
    pub(super) reason: Option<String>,
    /// The scheduler's error.
    error: Option<&'a str>,
    /// The model that it used.
    model: Option<&'a str>,
    /// The tokens that the model read.
    input_tokens: Option<u32>,
    /// The tokens that the model wrote.
    output_tokens: Option<u32>,
    /// In US dollars.
    cost: Option<f64>,
    /// How many tool calls it made.
    tool_calls: Option<usize>,
    /// How many of them failed.
    tool_errors: Option<usize>,
    /// The length of its answer, in characters.
    length: Option<usize>,
    /// It is called healthy, but on weak or mixed evidence.
    doubtful: bool,
    /// Its verdict comes from a mark.
    marked: bool,
}

impl<'a> RunRow<'a> {
    pub fn new(view: &View<'a>, judged: Judged<'a>) -> RunRow<'a> {
        let Judged { key, run, judgement, .. } = judged;
        let calls = run.transcript.as_ref().map(|transcript| &transcript.calls);
        RunRow {
            id: &run.id,
            job: JobRef::new(view, key.job),
            kind: run.kind,
            execution_id: run.execution_id.as_deref(),
            session_id: run.session_id.as_deref(),
            output_file: run.output_file.as_deref(),
            trigger: run.trigger,
            scheduled_at: Stamp::of(view, run.scheduled_at),
            started_at: Stamp::of(view, run.started_at),
            finished_at: Stamp::of(view, run.finished_at),
            duration: run.duration().map(seconds),
            lateness: judged.lateness.map(seconds),
            status: run.wording.status.as_deref(),
            verdict: judgement.verdict,
            confidence: judgement.confidence,
            keywords: judged.keywords(),
            delivery: run.delivery,
            findings: judgement.findings.iter().map(|finding| finding.check.code).collect(),
            reason: judgement.decisive().map(|finding| view.say(&finding.message)),
            error: run.error().map(|error| &*error.text),
            model: run.wording.model.as_deref(),
            input_tokens: run.usage.input_tokens(),
            output_tokens: run.usage.output_tokens(),
            cost: run.usage.cost(),
            tool_calls: calls.map(|calls| calls.len()),
            tool_errors: calls.map(|calls| calls.iter().filter(|call| call.failed()).count()),
            length: run.text().map(|text| text.chars().count()),
            marked: judged.marked().is_some(),
            doubtful: judgement.doubt.is_some(),
        }
    }
}
