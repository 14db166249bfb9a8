//! Makes a run from its records, taking each fact from the best store that has it.

use arcstr::ArcStr;

use super::job_facts::JobFacts;
use super::matched_run::MatchedRun;
use super::{delivery, outcome, silence, tables};
use crate::history::{
    Defect, Delivery, Kind, Origin, Outcome, Prelude, Quote, Response, Run, Transcript, Trigger, Wording,
};
use crate::source::hermes::markers;
use crate::source::hermes::records::{DocumentEnding, LogEvent, QueuedDelivery};
use crate::source::transcript::{FinalAnswer, PromptFacts};
use crate::time::Time;

/// `queued` is the run's row in the delivery queue. `None` if no record could stand as the run's evidence. A run with no
/// id of its own gets an empty one, which `job.rs` fills in.
///
/// The order matters: each step may read what those above it set, and the `take_` steps move text out of `records`.
pub fn build(mut records: MatchedRun, queued: Option<&QueuedDelivery>, job: &JobFacts) -> Option<Run> {
    let mut run = identify(&records, job)?;
    log::debug!("joined run {} from: {}", run.id, records.describe());
    outcome::decide(&mut run, &records, job);
    delivery::add(&mut run, &records, queued);
    add_usage_and_ending(&mut run, &records);
    add_prompt_facts(&mut run, &records);
    run.transcript = take_transcript(&mut records);
    run.response = take_response(&mut records, run.kind);
    run.details.turn_limit = turn_limit(&run, &records).map(Box::new);
    outcome::credit_an_arrived_report(&mut run, &records, queued);
    if run.outcome == Outcome::Success {
        silence::decide(&mut run, &records, job);
    }
    if let Some(response) = &mut run.response {
        markers::strip_footer(&mut response.text);
    }
    run.delivery = match run.delivery {
        Delivery::Unknown | Delivery::Suppressed if job.has_targets == Some(false) => Delivery::NotOwed,
        Delivery::Unknown if run.silence.is_some() => Delivery::Suppressed,
        recorded => recorded,
    };
    Some(run)
}

/// The run with its ids and its times.
fn identify(records: &MatchedRun, job: &JobFacts) -> Option<Run> {
    let execution_id = records.execution_id().cloned();
    let session_id = records.session.as_ref().map(|session| session.id.clone());
    let output_file = records.output.as_ref().map(|output| output.file.clone());
    let id = execution_id.as_ref().or(session_id.as_ref()).or(output_file.as_ref()).cloned().unwrap_or_default();
    let claimed_at = records.execution.map(|row| row.claimed_at);
    let started_at = started_at(records);
    let at = [claimed_at, started_at].into_iter().flatten().fold(records.from, Time::min);

    // The outcome is a placeholder until `outcome::decide`.
    let mut run = Run::new(id, origin(records)?, kind(records, job), at, Outcome::Success);
    run.execution_id = execution_id;
    run.session_id = session_id;
    run.output_file = output_file;
    run.claimed_at = claimed_at;
    run.started_at = started_at;
    run.finished_at = records.end;
    // An execution is a row of the ledger.
    if let Some(row) = records.execution {
        run.finished_at = row.finished_at;
        run.scheduled_at = row.scheduled_at;
        run.trigger = if row.source.as_deref() == Some("direct") { Trigger::Manual } else { Trigger::Schedule };
    }
    *run.wording_mut() = wording(records);
    Some(run)
}

/// The record that stands for the run as evidence.
fn origin(records: &MatchedRun) -> Option<Origin> {
    if let Some(row) = records.execution {
        return Some(Origin::keyed(&row.file, tables::EXECUTIONS, &row.id));
    }
    if let Some(output) = &records.output {
        return Some(output.origin(1));
    }
    if let Some(session) = &records.session {
        return Some(Origin::keyed(&session.file, tables::SESSIONS, &session.id));
    }
    if let Some(dated) = records.lines.first() {
        return Some(Origin::line(&dated.line.file, dated.line.line));
    }
    if let Some(usage) = records.usage {
        return Some(Origin::line(&usage.file, usage.line));
    }
    let entry = records.entries.last()?;
    Some(Origin::keyed(&entry.file, tables::JOBS, &entry.id))
}

/// By the run's own records, since the job may have been edited from a script to an agent after it ran.
fn kind(records: &MatchedRun, job: &JobFacts) -> Kind {
    if records.session.is_some() {
        return Kind::Agent;
    }
    match records.document() {
        Some(document) if document.job_name.is_some() => document.kind(),
        _ => job.kind,
    }
}

fn started_at(records: &MatchedRun) -> Option<Time> {
    if let Some(row) = records.execution {
        return row.started_at;
    }
    if let Some(session) = &records.session {
        return Some(session.started_at);
    }
    if let Some(dated) = records.dated_line(LogEvent::RunStarted) {
        return Some(dated.at);
    }
    let usage = records.usage?;
    Some(usage.at.minus(usage.seconds?))
}

fn wording(records: &MatchedRun) -> Wording {
    let session = records.session.as_deref();
    Wording {
        status: status(records),
        end_reason: session.and_then(|session| session.end_reason.clone()),
        delivery_outcome: records.execution.and_then(|row| row.delivery_outcome.clone()),
        model: session.and_then(|session| session.model.clone()).or_else(|| records.usage?.model.clone()),
        schedule: records.document().and_then(|document| document.schedule.clone()),
    }
}

/// The ledger's. The job list's counts only for a run that left neither a session nor a file.
fn status(records: &MatchedRun) -> Option<ArcStr> {
    if let Some(row) = records.execution {
        return Some(row.status.clone());
    }
    if records.session.is_some() || records.output.is_some() {
        return None;
    }
    records.entries.last()?.last_status.as_deref().map(ArcStr::from)
}

fn add_usage_and_ending(run: &mut Run, records: &MatchedRun) {
    if let Some(session) = &records.session {
        run.usage = session.usage;
        run.session_completed = match session.end_reason.as_deref() {
            Some("cron_complete") => Some(true),
            Some("cron_incomplete_no_output") => Some(false),
            _ => None,
        };
    }
    if run.usage.tokens().is_none()
        && let Some(line) = records.usage
    {
        run.usage = run.usage.plus(line.usage);
    }
}

fn add_prompt_facts(run: &mut Run, records: &MatchedRun) {
    let Some((facts, origin)) = prompt(records) else { return };
    run.prompt_digest = facts.digest;
    let script_error = facts.script_error.as_deref().map(|text| origin.quote(text));
    let missing_skills = facts.missing_skills.as_deref().map(|text| origin.quote(text));
    if facts.fed || script_error.is_some() || missing_skills.is_some() {
        run.details.prelude = Some(Box::new(Prelude { script_error, missing_skills, fed: facts.fed }));
    }
}

/// The session's if it still holds the prompt, else the output file's.
fn prompt<'a>(records: &'a MatchedRun) -> Option<(&'a PromptFacts, Origin)> {
    if let Some(session) = &records.session
        && session.prompt.digest.is_some()
    {
        return Some((&session.prompt, Origin::row(&session.file, tables::MESSAGES, session.prompt.place)));
    }
    let output = records.output.as_ref()?;
    Some((&output.document.prompt, output.origin(output.document.prompt.place as u64)))
}

fn take_transcript(records: &mut MatchedRun) -> Option<Transcript> {
    let output = records.output.as_deref();
    let session = records.session.as_mut()?;
    let mut transcript = session.transcript.take()?;
    // When Hermes compresses a context, it opens a new session, whose file names no job. So a file that stops short
    // of the run's answer is only a part of the transcript.
    if session.from_file
        && session.answer.is_none()
        && let Some(output) = output
        && output.document.ending == DocumentEnding::Answered
        && markers::defect(&output.document.text).is_none()
    {
        return None;
    }
    // The archive keeps neither the table nor `reads_saved_result`, so both are set here and not by the reader.
    transcript.table = Some(tables::MESSAGES);
    if transcript.calls.iter().any(|call| call.truncated) {
        for call in &mut transcript.calls {
            let subject = &call.asked.subject;
            call.reads_saved_result = subject.contains("results/") || subject.contains("spillover/");
        }
    }
    Some(transcript)
}

fn take_response(records: &mut MatchedRun, kind: Kind) -> Option<Response> {
    let answer = records.session.as_mut().and_then(|session| session.answer.take());
    let was_cut = answer.as_ref().is_some_and(|answer| answer.cut);
    let mut response =
        take_response_in_output(records, answer.as_ref()).or_else(|| response_in_session(records, answer?))?;
    if kind == Kind::Agent {
        response.defect = markers::defect(&response.text);
        if was_cut {
            response.defect.get_or_insert(Defect::CutOff);
        }
    }
    Some(response)
}

/// The output file has the text that Hermes judged and sent, so it comes first.
fn take_response_in_output(records: &mut MatchedRun, answer: Option<&FinalAnswer>) -> Option<Response> {
    let output = records.output.as_mut()?;
    // A file with no *frame*, which gives its sections' lengths, is split at this heading, which goes wrong if the answer holds it too.
    let may_be_missplit = !output.document.framed && answer.is_some_and(|answer| answer.text.contains("## Response\n"));
    if output.document.ending != DocumentEnding::Answered || may_be_missplit {
        return None;
    }
    Some(Response {
        origin: output.origin(output.document.line),
        text: std::mem::take(&mut output.document.text),
        unmasked: output.document.unmasked.take(),
        defect: None,
    })
}

fn response_in_session(records: &MatchedRun, answer: FinalAnswer) -> Option<Response> {
    let origin = Origin::row(&records.session.as_ref()?.file, tables::MESSAGES, answer.row);
    Some(Response { origin, text: answer.text, unmasked: answer.unmasked, defect: None })
}

/// The notice that the agent ran out of turns.
fn turn_limit(run: &Run, records: &MatchedRun) -> Option<Quote> {
    if let Some(session) = &records.session
        && let Some(row) = session.turn_limit_row
    {
        return Some(Origin::row(&session.file, tables::MESSAGES, row).quote(markers::TURN_LIMIT_NOTICE));
    }
    if let Some(line) = records.line(LogEvent::TurnLimit) {
        return Some(line.quote());
    }
    let response = run.response.as_ref()?;
    markers::says_turn_limit(&response.text).then(|| response.origin.quote(&*response.text))
}
