//! The state file: one SQLite file for each home, holding its marks, its acknowledgements and what `alert` has told.
//!
//! A *mark* is the user's verdict on one run, an *acknowledgement* their word that a job's trouble is known, and *told*
//! is what `alert` has already printed. `cronaudit mark 758e ok` locks the file, writes one row and commits. Every
//! other audit only reads it.

mod acks;
mod alert_memory;
mod file;
pub mod find;
mod marks;
mod migration;
mod told;

pub use alert_memory::AlertMemory;
pub use file::StateFile;
