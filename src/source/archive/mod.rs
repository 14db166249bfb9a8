//! The archive: one SQLite file for each home, holding its records after the scheduler has pruned them.
//!
//! - A *record* is one row, line or file of a scheduler, stored as JSON. Its *kind* says from which store it came, its
//!   *key* tells it from all others, and its *progress* says which of two copies is the fuller.
//! - A *snapshot* is a record of a job's definition at one moment.
//! - A *pass* is one call of `cronaudit archive`.
//! - The *owner* of a file is the home that it was made of.
//!
//! For example, one pass stores a running execution with progress 1. The next finds it finished, with progress 4, and
//! replaces the record under the same key.

pub mod file_kind;
mod identity;
mod index;
mod masking;
mod message_days;
pub mod owner;
mod pruning;
mod read;
mod record;
mod renamed;
mod room;
mod scrubbing;
pub mod stored;
mod write;

pub use identity::ArchiveChoice;
pub use owner::{KnownJobs, Refusal};
pub use pruning::DoubtfulPresent;
pub use read::Archive;
pub use record::{ArchivedRecords, MessageKind, Purpose, Record, RecordKind, archived, keep_one_of_each, revive};
pub use renamed::JobIds;
pub use write::{ArchiveChanges, Pass, Writer, write};
