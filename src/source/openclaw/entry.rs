//! The run record, which is the same JSON in all three generations.

use std::borrow::Cow;

use arcstr::ArcStr;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::records::{DeliveryFields, RecordLocation, RunRecord};
use crate::history::Usage;
use crate::source::json::{nested, number, text};
use crate::source::reading::{Interner, Reading};
use crate::time::Time;

/// OpenClaw cuts a summary at so many UTF-16 units, and adds an ellipsis.
const SUMMARY_UNITS: usize = 2_000;

/// A key of a type that we do not expect counts as absent, so each is kept raw.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RawRunRecord<'a> {
    #[serde(borrow)]
    pub kind: Option<&'a RawValue>,
    pub action: Option<&'a RawValue>,
    ts: Option<&'a RawValue>,
    status: Option<&'a RawValue>,
    run_at_ms: Option<&'a RawValue>,
    duration_ms: Option<&'a RawValue>,
    next_run_at_ms: Option<&'a RawValue>,
    summary: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    session_id: Option<&'a RawValue>,
    session_key: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
    run_id: Option<&'a RawValue>,
    job_name: Option<&'a RawValue>,
    delivered: Option<&'a RawValue>,
    delivery_status: Option<&'a RawValue>,
    delivery_error: Option<&'a RawValue>,
    delivery_suppression_reason: Option<&'a RawValue>,
    completion_status: Option<&'a RawValue>,
    diagnostics: Option<&'a RawValue>,
    failure_notification_delivery: Option<&'a RawValue>,
    delivery: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    pub trigger_fired: Option<&'a RawValue>,
}

/// What stands in for the keys that an entry lacks: the columns beside it, or a job's state.
#[derive(Default)]
pub struct FallbackFields<'a> {
    pub ts: Option<f64>,
    pub run_at_ms: Option<f64>,
    pub duration_ms: Option<f64>,
    pub next_run_at_ms: Option<f64>,
    pub status: Option<Cow<'a, str>>,
    pub error: Option<Cow<'a, str>>,
    pub summary: Option<Cow<'a, str>>,
    pub session_id: Option<Cow<'a, str>>,
    pub session_key: Option<Cow<'a, str>>,
    pub delivery_status: Option<Cow<'a, str>>,
    pub delivery_error: Option<Cow<'a, str>>,
    pub job_name: Option<Cow<'a, str>>,
}

#[derive(Default, Deserialize)]
struct RunTokenCounts {
    input_tokens: Option<f64>,
    output_tokens: Option<f64>,
    cache_read_tokens: Option<f64>,
    cache_write_tokens: Option<f64>,
}

#[derive(Default, Deserialize)]
struct Diagnostics {
    entries: Vec<Diagnostic>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    source: String,
    severity: String,
}

#[derive(Default, Deserialize)]
struct FailureNotice {
    delivered: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DeliveryTrace {
    fallback_used: bool,
    message_tool_sent_to: Vec<IgnoredAny>,
}

/// The agent's own verdict on its run.
#[derive(Default, Deserialize)]
#[serde(default)]
struct AgentResult {
    outcome: String,
    summary: Option<String>,
}

pub fn time(millis: f64) -> Option<Time> {
    Time::from_epoch(millis / 1e3)
}

/// Makes the records of one store.
pub struct RecordMaker<'a> {
    file: ArcStr,
    words: Interner,
    reading: Reading<'a>,
}

impl<'a> RecordMaker<'a> {
    pub fn new(file: &str, reading: Reading<'a>) -> RecordMaker<'a> {
        RecordMaker { file: file.into(), words: Interner::default(), reading }
    }

    /// `None` without a status or a time.
    pub fn record(
        &mut self,
        job: &str,
        place: RecordLocation,
        entry: &RawRunRecord,
        other: FallbackFields,
    ) -> Option<RunRecord> {
        let written = number(entry.ts).or(other.ts);
        let duration = number(entry.duration_ms).or(other.duration_ms).filter(|millis| *millis >= 0.0);
        let start = number(entry.run_at_ms).or(other.run_at_ms).or_else(|| Some(written? - duration.unwrap_or(0.0)))?;
        let end = duration.map(|duration| start + duration).or(written).unwrap_or(start).max(start);
        let status = text(entry.status).or(other.status)?;
        let (summary, error) = (text(entry.summary).or(other.summary), text(entry.error).or(other.error));
        let (kept, unmasked) = summary.as_deref().map(|summary| self.reading.keep_response(summary)).unzip();
        let diagnostics: Diagnostics = nested(entry.diagnostics);
        let session_id = text(entry.session_id).or(other.session_id);
        let session_key = text(entry.session_key).or(other.session_key).unwrap_or_default();
        let own_session = session_key.rsplit_once(":run:").map(|(_, id)| id);

        let delivery_error = text(entry.delivery_error).or(other.delivery_error);
        let was_delivered = entry.delivered.is_some_and(|delivered| delivered.get() == "true");
        let delivery_status =
            text(entry.delivery_status).or(other.delivery_status).or(was_delivered.then_some("delivered".into()));
        let sending = DeliveryFields {
            was_left_unsent: delivery_status.as_deref() == Some("not-delivered")
                && nested::<DeliveryTrace>(entry.delivery).was_the_schedulers_send(),
            status: self.word(delivery_status),
            error: delivery_error.filter(|own| Some(own) != error.as_ref()).map(|own| self.reading.keep_error(&own)),
            suppression: self.word(text(entry.delivery_suppression_reason)),
            is_at_fault: diagnostics.are_about_delivery()
                || (status == "ok" && text(entry.completion_status).as_deref() == Some("failed")),
            notice_arrived: nested::<FailureNotice>(entry.failure_notification_delivery).delivered,
        };
        Some(RunRecord {
            file: self.file.clone(),
            place,
            job_id: self.words.get(job),
            job_name: self.word(text(entry.job_name).or(other.job_name)),
            status: self.words.kept(&status, self.reading),
            started_at: time(start)?,
            finished_at: time(end)?,
            next_run_at: number(entry.next_run_at_ms).or(other.next_run_at_ms).and_then(time),
            held_from: None,
            is_manual: text(entry.run_id).is_some_and(|id| id.starts_with("manual:")),
            is_a_command: session_id.is_none() && diagnostics.entries.iter().any(|entry| entry.source == "exec"),
            is_summary_cut: summary.is_some_and(|summary| is_cut(&summary)),
            summary: kept,
            unmasked: unmasked.flatten(),
            error: error.map(|error| self.reading.keep_error(&error)),
            blocker: nested::<AgentResult>(entry.result).blocker().map(|text| self.reading.keep_error(&text).into()),
            sending,
            owns_session: own_session.is_some() && own_session == session_id.as_deref(),
            session_id: session_id.map(Into::into),
            model: self.word(text(entry.model)),
            usage: nested::<RunTokenCounts>(entry.usage).usage(),
            session: None,
        })
    }

    fn word(&mut self, word: Option<Cow<str>>) -> Option<ArcStr> {
        word.map(|word| self.words.kept(&word, self.reading))
    }
}

fn is_cut(summary: &str) -> bool {
    // The cut is trimmed before the ellipsis is added.
    summary.ends_with('…') && summary.encode_utf16().count() > SUMMARY_UNITS - 20
}

impl Diagnostics {
    fn are_about_delivery(&self) -> bool {
        let mut errors = self.entries.iter().filter(|entry| entry.severity == "error").peekable();
        errors.peek().is_some() && errors.all(|entry| entry.source == "delivery")
    }
}

impl DeliveryTrace {
    fn was_the_schedulers_send(&self) -> bool {
        self.fallback_used && self.message_tool_sent_to.is_empty()
    }
}

impl AgentResult {
    fn blocker(self) -> Option<String> {
        if self.outcome != "blocked" {
            return None;
        }
        Some(self.summary.filter(|summary| !summary.trim().is_empty()).unwrap_or(self.outcome))
    }
}

impl RunTokenCounts {
    /// `total_tokens` is the size of the context, not a sum.
    fn usage(&self) -> Usage {
        let input = [self.input_tokens, self.cache_read_tokens, self.cache_write_tokens];
        let input = input.into_iter().flatten().reduce(|sum, more| sum + more);
        let count = |tokens: Option<f64>| tokens.filter(|tokens| *tokens > 0.0).map(|tokens| tokens as u32);
        Usage::new(count(input), count(self.output_tokens), None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(line: &str) -> Option<RunRecord> {
        let entry = serde_json::from_str(line).ok()?;
        RecordMaker::new("j.jsonl", Reading::for_tests()).record(
            "j",
            RecordLocation::Line(1),
            &entry,
            FallbackFields::default(),
        )
    }

    #[test]
    fn a_summary_is_cut_by_its_utf16_units() {
        let is_cut = |summary: String| {
            read(&format!(r#"{{"ts": 9000, "status": "ok", "summary": "{summary}"}}"#)).unwrap().is_summary_cut
        };
        assert!(is_cut(format!("{}…", "🌊".repeat(1_000))));
        assert!(!is_cut(format!("{}…", "潮".repeat(1_000))));
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(400))]

        #[test]
        fn any_record_is_read_or_refused(
            line in r#"\{"status":"ok"(,"(ts|runAtMs|durationMs|nextRunAtMs|summary|usage|diagnostics|sessionKey)": ?(null|true|-?[1-9][0-9]{0,18}|1e999|"[a-z:潮…]{0,9}"|\{"(entries|input_tokens)":(\[\{\}\]|-1|1e30)\}|\[\])){0,5}\}"#,
        ) {
            prop_assert!(read(&line).is_none_or(|record| record.started_at <= record.finished_at));
        }
    }
}
