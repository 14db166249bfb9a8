//! Finds the failed call that cost a run its work.

use super::successes::{Successes, role_in_failing};
use super::wording::asks_for_a_lookup;
use super::{OUTWARD, asides, optional};
use crate::checks::errors::gist;
use crate::checks::{Doubt, RunView};
use crate::history::{CallOutcome, Role, ToolCall};
use crate::say::say;
use crate::text::excerpt;

pub struct ToolFailure<'a> {
    /// The failure that tells most.
    pub call: &'a ToolCall,
    /// Every fault that is neither made up for nor optional, in order.
    pub costly: Vec<&'a ToolCall>,
    /// How many calls failed, bookkeeping aside.
    pub failures: usize,
    /// No call fetched, read or did anything.
    pub is_total: bool,
    /// Nothing came from outside and no program ran; at most, local files were read.
    pub nothing_gained: bool,
}

/// The faults of a run that nothing made up for.
struct OpenFaults<'a> {
    costly: Vec<&'a ToolCall>,
    optional: Vec<&'a ToolCall>,
    /// With those that were made up for.
    all: usize,
    successes: Successes<'a>,
}

impl<'a> RunView<'a> {
    /// A failure that the config does not expect.
    pub fn is_a_fault(&self, call: &ToolCall) -> bool {
        if call.outcome == CallOutcome::NoToolWorked {
            // A sub-agent needs no tool to translate or to sum up. A batch of them has no one goal.
            let task = if call.asked.subject.is_empty() { &*self.job.prompt } else { &*call.asked.subject };
            return asks_for_a_lookup(task);
        }
        call.failed() && !call.error.as_deref().is_some_and(|error| self.is_an_expected_error(error))
    }

    fn is_an_expected_error(&self, error: &str) -> bool {
        self.rules.expected_tool_errors.iter().any(|pattern| pattern.0.is_match(error))
    }

    pub fn tool_failure(&self) -> Option<ToolFailure<'a>> {
        let OpenFaults { costly, all, successes, .. } = self.open_faults()?;
        // The first failure of the real work is the cause; what follows is mostly the agent probing.
        let first_outward = costly.iter().find(|call| OUTWARD.contains(&call.role.broadly()));
        let first = *first_outward.or(costly.first())?;
        // If sub-agents did set out later, a call that was refused before that is not why they brought nothing.
        let mut of_that_tool = costly.iter().copied().filter(|call| call.asked.tool == first.asked.tool);
        let call = of_that_tool.find(|call| call.outcome == CallOutcome::NoToolWorked).unwrap_or(first);
        let wrote_after_all = call.role == Role::Write && successes.wrote_anything();
        Some(ToolFailure {
            call,
            costly,
            failures: all,
            is_total: successes.fetched_ran_and_read_nothing() && !wrote_after_all,
            nothing_gained: successes.fetched_and_ran_nothing(),
        })
    }

    /// That a call was optional is our guess, so its failure is offered for review.
    pub fn doubt_about_a_call(&self) -> Option<Doubt> {
        let call = *self.open_faults()?.optional.first()?;
        let transcript = self.run.transcript.as_ref()?;
        let reason = say!(
            en: "A call failed that the job does not seem to need: {label} → {error}",
            zh: "一次看起来并非必需的调用失败了：{label} → {error}",
            label = call.label(),
            error = excerpt(gist(call.error.as_deref().unwrap_or_default()), 160),
        );
        Some(Doubt { reason, evidence: transcript.quote(call).into() })
    }

    /// `None` if no call failed.
    fn open_faults(&self) -> Option<OpenFaults<'a>> {
        let numbered = self.run.calls().iter().enumerate();
        let faults: Vec<(usize, &ToolCall)> =
            numbered.filter(|(_, call)| self.is_a_fault(call) && role_in_failing(call) != Role::Bookkeeping).collect();
        if faults.is_empty() {
            return None;
        }
        let asides = match faults.iter().find(|(_, call)| OUTWARD.contains(&call.role)) {
            Some((place, _)) => asides::roles_beside(self, *place),
            None => Vec::new(),
        };
        let successes = Successes::of(self, &asides);
        let mut open = OpenFaults { costly: Vec::new(), optional: Vec::new(), all: faults.len(), successes };
        for (place, call) in faults {
            if open.successes.make_up_for(call, place) {
                continue;
            }
            if optional::is_optional(self, call, place, &open.successes) {
                open.optional.push(call);
            } else {
                open.costly.push(call);
            }
        }
        Some(open)
    }
}
