//! Checks on one run.
//!
//! Each returns at most one `Hit`, whose `Effect` says what it does to the verdict and whose `Fault` ties it to like
//! runs. A `Habit` is the job's earlier runs. `iteration_limit.rs` is the shortest example: it sees that the turns ran
//! out, and degrades the run.

mod admitted_failure;
mod cut_off;
mod delivery_failed;
mod delivery_stuck;
mod error_as_answer;
mod expectation_failed;
mod hollow_output;
mod iteration_limit;
mod keyword_hit;
mod leaked_marker;
mod misdiagnosed;
mod no_answer;
mod no_work;
mod partial_work;
mod retry_storm;
mod run_failed;
mod run_interrupted;
mod script_error;
mod slow_run;
mod stale_output;
mod stores_disagree;
mod swallowed_report;
mod tool_missing;
mod tools_failed;
mod truncated_output;

pub use expectation_failed::unmet;
pub use keyword_hit::CHECK as KEYWORD_HIT;

/// What every such check uses.
mod prelude {
    pub(crate) use crate::checks::{Check, Class, Effect, Fault, Gives, Hit, Need, Rule, RunView, declare};
    pub(crate) use crate::say::{Words, say};
    pub use crate::text::excerpt;
}
