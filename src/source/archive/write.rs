//! Adds a home's records to its archive, in one transaction: all of a pass is kept, or none of it.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};

use super::file_kind::{ARCHIVE, DatabaseIdentity};
use super::identity::LastPass;
use super::owner::{KnownJobs, Refusal, create_privately, store_jobs};
use super::record::{Purpose, Record, RecordKind};
use super::{index, masking, message_days, pruning, read, room, scrubbing};
use crate::source::sqlite::sql;
use crate::time::{Span, Time};

/// How long to wait for another `cronaudit archive`.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Pass<'a> {
    pub home: &'a Path,
    pub jobs: &'a KnownJobs,
    pub window: Span,
    /// Records older than this are pruned, and not added.
    pub keep_from: Option<Time>,
    pub now: Time,
}

#[derive(Debug, Default)]
pub struct ArchiveChanges {
    pub added: usize,
    pub updated: usize,
    pub pruned: usize,
    pub held: i64,
    /// Why text that was scrubbed may still lie in the file's free space.
    pub traces_left: Option<String>,
}

pub fn write(path: &Path, pass: &Pass, fill: impl FnOnce(&mut Writer) -> Result<()>) -> Result<ArchiveChanges> {
    // Opening a foreign file for writing could already change it. Any other trouble shows again below.
    if let Some(refusal) = read::vet(path, pass.home, pass.jobs).err().filter(|error| error.is::<Refusal>()) {
        return Err(refusal);
    }
    create_privately(path)?;
    let mut db =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch(sql!("archive/settings"))?;
    let (mut changes, has_scrubbed) = commit(&mut db, path, pass, fill).inspect_err(|_| room::give_back(&db))?;
    if has_scrubbed && let Err(error) = scrubbing::erase_traces(&mut db, path) {
        room::give_back(&db);
        changes.traces_left = Some(error.to_string());
    }
    Ok(changes)
}

/// Also says whether the archive had to be scrubbed.
fn commit(
    db: &mut Connection,
    path: &Path,
    pass: &Pass,
    fill: impl FnOnce(&mut Writer) -> Result<()>,
) -> Result<(ArchiveChanges, bool)> {
    // The schema is committed by itself: a large pass writes its first page last, and a file without one is foreign.
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if !ARCHIVE.vet_database(DatabaseIdentity::read(&transaction)?)? {
        transaction.execute_batch(sql!("archive/schema"))?;
    }
    transaction.commit()?;
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    LastPass::read(&transaction)?.iter().try_for_each(|last| last.owner.ensure_is(pass.home, pass.jobs))?;
    room::leave_some(&transaction, path)?;
    if !index::has_bookkeeping(&transaction)? {
        transaction.execute_batch(sql!("archive/bookkeeping"))?;
    }
    if !message_days::has_its_table(&transaction)? {
        transaction.execute_batch(sql!("archive/message_days_table"))?;
    }
    let must_scrub = !scrubbing::is_done(&transaction)?;
    let mut writer =
        Writer { db: &transaction, pass, changes: ArchiveChanges::default(), must_scrub, scrubbed: Vec::new() };
    fill(&mut writer)?;
    let mut changes = writer.changes;
    store_jobs(&transaction, pass.jobs)?;
    transaction.execute(sql!("archive/store_home"), params![pass.home.to_string_lossy(), pass.now.micros()])?;
    if let Some(keep_from) = pass.keep_from {
        changes.pruned = pruning::prune(&transaction, keep_from, pass.now)?;
    }
    changes.held = transaction.query_row(sql!("archive/count"), [], |row| row.get(0))?;
    if !must_scrub {
        scrubbing::note_done(&transaction)?;
    }
    transaction.commit()?;
    Ok((changes, must_scrub))
}

pub struct Writer<'a> {
    db: &'a Connection,
    pass: &'a Pass<'a>,
    changes: ArchiveChanges,
    must_scrub: bool,
    /// The kinds of record that this pass has scrubbed.
    scrubbed: Vec<&'static str>,
}

impl Writer<'_> {
    /// With `only`, just the records of those jobs.
    pub fn store<'r, R: Record + 'r>(
        &mut self,
        profile: &str,
        records: impl IntoIterator<Item = &'r R>,
        only: Option<&KnownJobs>,
    ) -> Result<()> {
        let RecordKind { name: kind, purpose, slack } = R::KIND;
        if self.must_scrub && !self.scrubbed.contains(&kind) {
            self.changes.updated += scrubbing::scrub::<R>(self.db)?;
            self.scrubbed.push(kind);
        }
        let (mut stored, mut store) =
            (self.db.prepare(sql!("archive/stored"))?, self.db.prepare(sql!("archive/store"))?);
        for record in records {
            let (job, at) = record.place();
            let in_window = self.pass.window.overlaps(at.minus(slack), Some(at.plus(slack)));
            let wanted = purpose == Purpose::Job || (in_window && self.pass.keep_from.is_none_or(|from| at >= from));
            if !wanted || only.is_some_and(|jobs| job.is_none_or(|job| !jobs.contains_key(job))) {
                continue;
            }
            let (mut key, progress) = (record.key(), record.progress());
            let mut stage =
                |key: &str| stored.query_row(params![kind, profile, key], |row| row.get::<_, i64>(0)).optional();
            let mut held = stage(&key)?;
            if held >= Some(progress) {
                continue;
            }
            let body = serde_json::to_string(record)?;
            if held.is_none()
                && purpose != Purpose::Run
                && let Some(earlier) = masking::earlier_key::<R>(self.db, profile, &key, &body)?
            {
                held = stage(&earlier)?;
                key = earlier;
            }
            match held {
                Some(held) if held >= progress => continue,
                Some(_) => self.changes.updated += 1,
                None => self.changes.added += 1,
            }
            store.execute(params![kind, profile, key, job, at.micros(), progress, body])?;
            message_days::note(self.db, profile, record)?;
        }
        Ok(())
    }
}
