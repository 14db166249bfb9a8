//! `cron/executions.db`: the scheduler's ledger, and its own incidents.

use arcstr::ArcStr;
use rayon::prelude::*;
use rusqlite::{Connection, Row};

use crate::history::{Store, StoreKind};
use crate::say::Message;
use crate::say::say;
use crate::source::database;
use crate::source::hermes::by_job::ByJob;
use crate::source::hermes::records::{CronIncident, Execution};
use crate::source::reach::{Floors, Index};
use crate::source::reading::{Interner, Reading};
use crate::source::sqlite::{BATCH, Cells, LiveDb, columns, each_row, each_row_by_id, fit, is_local, sql};
use crate::source::store_path::StorePath;

/// Hermes keeps so many finished rows, across all jobs.
const KEPT_ROWS: usize = 1_000;

pub struct Ledger<'a> {
    store_path: &'a StorePath,
    db: Option<LiveDb>,
    pub store: Store,
    pub survey: LedgerSurvey,
}

/// What is cheap to read, and tells what there is.
#[derive(Default)]
pub struct LedgerSurvey {
    pub index: Index<i64>,
    statement: String,
    pub incidents: Vec<CronIncident>,
}

impl LedgerSurvey {
    fn of(
        db: &Connection,
        store: &mut Store,
        store_path: &StorePath,
        reading: Reading,
    ) -> rusqlite::Result<LedgerSurvey> {
        let mut survey = LedgerSurvey::default();
        let present = columns(db, "executions")?;
        if present.is_empty() {
            store.damage(say!(en: "it has no table `executions`", zh: "缺少 `executions` 表"));
            return Ok(survey);
        }
        survey.statement = fit(sql!("hermes/executions"), &present);
        let scan = each_row(db, sql!("hermes/execution_index"), |row| {
            let id = row.integer(0).unwrap_or_default();
            match (row.text(1), row.text(2).and_then(|text| reading.time(&text))) {
                (Some(job), Some(at)) => {
                    store.saw(at);
                    survey.index.add(&job, at, id);
                }
                _ => store.skip(say!(
                    en: "row {id} of executions has no job or no readable claimed_at",
                    zh: "executions 的第 {id} 行没有任务，或 claimed_at 无法读取"
                )),
            }
        });
        let present = columns(db, "cron_incidents")?;
        let incidents = if present.is_empty() {
            Ok(())
        } else {
            each_row(db, &fit(sql!("hermes/incidents"), &present), |row| match incident(row, store_path, reading) {
                Some(incident) => survey.incidents.push(incident),
                None => store.skip(say!(
                    en: "a row of cron_incidents lacks its job, state or times",
                    zh: "cron_incidents 有一行缺少任务、状态或时间"
                )),
            })
        };
        match scan.and(incidents) {
            Err(error) if !is_local(&error) => return Err(error),
            Err(error) => store.damage(Message::verbatim(error.to_string())),
            Ok(()) => {}
        }
        let nearly_full = (KEPT_ROWS * 9 / 10..KEPT_ROWS * 11 / 10).contains(&store.records);
        let span = store.newest.zip(store.oldest).map(|(newest, oldest)| newest.since(oldest));
        store.retention = span.filter(|_| nearly_full && !store_path.is_snapshot);
        Ok(survey)
    }
}

impl<'a> Ledger<'a> {
    pub fn open(store_path: &'a StorePath, reading: Reading) -> Ledger<'a> {
        let (store, db, survey) =
            database::open(store_path, StoreKind::Ledger, |db, store| LedgerSurvey::of(db, store, store_path, reading));
        Ledger { store_path, db, store, survey }
    }

    pub fn load(&mut self, floors: &Floors, reading: Reading) -> ByJob<Execution> {
        let Some(db) = &self.db else { return ByJob::default() };
        let wanted = std::mem::take(&mut self.survey.index).into_wanted(floors);
        let mut executions = ByJob::with_room(wanted.iter().map(|(job, ids)| (job, ids.len())));
        let mut ids: Vec<i64> = wanted.into_iter().flat_map(|(_, ids)| ids).collect();
        ids.par_sort_unstable();
        let read_batch = |ids: &[i64]| {
            db.read(|db| {
                let (mut rows, mut words) = (Vec::with_capacity(ids.len()), Interner::default());
                let file = words.get(&self.store_path.name);
                let faults = each_row_by_id(&mut db.prepare(&self.survey.statement)?, ids, |row| {
                    rows.push(execution(row, &file, self.store_path.is_snapshot, &mut words, reading))
                })?;
                Ok((rows, faults))
            })
        };
        let batches: Vec<_> = ids.par_chunks(BATCH).map(read_batch).collect();
        for batch in batches {
            let (rows, faults) = batch.inspect_err(|error| self.store.damage(error)).unwrap_or_default();
            faults.into_iter().for_each(|fault| fault.note_in(&mut self.store));
            for row in rows {
                match row {
                    // A snapshot cannot know how its runs in flight ended.
                    Some(row) if self.store_path.is_snapshot && row.finished_at.is_none() => {}
                    Some(row) => executions.push(row),
                    None => self.store.skip(say!(
                        en: "a row of executions has no id or no status",
                        zh: "executions 有一行没有 ID 或状态"
                    )),
                }
            }
        }
        executions
    }
}

// The columns of `queries/hermes/executions.sql`.
const SCHEDULED_INSTANT: usize = 0;
const ERROR: usize = 1;
const ID: usize = 2;
const JOB_ID: usize = 3;
const CLAIMED_AT: usize = 4;
const STARTED_AT: usize = 5;
const FINISHED_AT: usize = 6;
const SOURCE: usize = 7;
const DELIVERY_OUTCOME: usize = 8;
const STATUS: usize = 9;

fn execution(
    row: &Row,
    file: &ArcStr,
    from_snapshot: bool,
    words: &mut Interner,
    reading: Reading,
) -> Option<Execution> {
    let time = |column| reading.time(&row.text(column)?);
    let (claimed_at, offset) = reading.stamp(&row.text(CLAIMED_AT)?)?;
    Some(Execution {
        file: file.clone(),
        from_snapshot,
        is_archived: false,
        id: row.text(ID)?.into(),
        job_id: words.get(&row.text(JOB_ID)?),
        claimed_at,
        offset,
        started_at: time(STARTED_AT),
        finished_at: time(FINISHED_AT),
        error: row.text(ERROR).map(|error| words.kept(&error, reading)),
        source: row.text(SOURCE).map(|source| words.kept(&source, reading)),
        delivery_outcome: row.text(DELIVERY_OUTCOME).map(|outcome| words.kept(&outcome, reading)),
        scheduled_at: time(SCHEDULED_INSTANT),
        status: words.kept(&row.text(STATUS)?, reading),
    })
}

fn incident(row: &Row, store_path: &StorePath, reading: Reading) -> Option<CronIncident> {
    Some(CronIncident {
        file: store_path.name.clone(),
        id: row.text(0)?.into(),
        job_id: row.text(1)?.into(),
        state: reading.keep_error(&row.text(2)?),
        first_seen_at: reading.time(&row.text(3)?)?,
        output_name: row.text(4).and_then(|path| path.rsplit(['/', '\\']).next().map(str::to_owned)),
        error: reading.keep_error(&row.text(5).unwrap_or_default()),
        last_seen_at: reading.time(&row.text(6)?)?,
    })
}
