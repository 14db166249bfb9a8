//! `cron/executions.db`.

use anyhow::Result;
use chrono_tz::Tz;
use rusqlite::{Connection, named_params, params};

use super::super::era::{Era, Store};
use super::super::ids::hex;
use super::super::record::{Delivery, Record, Skipped, Status};
use super::super::run::Sending;
use super::super::time::{Time, iso};
use super::{Folder, incidents};

pub const FILE: &str = "cron/executions.db";
const ROWS_KEPT: usize = 1000;

struct Row<'a> {
    id: String,
    job_id: &'a str,
    source: &'static str,
    status: &'a str,
    slot: Option<Time>,
    claimed_at: Time,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    error: Option<String>,
    delivery_outcome: Option<&'static str>,
}

pub fn write(folder: &Folder) -> Result<()> {
    if !folder.holds(Store::Ledger) {
        return Ok(());
    }
    let records = folder.records(Store::Ledger);
    let mut rows = Vec::new();
    for record in &records {
        if folder.era() == Era::Unified {
            rows.extend(missed_rows(folder, record));
        }
        rows.push(run_row(folder, record));
    }
    if folder.home.prunes {
        let mut excess = rows.iter().filter(|row| row.finished_at.is_some()).count().saturating_sub(ROWS_KEPT);
        rows.retain(|row| {
            let is_pruned = excess > 0 && row.finished_at.is_some();
            excess -= usize::from(is_pruned);
            !is_pruned
        });
    }
    let create = |database: &Connection| {
        database.execute_batch(include_str!("../sql/ledger.sql"))?;
        if folder.era() >= Era::V0_21 {
            database.execute_batch(include_str!("../sql/ledger_0_21.sql"))?;
            incidents::write(folder, &records, database)?;
        }
        Ok(())
    };
    folder.database(FILE, create, |database| rows.iter().try_for_each(|row| insert(folder, row, database)))
}

fn run_row<'a>(folder: &Folder, record: &'a Record) -> Row<'a> {
    let has_finished = record.has_finished(folder.now);
    let status = match &record.status {
        Status::Completed if has_finished => "completed",
        Status::Failed(_) if has_finished => "failed",
        Status::Unknown if has_finished => "unknown",
        Status::Cancelled if has_finished => "cancelled",
        _ => "running",
    };
    let delivery_outcome = match record.delivery {
        Delivery::NothingToSend => "suppressed",
        Delivery::Withheld => "suppressed_acked",
        Delivery::Attempted(Sending::Arrives) => "delivered",
        Delivery::Attempted(Sending::Fails(_)) => "failed",
        Delivery::Attempted(Sending::StaysQueued) => "queued",
    };
    Row {
        id: record.handle.execution_id.clone(),
        job_id: &record.job_id,
        source: if record.run.is_manual { "direct" } else { "builtin" },
        status: record.run.ledger_status.as_deref().unwrap_or(status),
        slot: (!record.run.is_manual).then_some(record.handle.slot),
        claimed_at: record.handle.claimed_at,
        started_at: Some(record.handle.started_at),
        finished_at: has_finished.then_some(record.handle.finished_at),
        error: record.error().filter(|_| has_finished).map(str::to_owned),
        delivery_outcome: record.is_booked(folder.now).then_some(delivery_outcome),
    }
}

/// The slots skipped before a run, and those that passed while a catch-up run waited.
fn missed_rows<'a>(folder: &Folder, record: &'a Record) -> impl Iterator<Item = Row<'a>> {
    let next_slot = |slot: &Time| record.job.schedule.slot_after(*slot, folder.home.zone);
    let passed: Vec<Time> = std::iter::successors(next_slot(&record.handle.slot), next_slot)
        .take_while(|slot| *slot <= record.handle.claimed_at)
        .collect();
    let collapsed = passed.first().map(|&first| Skipped { first, count: passed.len() });
    [(record.skipped, "skipped, catch-up off"), (collapsed, "collapsed into one catch-up run")].into_iter().filter_map(
        move |(skipped, detail)| {
            let Skipped { first, count } = skipped?;
            Some(Row {
                id: hex(&format!("{detail} {}", record.handle.execution_id), 32),
                job_id: &record.job_id,
                source: "scheduler",
                status: "missed",
                slot: Some(first),
                claimed_at: record.handle.claimed_at,
                started_at: None,
                finished_at: Some(record.handle.claimed_at),
                error: Some(format!("missed ×{count} ({detail})")),
                delivery_outcome: None,
            })
        },
    )
}

fn insert(folder: &Folder, row: &Row, database: &Connection) -> Result<()> {
    let pid = folder.home.gateway.pid(row.claimed_at);
    database.prepare_cached(include_str!("../sql/insert_execution.sql"))?.execute(named_params! {
        ":id": row.id,
        ":job_id": row.job_id,
        ":source": row.source,
        ":process_id": hex(&format!("process {pid}"), 32),
        ":pid": pid,
        ":process_started_at": pid * 19,
        ":status": row.status,
        ":claimed_at": folder.iso(row.claimed_at),
        ":started_at": row.started_at.map(|time| folder.iso(time)),
        ":finished_at": row.finished_at.map(|time| folder.iso(time)),
        ":error": row.error,
    })?;
    if folder.era() >= Era::V0_21 {
        let slot = row.slot.map(|slot| iso(slot, Tz::UTC));
        let mut update = database.prepare_cached(include_str!("../sql/set_execution_outcome.sql"))?;
        update.execute(params![row.delivery_outcome, slot])?;
    }
    Ok(())
}
