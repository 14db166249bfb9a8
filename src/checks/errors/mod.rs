//! Reads an error's text: what went wrong, whether another run met the same, and what to do about it.
//!
//! - A *signature* is an error's main line with all that varies taken out. Equal signatures mean the same error.
//! - A *class* is the broad kind of an error, such as `auth`. It appears in the JSON.
//! - A *remedy* is an error for which there is advice. An error without one gets none.
//! - An error's *source* is what reported it: the runtime, a script, a tool or a delivery.
//! - A *fault* is what a check found wrong. A *cause* is its id, class and remedy.
//!
//! `HTTP 429: weekly usage limit reached (req_81)` has the signature `http 429: weekly usage limit reached (#)`, the
//! class `Business` and the remedy `SpentQuota`. To teach cronaudit another error, add a row to `table.rs`, and
//! its words to `advice/`.

pub mod advice;
mod cause;
mod class;
mod classify;
mod lines;
mod remedy;
pub mod signature;
mod table;

pub use cause::{Cause, Fault};
pub use class::Class;
pub use classify::{class_of, names_in};
pub use lines::{crash_site, exit_code, last_line, main_line, telling_line, unwrapped};
pub use remedy::{ErrorSource, Remedy};
pub use signature::{gist, is_connection_failure, masked_line};
pub use table::ErrorName;
