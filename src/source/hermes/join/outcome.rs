//! What the stores say became of a run. The ledger decides, but a failure in any store outranks its success.

use super::job_facts::JobFacts;
use super::matched_run::MatchedRun;
use super::tables;
use crate::history::{Delivery, Origin, Outcome, Quote, Run};
use crate::source::hermes::records::{DocumentEnding, LogEvent, QueuedDelivery, RunSession};
use crate::source::hermes::{errors, markers};

/// Sets the run's outcome and its error.
pub fn decide(run: &mut Run, records: &MatchedRun, job: &JobFacts) {
    let mut row = records.execution;
    if has_an_outdated_row(run, records, job) {
        row = None;
        run.finished_at = records.output_at;
        run.outcome = if records.output.is_some() { Outcome::Success } else { Outcome::Unrecognised };
    } else if let Some(row) = row {
        run.outcome = by_status(&row.status);
    } else {
        run.outcome = without_a_ledger(run, records);
    }

    let elsewhere = failure_outside_the_ledger(records, job);
    if let Some(error) = &elsewhere {
        if row.is_none() {
            run.outcome = Outcome::Failure;
        } else if run.outcome == Outcome::Success {
            run.details.contradiction = Some(Box::new([error.clone().into(), run.status_quote()]));
            run.outcome = Outcome::Failure;
        }
    }

    if run.outcome == Outcome::Success {
        return;
    }
    let in_the_row = row.and_then(|row| row.error.as_deref()).map(|error| run.origin.quote(error));
    if let Some(error) = in_the_row.or(elsewhere) {
        add_error(run, error);
    }
}

/// The archive may have caught a row in flight that was pruned before its end was seen. Hermes prunes no row in
/// flight, so one that has left the ledger did end.
fn has_an_outdated_row(run: &Run, records: &MatchedRun, job: &JobFacts) -> bool {
    let was_caught_in_flight = records.execution.is_some_and(|row| row.is_archived) && run.finished_at.is_none();
    was_caught_in_flight && (records.output.is_some() || job.ledger_end > Some(run.at))
}

fn by_status(status: &str) -> Outcome {
    match status {
        "completed" => Outcome::Success,
        "failed" => Outcome::Failure,
        "claimed" | "running" => Outcome::InFlight,
        "unknown" => Outcome::Interrupted,
        "cancelled" => Outcome::Skipped,
        _ => Outcome::Unrecognised,
    }
}

/// The outcome, unless some store records a failure.
fn without_a_ledger(run: &Run, records: &MatchedRun) -> Outcome {
    if records.output.is_some() {
        return Outcome::Success;
    }
    let session = records.session.as_deref();
    if session.is_some_and(RunSession::was_orphaned) {
        return Outcome::Interrupted;
    }
    if records.end.is_none() {
        return Outcome::InFlight;
    }
    // An empty session is left by a closed gate as well as by a refusal, so only its own word tells.
    if let Some(session) = session
        && session.transcript.is_none()
        && records.lines.is_empty()
        && records.usage.is_none()
    {
        return match session.admission.as_ref().and_then(|link| link.outcome.as_deref()) {
            Some("completed") => Outcome::Success,
            Some("failed") => Outcome::Failure,
            _ => Outcome::Unrecognised,
        };
    }
    match run.wording.status.as_deref() {
        None | Some("ok" | "delivery_failed" | "delivery_queued") => Outcome::Success,
        Some(_) => Outcome::Unrecognised,
    }
}

fn add_error(run: &mut Run, error: Quote) {
    if run.outcome == Outcome::Failure {
        run.setback = errors::setback(&error.text);
        if errors::is_a_shutdown(&error.text) {
            run.outcome = Outcome::Interrupted;
        }
    }
    run.details.error = Some(Box::new(error));
}

/// From the surest store that has one.
fn failure_outside_the_ledger(records: &MatchedRun, job: &JobFacts) -> Option<Quote> {
    failure_in_the_output(records)
        .or_else(|| failure_in_the_usage_file(records))
        .or_else(|| failure_in_the_log(records))
        .or_else(|| failure_in_the_job_list(records))
        .or_else(|| failure_in_the_incidents(records, job))
        .or_else(|| failure_in_the_session(records))
}

fn failure_in_the_output(records: &MatchedRun) -> Option<Quote> {
    let output = records.output.as_deref()?;
    let document = &output.document;
    let honours_the_marker = document.framed || (document.prompt.offers_failure && records.execution.is_none());
    let error = if document.ending == DocumentEnding::Failed {
        &document.text
    } else if honours_the_marker {
        markers::declared_failure(&document.text)?
    } else {
        return None;
    };
    Some(output.origin(document.line).quote(error))
}

fn failure_in_the_usage_file(records: &MatchedRun) -> Option<Quote> {
    let usage = records.usage?;
    let error = usage.error.as_ref()?;
    Some(Origin::line(&usage.file, usage.line).quote(error))
}

fn failure_in_the_log(records: &MatchedRun) -> Option<Quote> {
    // A log line is tied to its run only by a name and an inferred zone, which two other stores outweigh.
    if records.execution.is_some() && records.output.is_some() {
        return None;
    }
    let line = records.line(LogEvent::RunFailed)?;
    let error = line.text.split_once("' failed: ").map_or(line.text.as_str(), |(_, error)| error);
    Some(Origin::line(&line.file, line.line).quote(error))
}

fn failure_in_the_job_list(records: &MatchedRun) -> Option<Quote> {
    let entry = records
        .entries
        .iter()
        .find(|entry| matches!(entry.last_status.as_deref(), Some("error" | "blocked_config")))?;
    let error = entry.last_error.as_deref().unwrap_or("last_status error");
    Some(Origin::keyed(&entry.file, tables::JOBS, &entry.id).quote(error))
}

/// An incident names the output file of its latest run.
fn failure_in_the_incidents(records: &MatchedRun, job: &JobFacts) -> Option<Quote> {
    if records.execution.is_some() {
        return None;
    }
    let (_, name) = records.output.as_ref()?.file.rsplit_once('/')?;
    let incident = job.incidents.iter().find(|incident| incident.output_name.as_deref() == Some(name))?;
    Some(Origin::keyed(&incident.file, tables::CRON_INCIDENTS, &incident.id).quote(&incident.error))
}

fn failure_in_the_session(records: &MatchedRun) -> Option<Quote> {
    if records.execution.is_some() || records.output.is_some() {
        return None;
    }
    let session = records.session.as_ref()?;
    let answer = session.answer.as_ref()?;
    let error = if answer.failed_turn {
        &answer.text
    } else if session.prompt.offers_failure {
        markers::declared_failure(&answer.text)?
    } else {
        return None;
    };
    Some(Origin::row(&session.file, tables::MESSAGES, answer.row).quote(error))
}

/// A run whose end is in doubt did succeed if its report is known to have arrived.
pub fn credit_an_arrived_report(run: &mut Run, records: &MatchedRun, queued: Option<&QueuedDelivery>) {
    let is_in_doubt = matches!(run.outcome, Outcome::Interrupted | Outcome::InFlight)
        || run.error().is_some_and(|error| errors::may_hide_a_success(&error.text));
    // What arrived could also be the notice of its failure.
    let sent_a_report = match queued {
        Some(row) => !row.for_failure,
        None => records.output.is_some(),
    };
    if !is_in_doubt || !sent_a_report || run.response.is_none() || run.delivery != Delivery::Delivered {
        return;
    }
    let Some(proof) = run.delivery_proof().cloned() else { return };
    run.details.contradiction = Some(Box::new([run.error_or_status(), proof.into()]));
    run.details.error = None;
    run.outcome = Outcome::Success;
    run.setback = None;
    run.finished_at = queued.and_then(|row| row.finished_at).or(records.output_at).or(run.finished_at);
}
