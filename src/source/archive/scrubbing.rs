//! Takes out of an archive what an earlier release stored and this one would not: secrets, and people's chats.
//!
//! Every record is checked once, by the first pass of a release. The file is then written anew, since deleted text
//! can linger in its pages.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior, params};

use super::masking::remasked;
use super::record::Record;
use super::{message_days, room};
use crate::source::sqlite::{Cells, sql};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

pub fn is_done(db: &Connection) -> rusqlite::Result<bool> {
    db.query_row(sql!("archive/is_scrubbed"), [RELEASE], |row| row.get(0))
}

pub fn note_done(db: &Connection) -> rusqlite::Result<()> {
    db.execute(sql!("archive/note_scrubbed"), [RELEASE]).map(drop)
}

/// Scrubs the records of one kind, notes their messages, and returns how many changed.
pub fn scrub<R: Record>(db: &Connection) -> anyhow::Result<usize> {
    let mut select = db.prepare(sql!("archive/of_kind"))?;
    let mut replace = db.prepare(sql!("archive/replace_body"))?;
    let mut rows = select.query([R::KIND.name])?;
    let mut changed = 0;
    while let Some(row) = rows.next()? {
        let stored = row.text(1).unwrap_or_default();
        let mut body = remasked(&stored);
        let mut progress = None;
        if let Ok(mut record) = serde_json::from_str::<R>(&body) {
            if record.drop_private_parts() {
                body = serde_json::to_string(&record)?.into();
                progress = Some(record.progress());
            }
            message_days::note(db, &row.text(2).unwrap_or_default(), &record)?;
        }
        if body != stored {
            changed += replace.execute(params![row.integer(0), body, progress])?;
        }
    }
    Ok(changed)
}

/// Writes the file anew after its records were scrubbed. Until that has worked, each pass scrubs again.
pub fn erase_traces(db: &mut Connection, path: &Path) -> anyhow::Result<()> {
    anyhow::ensure!(room::holds_a_copy(path), "its disk has no room for a copy of it");
    let before = data_version(db)?;
    db.execute_batch(sql!("archive/rebuild"))?;
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Whoever else has written meanwhile may have been an earlier release.
    if data_version(&transaction)? == before {
        note_done(&transaction)?;
    }
    Ok(transaction.commit()?)
}

fn data_version(db: &Connection) -> rusqlite::Result<i64> {
    db.query_row(sql!("archive/data_version"), [], |row| row.get(0))
}
