//! Checks on one run.

mod delivery_failed;
mod keyword_hit;
mod no_answer;
mod run_failed;
mod run_interrupted;

/// What every such check uses.
mod prelude {
    pub(crate) use crate::checks::{Check, Class, Effect, Fault, Hit, Need, Rule, RunView, Words, declare};
    pub use crate::text::excerpt;
}
