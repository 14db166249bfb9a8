//! Tells which calls only look into a failure, prepare for the work, or report in spite of it.

use std::sync::LazyLock;

use regex::Regex;

use super::wording::only_looks;
use crate::checks::RunView;
use crate::config::JobRole;
use crate::history::{Role, ToolCall};
use crate::prose::figures;
use crate::text::built_in;

/// Whole words: `postgres` and `github` send nothing.
static WAY_TO_SEND: LazyLock<Regex> = LazyLock::new(|| {
    built_in(r"(?i)(?:^|[^a-z])(?:send[a-z]*|notif[a-z]*|post|postmessage|(?:web)?hooks?|[eg]?mailx?|git)(?:[^a-z]|$)")
});
static TIMED_OUT: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?i)timed?[ _-]?out"));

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
    if any_without_fault(view, &[Role::Fetch, Role::Act, Role::Inspect]) {
        return true;
    }
    if view.run.prelude().is_some_and(|prelude| prelude.fed) {
        return true;
    }
    // One way to send may replace another.
    let aim = format!("{} {}", failed.asked.tool, failed.asked.subject);
    failed.role == Role::Act && WAY_TO_SEND.is_match(&aim)
}

/// A backup is done once it has pushed, whatever fails after that.
fn reporting_was_its_work(view: &RunView, before_the_failure: &[ToolCall], failed: &ToolCall) -> bool {
    let has_reported = before_the_failure.iter().any(|call| call.role == Role::Report && call.worked());
    has_reported && (view.role == JobRole::Action || only_looks(failed))
}

fn may_have_a_page(view: &RunView, failed: &ToolCall) -> bool {
    if failed.role != Role::Fetch || any_without_fault(view, &[Role::Fetch]) {
        return true;
    }
    // A page that is slow to load may be there all the same.
    failed.error.as_deref().is_some_and(|error| TIMED_OUT.is_match(error))
}

fn any_without_fault(view: &RunView, roles: &[Role]) -> bool {
    view.run.calls().iter().any(|call| roles.contains(&call.role) && !view.is_a_fault(call))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_only_holds_a_way_to_send_is_none() {
        for command in ["git push", "curl -X POST https://example.com", "python3 send_report.py", "curl $WEBHOOK_URL"] {
            assert!(WAY_TO_SEND.is_match(command), "{command}");
        }
        for command in ["pg_dump -U postgres", "python3 github_stars.py", "python3 digits.py"] {
            assert!(!WAY_TO_SEND.is_match(command), "{command}");
        }
        assert!(TIMED_OUT.is_match("Navigation timed out") && !TIMED_OUT.is_match("RuntimeError: no browser"));
    }
}
