//! One `[[alert]]` rule, run over one job. The audit, `replay`, `tune` and `alert` all use it.
//!
//! Take `metric = "duration"`, `above = "60s"`, `for = 2`:
//!
//! 1. The *series* is the metric's value at each run: 20 s, 70 s, 80 s, 30 s.
//! 2. The *signal* says which values are *breaches*: the second and the third.
//! 3. The *machine* turns breaches into *notices*: `open` at the third run, and `recover` at the fourth.
//!
//! Each step depends on fewer of the rule's keys than the next, so `tune` works out the early steps once.

pub mod machine;
pub mod series;
pub mod signal;
