//! Which archive belongs to which home. A home is known by its jobs, so it can move and keep its archive.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rusqlite::{Connection, OptionalExtension};

use super::stamp::{Refusal, Stamp};
use crate::source::files;
use crate::source::sqlite::{Cells, LiveDb, each_row, sql};
use crate::time::Time;

/// Job ids, each with its creation time where that is known.
pub type KnownJobs = BTreeMap<Arc<str>, Option<Time>>;

#[derive(Clone, Debug)]
pub enum ArchiveChoice {
    None,
    File(PathBuf),
    /// The home's own file in this folder.
    InFolder(PathBuf),
}

/// The home that an archive was made of.
pub struct Owner {
    path: PathBuf,
    pub archived_at: Time,
    jobs: KnownJobs,
}

impl Owner {
    pub fn read(db: &Connection) -> rusqlite::Result<Option<Owner>> {
        let home = db.query_row(sql!("archive/home"), [], |row| Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?)));
        let Some((path, archived_at)) = home.optional()? else { return Ok(None) };
        let mut jobs = KnownJobs::new();
        each_row(db, sql!("archive/known_jobs"), |row| {
            jobs.extend(row.text(0).map(|id| (id.into(), row.integer(1).map(Time::from))))
        })?;
        Ok(Some(Owner { path: path.into(), archived_at: archived_at.into(), jobs }))
    }

    /// A hand-written id can recur in another home, but hardly with the same creation time.
    fn shares_a_job(&self, jobs: &KnownJobs) -> bool {
        jobs.iter()
            .any(|(id, created)| self.jobs.get(id).is_some_and(|known| known.zip(*created).is_none_or(|(a, b)| a == b)))
    }

    /// Also if it has moved there since, and left a link behind.
    fn lay_at(&self, home: &Path) -> bool {
        self.path.to_string_lossy() == home.to_string_lossy() || self.path.canonicalize().is_ok_and(|real| real == home)
    }

    pub fn ensure_is(&self, home: &Path, jobs: &KnownJobs) -> Result<()> {
        let other = || {
            Refusal(format!("it belongs to another home, {}, which shares no job with this one", self.path.display()))
        };
        ensure!(self.lay_at(home) || self.shares_a_job(jobs), other());
        Ok(())
    }
}

impl ArchiveChoice {
    /// Where the archive of a home is, or would be.
    pub fn path(&self, home: &Path, jobs: &KnownJobs) -> Option<PathBuf> {
        let folder = match self {
            ArchiveChoice::None => return None,
            ArchiveChoice::File(path) => return Some(path.clone()),
            ArchiveChoice::InFolder(folder) => folder,
        };
        let stem: String =
            home.file_name()?.to_string_lossy().chars().filter(|c| c.is_alphanumeric()).take(40).collect();
        let name = format!("{stem}-{}", crate::text::short_id(&home.to_string_lossy()));
        // A home that has moved away keeps the file that was named after this place.
        let is_free = |path: &PathBuf| owner_of(path).is_none_or(|owner| owner.ensure_is(home, jobs).is_ok());
        let names = std::iter::once(format!("{name}.db")).chain((2..).map(|number| format!("{name}-{number}.db")));
        let own = names.map(|name| folder.join(name)).find(is_free)?;
        // A copy of a home must not take over the archive of an original that is still there.
        let moved_here = |path: &PathBuf| {
            owner_of(path).is_some_and(|owner| (owner.lay_at(home) || !owner.path.exists()) && owner.shares_a_job(jobs))
        };
        let others = || files::names(folder).unwrap_or_default().into_iter().filter(|name| name.ends_with(".db"));
        let found = if own.exists() { None } else { others().map(|name| folder.join(name)).find(moved_here) };
        Some(found.unwrap_or(own))
    }
}

fn owner_of(path: &Path) -> Option<Owner> {
    let db = LiveDb::open(path).ok()??;
    db.read(Stamp::read).ok()?.is_an_archive().ok().filter(|is| *is)?;
    db.read(Owner::read).ok()?
}
