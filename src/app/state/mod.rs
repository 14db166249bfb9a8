//! The state file: one SQLite file for each home, holding its marks, its acknowledgements and what `alert` has told.

mod acks;
mod alert_memory;
mod file;
pub mod find;
mod marks;
mod migration;
mod told;

pub use alert_memory::AlertMemory;
pub use file::StateFile;
