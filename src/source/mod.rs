//! Reads sources into a `History`. All that is particular to a scheduler ends here.

mod archive;
mod artifacts;
mod backup;
mod delimited;
pub mod encoding;
pub mod files;
mod hermes;
pub mod labels;
mod locate;
mod reach;
mod reading;
mod scratch;
pub mod sqlite;
mod table;
mod times;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::archive::{Archive, Pass};
pub use self::archive::{ArchiveChoice, Changes, FORMAT as ARCHIVE_FORMAT, Refusal};
pub use self::backup::is_a_store;
pub use self::hermes::Fallbacks;
use self::hermes::OpenHome;
pub use self::locate::{Home, Source, locate};
pub use self::reach::Depth;
use self::reach::Floors;
use self::reading::Reading;
use crate::config::Config;
use crate::history::{Condition, History, Profile, Store, StoreKind};
use crate::time::{DAY, MINUTE, Span, Time, ZoneBasis, show_duration};

/// Told how many more items are done, and how many more there are to do.
pub type Progress<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// How to read, as the command line resolved it.
pub struct Options<'a> {
    pub config: &'a Config,
    pub zones: Fallbacks,
    pub archive: &'a ArchiveChoice,
    pub redact: bool,
    /// What `~` stands for.
    pub user_folder: Option<&'a Path>,
    pub progress: &'a Progress<'a>,
}

impl Options<'_> {
    fn reading(&self) -> Reading<'_> {
        Reading { naive_zone: self.zones.zone().0, redact: self.redact, progress: self.progress }
    }
}

impl Source {
    /// Fails only if an archive is refused. Whatever else goes wrong is noted in the history's stores.
    pub fn read(&self, depth: &Depth, options: &Options) -> Result<History> {
        match self {
            Source::Home(home) => home.read(depth, options),
            Source::Table(name, bytes) => Ok(table::read(name, bytes, options)),
            Source::Unreadable(store) => Ok(unreadable(store.clone(), options)),
        }
    }
}

/// The history of a source of which nothing could be read.
fn unreadable(store: Store, options: &Options) -> History {
    let mut profile = Profile::new(&store.path, hermes::layout::ROOT_PROFILE, options.zones.system, ZoneBasis::Assumed);
    profile.stores.push(store);
    History { profiles: vec![profile], jobs: Vec::new() }
}

/// What one pass of `archive` did to one home.
pub struct Archived {
    pub home: String,
    pub path: PathBuf,
    /// `None` if the home holds nothing, and no archive was made for it.
    pub changes: Option<Changes>,
    pub stores: Vec<Store>,
}

impl Home {
    fn read(&self, depth: &Depth, options: &Options) -> Result<History> {
        let open = OpenHome::open(&self.layout, options.reading());
        let jobs = open.known_jobs();
        let archive = match options.archive.path(&self.layout.path, &jobs).filter(|path| path.exists()) {
            Some(path) => Archive::open(&path, &self.layout.path, &jobs).with_context(|| refused(&path))?,
            None => None,
        };
        let mut floors = Floors::default();
        open.fit(&mut floors, depth);
        if let Some(archive) = &archive {
            archive.fit(&mut floors, depth);
            archive.count_unread(&mut floors);
        }
        let mut records = open.load(floors);
        let archived_at = archive.as_ref().and_then(|archive| archive.archived_at);
        archive.into_iter().for_each(|archive| archive.load_into(&mut records));
        let mut history = hermes::join(records, &self.layout.label, options.zones);
        if let Some(first) = history.profiles.first_mut() {
            first.stores.extend_from_slice(&self.damage);
        }
        if self.is_live {
            artifacts::observe(&mut history, options.config, &self.layout.path, options.user_folder);
            if !matches!(options.archive, ArchiveChoice::None) {
                history
                    .profiles
                    .iter_mut()
                    .for_each(|profile| profile.caveats.extend(pruning_warning(&profile.stores, archived_at)));
            }
        }
        Ok(history)
    }

    /// Adds what is new to the home's archive.
    pub fn archive(&self, window: Span, keep_from: Option<Time>, now: Time, options: &Options) -> Result<Archived> {
        let open = OpenHome::open(&self.layout, Reading { redact: true, ..options.reading() });
        let jobs = open.known_jobs();
        let path = options
            .archive
            .path(&self.layout.path, &jobs)
            .context("there is no place for the archive; pass --archive FILE")?;
        let mut floors = Floors::default();
        open.fit(
            &mut floors,
            &Depth { since: window.from.max(keep_from.unwrap_or(Time::MIN)), lookback: 0, whole: Default::default() },
        );
        let records = open.load(floors);
        let stores: Vec<Store> =
            records.profiles.iter().flat_map(|profile| &profile.stores).chain(&self.damage).cloned().collect();
        let home = self.layout.label.clone();
        if stores.iter().all(|store| store.records == 0) && !path.exists() {
            return Ok(Archived { home, path, changes: None, stores });
        }
        let pass = Pass { home: &self.layout.path, jobs: &jobs, window, keep_from, now };
        let changes = archive::write(&path, &records, &pass).map_err(|error| match error.is::<Refusal>() {
            true => error.context(refused(&path)),
            false => error.context(format!("{} could not be written, and is as it was", path.display())),
        })?;
        Ok(Archived { home, path, changes: Some(changes), stores })
    }
}

fn refused(path: &Path) -> String {
    format!("{} is refused as the archive", path.display())
}

/// Names the fullest store whose unarchived history is about to be pruned.
fn pruning_warning(stores: &[Store], archived_at: Option<Time>) -> Option<String> {
    let at_risk = stores.iter().filter(|store| store.condition == Condition::Read).filter_map(|store| {
        let (kept, newest) = (store.retention?, store.newest?);
        archived_at.is_none_or(|at| newest.since(at) > 0.75 * kept).then_some((store, kept))
    });
    let (store, kept) = at_risk.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let steps = [7.0 * DAY, DAY, 720.0 * MINUTE, 360.0 * MINUTE, 60.0 * MINUTE, 30.0 * MINUTE, 10.0 * MINUTE];
    let every = steps.into_iter().find(|step| *step <= kept / 2.0).unwrap_or(5.0 * MINUTE);
    let whose = if store.kind == StoreKind::Outputs { " of the busiest job" } else { "" };
    Some(format!(
        "{} keeps only {}{whose}, and is pruning history that was never archived. Run `cronaudit archive` every {}.",
        store.path,
        show_duration(kept),
        show_duration(every)
    ))
}
