//! Hermes Agent: its stores, its markers and its eras, none of which is known outside this folder.
//!
//! A *home* holds one or more *profiles*, each with its own *stores*: the job list `jobs.json`, the *ledger*
//! `executions.db`, the sessions in `state.db`, the output files and the logs. `stores/` reads each into *records*, which
//! say only what that store says and are what the archive keeps. `join/` then makes jobs and runs of them: an
//! `Execution`, a `RunSession` and an `OutputFile` from the same minute become one run.

mod backup;
mod by_job;
mod controls;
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
mod script_text;
mod session;
mod session_header;
mod stores;
mod tool_call;
mod tool_result;

pub use recognise::Hermes;
