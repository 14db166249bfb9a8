//! The transcripts of a table's runs, in the content blocks that Cortex agents and Claude Code write.
//!
//! A **step** is one thing that happened in a run: a prompt, a call, its result or a text. A **thread** is a run's
//! steps in order. For example, `transcripts/01b-3.json` beside a table becomes the steps prompt, call `sql_execute`,
//! result "refused" and text, and these go through the reducer that every scheduler's messages go through.

mod blocks;
mod folder;
mod reduce;
mod step;
mod tools;

pub use blocks::Thread;
pub use folder::attach_files;
pub use reduce::attach;
pub use step::{Step, StepEvent, TextEnding};
