//! The archive: one SQLite file for each home, holding its records after the scheduler has pruned them.

mod identity;
mod masking;
pub mod owner;
mod pruning;
mod read;
mod record;
mod renamed;
mod room;
mod stamp;
pub mod stored;
mod write;

pub use identity::ArchiveChoice;
pub use owner::{KnownJobs, Refusal};
pub use pruning::DoubtfulPresent;
pub use read::Archive;
pub use record::{ArchivedRecords, Purpose, Record, RecordKind, archived, keep_one_of_each, revive};
pub use renamed::JobIds;
pub use stamp::FORMAT;
pub use write::{Changes, Pass, Writer, write};
