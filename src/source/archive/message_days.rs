//! When each job had something to say, so that a year of silence need not be read to find its last message.

use rusqlite::{Connection, OptionalExtension, params};

use super::record::{MessageKind, Record};
use crate::source::sqlite::{columns, sql};
use crate::time::Time;

pub fn has_its_table(db: &Connection) -> rusqlite::Result<bool> {
    Ok(!columns(db, "message_days")?.is_empty())
}

pub fn note<R: Record>(db: &Connection, profile: &str, record: &R) -> rusqlite::Result<()> {
    let (Some(job), at) = record.place() else { return Ok(()) };
    let Some(message) = record.message() else { return Ok(()) };
    let is_a_report = matches!(message, MessageKind::Report);
    // A time on the wall clock may lie after the true one, and reading must begin before that.
    let at = at.minus(R::KIND.slack).micros();
    db.prepare_cached(sql!("archive/note_message"))?.execute(params![profile, job, is_a_report, at]).map(drop)
}

/// From when to read to see a job's last message before a moment. `None` if it had sent none.
pub fn last_before(db: &Connection, profile: &str, job: &str, moment: Time) -> rusqlite::Result<Option<Time>> {
    let mut statement = db.prepare_cached(sql!("archive/last_message"))?;
    let at: Option<i64> = statement.query_row(params![profile, job, moment.micros()], |row| row.get(0)).optional()?;
    Ok(at.map(Time::from))
}
