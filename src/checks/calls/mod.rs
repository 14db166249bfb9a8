//! Weighs a run's tool calls: did one that went wrong cost what the job exists for?
//!
//! - A call's *role* is what it is for: it fetches, acts (runs a program), inspects or writes a file, or is bookkeeping.
//!   `Role` has finer ones too, such as a probe, and `Role::broadly` gives the nearest of these five.
//! - A *fault* is a call that failed with an error that the config does not expect.
//! - A fault is *made up for* when other calls did its work, such as a retry. `successes` tells.
//! - An *aside* is a call that worked but is not the work, such as a `ping` after a failed download. It makes up for
//!   nothing. `asides` tells.
//! - A fault is *optional* when the job did not need that call. It gives only a doubt. `optional` tells.
//! - The run's `ToolFailure` is the most telling of the faults that are left.
//!
//! For example, a backup job runs `git push`, which is rejected; `git push` again, which works; and `gh repo view`,
//! which is not installed. The first fault is made up for and the second is optional, so there is no `ToolFailure`.

mod asides;
mod cut_results;
mod failure;
mod optional;
mod successes;
mod wording;

use crate::history::Role;

/// The roles of calls that bring something from outside, or run a program.
const OUTWARD: [Role; 2] = [Role::Fetch, Role::Act];

pub use failure::ToolFailure;
pub use wording::{asks_for_a_lookup, is_named_in};
