//! Tells a table's format by its content, and says why a file is no table.

use std::cell::RefCell;

use super::columns::Columns;
use super::json::{self, Visit};
use crate::source::delimited::{self, Header};
use crate::text::head;

const EXPECTED: &str = "a table of runs needs the columns `job`, `started_at`, and `status` or `exit_code`, \
                        or those of Snowflake's TASK_HISTORY";

/// Visits every row in order. An error is the reason that the text is no table of runs.
pub fn each(text: &str, visit: &mut Visit) -> Result<(), String> {
    if text.trim().is_empty() {
        return Err("it is empty".to_owned());
    }
    // The shortest list of missing columns, among everything that might have been the header.
    let closest: RefCell<Option<Vec<&str>>> = RefCell::default();
    let complete = |columns: Columns| {
        let (missing, mut closest) = (columns.missing(), closest.borrow_mut());
        let is_complete = missing.is_empty();
        if closest.as_ref().is_none_or(|closest| missing.len() < closest.len()) {
            *closest = Some(missing);
        }
        is_complete.then_some(columns)
    };
    if json::opens(text) {
        json::each(text, &mut |row| {
            if let Ok(row) = &row {
                complete(row.columns);
            }
            visit(row);
        });
    } else if let Some(rows) = delimited::rows(text, |header: &Header| complete(Columns::of(header))) {
        rows.for_each(visit);
    }
    match closest.take().as_deref() {
        Some([]) => Ok(()),
        None if json::opens(text) => Ok(()),
        Some([missing]) => Err(format!("it has no column {missing}; {EXPECTED}")),
        _ if head(text, 4096).contains('\0') => {
            Err("it is binary, and no Hermes database or backup zip; save a table of runs as CSV or JSON, \
                 uncompressed, in UTF-8"
                .to_owned())
        }
        _ => Err(format!("it is no Hermes home, database or backup zip, and has no header that fits: {EXPECTED}")),
    }
}
