//! Tells a tool failure that was made up for from one that was not.

use crate::checks::RunView;
use crate::history::{CallOutcome, Role, ToolCall};

pub struct ToolFailure<'a> {
    /// The failure that tells most.
    pub call: &'a ToolCall,
    /// How many calls failed, bookkeeping aside.
    pub failures: usize,
    /// No call fetched, read or did anything.
    pub is_total: bool,
    /// Nothing came from outside and no program ran; at most, local files were read.
    pub nothing_gained: bool,
}

impl<'a> RunView<'a> {
    /// A failure that the config does not expect.
    pub fn is_a_fault(&self, call: &ToolCall) -> bool {
        let is_expected = |error: &str| self.rules.expected_tool_errors.iter().any(|pattern| pattern.0.is_match(error));
        call.failed() && !call.error.as_deref().is_some_and(is_expected)
    }

    /// The failure that nothing made up for, if there is one.
    pub fn tool_failure(&self) -> Option<ToolFailure<'a>> {
        let calls = self.run.calls();
        let counts = |call: &ToolCall| (call.role != Role::Bookkeeping) && self.is_a_fault(call);
        let faults: Vec<usize> = (0..calls.len()).filter(|index| counts(&calls[*index])).collect();
        // A result that is lost, or an error that was expected, may have been as good as any.
        let served = |call: &ToolCall, roles: &[Role]| roles.contains(&call.role) && !self.is_a_fault(call);
        let any_served = |calls: &[ToolCall], roles: &[Role]| calls.iter().any(|call| served(call, roles));
        let outward = [Role::Fetch, Role::Act];
        let nothing_gained = !faults.is_empty() && !any_served(calls, &outward);
        let is_barren = nothing_gained && !any_served(calls, &[Role::Inspect]);
        let stands = |index: &usize| {
            let (call, later) = (&calls[*index], &calls[index + 1..]);
            let worked_before = calls[..*index]
                .iter()
                .any(|earlier| earlier.worked() && (&earlier.tool, earlier.digest) == (&call.tool, call.digest));
            let is_created =
                || later.iter().any(|next| next.role == Role::Write && next.worked() && next.subject == call.subject);
            !worked_before
                && match call.role {
                    // One dead link among live ones is how the web is.
                    Role::Fetch => !any_served(calls, &[Role::Fetch]) && !any_served(later, &[Role::Act]),
                    Role::Act => {
                        !any_served(later, &outward)
                            && (nothing_gained || !any_served(later, &[Role::Write]))
                            && !is_worked_around(call, later)
                    }
                    Role::Write => !any_served(later, &[Role::Write, Role::Act]),
                    Role::Inspect => is_barren && !is_created(),
                    Role::Bookkeeping => false,
                }
        };
        let standing: Vec<&ToolCall> =
            faults.iter().filter(|index| stands(index)).map(|index| &calls[*index]).collect();
        // The first failure of the real work is the cause; what follows is mostly the agent probing.
        let call = standing.iter().find(|call| outward.contains(&call.role)).or(standing.first())?;
        let is_total = is_barren && (call.role != Role::Write || !any_served(calls, &[Role::Write]));
        Some(ToolFailure { call, failures: faults.len(), is_total, nothing_gained })
    }
}

/// A command that was refused, and whose data the agent then read for itself.
fn is_worked_around(call: &ToolCall, later: &[ToolCall]) -> bool {
    matches!(call.outcome, CallOutcome::Blocked | CallOutcome::NoSuchTool)
        && later.iter().any(|next| next.role == Role::Inspect && next.worked())
}

impl<'a> RunView<'a> {
    /// A result that was cut, and that no later call went back to.
    pub fn unread_cut(&self) -> Option<&'a ToolCall> {
        let calls = self.run.calls();
        let is_unread = |(index, cut): &(usize, &ToolCall)| {
            // Reading a saved copy, or running code, is going back; so is the same tool aimed at much the same.
            let names = || {
                cut.subject
                    .split(|c: char| !c.is_alphanumeric())
                    .filter(|word| word.len() > 3 && !matches!(*word, "curl" | "http" | "https"))
            };
            let goes_back = |later: &ToolCall| {
                later.role == Role::Inspect
                    || later.subject.is_empty()
                    || later.subject.contains("results/")
                    || names().any(|name| later.subject.contains(name))
            };
            let mut later = calls[index + 1..].iter().filter(|later| {
                later.worked() && !later.truncated && !matches!(later.role, Role::Write | Role::Bookkeeping)
            });
            cut.truncated && cut.role != Role::Bookkeeping && !later.any(goes_back)
        };
        calls.iter().enumerate().filter(|(_, call)| call.truncated).find(is_unread).map(|(_, call)| call)
    }
}
