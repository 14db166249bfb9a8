//! The four questions about a run, each with the record that answers it.

use serde::Serialize;

use crate::audit::{Judged, View};
use crate::checks::{Confidence, Effect, Verdict};
use crate::history::{Delivery, Kind, Outcome, Quote, Silence, Trigger};
use crate::report::doc::Tone;
use crate::text::{count, excerpt};
use crate::time::show_duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Answer {
    Yes,
    No,
    Partly,
    /// No message was due.
    #[strum(to_string = "not owed")]
    NotOwed,
    Unknown,
}

impl From<Answer> for Tone {
    fn from(answer: Answer) -> Tone {
        match answer {
            Answer::Yes => Tone::Good,
            Answer::No => Tone::Bad,
            Answer::Partly | Answer::Unknown => Tone::Warning,
            Answer::NotOwed => Tone::Plain,
        }
    }
}

pub struct Step {
    pub question: &'static str,
    pub answer: Answer,
    pub detail: String,
    pub proof: Option<Quote>,
}

pub fn steps(view: &View, judged: Judged) -> [Step; 4] {
    let step = |question, (answer, detail, proof)| Step { question, answer, detail, proof };
    [
        step("fired", fired(view, judged)),
        step("finished", finished(view, judged)),
        step("worked", worked(judged)),
        step("delivered", delivered(judged)),
    ]
}

type Told = (Answer, String, Option<Quote>);

fn fired(view: &View, Judged { run, lateness, .. }: Judged) -> Told {
    let how = match (run.trigger, lateness) {
        (Trigger::Manual, _) => ", by hand".to_owned(),
        (Trigger::Retry, _) => ", as a retry".to_owned(),
        (_, Some(seconds)) => format!(", {} after its slot", show_duration(seconds)),
        _ => String::new(),
    };
    let detail = match run.began_at() {
        Some(at) => format!("at {}{how}", view.clock(at)),
        None => "its start is not recorded".to_owned(),
    };
    (Answer::Yes, detail, Some(run.status_quote()))
}

fn finished(view: &View, Judged { run, judgement, verdict, .. }: Judged) -> Told {
    let reason = || judgement.decisive().map_or("no reason was recorded".to_owned(), |finding| finding.message.clone());
    let status = run.status.as_ref().map(|status| format!(", status {status}")).unwrap_or_default();
    let proof = Some(run.error.as_deref().cloned().unwrap_or_else(|| run.status_quote()));
    let (answer, detail) = match verdict {
        Verdict::Running => (Answer::Unknown, format!("in flight for {}", show_duration(view.audit.now.since(run.at)))),
        Verdict::Failed | Verdict::Interrupted => (Answer::No, reason()),
        Verdict::Skipped => (Answer::No, format!("skipped on purpose{status}")),
        Verdict::Unrecognised => (Answer::Unknown, format!("the record is not one that we know{status}")),
        _ => {
            let took = run.duration().map(|seconds| format!(" after {}", show_duration(seconds))).unwrap_or_default();
            (Answer::Yes, format!("at {}{took}{status}", view.clock(run.last_seen())))
        }
    };
    (answer, detail, proof)
}

fn worked(Judged { run, judgement, .. }: Judged) -> Told {
    if run.outcome != Outcome::Success {
        let answer =
            if matches!(run.outcome, Outcome::Failure | Outcome::Skipped) { Answer::No } else { Answer::Unknown };
        return (answer, "it did not finish".to_owned(), None);
    }
    if let Some(finding) =
        judgement.findings.iter().find(|finding| matches!(finding.effect, Effect::WorkLost | Effect::Degraded))
    {
        let answer = if finding.effect == Effect::WorkLost { Answer::No } else { Answer::Partly };
        return (answer, finding.message.clone(), finding.evidence.first().cloned());
    }
    let of_response = || run.response.as_ref().map(|response| response.origin.quote(excerpt(&response.text, 200)));
    match &run.transcript {
        _ if run.was_gated() => (Answer::Yes, "its gate found nothing to do".to_owned(), Some(run.status_quote())),
        Some(transcript) => {
            let failed = transcript.calls.iter().filter(|call| call.failed()).count();
            let failures = if failed > 0 { format!(", {failed} failed and did not matter") } else { String::new() };
            let proof = transcript.calls.iter().rfind(|call| call.worked()).map(|call| transcript.quote(call));
            (
                Answer::Yes,
                format!("{}{failures}", count(transcript.calls.len(), "tool call")),
                proof.or_else(of_response),
            )
        }
        None if judgement.confidence == Confidence::Unverified || (run.response.is_none() && run.silence.is_none()) => {
            (Answer::Unknown, "only its status survives".to_owned(), None)
        }
        None if run.kind == Kind::Agent => {
            (Answer::Yes, "by its answer alone; no tool result survives".to_owned(), of_response())
        }
        None => (Answer::Yes, "the script ended well".to_owned(), of_response().or(Some(run.status_quote()))),
    }
}

fn delivered(Judged { run, judgement, .. }: Judged) -> Told {
    if let Some(finding) = judgement.findings.iter().find(|finding| finding.effect == Effect::MessageLost) {
        return (Answer::No, finding.message.clone(), finding.evidence.first().cloned());
    }
    let (answer, detail) = match (run.delivery, run.silence) {
        (Delivery::Delivered, _) if run.outcome == Outcome::Failure => (Answer::Yes, "the failure notice was sent"),
        (Delivery::Delivered, _) => (Answer::Yes, "the answer was sent"),
        (Delivery::Failed, _) => (Answer::No, "the send failed"),
        (Delivery::Queued, _) => (Answer::Unknown, "it is in the queue"),
        (_, Some(Silence::Marker | Silence::QuotedMarker)) => (Answer::NotOwed, "it chose silence"),
        (_, Some(Silence::NoOutput)) => (Answer::NotOwed, "its script printed nothing"),
        (_, Some(Silence::Gate)) => (Answer::NotOwed, "its gate stayed closed"),
        (Delivery::NotOwed, None) => (Answer::NotOwed, "it has nowhere to send to"),
        (Delivery::Suppressed, None) => (Answer::No, "the scheduler held the message back"),
        (Delivery::Unknown, None) => (Answer::Unknown, "no store records a send"),
    };
    let of_silence =
        || run.silence.map(|_| run.response.as_ref().map_or(&run.origin, |response| &response.origin).quote(detail));
    (answer, detail.to_owned(), run.delivery_proof.as_deref().cloned().or_else(of_silence))
}

/// Which of the five answers to "I got no message" a run gives.
pub fn summary(judged: Judged) -> &'static str {
    match judged.verdict {
        Verdict::Failed => "It failed.",
        Verdict::Interrupted => "It died before it finished.",
        Verdict::SilentSuccess => "It was recorded as a success, but did no work.",
        Verdict::Undelivered => "It did its work, but the message was lost.",
        Verdict::Degraded => "It did only part of its work, or that is in doubt.",
        Verdict::Quiet => "It ran, and chose silence.",
        Verdict::Ok if judged.judgement.confidence == Confidence::Unverified => {
            "It was recorded as a success; nothing more survives."
        }
        Verdict::Ok => "It did its work.",
        Verdict::Running => "It is still running.",
        Verdict::Skipped => "It was skipped on purpose.",
        Verdict::Unrecognised => "Its status is not one that we know.",
    }
}
