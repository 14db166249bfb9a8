//! Hands a run's steps to the reducer, and gives the run its calls and its answer.

use std::rc::Rc;

use arcstr::ArcStr;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::step::{Step, StepEvent, TextEnding};
use super::tools;
use crate::history::{Defect, Kind, Origin, Outcome, Response, Role, Run, Silence, ToolCall};
use crate::source::reading::Reading;
use crate::source::silence::asks_for_silence;
use crate::source::transcript::{
    CallId, CallRequest, Conversation, FinalAnswer, MessageContent, ParsedCall, TranscriptMessage,
};

/// `file` holds the steps, each on its line.
pub fn attach(run: &mut Run, steps: &[Step], file: &ArcStr, reading: Reading) {
    let mut conversation = Conversation::new(tools::role);
    conversation.add(messages(steps, reading), None, reading);
    // Several steps may share a line, so the reducer knew each by its place in the list.
    let step_at = |row: i64| steps.get(row as usize);
    let line_of = |row: i64| step_at(row).map_or(0, |step| step.line);

    run.kind = Kind::Agent;
    run.transcript = conversation.transcript(file);
    if let Some(transcript) = &mut run.transcript {
        transcript.last_row = line_of(transcript.last_row) as i64;
        for call in &mut transcript.calls {
            call.delegated = step_at(call.row).is_some_and(|step| step.by_subagent);
            call.reads_saved_result = call.asked.subject.contains("/tool-results/");
            call.row = line_of(call.row) as i64;
        }
        look_through_subagents(&mut transcript.calls);
    }
    if let Some(row) = conversation.turn_limit_row {
        run.details_mut().turn_limit = Some(Box::new(Origin::line(file, line_of(row)).quote("error_max_turns")));
    }
    match conversation.answer {
        Some(answer) => {
            let origin = Origin::line(file, line_of(answer.row));
            set_answer(run, answer, origin);
        }
        // An empty cell of the table says less than a transcript that stops.
        None if run.text().is_none_or(str::is_empty) => (run.response, run.silence) = (None, None),
        None => {}
    }
}

fn messages(steps: &[Step], reading: Reading) -> Vec<TranscriptMessage> {
    let mut shell_calls = FxHashSet::default();
    let mut messages = Vec::with_capacity(steps.len());
    for (row, step) in (0..).zip(steps) {
        let said = match &step.event {
            StepEvent::Prompt { .. } => MessageContent::Notice,
            StepEvent::Call { id, tool, subject, digest } => {
                if tools::is_a_shell(tool) {
                    shell_calls.insert(id);
                }
                let arguments = json!({"command": subject, "digest": digest}).to_string();
                let call = Rc::new(ParsedCall::new(tool, &arguments, tools::role, reading));
                MessageContent::Calls(vec![CallRequest { id: CallId::of(id.as_bytes()), call }])
            }
            StepEvent::Result { id, failed, refused, truncated, error } => {
                let mut result = tools::outcome(*failed, *refused, error, shell_calls.contains(id));
                result.truncated = *truncated;
                MessageContent::Result { call_id: CallId::of(id.as_bytes()), tool: None, result }
            }
            StepEvent::Text { text, ending } => {
                let (text, unmasked) = reading.keep_response(text);
                let cut = *ending == TextEnding::Cut;
                MessageContent::Text(FinalAnswer {
                    text,
                    unmasked,
                    row,
                    cut,
                    failed_turn: *ending == TextEnding::RuntimeError,
                })
            }
            StepEvent::TurnLimit => MessageContent::TurnLimit,
        };
        messages.push(TranscriptMessage { id: row, at: None, compacted: false, said });
    }
    messages
}

/// Where a sub-agent's own calls are on record, they show the work, and the call that started it shows none.
fn look_through_subagents(calls: &mut [ToolCall]) {
    if !calls.iter().any(|call| call.delegated) {
        return;
    }
    for call in calls.iter_mut().filter(|call| call.worked() && tools::starts_a_subagent(&call.asked.tool)) {
        call.role = Role::Bookkeeping;
    }
}

fn set_answer(run: &mut Run, FinalAnswer { text, unmasked, cut, failed_turn, .. }: FinalAnswer, origin: Origin) {
    let defect = if failed_turn {
        Some(Defect::RuntimeError)
    } else if text.is_empty() {
        Some(Defect::Placeholder)
    } else {
        cut.then_some(Defect::CutOff)
    };
    if failed_turn && run.outcome == Outcome::Failure && run.error().is_none() {
        run.details_mut().error = Some(Box::new(origin.quote(&*text)));
    }
    let is_silent = run.outcome == Outcome::Success && asks_for_silence(&text);
    run.silence = is_silent.then_some(Silence::Marker);
    run.response = Some(Response { text, origin, defect, unmasked });
}
