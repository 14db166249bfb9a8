//! The state file: one SQLite file for each home, holding its marks and what `alert` has printed.

mod file;
pub mod find;
mod marks;
mod told;

pub use file::StateFile;
