//! Tells a tool failure that was made up for from one that was not.

use rustc_hash::FxHashMap;

use crate::checks::RunView;
use crate::history::{CallOutcome, Role, ToolCall};
use crate::prose::figures;

/// The roles of calls that bring something from outside, or run a program.
const OUTWARD: [Role; 2] = [Role::Fetch, Role::Act];
/// How many later calls are searched for one that goes back to a cut result by name.
const CALLS_SEARCHED: usize = 200;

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
        let is_counted =
            |index: &usize| self.is_a_fault(&calls[*index]) && role_in_failing(&calls[*index]) != Role::Bookkeeping;
        let faults: Vec<usize> = (0..calls.len()).filter(is_counted).collect();
        if faults.is_empty() {
            return None;
        }
        let main_fault = faults.iter().find(|index| OUTWARD.contains(&calls[**index].role));
        let asides = main_fault.map(|index| self.asides(*index)).unwrap_or_default();
        let successes = Successes::of(self, &asides);
        let standing: Vec<&ToolCall> = faults
            .iter()
            .filter(|index| !successes.make_up_for(&calls[**index], **index))
            .map(|index| &calls[*index])
            .collect();
        // The first failure of the real work is the cause; what follows is mostly the agent probing.
        let call = standing.iter().find(|call| OUTWARD.contains(&call.role.broadly())).or(standing.first())?;
        let wrote_after_all = call.role == Role::Write && successes.of_all.any(&[Role::Write]);
        Some(ToolFailure {
            call,
            failures: faults.len(),
            is_total: successes.is_barren() && !wrote_after_all,
            nothing_gained: successes.gained_nothing(),
        })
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

/// For each role, the place of the last call that served in it.
#[derive(Default)]
struct LastServed(Vec<(Role, usize)>);

impl LastServed {
    fn note(&mut self, role: Role, index: usize) {
        self.0.retain(|(known, _)| *known != role);
        self.0.push((role, index));
    }

    fn any(&self, roles: &[Role]) -> bool {
        self.0.iter().any(|(role, _)| roles.contains(role))
    }

    fn any_after(&self, index: usize, roles: &[Role]) -> bool {
        self.0.iter().any(|(role, last)| roles.contains(role) && *last > index)
    }
}

/// What went well in a run. It is gathered once, as an agent that is caught in a loop makes thousands of calls.
#[derive(Default)]
struct Successes<'a> {
    of_all: LastServed,
    /// The same without the calls that only look into the failed work, prepare for it, or report in spite of it.
    of_the_work: LastServed,
    /// By tool and arguments: the first call that worked.
    first_worked: FxHashMap<(&'a str, u32), usize>,
    /// By file: the last call that wrote it.
    last_written: FxHashMap<&'a str, usize>,
    last_read: Option<usize>,
}

impl<'a> Successes<'a> {
    fn of(view: &RunView<'a>, asides: &[Role]) -> Successes<'a> {
        let mut successes = Successes::default();
        for (index, call) in view.run.calls().iter().enumerate() {
            // A result that is lost, or an error that was expected, may have been as good as any.
            if !view.is_a_fault(call) {
                successes.of_all.note(call.role.broadly(), index);
                successes.of_the_work.note(role_beside(asides, call.role), index);
            }
            if call.worked() {
                successes.first_worked.entry((&call.asked.tool, call.asked.digest)).or_insert(index);
                match call.role {
                    Role::Write => _ = successes.last_written.insert(&call.asked.subject, index),
                    Role::Inspect => successes.last_read = Some(index),
                    _ => {}
                }
            }
        }
        successes
    }

    fn gained_nothing(&self) -> bool {
        !self.of_the_work.any(&OUTWARD)
    }

    /// Not even a local file was read.
    fn is_barren(&self) -> bool {
        self.gained_nothing() && !self.of_the_work.any(&[Role::Inspect])
    }

    /// Whether they make up for the failed call at `index`.
    fn make_up_for(&self, call: &ToolCall, index: usize) -> bool {
        let first_worked = self.first_worked.get(&(&*call.asked.tool, call.asked.digest));
        if first_worked.is_some_and(|first| *first < index) {
            return true;
        }
        // One aside may well make up for another.
        let served = if OUTWARD.contains(&call.role) { &self.of_the_work } else { &self.of_all };
        match role_in_failing(call) {
            // One dead link among live ones is how the web is.
            Role::Fetch => served.any(&[Role::Fetch]) || served.any_after(index, &[Role::Act]),
            Role::Act => {
                // The agent may read for itself the data of a command that was refused.
                let was_refused = matches!(call.outcome, CallOutcome::Blocked | CallOutcome::NoSuchTool);
                served.any_after(index, &OUTWARD)
                    || (!self.gained_nothing() && served.any_after(index, &[Role::Write]))
                    || (was_refused && self.last_read > Some(index))
            }
            Role::Write => served.any_after(index, &[Role::Write, Role::Act]),
            Role::Inspect => {
                let is_created = self.last_written.get(&*call.asked.subject).is_some_and(|last| *last > index);
                !self.is_barren() || is_created
            }
            _ => true,
        }
    }
}

/// What a call counts as, in a run where some roles are mere asides.
fn role_beside(asides: &[Role], role: Role) -> Role {
    match role {
        _ if !asides.contains(&role) => role.broadly(),
        Role::Report => Role::Write,
        _ => Role::Bookkeeping,
    }
}

impl<'a> RunView<'a> {
    /// A result that was cut, and that no later call went back to.
    pub fn unread_cut(&self) -> Option<&'a ToolCall> {
        let mut unread = None;
        // The whole results that came after the call in hand, the nearest last.
        let mut later: Vec<&ToolCall> = Vec::new();
        for call in self.run.calls().iter().rev().filter(|call| call.role != Role::Bookkeeping) {
            if call.truncated {
                if !later.iter().rev().take(CALLS_SEARCHED).any(|later| is_aimed_alike(call, later)) {
                    unread = Some(call);
                }
            } else if call.worked() && call.role != Role::Write {
                // Reading a saved copy, or running code, may go back to any earlier result.
                if call.role == Role::Inspect || call.asked.subject.is_empty() || call.reads_saved_result {
                    break;
                }
                later.push(call);
            }
        }
        unread
    }
}

/// Whether a later call's subject holds a telling word of a cut one's.
fn is_aimed_alike(cut: &ToolCall, later: &ToolCall) -> bool {
    let words = cut.asked.subject.split(|c: char| !c.is_alphanumeric());
    let mut names = words.filter(|word| word.len() > 3 && !matches!(*word, "curl" | "http" | "https"));
    names.any(|name| later.asked.subject.contains(name))
}
