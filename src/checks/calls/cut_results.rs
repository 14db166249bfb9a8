//! Finds a result that the agent needed whole, and saw only a part of.

use super::wording::{is_aimed_alike, prints_only_progress};
use crate::checks::RunView;
use crate::history::{Role, ToolCall};

/// How many later calls are searched for one that goes back to a cut result by name.
const CALLS_SEARCHED: usize = 200;

impl<'a> RunView<'a> {
    /// The first result that holds data, was cut, and that no later call went back to.
    pub fn unread_cut(&self) -> Option<&'a ToolCall> {
        let mut unread = None;
        // The whole results that came after the call in hand, the nearest last.
        let mut later: Vec<&ToolCall> = Vec::new();
        for call in self.run.calls().iter().rev().filter(|call| call.role != Role::Bookkeeping) {
            if call.truncated {
                let is_read_again = later.iter().rev().take(CALLS_SEARCHED).any(|later| is_aimed_alike(call, later));
                if !is_read_again && !prints_only_progress(call) {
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
