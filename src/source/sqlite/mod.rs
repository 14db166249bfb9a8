//! Reading SQLite files that another process owns.
//!
//! A `LiveDb` is such a file, opened so that its owner never notices. Each `read` sees one *snapshot*: the database as it
//! was at one moment. If the owner moves its log into the file during a read (a *checkpoint*), the snapshot may be torn,
//! and the read is done again. A `RowFault` is one row that could not be read; the rows around it still count.

mod cells;
mod checkpoint_state;
mod fault;
mod live;
mod lock;

use rusqlite::{Connection, Row, Statement};

use crate::say::say;

pub use cells::Cells;
pub use fault::{RowFault, is_local};
pub use live::LiveDb;

/// The text of a file under `queries/`.
macro_rules! sql {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/queries/", $name, ".sql"))
    };
}
pub(crate) use sql;

pub const MAGIC: &[u8] = b"SQLite format 3\0";

/// Rows read in one transaction: few enough that no writer or checkpoint waits long.
pub const BATCH: usize = 5_000;

/// Stops SQLite from counting its memory, which takes one lock across all threads for each allocation. Its heap limit
/// then has no effect. Call it before any other thread or any connection exists.
#[expect(unsafe_code, reason = "rusqlite has no wrapper for this setting")]
pub fn stop_counting_memory() {
    // SAFETY: the option takes one `int`, and no other thread is in SQLite. If SQLite is in use, it refuses the call.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0 as std::ffi::c_int) };
}

/// Empty if there is no such table.
pub fn columns(db: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    db.prepare(sql!("sqlite/columns"))?.query_map([table], |row| row.get(0))?.collect()
}

/// Fits a statement to an era: each column marked `-- optional` that the table lacks becomes NULL.
pub fn fit(statement: &str, columns: &[String]) -> String {
    let lines = statement.lines().map(|line| match line.trim().strip_suffix(", -- optional") {
        Some(name) if !columns.iter().any(|column| column == name) => "NULL,",
        _ => line,
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn each_row(db: &Connection, statement: &str, mut visit: impl FnMut(&Row)) -> rusqlite::Result<()> {
    let mut statement = db.prepare(statement)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(row);
    }
    Ok(())
}

/// Visits the rows with these ascending ids, through a statement that takes a first and a last id.
/// A row that cannot be read is passed over and returned.
pub fn each_row_by_id(
    statement: &mut Statement,
    ids: &[i64],
    mut visit: impl FnMut(&Row),
) -> rusqlite::Result<Vec<RowFault>> {
    let mut faults = Vec::new();
    for stretch in ids.chunk_by(|a, b| a.checked_add(1) == Some(*b)) {
        let mut unread = stretch.iter();
        while let Some(first) = unread.as_slice().first() {
            let mut rows = statement.query([Some(first), stretch.last()])?;
            let error = loop {
                match rows.next() {
                    Ok(Some(row)) => visit(row),
                    other => break other.err(),
                }
                unread.next();
            };
            match error {
                None => break,
                Some(error) if !is_local(&error) => return Err(error),
                Some(error) => faults.extend(
                    unread
                        .next()
                        .map(|id| RowFault::new(say!(en: "row {id}", zh: "第 {id} 行", id = id.to_string()), &error)),
                ),
            }
        }
    }
    Ok(faults)
}
