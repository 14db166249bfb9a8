//! Hermes Agent: its stores, its markers and its eras, none of which is known outside this folder.

mod backup;
mod by_job;
mod croniter;
mod document;
mod errors;
mod flaws;
mod home;
mod hosting;
mod join;
mod keyed;
mod layout;
mod log_line;
mod markers;
mod message;
mod prompt;
mod recognise;
mod records;
mod session;
mod session_header;
mod stores;
mod tool_call;
mod tool_result;

pub use recognise::Hermes;
