//! What went well in a run, and which faults that makes up for.

use rustc_hash::FxHashMap;

use super::OUTWARD;
use super::wording::hands_over_a_result;
use crate::checks::RunView;
use crate::history::{CallOutcome, Role, ToolCall};

/// Gathered in one pass, since an agent that is caught in a loop makes thousands of calls. A call's *place* is its
/// number in the run, from 0.
#[derive(Default)]
pub struct Successes<'a> {
    with_asides: LastWithoutFault,
    without_asides: LastWithoutFault,
    /// By tool and arguments: the first call that worked.
    first_worked: FxHashMap<(&'a str, u32), usize>,
    /// By file: the last call that wrote it.
    last_written: FxHashMap<&'a str, usize>,
    last_read: Option<usize>,
    /// The first call that pushed, sent or published something.
    first_handed_over: Option<usize>,
}

impl<'a> Successes<'a> {
    pub fn of(view: &RunView<'a>, asides: &[Role]) -> Successes<'a> {
        let mut successes = Successes::default();
        for (place, call) in view.run.calls().iter().enumerate() {
            // A result that is lost, or an error that was expected, may have been as good as any.
            if !view.is_a_fault(call) {
                successes.with_asides.note(call.role.broadly(), place);
                successes.without_asides.note(role_beside(asides, call.role), place);
            }
            if call.worked() {
                successes.note_worked(call, place);
            }
        }
        successes
    }

    fn note_worked(&mut self, call: &'a ToolCall, place: usize) {
        self.first_worked.entry((&call.asked.tool, call.asked.digest)).or_insert(place);
        if call.role == Role::Write {
            self.last_written.insert(&call.asked.subject, place);
        }
        if call.role == Role::Inspect {
            self.last_read = Some(place);
        }
        if self.first_handed_over.is_none() && hands_over_a_result(call) {
            self.first_handed_over = Some(place);
        }
    }

    pub fn fetched_and_ran_nothing(&self) -> bool {
        !self.without_asides.any(&OUTWARD)
    }

    pub fn fetched_ran_and_read_nothing(&self) -> bool {
        self.fetched_and_ran_nothing() && !self.without_asides.any(&[Role::Inspect])
    }

    pub fn wrote_anything(&self) -> bool {
        self.with_asides.any(&[Role::Write])
    }

    pub fn handed_over_before(&self, place: usize) -> bool {
        self.first_handed_over.is_some_and(|first| first < place)
    }

    /// Whether they make up for the fault at `place`.
    pub fn make_up_for(&self, call: &ToolCall, place: usize) -> bool {
        // The very same call has already given its result. A later retry is found below, by its role.
        let first_worked = self.first_worked.get(&(&*call.asked.tool, call.asked.digest));
        if first_worked.is_some_and(|first| *first < place) {
            return true;
        }
        // An aside cannot replace the work, but may replace another aside. So this goes by the exact role.
        let usable = if OUTWARD.contains(&call.role) { &self.without_asides } else { &self.with_asides };
        match role_in_failing(call) {
            // One dead link among live ones is how the web is.
            Role::Fetch => usable.any(&[Role::Fetch]) || usable.any_after(place, &[Role::Act]),
            Role::Act => self.make_up_for_a_program(call, place, usable),
            Role::Write => usable.any_after(place, &[Role::Write, Role::Act]),
            Role::Inspect => {
                let is_created = self.last_written.get(&*call.asked.subject).is_some_and(|last| *last > place);
                is_created || !self.fetched_ran_and_read_nothing()
            }
            // What is left is bookkeeping, which nobody misses.
            _ => true,
        }
    }

    fn make_up_for_a_program(&self, call: &ToolCall, place: usize, usable: &LastWithoutFault) -> bool {
        if usable.any_after(place, &OUTWARD) {
            return true;
        }
        // The run got its data elsewhere, and saved it.
        if !self.fetched_and_ran_nothing() && usable.any_after(place, &[Role::Write]) {
            return true;
        }
        // The agent may read for itself the data of a command that was refused.
        let was_refused = matches!(call.outcome, CallOutcome::Blocked | CallOutcome::NoSuchTool);
        was_refused && self.last_read.is_some_and(|read| read > place)
    }
}

/// The role whose work a fault leaves undone.
pub fn role_in_failing(call: &ToolCall) -> Role {
    const DEAD_STORAGE: [&str; 4] =
        ["Input/output error", "Stale file handle", "Transport endpoint is not connected", "Host is down"];
    // A call that sent off sub-agents, none of whose tools worked, has fetched nothing.
    if call.outcome == CallOutcome::NoToolWorked {
        return Role::Fetch;
    }
    // Listing a folder is mere bookkeeping, until the storage under it fails.
    let error = call.error.as_deref().unwrap_or_default();
    if call.role == Role::Bookkeeping && DEAD_STORAGE.iter().any(|sign| error.contains(sign)) {
        return Role::Inspect;
    }
    call.role.broadly()
}

/// What a call counts as, in a run where some roles are mere asides.
fn role_beside(asides: &[Role], role: Role) -> Role {
    if !asides.contains(&role) {
        return role.broadly();
    }
    // A message about nothing is worth as much as a file about nothing: it can replace a write, but no fetch.
    if role == Role::Report { Role::Write } else { Role::Bookkeeping }
}

/// For each role, the place of the last call that was no fault.
#[derive(Default)]
struct LastWithoutFault(Vec<(Role, usize)>);

impl LastWithoutFault {
    fn note(&mut self, role: Role, place: usize) {
        self.0.retain(|(known, _)| *known != role);
        self.0.push((role, place));
    }

    fn any(&self, roles: &[Role]) -> bool {
        self.0.iter().any(|(role, _)| roles.contains(role))
    }

    fn any_after(&self, place: usize, roles: &[Role]) -> bool {
        self.0.iter().any(|(role, last)| roles.contains(role) && *last > place)
    }
}
