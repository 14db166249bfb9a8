//! Tries many settings of one rule. It chooses on the earlier history and reports on the later, which it has not seen.
//!
//! - An *axis* is a key with the values to try, and a *setting* is the rule with one value of each axis.
//! - A *trial* is how one setting did. The *frontier* holds the trials that catch more than any that is as quiet.
//! - *Peers* are the jobs of one *cadence*, which may want a setting of their own.
//!
//! `for=1..3` and `recover=1,2` are two axes and six settings. If `for = 2` catches as much as `for = 1` with fewer
//! notices, it is on the frontier and `for = 1` is not.

mod cadence;
mod choice;
mod grid;
mod sweep;
mod trial;

pub use cadence::{Cadence, narrowed};
pub use grid::{Axis, first_values};
pub use sweep::{Advice, FEWEST_INCIDENTS, FEWEST_RUNS, Group, Refusal, Tuning, sweep};
pub use trial::{Outcome, Trial};
