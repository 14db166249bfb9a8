//! Reads sources into a `History`. All that is particular to a scheduler ends here.
//!
//! A `Source` is what `--source` names. A *home* is one scheduler's folder, a *store* a file or folder that it writes,
//! and a *record* a row, line or file of a store. A `Depth` says how far back a command must read, and gives each job a
//! *floor*, below which nothing is read. In the home `~/.hermes`, `cron/executions.db` is a store and each of its rows
//! a record; a *join* makes one run of such a row, its session and its output file.

mod archive;
mod artifacts;
mod database;
mod delimited;
pub mod encoding;
pub mod files;
mod hermes;
mod home;
mod hosting;
mod json;
pub mod labels;
mod locate;
mod openclaw;
mod options;
mod reach;
mod reading;
mod scheduler;
mod scratch;
mod silence;
pub mod sqlite;
mod store_path;
mod table;
mod times;
mod trace;
mod transcript;
mod zones;

pub use archive::{ArchiveChanges, ArchiveChoice, file_kind, owner};
pub use home::Archived;
pub use hosting::{HostHome, Hosting, Task};
pub use locate::{PIPED, Source, has_moved, is_a_store, is_anothers_policy, locate};
pub use options::Options;
pub use reach::Depth;
pub use reading::Progress;
pub use table::run_log;
pub use zones::Fallbacks;
