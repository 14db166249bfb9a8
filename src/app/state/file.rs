//! Finds, vets and locks a home's state file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use crate::source::file_kind::STATE_FILE;
use crate::source::files;
use crate::source::owner::{self, Owner, Refusal};
use crate::source::sqlite::{MAGIC, sql};

/// How long to wait for another `cronaudit`.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct StateFile {
    pub path: PathBuf,
    /// The source, as the user named it.
    pub home: String,
    /// With `--state`. Such a file may be anything, where one in our own folder can only be ours.
    pub is_named: bool,
    owner: Owner,
}

/// Holds the lock for writing. Dropped without `commit`, it changes nothing.
pub struct LockedStateFile<'a> {
    pub file: &'a StateFile,
    pub(super) db: Connection,
}

impl StateFile {
    pub fn at(path: PathBuf, home: &str, owner: Owner) -> StateFile {
        StateFile { path, home: home.to_owned(), is_named: true, owner }
    }

    /// The home's own file in a folder, which need not exist yet.
    pub fn in_folder(folder: &Path, home: &str, owner: Owner) -> Option<StateFile> {
        let path = owner::file_in(
            folder,
            &owner.path,
            &owner.jobs,
            |path| owner_of(&open(path).ok()??).ok()?,
            crate::source::has_moved,
        )?;
        Some(StateFile { is_named: false, ..StateFile::at(path, home, owner) })
    }

    /// The default, if nothing has been saved yet.
    pub(super) fn read<T: Default>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let work = || {
            let Some(mut db) = open(&self.path)? else { return Ok(T::default()) };
            let snapshot = db.transaction()?;
            self.ensure_is_ours(&snapshot)?;
            read(&snapshot)
        };
        work().map_err(|error| self.explain(error, "cannot be read"))
    }

    pub fn lock(&self) -> Result<LockedStateFile<'_>> {
        let work = || {
            // Opening a foreign file for writing could already change it.
            vet(&self.path)?;
            owner::create_privately(&self.path)?;
            let db = connect(&self.path)?;
            db.execute_batch(sql!("state/settings"))?;
            db.execute_batch(sql!("state/begin"))?;
            if is_blank(&db)? {
                db.execute_batch(sql!("state/schema"))?;
            }
            self.ensure_is_ours(&db)?;
            db.execute_batch(sql!("state/additions"))?;
            db.execute(sql!("state/store_home"), [self.owner.path.to_string_lossy()])?;
            owner::store_jobs(&db, &self.owner.jobs)?;
            Ok(LockedStateFile { file: self, db })
        };
        work().map_err(|error| self.unwritten(error))
    }

    /// Whether an error shows that the file's contents are broken, and not that it is busy, newer or another's.
    pub(super) fn is_damaged_by(&self, error: &anyhow::Error) -> bool {
        if error.is::<Refusal>() {
            return !self.is_named && files::start(&self.path, 100).is_ok_and(|header| !header.starts_with(MAGIC));
        }
        match error.downcast_ref::<rusqlite::Error>() {
            Some(rusqlite::Error::SqliteFailure(failure, _)) => {
                matches!(failure.code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
            }
            Some(other) => matches!(other, rusqlite::Error::InvalidColumnType(..)),
            None => error.is::<serde_json::Error>(),
        }
    }

    /// Moves a damaged file aside, and begins a new one with the marks that can still be read. Returns where it is kept.
    pub(super) fn replace(&self) -> Result<PathBuf> {
        let marks = self.marks().unwrap_or_default();
        let mut names = (1..).map(|number| self.path.with_extension(format!("damaged-{number}")));
        let kept_at = names.find(|name| !name.exists()).context("no name is free")?;
        std::fs::rename(&self.path, &kept_at)?;
        let writing = self.lock()?;
        marks.iter().try_for_each(|mark| writing.add_mark(mark))?;
        writing.commit()?;
        Ok(kept_at)
    }

    fn ensure_is_ours(&self, db: &Connection) -> Result<()> {
        owner_of(db)?.map_or(Ok(()), |known| known.ensure_is(&self.owner.path, &self.owner.jobs))
    }

    pub(super) fn unwritten(&self, error: anyhow::Error) -> anyhow::Error {
        self.explain(error, "could not be written, and is as it was")
    }

    pub(super) fn explain(&self, error: anyhow::Error, what: &str) -> anyhow::Error {
        let path = self.path.display();
        if error.is::<Refusal>() {
            error.context(format!("{path} is refused as the state file"))
        } else {
            error.context(format!("the state file {path} {what}"))
        }
    }
}

impl LockedStateFile<'_> {
    pub fn commit(self) -> Result<()> {
        self.db.execute_batch(sql!("state/commit")).map_err(|error| self.file.unwritten(error.into()))
    }
}

/// Tells from its header alone whether a file is ours. False if there is none, or an empty one.
fn vet(path: &Path) -> Result<bool> {
    let Some(header) = STATE_FILE.header_of(path)? else { return Ok(false) };
    STATE_FILE.vet_header(&header)?;
    Ok(true)
}

/// `None` if nothing has been saved there.
fn open(path: &Path) -> Result<Option<Connection>> {
    if !vet(path)? {
        return Ok(None);
    }
    let db = connect(path)?;
    Ok((!is_blank(&db)?).then_some(db))
}

/// Even a reader may write: SQLite first undoes what a killed writer left half done.
fn connect(path: &Path) -> Result<Connection> {
    let path = std::path::absolute(path).context("it has no path")?;
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(PATIENCE)?;
    Ok(db)
}

/// A file that an earlier release wrote lacks the newer tables until its next write.
pub(super) fn has_table(db: &Connection, name: &str) -> rusqlite::Result<bool> {
    db.query_row(sql!("state/has_table"), [name], |row| row.get(0))
}

fn is_blank(db: &Connection) -> rusqlite::Result<bool> {
    db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map(|format| format == 0)
}

fn owner_of(db: &Connection) -> rusqlite::Result<Option<Owner>> {
    let path = db.query_row(sql!("state/home"), [], |row| row.get::<_, String>(0)).optional()?;
    path.map(|path| Owner::read(db, path)).transpose()
}
