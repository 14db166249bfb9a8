//! A run, with its verdict.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::{Stamp, seconds};
use super::job::JobRef;
use crate::audit::{Judged, View};
use crate::checks::{Confidence, Keywords, Verdict};
use crate::history::{Delivery, Kind, Trigger};

#[derive(Serialize, JsonSchema)]
pub struct RunRow<'a> {
    id: &'a str,
    #[serde(flatten)]
    job: JobRef<'a>,
    #[schemars(with = "String")]
    kind: Kind,
    execution_id: Option<&'a str>,
    session_id: Option<&'a str>,
    /// Relative to the source.
    output_file: Option<&'a str>,
    #[schemars(with = "String")]
    trigger: Trigger,
    scheduled_at: Option<Stamp>,
    started_at: Option<Stamp>,
    finished_at: Option<Stamp>,
    duration: Option<f64>,
    lateness: Option<f64>,
    /// The scheduler's word.
    status: Option<&'a str>,
    #[schemars(with = "String")]
    verdict: Verdict,
    #[schemars(with = "String")]
    confidence: Confidence,
    #[schemars(with = "String")]
    keywords: Keywords,
    #[schemars(with = "String")]
    delivery: Delivery,
    /// The codes of the checks that fired.
    findings: Vec<&'a str>,
    pub(super) reason: Option<String>,
    error: Option<&'a str>,
    model: Option<&'a str>,
    input_tokens: Option<u32>,
    output_tokens: Option<u32>,
    cost: Option<f64>,
    tool_calls: Option<usize>,
    tool_errors: Option<usize>,
    /// Of the answer, in characters.
    length: Option<usize>,
    /// Healthy, on weak or mixed evidence.
    doubtful: bool,
    /// The verdict is that of a mark.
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
