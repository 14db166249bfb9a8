//! Finds a run's answer. Its summary can be an echo, an aside, a cut copy or a stand-in for nothing.

use super::markers;
use super::records::{JobDefinition, Payload, RecordLocation, RunRecord};
use crate::history::{Defect, Delivery, Kind, Response, Run, Silence};
use crate::source::transcript::FinalAnswer;

/// No model answers so quickly.
const QUICKEST_TURN: f64 = 0.5;

pub fn is_a_command(record: &RunRecord, entry: Option<&JobDefinition>) -> bool {
    let is_defined_so = entry.is_some_and(|entry| entry.payload == Payload::Command);
    record.is_a_command || (is_defined_so && record.session_id.is_none())
}

/// Whether a run only handed a text to the main session, so that its summary is that text. `is_repeated`: the run
/// before or after it has the same summary.
pub fn is_an_echo(record: &RunRecord, entry: Option<&JobDefinition>, is_repeated: bool) -> bool {
    if record.session_id.is_some() || record.model.is_some() || is_a_command(record, entry) {
        return false;
    }
    if entry.is_some_and(|entry| matches!(entry.payload, Payload::SystemEvent | Payload::Heartbeat)) {
        return true;
    }
    // The job is gone or has changed. An isolated run has named its session for as long as there is a delivery status.
    let Some(summary) = &record.summary else { return false };
    let is_stock =
        markers::is_no_reply(summary) || markers::is_an_acknowledgement(summary) || markers::is_a_banner(summary);
    let was_queued = record.finished_at.since(record.started_at) < QUICKEST_TURN;
    !is_stock && (is_repeated || was_queued || record.sending.status.as_deref() == Some("not-requested"))
}

/// Sets the response and the silence of a run that is no echo. Its transcript and delivery are set by now.
pub fn add(run: &mut Run, record: &mut RunRecord) {
    let last_message = record.session.as_mut().and_then(|session| session.answer.take());
    let summary = record.summary.take().map(|text| Response {
        text,
        origin: run.origin.clone(),
        defect: None,
        unmasked: record.unmasked.take(),
    });
    let sent_it_itself = run.sent_a_message_itself();
    run.response = match (&run.transcript, last_message) {
        (Some(transcript), Some(FinalAnswer { text, unmasked, row, cut, failed_turn })) => {
            let defect = if failed_turn { Some(Defect::RuntimeError) } else { cut.then_some(Defect::CutOff) };
            let whole = Response { text, unmasked, origin: transcript.origin(row), defect };
            Some(better_of(summary, whole, record.is_summary_cut))
        }
        // It stopped in the middle of its tools, and the summary is an earlier aside.
        (Some(_), None)
            if !sent_it_itself && run.calls().last().is_none_or(|call| &*call.asked.tool != "sessions_yield") =>
        {
            return;
        }
        _ => summary,
    };
    let has_no_more_to_say = sent_it_itself && run.text().is_none_or(str::is_empty);
    if let Some(response) = run.response.as_mut().filter(|_| run.kind == Kind::Agent && !has_no_more_to_say) {
        let is_a_banner = markers::is_a_banner(&response.text).then_some(Defect::RuntimeError);
        response.defect = response.defect.or(is_a_banner).or(response.text.is_empty().then_some(Defect::Placeholder));
    }
    run.silence = if has_no_more_to_say { Some(Silence::Marker) } else { silence(run, record) };
}

/// The summary is what OpenClaw sent, so it stands unless it hides how the run ended.
fn better_of(summary: Option<Response>, last_message: Response, is_cut: bool) -> Response {
    let Some(summary) = summary else { return last_message };
    let is_a_stand_in = markers::is_no_reply(&summary.text) || markers::is_a_tool_warning(&summary.text);
    let hides_the_end = if last_message.text.is_empty() {
        markers::is_no_reply(&summary.text)
    } else {
        is_a_stand_in || last_message.defect.is_some() || (is_cut && last_message.text.len() >= summary.text.len())
    };
    if hides_the_end { last_message } else { summary }
}

fn silence(run: &Run, record: &RunRecord) -> Option<Silence> {
    let suppression = record.sending.suppression.as_deref();
    let Some(response) = &run.response else {
        // Older releases leave no summary for `NO_REPLY`, for nothing and for a failure alike.
        let is_stated = matches!(suppression, Some("silent" | "heartbeat"));
        let printed_nothing = run.kind == Kind::Script && !matches!(record.place, RecordLocation::JobState);
        return if printed_nothing { Some(Silence::NoOutput) } else { is_stated.then_some(Silence::Marker) };
    };
    let text = &response.text;
    let was_held_back = run.delivery == Delivery::Suppressed && markers::has_a_token_at_an_end(text);
    (markers::is_no_reply(text) || markers::is_an_acknowledgement(text) || was_held_back).then_some(Silence::Marker)
}
