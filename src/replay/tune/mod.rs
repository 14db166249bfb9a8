//! Tries many settings of one rule. It chooses on the earlier history and reports on the later, which it has not seen.

mod cadence;
mod choice;
mod grid;
mod sweep;
mod trial;

pub use cadence::Cadence;
pub use grid::{Axis, first_values};
pub use sweep::{Advice, FEWEST_INCIDENTS, FEWEST_RUNS, Group, Refusal, Tuning, sweep};
pub use trial::{Outcome, Trial};
