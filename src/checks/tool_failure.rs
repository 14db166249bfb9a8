//! Tells a tool failure that was made up for from one that was not.

use crate::checks::RunView;
use crate::history::{CallOutcome, Role, ToolCall};
use crate::prose::figures;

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
        let counts = |call: &ToolCall| self.is_a_fault(call) && role_in_failing(call) != Role::Bookkeeping;
        let faults: Vec<usize> = (0..calls.len()).filter(|index| counts(&calls[*index])).collect();
        if faults.is_empty() {
            return None;
        }
        let outward = [Role::Fetch, Role::Act];
        let main_fault = faults.iter().find(|index| outward.contains(&calls[**index].role));
        let asides = main_fault.map(|index| self.asides(*index)).unwrap_or_default();
        // A result that is lost, or an error that was expected, may have been as good as any.
        let any_served_but = |asides: &[Role], calls: &[ToolCall], roles: &[Role]| {
            let role = |call: &ToolCall| match call.role {
                Role::Report if asides.contains(&Role::Report) => Role::Write,
                role if asides.contains(&role) => Role::Bookkeeping,
                role => role.broadly(),
            };
            calls.iter().any(|call| roles.contains(&role(call)) && !self.is_a_fault(call))
        };
        let nothing_gained = !any_served_but(&asides, calls, &outward);
        let is_barren = nothing_gained && !any_served_but(&asides, calls, &[Role::Inspect]);
        let stands = |index: &usize| {
            let (call, later) = (&calls[*index], &calls[index + 1..]);
            // One aside may well make up for another.
            let asides = if outward.contains(&call.role) { &asides[..] } else { &[] };
            let any_served = |calls: &[ToolCall], roles: &[Role]| any_served_but(asides, calls, roles);
            let worked_before = calls[..*index].iter().any(|earlier| {
                earlier.worked() && (&earlier.asked.tool, earlier.asked.digest) == (&call.asked.tool, call.asked.digest)
            });
            let is_created = || {
                later
                    .iter()
                    .any(|next| next.role == Role::Write && next.worked() && next.asked.subject == call.asked.subject)
            };
            !worked_before
                && match role_in_failing(call) {
                    // One dead link among live ones is how the web is.
                    Role::Fetch => !any_served(calls, &[Role::Fetch]) && !any_served(later, &[Role::Act]),
                    Role::Act => {
                        !any_served(later, &outward)
                            && (nothing_gained || !any_served(later, &[Role::Write]))
                            && !is_worked_around(call, later)
                    }
                    Role::Write => !any_served(later, &[Role::Write, Role::Act]),
                    Role::Inspect => is_barren && !is_created(),
                    _ => false,
                }
        };
        let standing: Vec<&ToolCall> =
            faults.iter().filter(|index| stands(index)).map(|index| &calls[*index]).collect();
        // The first failure of the real work is the cause; what follows is mostly the agent probing.
        let call = standing.iter().find(|call| outward.contains(&call.role.broadly())).or(standing.first())?;
        let is_total = is_barren && (call.role != Role::Write || !any_served_but(&[], calls, &[Role::Write]));
        Some(ToolFailure { call, failures: faults.len(), is_total, nothing_gained })
    }

    /// The roles that, in this run, only look into a failed fetch or program, prepare for it, or report in spite of it.
    fn asides(&self, fault: usize) -> Vec<Role> {
        const WAYS_TO_SEND: [&str; 6] = ["send", "notif", "post", "hook", "mail", "git"];
        let calls = self.run.calls();
        let failed = &calls[fault];
        let any_worked = |role: Role| calls.iter().any(|call| call.role == role && !self.is_a_fault(call));
        let looking_is_its_work = || {
            self.is_a_watcher
                || calls[..fault].iter().any(|call| matches!(call.role, Role::Probe | Role::Measure))
                || self.run.text().is_some_and(|text| figures::numbers(text).nth(1).is_some())
        };
        let has_something_to_report = || {
            let aim = format!("{} {}", failed.asked.tool, failed.asked.subject).to_lowercase();
            any_worked(Role::Fetch)
                || any_worked(Role::Act)
                || any_worked(Role::Inspect)
                || self.run.prelude().is_some_and(|prelude| prelude.fed)
                || (failed.role == Role::Act && WAYS_TO_SEND.iter().any(|way| aim.contains(way)))
        };
        // A page that is slow to load may be there all the same.
        let may_have_a_page = || {
            any_worked(Role::Fetch)
                || failed.role != Role::Fetch
                || failed.error.as_deref().is_some_and(|error| error.to_lowercase().contains("time"))
        };
        let is_an_aside = |role: &Role| match role {
            Role::Probe | Role::Measure => !looking_is_its_work(),
            Role::Report => !has_something_to_report(),
            Role::Browse => !may_have_a_page(),
            _ => true,
        };
        let minor = [Role::SetUp, Role::Probe, Role::Measure, Role::Report, Role::Browse];
        minor.into_iter().filter(|role| calls.iter().any(|call| call.role == *role)).filter(is_an_aside).collect()
    }
}

/// Listing a folder is mere bookkeeping, until the storage under it fails.
fn role_in_failing(call: &ToolCall) -> Role {
    const DEAD_STORAGE: [&str; 4] =
        ["Input/output error", "Stale file handle", "Transport endpoint is not connected", "Host is down"];
    let error = call.error.as_deref().unwrap_or_default();
    match call.role {
        Role::Bookkeeping if DEAD_STORAGE.iter().any(|sign| error.contains(sign)) => Role::Inspect,
        role => role.broadly(),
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
                cut.asked
                    .subject
                    .split(|c: char| !c.is_alphanumeric())
                    .filter(|word| word.len() > 3 && !matches!(*word, "curl" | "http" | "https"))
            };
            let goes_back = |later: &ToolCall| {
                later.role == Role::Inspect
                    || later.asked.subject.is_empty()
                    || later.reads_saved_result
                    || names().any(|name| later.asked.subject.contains(name))
            };
            let mut later = calls[index + 1..].iter().filter(|later| {
                later.worked() && !later.truncated && !matches!(later.role, Role::Write | Role::Bookkeeping)
            });
            cut.truncated && cut.role != Role::Bookkeeping && !later.any(goes_back)
        };
        calls.iter().enumerate().filter(|(_, call)| call.truncated).find(is_unread).map(|(_, call)| call)
    }
}
