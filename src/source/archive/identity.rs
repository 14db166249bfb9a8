//! Where a home's archive lies, and whose it is.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};

use super::file_kind::{ARCHIVE, DatabaseIdentity};
use super::owner::{HasMoved, KnownJobs, Owner, file_in};
use crate::source::sqlite::{LiveDb, sql};
use crate::time::Time;

#[derive(Clone, Debug)]
pub enum ArchiveChoice {
    None,
    File(PathBuf),
    /// The home's own file in this folder.
    InFolder(PathBuf),
}

/// The home that an archive was made of, and the present of its latest pass.
pub struct LastPass {
    pub owner: Owner,
    pub at: Time,
}

impl LastPass {
    pub fn read(db: &Connection) -> rusqlite::Result<Option<LastPass>> {
        let home = db.query_row(sql!("archive/home"), [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)));
        let Some((path, at)) = home.optional()? else { return Ok(None) };
        Ok(Some(LastPass { owner: Owner::read(db, path)?, at: at.into() }))
    }
}

impl ArchiveChoice {
    /// Where the archive of a home is, or would be.
    pub fn path(&self, home: &Path, jobs: &KnownJobs, has_moved: HasMoved) -> Option<PathBuf> {
        match self {
            ArchiveChoice::None => None,
            ArchiveChoice::File(path) => Some(path.clone()),
            ArchiveChoice::InFolder(folder) => file_in(folder, home, jobs, owner_of, has_moved),
        }
    }
}

fn owner_of(path: &Path) -> Option<Owner> {
    let db = LiveDb::open(path).ok()??;
    ARCHIVE.vet_database(db.read(DatabaseIdentity::read).ok()?).ok().filter(|is| *is)?;
    Some(db.read(LastPass::read).ok()??.owner)
}
