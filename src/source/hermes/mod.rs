//! Hermes Agent: its stores, its markers and its eras, none of which is known outside `source`.

mod command;
mod conversation;
mod croniter;
mod document;
mod errors;
mod home;
mod join;
pub mod keyed;
pub mod layout;
mod log_line;
mod markers;
mod message;
mod prompt;
pub mod records;
mod session;
mod session_header;
mod snippet;
mod stores;
mod tool_call;
mod tool_result;
mod zones;

pub use home::{HomeRecords, OpenHome, ProfileRecords};
pub use join::join;
pub use markers::asks_for_silence;
pub use zones::{Fallbacks, home_zone};
