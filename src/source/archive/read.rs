//! Reads an archive beside its home. It is opened like any source, so reading never changes it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail};
use arcstr::ArcStr;
use rayon::prelude::*;
use rusqlite::Connection;

use super::file_kind::{ARCHIVE, DatabaseIdentity};
use super::identity::LastPass;
use super::index::{self, RecordGroup};
use super::masking::remasked;
use super::owner::{KnownJobs, Refusal};
use super::record::{ArchivedRecords, RecordKind};
use super::renamed::{self, JobIds};
use super::{message_days, scrubbing};
use crate::history::{Store, StoreKind};
use crate::say::say;
use crate::source::reach::{Dated, Depth, Floors};
use crate::source::sqlite::{BATCH, Cells, LiveDb, each_row_by_id, sql};
use crate::time::{DAY, Time};

pub struct Archive {
    /// `None` if it is damaged.
    db: Option<LiveDb>,
    store: Store,
    pub archived_at: Option<Time>,
    groups: Vec<RecordGroup>,
}

impl Archive {
    /// `None` if nothing has been archived there yet. Fails with a `Refusal` only: damage is noted in coverage.
    pub fn open(
        path: &Path,
        home: &Path,
        jobs: &KnownJobs,
        kinds: &[RecordKind],
        depth: &Depth,
    ) -> Result<Option<Archive>> {
        let store = Store::new(StoreKind::Archive, path.display().to_string());
        let mut archive = Archive { db: None, store, archived_at: None, groups: Vec::new() };
        match archive.index(path, home, jobs, kinds, depth) {
            Ok(holds_anything) => Ok(holds_anything.then_some(archive)),
            Err(error) if error.is::<Refusal>() => Err(error),
            Err(error) => {
                archive.store.damage(&error);
                Ok(Some(archive))
            }
        }
    }

    fn index(
        &mut self,
        path: &Path,
        home: &Path,
        jobs: &KnownJobs,
        kinds: &[RecordKind],
        depth: &Depth,
    ) -> Result<bool> {
        let Some((db, last_pass)) = vet(path, home, jobs)? else { return Ok(false) };
        self.archived_at = last_pass.map(|pass| pass.at);
        self.groups = db.read(|db| index::groups(db, kinds, depth))?;
        self.store.records = self.groups_of_runs().map(|group| group.count).sum();
        self.store.oldest = self.groups_of_runs().map(|group| group.oldest).min();
        self.store.newest = self.archived_at;
        self.db = Some(db);
        Ok(true)
    }

    fn groups_of_runs(&self) -> impl Iterator<Item = &RecordGroup> {
        self.groups.iter().filter(|group| group.shows_runs())
    }

    /// The indexes of the records that show runs. They reach back only as far as a floor can lie.
    pub fn indexes(&self) -> impl Iterator<Item = &dyn Dated> {
        self.groups_of_runs().map(|group| group as &dyn Dated)
    }

    /// Tells the floors of the runs below them, which `indexes` leaves out.
    pub fn count_unread(&mut self, floors: &mut Floors) {
        let Some(db) = &self.db else { return };
        let counted = db.read(|db| {
            let mut counted = Vec::new();
            for group in self.groups_of_runs() {
                let Some(job) = &group.job else { continue };
                counted.extend(group.unread(db, floors.needed_from(job))?.map(|unread| (job.clone(), unread)));
            }
            Ok(counted)
        });
        for (job, unread) in counted.inspect_err(|error| self.store.damage(error)).unwrap_or_default() {
            floors.add_unread(&job, unread);
        }
    }

    /// For each job: from when to read to see its last message before the window, or `Time::MAX` if it had sent none.
    /// A job is left out if the archive cannot tell. The floors must not yet count the archive's own runs.
    pub fn last_messages(&self, live_floors: &Floors) -> HashMap<ArcStr, Time> {
        let read = |db: &Connection| self.read_last_messages(db, live_floors);
        self.db.as_ref().and_then(|db| db.read(read).ok()).unwrap_or_default()
    }

    fn read_last_messages(&self, db: &Connection, live_floors: &Floors) -> rusqlite::Result<HashMap<ArcStr, Time>> {
        let mut times = HashMap::new();
        // Another release may have written to the archive since this one went through it.
        if !message_days::has_its_table(db)? || !scrubbing::is_done(db)? {
            return Ok(times);
        }
        for group in self.groups_of_runs() {
            let Some(job) = &group.job else { continue };
            if self.holds_all_below_the_floor(job, live_floors) {
                let at = message_days::last_before(db, &group.profile, job, live_floors.since())?.unwrap_or(Time::MAX);
                // Two profiles can hold one id.
                let earliest = times.entry(job.clone()).or_insert(at);
                *earliest = at.min(*earliest);
            }
        }
        Ok(times)
    }

    fn holds_all_below_the_floor(&self, job: &str, live_floors: &Floors) -> bool {
        let Some(unread) = live_floors.unread(job) else { return true };
        let begins_as_early = self.store.oldest.is_some_and(|oldest| oldest <= unread.oldest.plus(DAY));
        begins_as_early && self.archived_at.is_some_and(|at| at >= live_floors.needed_from(job))
    }

    /// By their old names, the profiles that `live` has under another.
    pub fn renamed_profiles(&self, live: &[(String, JobIds)], root: &str) -> BTreeMap<String, String> {
        let mut archived = BTreeMap::<String, JobIds>::new();
        for group in self.groups_of_runs() {
            archived.entry(group.profile.clone()).or_default().extend(group.job.clone());
        }
        renamed::new_names(live, &archived, root)
    }

    /// Hands over the records above the floors, a part of a profile at a time, and returns its entry in coverage.
    pub fn load<S: ArchivedRecords>(mut self, floors: &Floors, mut take: impl FnMut(String, S)) -> Store {
        let Some(db) = &self.db else { return self.store };
        let ids = db.read(|db| index::wanted_rows(db, &self.groups, floors));
        let ids = ids.inspect_err(|error| self.store.damage(error)).unwrap_or_default();
        let read_batch = |ids: &[i64]| {
            db.read(|db| {
                let (mut profiles, mut problems) = (BTreeMap::<String, S>::new(), Vec::new());
                let faults = each_row_by_id(&mut db.prepare(sql!("archive/records"))?, ids, |row| {
                    let [kind, profile, key, body] = [0, 1, 2, 3].map(|column| row.text(column).unwrap_or_default());
                    if let Err(error) = profiles.entry(profile.into_owned()).or_default().add(&kind, &remasked(&body)) {
                        let (key, error) = (key.into_owned(), error.to_string());
                        problems.push(say!(en: "record {key}: {error}", zh: "记录 {key}：{error}"));
                    }
                })?;
                Ok((profiles, problems, faults))
            })
        };
        for batch in ids.par_chunks(BATCH).map(read_batch).collect::<Vec<_>>() {
            let (profiles, problems, faults) = batch.inspect_err(|error| self.store.damage(error)).unwrap_or_default();
            faults.into_iter().for_each(|fault| fault.note_in(&mut self.store));
            problems.into_iter().for_each(|problem| self.store.skip(problem));
            profiles.into_iter().for_each(|(name, records)| take(name, records));
        }
        self.store
    }
}

/// Opens the file read-only and refuses it unless it is this home's archive. `None` if it is absent or empty.
pub(super) fn vet(path: &Path, home: &Path, jobs: &KnownJobs) -> Result<Option<(LiveDb, Option<LastPass>)>> {
    let Some(header) = ARCHIVE.header_of(path)? else { return Ok(None) };
    let open = || -> Result<Option<LiveDb>> {
        let Some(db) = LiveDb::open(path)? else { return Ok(None) };
        Ok(ARCHIVE.vet_database(db.read(DatabaseIdentity::read)?)?.then_some(db))
    };
    let db = match open() {
        Ok(Some(db)) => db,
        Ok(None) => return Ok(None),
        Err(error) if ARCHIVE.may_have(&header) || error.is::<Refusal>() => return Err(error),
        Err(_) => bail!(ARCHIVE.foreign()),
    };
    let last_pass = db.read(LastPass::read)?;
    last_pass.iter().try_for_each(|pass| pass.owner.ensure_is(home, jobs))?;
    Ok(Some((db, last_pass)))
}
