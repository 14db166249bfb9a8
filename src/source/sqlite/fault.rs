//! Errors that cost one row, and leave the rest of the file readable.

use rusqlite::{Error, ErrorCode};

use crate::history::Store;

/// A broken page, or a value over the limit.
pub fn is_local(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::TooBig))
}

pub struct Fault {
    /// What could not be read.
    pub item: String,
    pub error: Error,
}

impl Fault {
    pub fn note_in(self, store: &mut Store) {
        let Fault { item, error } = self;
        if error.sqlite_error_code() == Some(ErrorCode::TooBig) {
            store.skip(format!("{item} has a value over the limit of {} MiB", crate::limits::MESSAGE_BYTES >> 20));
        } else {
            store.skip(format!("{item}: {error}"));
            store.damage("a part of it is malformed, so this report is incomplete");
        }
    }
}
