//! Which file of ours belongs to which home. A home is known by its jobs, so it can move and keep its files.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, OpenOptions};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use arcstr::ArcStr;
use rusqlite::{Connection, params};

use crate::source::files;
use crate::source::sqlite::{Cells, each_row, sql};
use crate::time::Time;

/// Job ids, each with its creation time where that is known.
pub type KnownJobs = BTreeMap<ArcStr, Option<Time>>;

/// The file is not this home's, or not one that this release can read. It has been left as it was.
#[derive(Debug)]
pub struct Refusal(pub String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// A home, as an archive or a state file remembers it.
pub struct Owner {
    pub path: PathBuf,
    pub jobs: KnownJobs,
}

impl Owner {
    /// The home at `path`, with the jobs that a file lists.
    pub fn read(db: &Connection, path: String) -> rusqlite::Result<Owner> {
        let mut jobs = KnownJobs::new();
        each_row(db, sql!("archive/known_jobs"), |row| {
            jobs.extend(row.text(0).map(|id| (id.into(), row.integer(1).map(Time::from))))
        })?;
        Ok(Owner { path: path.into(), jobs })
    }

    /// A hand-written id can recur in another home, but hardly with the same creation time.
    pub fn shares_a_job(&self, jobs: &KnownJobs) -> bool {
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

pub fn store_jobs(db: &Connection, jobs: &KnownJobs) -> rusqlite::Result<()> {
    let mut store = db.prepare(sql!("archive/store_job"))?;
    jobs.iter().try_for_each(|(id, created)| store.execute(params![&**id, created.map(Time::micros)]).map(drop))
}

/// Tells whether a home has left the place where a file last saw it. Only a reader of homes can know.
pub type HasMoved = fn(&Owner) -> bool;

/// Where in a folder the file of a home is, or would be.
pub fn file_in(
    folder: &Path,
    home: &Path,
    jobs: &KnownJobs,
    owner_of: fn(&Path) -> Option<Owner>,
    has_moved: HasMoved,
) -> Option<PathBuf> {
    let stem: String = home.file_name()?.to_string_lossy().chars().filter(|c| c.is_alphanumeric()).take(40).collect();
    let name = format!("{stem}-{}", crate::text::short_id(&home.to_string_lossy()));
    // A home that has moved away keeps the file that was named after this place.
    let is_free = |path: &PathBuf| owner_of(path).is_none_or(|owner| owner.ensure_is(home, jobs).is_ok());
    let names = std::iter::once(format!("{name}.db")).chain((2..).map(|number| format!("{name}-{number}.db")));
    let own = names.map(|name| folder.join(name)).find(is_free)?;
    // A copy of a home must not take over the file of an original that is still there.
    let moved_here = |path: &PathBuf| {
        owner_of(path).is_some_and(|owner| owner.shares_a_job(jobs) && (owner.lay_at(home) || has_moved(&owner)))
    };
    let others = || files::names(folder).unwrap_or_default().into_iter().filter(|name| name.ends_with(".db"));
    let found = if own.exists() { None } else { others().map(|name| folder.join(name)).find(moved_here) };
    Some(found.unwrap_or(own))
}

/// SQLite gives its journal the mode of the database.
pub fn create_privately(path: &Path) -> std::io::Result<()> {
    let (mut folders, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
        folders.mode(0o700);
        file.mode(0o600);
        if path.metadata().is_ok_and(|made| made.is_file() && made.len() == 0) {
            std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
        }
    }
    path.parent().map_or(Ok(()), |parent| folders.recursive(true).create(parent))?;
    file.append(true).create(true).open(path).map(drop)
}
