//! Whether a SQLite file is one of ours, in a format that this release can read.

use std::path::Path;

use anyhow::{Result, bail};
use rusqlite::Connection;

use super::owner::Refusal;
use crate::source::files;
use crate::source::sqlite::{MAGIC, sql};

/// A kind of file that cronaudit writes. Its schema puts the two numbers into SQLite's header.
pub struct FileKind {
    name: &'static str,
    application_id: i64,
    pub format: i64,
}

pub const ARCHIVE: FileKind = FileKind { name: "a cronaudit archive", application_id: 0x4352_4144, format: 1 };
pub const STATE_FILE: FileKind = FileKind { name: "a state file of cronaudit", application_id: 0x4352_5354, format: 1 };

/// The first bytes of a SQLite file, which can be read without opening it as a database.
pub struct SqliteHeader(Vec<u8>);

impl SqliteHeader {
    const BYTES: usize = 100;
    const FORMAT_AT: usize = 60;
    const APPLICATION_ID_AT: usize = 68;

    /// `None` if the file ends before it.
    fn number_at(&self, place: usize) -> Option<i64> {
        Some(i32::from_be_bytes(*self.0.get(place..)?.first_chunk()?).into())
    }
}

impl FileKind {
    /// `None` if there is no file, or an empty one. Whatever is no SQLite file is refused.
    pub fn header_of(&self, path: &Path) -> Result<Option<SqliteHeader>> {
        let bytes = match files::start(path, SqliteHeader::BYTES) {
            Err(error) if files::is_missing(&error) => return Ok(None),
            Err(_) if path.exists() && !path.is_file() => bail!(self.refusal("it is not a file, and so")),
            other => other?,
        };
        if bytes.is_empty() {
            return Ok(None);
        }
        if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(&bytes) {
            bail!(self.refusal("it is not a SQLite database, and so"));
        }
        Ok(Some(SqliteHeader(bytes)))
    }

    /// Whether a file that cannot be opened may be a damaged one of this kind.
    pub fn may_have(&self, header: &SqliteHeader) -> bool {
        header.number_at(SqliteHeader::APPLICATION_ID_AT).is_none_or(|id| id == self.application_id)
    }

    /// For a file that will be opened for writing, which could already change a foreign one.
    pub fn vet_header(&self, header: &SqliteHeader) -> Result<()> {
        let application_id = header.number_at(SqliteHeader::APPLICATION_ID_AT).unwrap_or(0);
        self.vet(application_id, header.number_at(SqliteHeader::FORMAT_AT).unwrap_or(0))
    }

    /// Refuses an open database of another kind. False if it has nothing in it yet.
    pub fn vet_database(&self, identity: DatabaseIdentity) -> Result<bool> {
        let DatabaseIdentity { application_id, format, objects } = identity;
        if [application_id, format, objects] == [0; 3] {
            return Ok(false);
        }
        self.vet(application_id, format)?;
        Ok(true)
    }

    fn vet(&self, application_id: i64, format: i64) -> Result<()> {
        let ours = self.format;
        if application_id != self.application_id || format < ours {
            bail!(self.foreign());
        }
        if format > ours {
            bail!(Refusal(format!(
                "it has format {format} and this release reads up to {ours}; use a newer cronaudit"
            )));
        }
        Ok(())
    }

    pub fn foreign(&self) -> Refusal {
        self.refusal("it is a SQLite database, but")
    }

    fn refusal(&self, opening: &str) -> Refusal {
        Refusal(format!("{opening} not {}", self.name))
    }
}

/// What an open database says about itself. With a write-ahead log, that may be newer than its header.
pub struct DatabaseIdentity {
    application_id: i64,
    format: i64,
    objects: i64,
}

impl DatabaseIdentity {
    pub fn read(db: &Connection) -> rusqlite::Result<DatabaseIdentity> {
        db.query_row(sql!("archive/format"), [], |row| {
            Ok(DatabaseIdentity { application_id: row.get(0)?, format: row.get(1)?, objects: row.get(2)? })
        })
    }
}
