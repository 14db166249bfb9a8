//! Tells a failed call that the job did not need, though nothing made up for it.

use super::successes::Successes;
use super::wording::{hands_over_a_result, is_about_notes, is_named_in, only_looks};
use crate::checks::RunView;
use crate::config::JobRole;
use crate::history::{CallOutcome, Delivery, Role, ToolCall};

pub fn is_optional(view: &RunView, call: &ToolCall, place: usize, successes: &Successes) -> bool {
    if is_a_second_send(view, call, successes) || is_on_its_own_notes(view, call) {
        return true;
    }
    if is_named_in(&view.job.prompt, call) || hands_over_a_result(call) || call.role == Role::Write {
        return false;
    }
    if successes.fetched_and_ran_nothing() {
        // A reminder needs no tool, so it cannot miss one.
        let has_reminded = view.role == JobRole::Reminder && view.run.silence.is_none();
        return has_reminded && call.outcome == CallOutcome::NoSuchTool;
    }
    // Other work was done, and this only looked at it, or came after its result had gone out.
    only_looks(call) || successes.handed_over_before(place)
}

/// The agent tried to send a message itself, where the scheduler sends its answer anyway.
fn is_a_second_send(view: &RunView, call: &ToolCall, successes: &Successes) -> bool {
    // With a subject it is a commit, a push or an attachment, which the answer does not replace.
    let is_a_message = call.role == Role::Report && call.asked.subject.is_empty();
    if !is_a_message || view.run.silence.is_some() {
        return false;
    }
    match view.run.delivery {
        Delivery::Delivered => view.role == JobRole::Reminder || !successes.fetched_ran_and_read_nothing(),
        Delivery::Unknown => !successes.fetched_and_ran_nothing(),
        _ => false,
    }
}

/// Agents read and keep notes of their own beside any task, and a day's notes often do not exist yet.
fn is_on_its_own_notes(view: &RunView, call: &ToolCall) -> bool {
    let are_notes_the_task = is_about_notes(&view.job.name) || is_about_notes(&view.job.prompt);
    matches!(call.role, Role::Inspect | Role::Write) && is_about_notes(&call.asked.subject) && !are_notes_the_task
}
