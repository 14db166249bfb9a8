//! Errors that cost one row, and leave the rest of the file readable.

use rusqlite::{Error, ErrorCode};

use crate::history::Store;

/// A broken page, or a value over the limit.
pub fn is_local(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::TooBig))
}

/// Each names what could not be read, and why.
pub enum RowFault {
    OverLimit(String),
    Malformed(String),
}

impl RowFault {
    pub fn new(item: String, error: &Error) -> RowFault {
        let limit = crate::limits::MESSAGE_BYTES >> 20;
        match error.sqlite_error_code() {
            Some(ErrorCode::TooBig) => RowFault::OverLimit(format!("{item} has a value over the limit of {limit} MiB")),
            _ => RowFault::Malformed(format!("{item}: {error}")),
        }
    }

    pub fn note_in(self, store: &mut Store) {
        match self {
            RowFault::OverLimit(problem) | RowFault::Malformed(problem) => store.skip(problem),
        }
    }
}
