//! Errors that cost one row, and leave the rest of the file readable.

use rusqlite::{Error, ErrorCode};

use crate::history::Store;
use crate::say::{Message, say};

/// A broken page, or a value over the limit.
pub fn is_local(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::TooBig))
}

/// Names what could not be read, and why.
pub struct RowFault(pub Message);

impl RowFault {
    pub fn new(item: Message, error: &Error) -> RowFault {
        let limit = crate::limits::MESSAGE_BYTES >> 20;
        RowFault(match error.sqlite_error_code() {
            Some(ErrorCode::TooBig) => say!(
                en: "{item} has a value over the limit of {limit} MiB",
                zh: "{item} 有一个值超过 {limit} MiB 的上限",
                item
            ),
            _ => say!(en: "{item}: {error}", zh: "{item}：{error}", item, error = error.to_string()),
        })
    }

    pub fn note_in(self, store: &mut Store) {
        store.skip(self.0);
    }
}
