//! Turns a record into a run.

use arcstr::ArcStr;

use super::records::{JobDefinition, Payload, RunRecord};
use super::{answer, errors, markers};
use crate::history::{Defect, Delivery, Kind, Outcome, Response, Run, Setback, Transcript, Trigger, Unsent, Wording};
use crate::time::Time;

/// The id of a run that has no session of its own.
pub fn made_up_id(job: &str, started_at: Time) -> ArcStr {
    format!("{job}@{}", started_at.micros() / 1_000).into()
}

pub fn build(mut record: RunRecord, entry: Option<&JobDefinition>, is_repeated: bool) -> Run {
    let is_an_echo = answer::is_an_echo(&record, entry, is_repeated);
    record.is_a_command = answer::is_a_command(&record, entry);
    let kind = if record.is_a_command { Kind::Script } else { Kind::Agent };
    let own_session = record.session_id.clone().filter(|_| record.owns_session);
    let id = own_session.unwrap_or_else(|| made_up_id(&record.job_id, record.started_at));
    let mut run = Run::new(id, record.origin(), kind, record.started_at, Outcome::Success);
    (run.started_at, run.finished_at) = (Some(record.started_at), Some(record.finished_at));
    *run.wording_mut() = Wording {
        status: Some(record.status.clone()),
        delivery_outcome: record.sending.status.clone(),
        model: record.model.clone(),
        ..Wording::default()
    };
    (run.session_id, run.usage) = (record.session_id.clone(), record.usage);
    run.next_due = record.next_run_at;
    run.trigger = if record.is_manual { Trigger::Manual } else { Trigger::Schedule };
    log::debug!("joined run {} from: {}; {}", run.id, run.origin, describe_session(&record));
    if let Some(session) = &mut record.session {
        run.transcript =
            session.transcript.take().map(|transcript| Transcript { table: session.store.table(), ..transcript });
        run.prompt_digest = session.prompt.as_ref().map(|prompt| crate::text::digest(prompt.as_bytes()));
    }
    decide_outcome(&mut run, &record, entry, is_an_echo);
    if run.delivery != Delivery::Failed {
        decide_delivery(&mut run, &record, entry.map(|entry| !entry.targets.is_empty() && !is_an_echo));
    }
    let had_a_summary = record.summary.is_some();
    if !is_an_echo {
        answer::add(&mut run, &mut record);
    }
    if run.outcome != Outcome::Success {
        run.silence = None;
        return run;
    }
    if had_a_summary && was_dropped(&run, &record) {
        run.delivery = Delivery::Failed;
        run.details.unsent = Some(Unsent::Dropped);
        run.details.delivery_proof =
            Some(Box::new(run.origin.quote("deliveryStatus not-delivered, fallbackUsed true")));
    }
    if let Some(blocker) = record.blocker {
        run.details.blocker = Some(Box::new(run.origin.quote(&*blocker)));
        let origin = run.origin.clone();
        run.response.get_or_insert(Response { text: blocker, origin, defect: None, unmasked: None });
    }
    run
}

/// For `--verbose`.
fn describe_session(record: &RunRecord) -> String {
    match (&record.session_id, &record.session) {
        (None, _) => "it names no session".to_owned(),
        (Some(id), None) => format!("the session {id} that it names was not found"),
        (Some(id), Some(_)) if record.owns_session => format!("session {id} (the record names it)"),
        (Some(id), Some(_)) => format!("its own turn of the shared session {id}"),
    }
}

/// Silence leaves the same keys as a lost report, so only the answer tells them apart.
fn was_dropped(run: &Run, record: &RunRecord) -> bool {
    let sending = &record.sending;
    if !sending.was_left_unsent || sending.suppression.is_some() || run.delivery == Delivery::Failed {
        return false;
    }
    let Some(response) = &run.response else { return false };
    let asks_for_silence = run.silence.is_some() || markers::has_a_token_at_an_end(&response.text);
    !asks_for_silence && response.defect != Some(Defect::Placeholder) && !run.sent_a_message_itself()
}

fn decide_outcome(run: &mut Run, record: &RunRecord, entry: Option<&JobDefinition>, is_an_echo: bool) {
    let error = record.error.as_deref().unwrap_or_default();
    let is_the_heartbeat = entry.is_some_and(|entry| entry.payload == Payload::Heartbeat);
    let mut quote = record.error.as_ref().map(|error| Box::new(run.origin.quote(error)));
    let status = if markers::is_a_failed_task(&record.status) { "error" } else { &record.status };
    run.outcome = match status {
        "ok" => Outcome::Success,
        "error" if errors::is_a_restart(error) => Outcome::Interrupted,
        "error" if !is_an_echo && errors::is_only_delivery(record, error) => {
            (run.delivery, run.details_mut().delivery_proof) = (Delivery::Failed, quote.take());
            Outcome::Success
        }
        "skipped" if is_the_heartbeat || errors::is_a_chosen_skip(error) => Outcome::Skipped,
        "error" | "skipped" => Outcome::Failure,
        _ => Outcome::Unrecognised,
    };
    run.setback = errors::is_a_wrong_payload(error).then_some(Setback::Refused);
    // An exit code alone says little, and a command's summary is its output.
    if let Some((quote, output)) = quote.as_mut().zip(record.summary.as_ref()).filter(|_| record.is_a_command) {
        let code = quote.text.strip_prefix("command exited with code ").map(|code| format!("exit code {code}"));
        let output = crate::text::keep_ends(output, crate::limits::ERROR_BYTES);
        quote.text = format!("{}\n{output}", code.as_deref().unwrap_or(&quote.text));
    }
    if let Some(error) = quote.filter(|_| run.outcome != Outcome::Success) {
        run.details_mut().error = Some(error);
    }
}

/// `has_targets` is of today's definition, if there is one.
fn decide_delivery(run: &mut Run, record: &RunRecord, has_targets: Option<bool>) {
    let sending = &record.sending;
    let is_a_success = run.outcome == Outcome::Success;
    run.delivery = match sending.status.as_deref() {
        Some("delivered") => Delivery::Delivered,
        _ if sending.notice_arrived == Some(true) => Delivery::Delivered,
        Some("not-requested") => Delivery::NotOwed,
        _ if is_a_success && (sending.error.is_some() || sending.is_at_fault) => Delivery::Failed,
        _ if has_targets == Some(false) => Delivery::NotOwed,
        // Mostly a silent reply, or a job that sent nothing at the time.
        Some("not-delivered") => Delivery::Suppressed,
        _ => Delivery::Unknown,
    };
    if matches!(run.delivery, Delivery::Delivered | Delivery::Failed | Delivery::Suppressed) {
        let text = match &sending.error {
            Some(error) if run.delivery == Delivery::Failed => error.clone(),
            _ if sending.notice_arrived == Some(true) => "failureNotificationDelivery delivered".to_owned(),
            _ => format!("deliveryStatus {}", sending.status.as_deref().unwrap_or("unknown")),
        };
        run.details_mut().delivery_proof = Some(Box::new(run.origin.quote(text)));
    }
}
