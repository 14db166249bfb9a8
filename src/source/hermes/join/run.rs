//! Turns the records of one run into what they add up to.

use arcstr::ArcStr;

use super::delivery;
use super::draft::Draft;
use super::outcome::{self, Setting};
use super::tables;
use crate::history::*;
use crate::source::hermes::markers;
use crate::source::hermes::records::*;
use crate::source::silence::{Era, Marker};
use crate::time::Time;

pub fn build(mut draft: Draft, send: Option<&Sending>, job: &Setting) -> Option<Run> {
    let mut run = identify(&draft, job)?;
    outcome::decide(&mut run, &draft, job);
    if let Some(((delivery, proof), contradiction)) = delivery::recorded(&draft, send) {
        if let Some(other) = contradiction {
            run.details_mut().contradiction = Some(Box::new([proof.clone().into(), other.into()]));
        }
        run.delivery = delivery;
        run.details_mut().delivery_proof = Some(Box::new(proof));
    }
    if let Some((_, line)) = draft.line(LogEvent::AttachmentLost) {
        run.details_mut().lost_attachment = Some(Box::new(line.quote()));
    }
    add_session_facts(&mut run, &mut draft);
    run.response = response(&mut draft, run.kind);
    if let Some(notice) = turn_limit(&run, &draft) {
        run.details_mut().turn_limit = Some(Box::new(notice));
    }
    outcome::credit_an_arrived_report(&mut run, &draft, send);
    if run.outcome == Outcome::Success {
        decide_silence(&mut run, &draft, job);
    }
    run.response.iter_mut().for_each(|response| markers::strip_footer(&mut response.text));
    run.delivery = match run.delivery {
        Delivery::Unknown | Delivery::Suppressed if job.has_targets == Some(false) => Delivery::NotOwed,
        Delivery::Unknown if run.silence.is_some() => Delivery::Suppressed,
        recorded => recorded,
    };
    Some(run)
}

/// Its ids and times, each from the best store that has it.
fn identify(draft: &Draft, job: &Setting) -> Option<Run> {
    let (row, session, output) = (draft.execution, draft.session.as_deref(), draft.output.as_ref().map(|(o, _)| &**o));
    let execution_id = row.map(|row| &row.id).or(session.and_then(|s| s.admission.as_ref()).map(|a| &a.execution_id));
    let origin = (row.map(|row| Origin::keyed(&row.file, tables::EXECUTIONS, &row.id)))
        .or_else(|| output.map(|output| output.origin(1)))
        .or_else(|| session.map(|session| Origin::keyed(&session.file, tables::SESSIONS, &session.id)))
        .or_else(|| draft.lines.first().map(|(_, line)| Origin::line(&line.file, line.line)))
        .or_else(|| draft.usage.as_ref().map(|usage| Origin::line(&usage.file, usage.line)))
        .or_else(|| draft.entries.last().map(|entry| Origin::keyed(&entry.file, tables::JOBS, &entry.id)))?;
    let id = execution_id.or(session.map(|session| &session.id)).or(output.map(|output| &output.file)).cloned();
    let kind = match (session, output) {
        (Some(_), _) => Kind::Agent,
        (None, Some(output)) if output.document.job_name.is_some() => output.document.kind(),
        _ => job.kind,
    };
    let started_at = match row {
        Some(row) => row.started_at,
        None => (session.map(|session| session.started_at))
            .or(draft.line(LogEvent::RunStarted).map(|(at, _)| *at))
            .or(draft.usage.as_ref().and_then(|usage| Some(usage.at.minus(usage.seconds?)))),
    };
    let at = row.map(|row| row.claimed_at).into_iter().chain(started_at).fold(draft.from, Time::min);
    // The caller names a run that has no id of its own.
    let mut run = Run::new(id.unwrap_or_default(), origin, kind, at, Outcome::Success);
    run.execution_id = execution_id.cloned();
    run.session_id = session.map(|session| session.id.clone());
    run.output_file = output.map(|output| output.file.clone());
    let is_only_listed = run.id.is_empty();
    let listed_status = || draft.entries.last()?.last_status.as_deref().filter(|_| is_only_listed).map(ArcStr::from);
    *run.wording_mut() = Wording {
        status: row.map(|row| row.status.clone()).or_else(listed_status),
        end_reason: session.and_then(|session| session.end_reason.clone()),
        delivery_outcome: row.and_then(|row| row.delivery_outcome.clone()),
        model: session.and_then(|session| session.model.clone()).or_else(|| draft.usage.as_ref()?.model.clone()),
        schedule: output.and_then(|output| output.document.schedule.clone()),
    };
    (run.started_at, run.finished_at) = (started_at, row.map_or(draft.end, |row| row.finished_at));
    if let Some(row) = row {
        (run.claimed_at, run.scheduled_at) = (Some(row.claimed_at), row.scheduled_at);
        run.trigger = if row.source.as_deref() == Some("direct") { Trigger::Manual } else { Trigger::Schedule };
    }
    Some(run)
}

fn add_session_facts(run: &mut Run, draft: &mut Draft) {
    let mut prompt = None;
    if let Some(session) = &mut draft.session {
        let message = |row| Origin::row(&session.file, tables::MESSAGES, row);
        run.usage = session.usage;
        run.session_completed = match session.end_reason.as_deref() {
            Some("cron_complete") => Some(true),
            Some("cron_incomplete_no_output") => Some(false),
            _ => None,
        };
        // A file that stops short of the run's answer went on in a compression child, which names no job.
        let was_answered = |(output, _): &(&mut Output, Time)| {
            output.document.ending == Ending::Answered && markers::defect(&output.document.text).is_none()
        };
        let is_partial =
            session.from_file && session.answer.is_none() && draft.output.as_ref().is_some_and(was_answered);
        run.transcript = session.transcript.take().filter(|_| !is_partial).map(completed);
        prompt = session.prompt.digest.map(|_| (&session.prompt, message(session.prompt.place)));
    }
    let in_output = draft
        .output
        .as_ref()
        .map(|(output, _)| (&output.document.prompt, output.origin(output.document.prompt.place as u64)));
    if let Some((facts, origin)) = prompt.or(in_output) {
        let quote = |text: &Option<ArcStr>| text.as_deref().map(|text| origin.quote(text));
        let prelude = Prelude {
            script_error: quote(&facts.script_error),
            missing_skills: quote(&facts.missing_skills),
            fed: facts.fed,
        };
        run.prompt_digest = facts.digest;
        if prelude.fed || prelude.script_error.is_some() || prelude.missing_skills.is_some() {
            run.details_mut().prelude = Some(Box::new(prelude));
        }
    }
    if let Some(line) = draft.usage.as_ref().filter(|_| run.usage.tokens().is_none()) {
        run.usage = run.usage.plus(line.usage);
    }
}

fn turn_limit(run: &Run, draft: &Draft) -> Option<Quote> {
    let in_session = draft.session.as_ref().and_then(|session| {
        Some(Origin::row(&session.file, tables::MESSAGES, session.turn_limit_row?).quote(markers::TURN_LIMIT_NOTICE))
    });
    let in_log = || draft.line(LogEvent::TurnLimit).map(|(_, line)| line.quote());
    let in_response = || {
        let response = run.response.as_ref().filter(|response| markers::says_turn_limit(&response.text))?;
        Some(response.origin.quote(&*response.text))
    };
    in_session.or_else(in_log).or_else(in_response)
}

/// Adds what the archive does not keep.
fn completed(mut transcript: Transcript) -> Transcript {
    if transcript.calls.iter().any(|call| call.truncated) {
        for call in &mut transcript.calls {
            call.reads_saved_result =
                ["results/", "spillover/"].iter().any(|folder| call.asked.subject.contains(folder));
        }
    }
    Transcript { table: Some(tables::MESSAGES), ..transcript }
}

/// The output file has the text that Hermes judged and sent, unless the answer itself holds the heading it is split at.
fn response(draft: &mut Draft, kind: Kind) -> Option<Response> {
    let answer = draft.session.as_mut().and_then(|session| Some((session.answer.take()?, &session.file)));
    let cut = answer.as_ref().is_some_and(|(answer, _)| answer.cut);
    let ambiguous = |output: &Output| {
        !output.document.framed && answer.as_ref().is_some_and(|(answer, _)| answer.text.contains("## Response\n"))
    };
    let (text, unmasked, origin) = match &mut draft.output {
        Some((output, _)) if output.document.ending == Ending::Answered && !ambiguous(output) => {
            let origin = output.origin(output.document.line);
            (std::mem::take(&mut output.document.text), output.document.unmasked.take(), origin)
        }
        _ => answer
            .map(|(answer, file)| (answer.text, answer.unmasked, Origin::row(file, tables::MESSAGES, answer.row)))?,
    };
    let defect = if kind == Kind::Agent { markers::defect(&text).or(cut.then_some(Defect::CutOff)) } else { None };
    Some(Response { text, origin, defect, unmasked })
}

fn era(draft: &Draft) -> Era {
    let document = draft.output.as_ref().map(|(output, _)| &output.document);
    let is_recent = document.is_some_and(|document| document.framed || document.prompt.offers_failure);
    match (&draft.execution, &draft.session) {
        _ if is_recent || draft.usage.is_some() => Era::Loose,
        (Some(row), _) if row.delivery_outcome.is_some() => Era::Loose,
        (Some(_), _) => Era::Exact,
        (None, Some(session)) if session.old_schema => Era::Anywhere,
        _ => Era::Unknown,
    }
}

/// A record of what was sent outranks any rule about markers.
fn decide_silence(run: &mut Run, draft: &Draft, job: &Setting) {
    let sent = matches!(run.delivery, Delivery::Delivered | Delivery::Failed | Delivery::Queued);
    let withheld = draft.line(LogEvent::Silent).is_some()
        || (run.delivery == Delivery::Suppressed && job.has_targets == Some(true));
    let recorded = (sent || withheld).then_some(!sent).or(draft.usage.as_ref().and_then(|usage| usage.silent));
    let Some(response) = &mut run.response else {
        run.silence = match draft.output.as_ref().map(|(output, _)| output.document.ending) {
            Some(Ending::NoOutput) => Some(Silence::NoOutput),
            Some(Ending::Gate) => Some(Silence::Gate),
            _ if run.wording.end_reason.as_deref() == Some("cron_suppressed") => Some(Silence::Gate),
            _ if recorded != Some(true) => None,
            _ if run.kind == Kind::Script => Some(Silence::NoOutput),
            _ => Some(Silence::Marker),
        };
        return;
    };
    let Some(marker) = Marker::of(&response.text) else {
        run.silence = (run.kind == Kind::Script && response.text.is_empty()).then_some(Silence::NoOutput);
        return;
    };
    if recorded.unwrap_or_else(|| marker.silences(&response.text, era(draft))) {
        run.silence = Some(if marker == Marker::Quoted { Silence::QuotedMarker } else { Silence::Marker });
    } else if marker != Marker::Quoted && job.has_targets != Some(false) {
        response.defect.get_or_insert(Defect::LeakedMarker);
    }
}
