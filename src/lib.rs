//! An offline auditor for the scheduled runs of AI agents.
//!
//! The interface is the command line, its JSON, the config file and the archive. This library only holds the code
//! behind the binary; `docs/architecture.md` is its map.

#![deny(unsafe_code)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::string_slice))]

mod alert;
mod app;
mod ask;
mod audit;
mod checks;
mod cli;
mod compare;
mod config;
mod history;
mod limits;
#[cfg(feature = "mcp")]
mod mcp;
mod prose;
mod query;
mod replay;
mod report;
mod rows;
mod say;
mod source;
#[cfg(feature = "stats")]
mod stats;
mod text;
mod time;
#[cfg(feature = "train")]
#[doc(hidden)]
pub mod training;

/// Runs the command line with the process's own arguments.
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    cli::main()
}
