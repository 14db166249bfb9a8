//! Reads an archive beside its home. It is opened like any source, so reading never changes it.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use rusqlite::Row;

use super::identity::{KnownJobs, Owner};
use super::{APPLICATION_ID, Refusal, Stamp};
use crate::history::{Store, StoreKind};
use crate::source::files;
use crate::source::hermes::keyed::{Record, RecordKind};
use crate::source::hermes::records::Records;
use crate::source::hermes::{HomeRecords, ProfileRecords};
use crate::source::reach::{Depth, Floors, Index};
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
    indexes: HashMap<(RecordKind, String), Index<i64>>,
}

impl Archive {
    /// `None` if nothing has been archived there yet. Fails with a `Refusal` only: damage is noted in coverage.
    pub fn open(path: &Path, home: &Path, jobs: &KnownJobs) -> Result<Option<Archive>> {
        let store = Store::new(StoreKind::Archive, path.display().to_string());
        let mut archive = Archive { db: None, store, archived_at: None, indexes: HashMap::new() };
        match archive.index(path, home, jobs) {
            Ok(holds_anything) => Ok(holds_anything.then_some(archive)),
            Err(error) if error.is::<Refusal>() => Err(error),
            Err(error) => {
                archive.store.damage(error.to_string());
                Ok(Some(archive))
            }
        }
    }

    fn index(&mut self, path: &Path, home: &Path, jobs: &KnownJobs) -> Result<bool> {
        let Some((db, owner)) = vet(path, home, jobs)? else { return Ok(false) };
        self.archived_at = owner.map(|owner| owner.archived_at);
        let blank = self.store.clone();
        (self.indexes, self.store) = db.read(|db| {
            let (mut indexes, mut store) = (HashMap::new(), blank.clone());
            each_row(db, sql!("archive/index"), |row| {
                // A kind that a later release added is none of our business.
                let Some(kind) = row.text(1).and_then(|kind| kind.parse::<RecordKind>().ok()) else { return };
                let at = Time::from(row.integer(4).unwrap_or_default());
                if matches!(
                    kind,
                    RecordKind::Execution | RecordKind::Session | RecordKind::SessionFile | RecordKind::Output
                ) {
                    store.saw(at);
                }
                let job = row.text(3).filter(|_| kind != RecordKind::Job).unwrap_or_default();
                let index = indexes.entry((kind, row.text(2).unwrap_or_default().into_owned()));
                index.or_insert_with(|| Index::new(kind.slack())).add(&job, at, row.integer(0).unwrap_or_default());
            })?;
            Ok((indexes, store))
        })?;
        self.store.newest = self.archived_at;
        self.db = Some(db);
        Ok(true)
    }

    fn of_runs(&self) -> impl Iterator<Item = &Index<i64>> {
        let makes_runs = |kind| {
            matches!(kind, RecordKind::Execution | RecordKind::Session | RecordKind::SessionFile | RecordKind::Output)
        };
        self.indexes.iter().filter(move |((kind, _), _)| makes_runs(*kind)).map(|(_, index)| index)
    }

    pub fn fit(&self, floors: &mut Floors, depth: &Depth) {
        self.of_runs().for_each(|index| floors.fit(index, depth));
    }

    pub fn count_unread(&self, floors: &mut Floors) {
        self.of_runs().for_each(|index| floors.count_unread(index));
    }

    /// Adds its records after the home's own, which win where both hold the same.
    pub fn load_into(mut self, home: &mut HomeRecords) {
        let mut ids: Vec<i64> =
            self.indexes.values().flat_map(|index| index.wanted(&home.floors).map(|(_, id)| *id)).collect();
        ids.sort_unstable();
        let read_batch = |(db, ids): (&LiveDb, &[i64])| {
            db.read(|db| {
                let (mut profiles, mut problems) = (HashMap::<String, Records>::new(), Vec::new());
                let faults = each_row_by_id(db, sql!("archive/records"), ids, |row| {
                    let records = profiles.entry(row.text(1).unwrap_or_default().into_owned()).or_default();
                    if let Err(error) = add(row, records) {
                        problems.push(format!("record {}: {error}", row.text(2).unwrap_or_default()));
                    }
                })?;
                Ok((profiles, problems, faults))
            })
        };
        let batches: Vec<_> = self.db.iter().flat_map(|db| ids.chunks(BATCH).map(move |ids| (db, ids))).collect();
        for batch in batches.into_par_iter().map(read_batch).collect::<Vec<_>>() {
            let (profiles, problems, faults) =
                batch.inspect_err(|error| self.store.damage(error.to_string())).unwrap_or_default();
            faults.into_iter().for_each(|fault| fault.note_in(&mut self.store));
            problems.into_iter().for_each(|problem| self.store.skip(problem));
            let mut profiles: Vec<_> = profiles.into_iter().collect();
            profiles.sort_by(|a, b| a.0.cmp(&b.0));
            for (name, records) in profiles {
                let place = home.profiles.iter().position(|profile| profile.name == name).unwrap_or_else(|| {
                    home.profiles.push(ProfileRecords { name, ..ProfileRecords::default() });
                    home.profiles.len() - 1
                });
                home.profiles[place].records.append(records);
                home.profiles[place].has_copies = true;
            }
        }
        if let Some(first) = home.profiles.first_mut() {
            first.stores.push(self.store);
        }
    }
}

/// Opens the file read-only and refuses it unless it is this home's archive. `None` if it is absent or empty.
pub(super) fn vet(path: &Path, home: &Path, jobs: &KnownJobs) -> Result<Option<(LiveDb, Option<Owner>)>> {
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
    let owner = db.read(Owner::read)?;
    owner.iter().try_for_each(|owner| owner.ensure_is(home, jobs))?;
    Ok(Some((db, owner)))
}

fn add(row: &Row, records: &mut Records) -> Result<()> {
    fn parse<R: Record>(body: &str) -> serde_json::Result<R> {
        let mut record: R = serde_json::from_str(body)?;
        record.mark_archived();
        Ok(record)
    }
    let body = row.text(3).unwrap_or_default();
    match row.text(0).unwrap_or_default().parse()? {
        RecordKind::Job => records.jobs.push(parse(&body)?),
        RecordKind::Execution => records.executions.push(Box::new(parse(&body)?)),
        RecordKind::Session => records.sessions.push(Box::new(parse(&body)?)),
        RecordKind::SessionFile => records.session_files.push(parse(&body)?),
        RecordKind::Output => records.outputs.push(Box::new(parse(&body)?)),
        RecordKind::Delivery => records.sends.push(parse(&body)?),
        RecordKind::Usage => records.usage.push(parse(&body)?),
        RecordKind::Log => records.lines.push(parse(&body)?),
        RecordKind::Incident => records.incidents.push(parse(&body)?),
        RecordKind::Heartbeat => records.heartbeats.push(parse(&body)?),
    }
    Ok(())
}
