//! Puts problems into words, for the audit, its page, the diary and `why`.
//!
//! An entry has a *heading* (`Backup: 3 runs failed, since Oct 24 05:30`), then the error, then *details* such as its
//! other faults, and last the *advice*.

mod advice;
mod details;
mod heading;
mod others;

pub use others::{masks, others_worth_telling};
