//! What the stores say became of a run.

use super::draft::Draft;
use super::tables;
use crate::history::*;
use crate::source::hermes::errors;
use crate::source::hermes::markers;
use crate::source::hermes::records::*;
use crate::time::Time;

/// What the join of one run needs to know about its job.
pub struct Setting<'a> {
    pub kind: Kind,
    /// Whether its messages go anywhere, if its definition is known.
    pub has_targets: Option<bool>,
    pub incidents: &'a [IncidentRow],
    pub ledger_end: Option<Time>,
}

/// A failure that some store other than the ledger recorded.
fn failure(draft: &Draft, job: &Setting) -> Option<Quote> {
    let output = draft.output.as_ref().map(|(output, _)| &**output);
    let in_output = output.and_then(|output| {
        let document = &output.document;
        let is_honoured = document.framed || (document.prompt.offers_failure && draft.execution.is_none());
        let declared = markers::declared_failure(&document.text).filter(|_| is_honoured);
        let error = if document.ending == Ending::Failed { &document.text } else { declared? };
        Some(output.origin(document.line).quote(error))
    });
    let in_usage = || {
        draft.usage.as_ref().and_then(|usage| Some(Origin::line(&usage.file, usage.line).quote(usage.error.as_ref()?)))
    };
    // A log line is tied to its run by a name and an inferred zone, which two other stores outweigh.
    let in_log = || {
        let (_, line) = draft.line(LogEvent::RunFailed).filter(|_| draft.execution.is_none() || output.is_none())?;
        let error = line.text.split_once("' failed: ").map_or(&*line.text, |(_, error)| error);
        Some(Origin::line(&line.file, line.line).quote(error))
    };
    let in_job_list = || {
        let entry = draft
            .entries
            .iter()
            .find(|entry| matches!(entry.last_status.as_deref(), Some("error" | "blocked_config")))?;
        Some(
            Origin::keyed(&entry.file, tables::JOBS, &entry.id)
                .quote(entry.last_error.as_deref().unwrap_or("last_status error")),
        )
    };
    let in_incidents = || {
        let (_, name) = output.filter(|_| draft.execution.is_none())?.file.rsplit_once('/')?;
        let incident = job.incidents.iter().find(|incident| incident.output_name.as_deref() == Some(name))?;
        Some(Origin::keyed(&incident.file, tables::CRON_INCIDENTS, &incident.id).quote(&*incident.error))
    };
    let in_session = || {
        let session = draft.session.as_ref().filter(|_| draft.execution.is_none() && output.is_none())?;
        let answer = session.answer.as_ref()?;
        let declared = markers::declared_failure(&answer.text).filter(|_| session.prompt.offers_failure);
        let error = if answer.failed_turn { &answer.text } else { declared? };
        Some(Origin::row(&session.file, tables::MESSAGES, answer.row).quote(error))
    };
    in_output.or_else(in_usage).or_else(in_log).or_else(in_job_list).or_else(in_incidents).or_else(in_session)
}

pub fn decide(run: &mut Run, draft: &Draft, job: &Setting) {
    let elsewhere = failure(draft, job);
    // The archive may have caught in flight a row that was pruned before its end was seen.
    let caught = draft.execution.as_ref().is_some_and(|row| row.is_archived) && run.finished_at.is_none();
    // Hermes prunes no row in flight, so one that has left the ledger did end.
    let outdated = caught && (draft.output.is_some() || job.ledger_end > Some(run.at));
    let row = draft.execution.as_ref().filter(|_| !outdated);
    run.finished_at = run.finished_at.or(draft.output.as_ref().map(|(_, at)| *at).filter(|_| outdated));
    run.outcome = match row.map(|row| &*row.status) {
        Some("completed") => Outcome::Success,
        Some("failed") => Outcome::Failure,
        Some("claimed" | "running") => Outcome::InFlight,
        Some("unknown") => Outcome::Interrupted,
        Some("cancelled") => Outcome::Skipped,
        Some(_) => Outcome::Unrecognised,
        None if outdated && draft.output.is_none() => Outcome::Unrecognised,
        None => without_a_ledger(run, draft),
    };
    if let Some(error) = elsewhere.as_ref().filter(|_| run.outcome == Outcome::Success || row.is_none()) {
        if row.is_some() {
            run.details_mut().contradiction = Some(Box::new([error.clone().into(), run.status_quote()]));
        }
        run.outcome = Outcome::Failure;
    }
    let in_row = row.and_then(|row| row.error.as_deref()).map(|error| run.origin.quote(error));
    let Some(error) = in_row.or(elsewhere).filter(|_| run.outcome != Outcome::Success) else { return };
    if run.outcome == Outcome::Failure {
        run.setback = errors::setback(&error.text);
        if errors::is_a_shutdown(&error.text) {
            run.outcome = Outcome::Interrupted;
        }
    }
    run.details_mut().error = Some(Box::new(error));
}

fn without_a_ledger(run: &Run, draft: &Draft) -> Outcome {
    match (&draft.session, run.wording.status.as_deref()) {
        _ if draft.output.is_some() => Outcome::Success,
        (Some(session), _) if session.end_reason.as_deref() == Some("startup_orphan_reap") => Outcome::Interrupted,
        _ if draft.end.is_none() => Outcome::InFlight,
        // An empty session is a closed gate as well as a refusal.
        (Some(session), _) if session.transcript.is_none() && draft.lines.is_empty() && draft.usage.is_none() => {
            match session.admission.as_ref().and_then(|admission| admission.outcome.as_deref()) {
                Some("completed") => Outcome::Success,
                Some("failed") => Outcome::Failure,
                _ => Outcome::Unrecognised,
            }
        }
        (_, None | Some("ok" | "delivery_failed" | "delivery_queued")) => Outcome::Success,
        _ => Outcome::Unrecognised,
    }
}

pub fn credit_an_arrived_report(run: &mut Run, draft: &Draft, send: Option<&Sending>) {
    let is_a_report = send.map_or(draft.output.is_some(), |send| !send.for_failure) && run.response.is_some();
    let is_in_doubt = run.error().is_some_and(|error| errors::may_hide_a_success(&error.text));
    if let Some(proof) = run.delivery_proof().filter(|_| run.delivery == Delivery::Delivered && is_a_report)
        && (matches!(run.outcome, Outcome::Interrupted | Outcome::InFlight) || is_in_doubt)
    {
        run.details_mut().contradiction = Some(Box::new([run.error_or_status(), proof.clone().into()]));
        run.details_mut().error = None;
        (run.outcome, run.setback) = (Outcome::Success, None);
        run.finished_at =
            send.and_then(|send| send.finished_at).or(draft.output.as_ref().map(|(_, at)| *at)).or(run.finished_at);
    }
}
