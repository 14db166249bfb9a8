//! Whether a database is an archive that this release can read.

use anyhow::{Result, bail};
use rusqlite::Connection;

use super::owner::Refusal;
use crate::source::sqlite::sql;

pub const APPLICATION_ID: i64 = 0x4352_4144;
pub const FORMAT: i64 = 1;

/// What a database says about itself.
pub struct Stamp {
    application: i64,
    format: i64,
    objects: i64,
}

impl Stamp {
    pub fn read(db: &Connection) -> rusqlite::Result<Stamp> {
        db.query_row(sql!("archive/format"), [], |row| {
            Ok(Stamp { application: row.get(0)?, format: row.get(1)?, objects: row.get(2)? })
        })
    }

    /// False for a database with nothing in it yet.
    pub fn is_an_archive(&self) -> Result<bool> {
        match *self {
            Stamp { application: APPLICATION_ID, format: FORMAT, .. } => Ok(true),
            Stamp { application: APPLICATION_ID, format, .. } if format > FORMAT => {
                bail!(Refusal(format!(
                    "it has format {format} and this release reads up to {FORMAT}; use a newer cronaudit"
                )))
            }
            Stamp { application: 0, format: 0, objects: 0 } => Ok(false),
            _ => bail!(Refusal("it is a SQLite database, but not a cronaudit archive".into())),
        }
    }
}
