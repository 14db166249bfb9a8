//! `state/openclaw.sqlite`: jobs, starts of the gateway, and runs in the table of its generation.

use arcstr::ArcStr;
use rayon::prelude::*;
use rusqlite::{Connection, Row};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entry::{self, FallbackFields, RawRunRecord, RecordMaker};
use super::records::{Boot, FolderRecords, JobDefinition, RecordLocation, RunRecord};
use super::{job_list, markers};
use crate::history::{Store, StoreKind};
use crate::limits;
use crate::say::{Message, say};
use crate::source::database;
use crate::source::json::{self, text};
use crate::source::reach::{Dated, Floors, Index};
use crate::source::reading::Reading;
use crate::source::sqlite::{BATCH, Cells, LiveDb, columns, each_row, each_row_by_id, fit, is_local, sql};
use crate::source::store_path::StorePath;
use crate::time::{DAY, Time};

/// A late database keeps runs for so long, and so many of one job.
const KEPT_SECONDS: f64 = 7.0 * DAY;
const KEPT_ROWS: usize = 2_000;

pub struct GatewayDb {
    name: ArcStr,
    db: Option<LiveDb>,
    pub store: Store,
    pub contents: DatabaseContents,
}

#[derive(Default)]
pub struct DatabaseContents {
    /// `None` if the jobs are not kept here.
    pub jobs: Option<(Store, Vec<JobDefinition>)>,
    pub boots: Vec<Boot>,
    pub tables: Vec<RunTable>,
}

pub struct RunTable {
    /// Of each row's id and time.
    pub index: Index<(i64, Time)>,
    statement: String,
    /// It is `task_runs`, of the late generation, which holds other tasks too.
    is_of_tasks: bool,
}

impl GatewayDb {
    pub fn open(store_path: &StorePath, reading: Reading) -> GatewayDb {
        let (store, db, contents) = database::open(store_path, StoreKind::Ledger, |db, store| {
            let mut contents = DatabaseContents::default();
            // A damaged table costs only itself.
            for part in [
                contents.add_runs(db, store),
                contents.add_jobs(db, store_path, reading),
                contents.add_boots(db, store_path, reading),
            ] {
                match part {
                    Err(error) if is_local(&error) => store.damage(Message::verbatim(error.to_string())),
                    other => other?,
                }
            }
            Ok(contents)
        });
        GatewayDb { name: store_path.name.clone(), db, store, contents }
    }

    pub fn load(&mut self, floors: &Floors, reading: Reading, records: &mut FolderRecords) {
        let Some(db) = &self.db else { return };
        for table in &self.contents.tables {
            let mut wanted: Vec<(i64, Time, &ArcStr)> =
                table.index.wanted(floors).map(|(job, (id, at))| (*id, *at, job)).collect();
            wanted.sort_unstable_by_key(|(id, ..)| *id);
            let read_batch = |batch: &[(i64, Time, &ArcStr)]| {
                let ids: Vec<i64> = batch.iter().map(|(id, ..)| *id).collect();
                db.read(|db| {
                    let (mut maker, mut rows) = (RecordMaker::new(&self.name, reading), FxHashMap::default());
                    let faults = each_row_by_id(&mut db.prepare(&table.statement)?, &ids, |row| {
                        rows.insert(row.integer(ROW_ID).unwrap_or_default(), table.read(row, &mut maker));
                    })?;
                    Ok((rows, faults))
                })
            };
            let horizons = table.horizons(self.store.oldest);
            let batches: Vec<_> = wanted.par_chunks(BATCH).map(read_batch).collect();
            for (batch, read) in wanted.chunks(BATCH).zip(batches) {
                let (mut rows, faults) = read.inspect_err(|error| self.store.damage(error)).unwrap_or_default();
                faults.into_iter().for_each(|fault| fault.note_in(&mut self.store));
                for &(id, at, job) in batch {
                    match rows.remove(&id) {
                        Some(RowContent::Run(mut record)) => {
                            record.held_from =
                                horizons.get(job).filter(|(oldest, _)| at <= *oldest).map(|(_, from)| *from);
                            records.runs.push(record);
                        }
                        Some(RowContent::QuietCheck) => records.quiet_checks.push((job.clone(), at)),
                        Some(RowContent::Queued) => records.queued.push((job.clone(), at)),
                        Some(RowContent::NoRun) => {}
                        Some(RowContent::Unreadable) => {
                            self.store.skip(say!(en: "row {id} is not a run record", zh: "第 {id} 行不是运行记录"));
                            records.holes.push((job.clone(), at));
                        }
                        Some(RowContent::MaybeARun) | None => records.holes.push((job.clone(), at)),
                    }
                }
            }
        }
    }
}

impl DatabaseContents {
    fn add_runs(&mut self, db: &Connection, store: &mut Store) -> rusqlite::Result<()> {
        // An early database has `task_runs` too, which then only repeats its last week.
        if columns(db, "task_runs")?.iter().any(|column| column == "detail_json") {
            self.add_table(db, sql!("openclaw/task_index"), sql!("openclaw/tasks").into(), true, store)?;
            let held = store.newest.zip(store.oldest).map_or(0.0, |(newest, oldest)| newest.since(oldest));
            store.retention = (held > 0.75 * KEPT_SECONDS).then_some(KEPT_SECONDS);
        }
        let present = columns(db, "cron_run_logs")?;
        if !present.is_empty() {
            let (index, rows) = (fit(sql!("openclaw/log_index"), &present), fit(sql!("openclaw/log_rows"), &present));
            self.add_table(db, &index, rows, false, store)?;
        }
        Ok(())
    }

    fn add_table(
        &mut self,
        db: &Connection,
        listing: &str,
        statement: String,
        is_of_tasks: bool,
        store: &mut Store,
    ) -> rusqlite::Result<()> {
        let mut index = Index::new(0.0);
        let result = each_row(db, listing, |row| {
            let id = row.integer(0).unwrap_or_default();
            match (row.text(1), row.number(2).or_else(|| row.number(3)).and_then(entry::time)) {
                (Some(job), Some(at)) => {
                    store.saw(at);
                    index.add(&job, at, (id, at));
                }
                _ => store.skip(say!(en: "row {id} has no job or no time", zh: "第 {id} 行没有任务或时间")),
            }
        });
        self.tables.push(RunTable { index, statement, is_of_tasks });
        result
    }

    fn add_jobs(&mut self, db: &Connection, store_path: &StorePath, reading: Reading) -> rusqlite::Result<()> {
        if columns(db, "cron_jobs")?.is_empty() {
            return Ok(());
        }
        let mut running = FxHashMap::default();
        if !columns(db, "cron_run_receipts")?.is_empty() {
            each_row(db, sql!("openclaw/running"), |row| {
                running.extend(row.text(0).map(String::from).zip(row.number(1).and_then(entry::time)));
            })?;
        }
        let (mut store, mut entries) = (store_path.store(StoreKind::Jobs), Vec::new());
        each_row(db, sql!("openclaw/jobs"), |row| {
            let id = row.text(0).unwrap_or_default().into_owned();
            let definition = json_object(row, 1).unwrap_or_default();
            let state = json_object(row, 2);
            let entry = job_list::job_entry(&definition, state.as_ref().unwrap_or(&Value::Null), store_path, reading);
            let has_room = entries.len() < limits::JOBS;
            let (Some(mut entry), true) = (entry, has_room) else {
                store.skip(say!(en: "the definition of job {id} cannot be read", zh: "无法读取任务 {id} 的定义"));
                return;
            };
            if state.is_none() {
                store.skip(job_list::unreadable_state(&id));
            }
            if let Some(state) = &mut entry.state {
                state.running_since = state.running_since.or(running.get(&id).copied());
            }
            entries.push(JobDefinition { in_database: true, ..entry });
        })?;
        store.records = entries.len();
        self.jobs = Some((store, entries));
        Ok(())
    }

    fn add_boots(&mut self, db: &Connection, store_path: &StorePath, reading: Reading) -> rusqlite::Result<()> {
        if columns(db, "gateway_boot_lifecycle")?.is_empty() {
            return Ok(());
        }
        each_row(db, sql!("openclaw/boots"), |row| {
            let time = |column| row.number(column).and_then(entry::time);
            let stopped = time(2).map(|at| (at, reading.keep_error(&row.text(3).unwrap_or_default())));
            let (file, row) = (store_path.name.clone(), row.integer(0).unwrap_or_default());
            self.boots.extend(time(1).map(|started_at| Boot { file, row, started_at, stopped }));
        })
    }
}

/// `None` unless the cell holds a JSON object of a tolerable size.
fn json_object(row: &Row, column: usize) -> Option<Value> {
    let text = row.text(column).filter(|text| text.len() <= limits::SETTINGS_BYTES)?;
    json::parse(&text).ok().filter(Value::is_object)
}

// The columns of `tasks.sql` and `log_rows.sql`.
const ROW_ID: usize = 0;
const JOB_ID: usize = 1;
const JSON: usize = 2;
const TS: usize = 3;
const RUN_AT: usize = 4;
const DURATION: usize = 5;
const STATUS: usize = 6;
const ERROR: usize = 7;
const SUMMARY: usize = 8;
const SESSION_ID: usize = 9;
const SESSION_KEY: usize = 10;
const NEXT_RUN_AT: usize = 11;
const DELIVERY_STATUS: usize = 12;
const DELIVERY_ERROR: usize = 13;
const JOB_NAME: usize = 14;

enum RowContent {
    Run(Box<RunRecord>),
    /// A trigger that did not fire.
    QuietCheck,
    Queued,
    /// A task that is still going, or was called off.
    NoRun,
    /// A task that ended well and has no details. It may have been a run.
    MaybeARun,
    Unreadable,
}

impl RunTable {
    fn read(&self, row: &Row, maker: &mut RecordMaker) -> RowContent {
        let json = row.text(JSON).unwrap_or("{}".into());
        let Ok(entry) = serde_json::from_str::<RawRunRecord>(&json) else { return RowContent::Unreadable };
        let mut status = row.text(STATUS);
        if self.is_of_tasks {
            let is_history = text(entry.kind).as_deref() == Some("cron-run");
            match status.as_deref() {
                // The task's own status also covers delivery, so the one in its details outranks it.
                _ if is_history => status = None,
                Some(word) if markers::is_a_failed_task(word) => {}
                Some("queued") => return RowContent::Queued,
                _ if entry.trigger_fired.is_some_and(|fired| fired.get() == "false") => return RowContent::QuietCheck,
                Some("succeeded") if json == "{}" => return RowContent::MaybeARun,
                _ => return RowContent::NoRun,
            }
        }
        // Where the JSON says null, the task's own column holds a stock phrase.
        let unless_null = |column, key: &str| row.text(column).filter(|_| !json.contains(key));
        let stand_ins = FallbackFields {
            ts: row.number(TS),
            run_at_ms: row.number(RUN_AT),
            duration_ms: row.number(DURATION),
            next_run_at_ms: row.number(NEXT_RUN_AT),
            status,
            error: unless_null(ERROR, "\"error\":"),
            summary: unless_null(SUMMARY, "\"summary\":"),
            session_id: row.text(SESSION_ID),
            session_key: row.text(SESSION_KEY),
            delivery_status: row.text(DELIVERY_STATUS),
            delivery_error: row.text(DELIVERY_ERROR),
            job_name: row.text(JOB_NAME),
        };
        let id = row.integer(ROW_ID).unwrap_or_default();
        let place = if self.is_of_tasks { RecordLocation::TaskRow(id) } else { RecordLocation::RunLogRow(id) };
        let record = maker.record(&row.text(JOB_ID).unwrap_or_default(), place, &entry, stand_ins);
        record.map_or(RowContent::Unreadable, |record| RowContent::Run(Box::new(record)))
    }

    /// By job: its oldest row, and the time from which none was pruned. Pruning by age spares all jobs alike.
    fn horizons(&self, oldest_of_all: Option<Time>) -> FxHashMap<ArcStr, (Time, Time)> {
        let mut horizons = FxHashMap::default();
        self.index.each_job(&mut |job, times| {
            let oldest = times.iter().copied().min().unwrap_or(Time::MIN);
            let by_age = oldest_of_all.filter(|_| self.is_of_tasks && times.len() < KEPT_ROWS);
            horizons.insert(job.clone(), (oldest, by_age.unwrap_or(oldest)));
        });
        horizons
    }
}
