//! Tells which calls only look into a failure, prepare for the work, or report in spite of it.

use super::wording::only_looks;
use crate::checks::RunView;
use crate::config::JobRole;
use crate::history::{Role, ToolCall};
use crate::prose::figures;

const WAYS_TO_SEND: [&str; 6] = ["send", "notif", "post", "hook", "mail", "git"];

/// The roles that are asides in this run, whose first fetch or program failed at `place`.
pub fn roles_beside(view: &RunView, place: usize) -> Vec<Role> {
    let (before, [failed, ..]) = view.run.calls().split_at(place) else { return Vec::new() };
    let mut asides = vec![Role::SetUp];
    if !looking_is_its_work(view, before) {
        asides.extend([Role::Probe, Role::Measure]);
    }
    if !has_something_to_report(view, failed) && !reporting_was_its_work(view, before, failed) {
        asides.push(Role::Report);
    }
    if !may_have_a_page(view, failed) {
        asides.push(Role::Browse);
    }
    asides
}

fn looking_is_its_work(view: &RunView, before_the_failure: &[ToolCall]) -> bool {
    if view.is_a_watcher || before_the_failure.iter().any(|call| matches!(call.role, Role::Probe | Role::Measure)) {
        return true;
    }
    // Two figures in the answer show that it measured something.
    view.run.text().is_some_and(|text| figures::numbers(text).nth(1).is_some())
}

fn has_something_to_report(view: &RunView, failed: &ToolCall) -> bool {
    if any_served(view, &[Role::Fetch, Role::Act, Role::Inspect]) {
        return true;
    }
    if view.run.prelude().is_some_and(|prelude| prelude.fed) {
        return true;
    }
    // One way to send may replace another.
    let aim = format!("{} {}", failed.asked.tool, failed.asked.subject).to_lowercase();
    failed.role == Role::Act && WAYS_TO_SEND.iter().any(|way| aim.contains(way))
}

/// A backup is done once it has pushed, whatever fails after that.
fn reporting_was_its_work(view: &RunView, before_the_failure: &[ToolCall], failed: &ToolCall) -> bool {
    let has_reported = before_the_failure.iter().any(|call| call.role == Role::Report && call.worked());
    has_reported && (view.role == JobRole::Action || only_looks(failed))
}

fn may_have_a_page(view: &RunView, failed: &ToolCall) -> bool {
    if failed.role != Role::Fetch || any_served(view, &[Role::Fetch]) {
        return true;
    }
    // A page that is slow to load may be there all the same.
    failed.error.as_deref().is_some_and(|error| error.to_lowercase().contains("time"))
}

fn any_served(view: &RunView, roles: &[Role]) -> bool {
    view.run.calls().iter().any(|call| roles.contains(&call.role) && !view.is_a_fault(call))
}
