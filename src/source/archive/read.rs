//! Reads an archive beside its home. It is opened like any source, so reading never changes it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::identity::LastPass;
use super::masking::remasked;
use super::owner::{KnownJobs, Refusal};
use super::record::{ArchivedRecords, Purpose, RecordKind};
use super::renamed::{self, JobIds};
use super::stamp::{APPLICATION_ID, Stamp};
use crate::history::{Store, StoreKind};
use crate::say::say;
use crate::source::files;
use crate::source::reach::{Dated, Floors, Index};
use crate::source::sqlite::{BATCH, Cells, LiveDb, MAGIC, each_row, each_row_by_id, sql};
use crate::time::Time;

/// Its place in SQLite's header.
const APPLICATION_ID_BYTES: std::ops::Range<usize> = 68..72;

pub struct Archive {
    /// `None` if it is damaged.
    db: Option<LiveDb>,
    store: Store,
    pub archived_at: Option<Time>,
    /// Row ids by kind and profile. A record of no one job stands under the empty id.
    indexes: HashMap<(&'static str, String), (Purpose, Index<i64>)>,
}

impl Archive {
    /// `None` if nothing has been archived there yet. Fails with a `Refusal` only: damage is noted in coverage.
    pub fn open(path: &Path, home: &Path, jobs: &KnownJobs, kinds: &[RecordKind]) -> Result<Option<Archive>> {
        let store = Store::new(StoreKind::Archive, path.display().to_string());
        let mut archive = Archive { db: None, store, archived_at: None, indexes: HashMap::new() };
        match archive.index(path, home, jobs, kinds) {
            Ok(holds_anything) => Ok(holds_anything.then_some(archive)),
            Err(error) if error.is::<Refusal>() => Err(error),
            Err(error) => {
                archive.store.damage(&error);
                Ok(Some(archive))
            }
        }
    }

    fn index(&mut self, path: &Path, home: &Path, jobs: &KnownJobs, kinds: &[RecordKind]) -> Result<bool> {
        let Some((db, last_pass)) = vet(path, home, jobs)? else { return Ok(false) };
        self.archived_at = last_pass.map(|pass| pass.at);
        let blank = self.store.clone();
        (self.indexes, self.store) = db.read(|db| {
            let (mut indexes, mut store) = (HashMap::new(), blank.clone());
            each_row(db, sql!("archive/index"), |row| {
                // A kind that a later release added is none of our business.
                let Some(kind) = kinds.iter().find(|kind| kind.name.as_bytes() == row.bytes(1)) else { return };
                let at = Time::from(row.integer(4).unwrap_or_default());
                if kind.purpose == Purpose::Run {
                    store.saw(at);
                }
                let job = row.text(3).filter(|_| kind.purpose != Purpose::Job).unwrap_or_default();
                let index = indexes.entry((kind.name, row.text(2).unwrap_or_default().into_owned()));
                let (_, index) = index.or_insert_with(|| (kind.purpose, Index::new(kind.slack)));
                index.add(&job, at, row.integer(0).unwrap_or_default());
            })?;
            Ok((indexes, store))
        })?;
        self.store.newest = self.archived_at;
        self.db = Some(db);
        Ok(true)
    }

    /// The indexes of the records that show runs.
    pub fn indexes(&self) -> impl Iterator<Item = &dyn Dated> {
        let of_runs = self.indexes.values().filter(|(purpose, _)| *purpose == Purpose::Run);
        of_runs.map(|(_, index)| index as &dyn Dated)
    }

    /// By their old names, the profiles that `live` has under another.
    pub fn renamed_profiles(&self, live: &[(String, JobIds)], root: &str) -> BTreeMap<String, String> {
        let mut archived = BTreeMap::<String, JobIds>::new();
        for ((_, profile), (_, index)) in self.indexes.iter().filter(|(_, (purpose, _))| *purpose == Purpose::Run) {
            let jobs = archived.entry(profile.clone()).or_default();
            index.each_job(&mut |job, _| _ = jobs.insert(job.clone()));
        }
        renamed::new_names(live, &archived, root)
    }

    /// Hands over the records above the floors, a part of a profile at a time, and returns its entry in coverage.
    pub fn load<S: ArchivedRecords>(mut self, floors: &Floors, mut take: impl FnMut(String, S)) -> Store {
        let mut ids: Vec<i64> =
            self.indexes.values().flat_map(|(_, index)| index.wanted(floors).map(|(_, id)| *id)).collect();
        ids.sort_unstable();
        let read_batch = |(db, ids): (&LiveDb, &[i64])| {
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
        let batches: Vec<_> = self.db.iter().flat_map(|db| ids.chunks(BATCH).map(move |ids| (db, ids))).collect();
        for batch in batches.into_par_iter().map(read_batch).collect::<Vec<_>>() {
            let (profiles, problems, faults) = batch.inspect_err(|error| self.store.damage(error)).unwrap_or_default();
            faults.into_iter().for_each(|fault| fault.note_in(&mut self.store));
            problems.into_iter().for_each(|problem| self.store.skip(problem));
            profiles.into_iter().for_each(|(name, shelf)| take(name, shelf));
        }
        self.store
    }
}

/// Opens the file read-only and refuses it unless it is this home's archive. `None` if it is absent or empty.
pub(super) fn vet(path: &Path, home: &Path, jobs: &KnownJobs) -> Result<Option<(LiveDb, Option<LastPass>)>> {
    let foreign = || Refusal("it is not a cronaudit archive".into());
    let header = match files::start(path, APPLICATION_ID_BYTES.end) {
        Err(error) if files::is_missing(&error) => return Ok(None),
        Err(_) if path.exists() && !path.is_file() => bail!(foreign()),
        other => other?,
    };
    ensure!(header.starts_with(MAGIC) || MAGIC.starts_with(&header), foreign());
    let open = || -> Result<Option<LiveDb>> {
        let Some(db) = LiveDb::open(path)? else { return Ok(None) };
        Ok(db.read(Stamp::read)?.is_an_archive()?.then_some(db))
    };
    // Only a file that bears our mark can be a damaged archive.
    let is_marked = header.get(APPLICATION_ID_BYTES).is_none_or(|id| id == (APPLICATION_ID as u32).to_be_bytes());
    let db = match open() {
        Ok(Some(db)) => db,
        Ok(None) => return Ok(None),
        Err(error) if is_marked || error.is::<Refusal>() => return Err(error),
        Err(_) => bail!(foreign()),
    };
    let last_pass = db.read(LastPass::read)?;
    last_pass.iter().try_for_each(|pass| pass.owner.ensure_is(home, jobs))?;
    Ok(Some((db, last_pass)))
}
