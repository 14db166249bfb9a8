//! `--keep` counts back from the present, and a wrong clock would have it delete everything for good.

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::source::sqlite::sql;
use crate::time::{Time, show_duration};

/// The records do not bear out the present, so nothing was pruned.
#[derive(Debug)]
pub struct DoubtfulPresent {
    hole: f64,
    doomed: i64,
    kept: i64,
}

impl std::fmt::Display for DoubtfulPresent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (DoubtfulPresent { doomed, kept, .. }, hole) = (self, show_duration(self.hole));
        write!(f, "--keep would delete {doomed} records and leave {kept}, across a gap of {hole} with no record")
    }
}

impl std::error::Error for DoubtfulPresent {}

/// Deletes what is older than `from`, unless that is most of the archive and lies beyond a gap longer than what is kept.
pub fn prune(db: &Connection, from: Time, now: Time) -> Result<usize> {
    let (doomed, last_doomed, kept, first_kept): (i64, Option<i64>, i64, Option<i64>) =
        db.query_row(sql!("archive/around"), [from.micros()], |row| row.try_into())?;
    if let Some(last_doomed) = last_doomed {
        let hole = first_kept.map_or(now, Time::from).since(last_doomed.into());
        ensure!(hole <= now.since(from) || doomed <= kept, DoubtfulPresent { hole, doomed, kept });
    }
    Ok(db.execute(sql!("archive/prune"), [from.micros()])?)
}
