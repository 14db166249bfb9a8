//! `cron/deliveries.db`, through which the messages of agent jobs pass.

use anyhow::Result;
use rusqlite::{Connection, named_params};
use serde_json::json;

use super::super::era::Store;
use super::super::job::Kind;
use super::super::record::{Delivery, Record};
use super::super::run::Sending;
use super::Folder;

pub const FILE: &str = "cron/deliveries.db";

pub fn write(folder: &Folder) -> Result<()> {
    let create = |database: &Connection| Ok(database.execute_batch(include_str!("../sql/deliveries.sql"))?);
    folder.database(FILE, create, |database| {
        for record in folder.records(Store::Deliveries) {
            if let Delivery::Attempted(sending) = &record.delivery
                && record.job.kind == Kind::Agent
                && record.is_booked(folder.now)
            {
                insert(folder, record, sending, database)?;
            }
        }
        Ok(())
    })
}

fn insert(folder: &Folder, record: &Record, sending: &Sending, database: &Connection) -> Result<()> {
    let status = match sending {
        Sending::Arrives => "delivered",
        Sending::Fails(_) => "failed",
        Sending::StaysQueued => "pending",
    };
    let is_pending = *sending == Sending::StaysQueued;
    let job = if is_pending { json!({"id": record.job_id, "name": record.job.name}) } else { json!({}) };
    database.prepare_cached(include_str!("../sql/insert_delivery.sql"))?.execute(named_params! {
        ":execution_id": record.handle.execution_id,
        ":job_json": job.to_string(),
        ":content": record.error().or(record.response()).filter(|_| is_pending).unwrap_or_default(),
        ":for_failure": record.error().is_some(),
        ":status": status,
        ":created_at": folder.iso(record.work_ended_at()),
        ":finished_at": (!is_pending).then(|| folder.iso(record.handle.finished_at)),
        ":error": record.delivery_error(),
    })?;
    Ok(())
}
