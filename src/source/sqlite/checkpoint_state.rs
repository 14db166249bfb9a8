//! Where no lock can hold a writer off, shows afterwards that none came.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::source::files;

/// File times are coarse: a second write within this time of the last might not move them.
const GRAIN: Duration = Duration::from_millis(40);
/// A log's header changes whenever the log starts over.
const WAL_HEADER_BYTES: usize = 32;

/// Equal before and after a read only if no checkpoint ran in between. Commits that only extend the log do no harm.
#[derive(PartialEq)]
pub struct CheckpointState {
    length: u64,
    written: SystemTime,
    wal_header: Option<Vec<u8>>,
}

impl CheckpointState {
    /// `None` if the database was written just now.
    pub fn of(database: &File, wal: &Path) -> Option<CheckpointState> {
        let wal_header = files::start(wal, WAL_HEADER_BYTES).ok();
        let metadata = database.metadata().ok()?;
        let written = metadata.modified().ok()?;
        let is_fresh = written.elapsed().is_ok_and(|age| age < GRAIN);
        (!is_fresh).then_some(CheckpointState { length: metadata.len(), written, wal_header })
    }

    pub fn holds(&self, database: &File, wal: &Path) -> bool {
        CheckpointState::of(database, wal).as_ref() == Some(self)
    }
}
