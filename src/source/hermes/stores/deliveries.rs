//! `cron/deliveries.db`: the queue of messages to send.

use rusqlite::Row;

use crate::history::{Store, StoreKind};
use crate::say::say;
use crate::source::database;
use crate::source::hermes::records::QueuedDelivery;
use crate::source::reading::Reading;
use crate::source::sqlite::{Cells, columns, each_row, fit, sql};
use crate::source::store_path::StorePath;

pub fn read(store_path: &StorePath, reading: Reading) -> (Store, Vec<QueuedDelivery>) {
    let parse = |row: &Row| {
        Some(QueuedDelivery {
            file: store_path.name.clone(),
            execution_id: row.text(0)?.into(),
            status: reading.keep_error(&row.text(1)?),
            created_at: row.text(2).and_then(|text| reading.time(&text)),
            error: row.text(3).map(|error| reading.keep_error(&error)),
            for_failure: row.integer(4) == Some(1),
            finished_at: row.text(5).and_then(|text| reading.time(&text)),
        })
    };
    let tables =
        [("deliveries", sql!("hermes/deliveries")), ("delivery_tombstones", sql!("hermes/delivery_tombstones"))];
    let (mut store, _, rows) = database::open(store_path, StoreKind::Deliveries, |db, _| {
        let mut rows = Vec::new();
        for (table, statement) in tables {
            let columns = columns(db, table)?;
            if !columns.is_empty() {
                each_row(db, &fit(statement, &columns), |row| rows.push(parse(row)))?;
            }
        }
        Ok(rows)
    });
    for row in &rows {
        match row.as_ref().and_then(|send| send.created_at.or(send.finished_at)) {
            Some(at) => store.saw(at),
            None => store.skip(say!(
                en: "a row lacks its execution, its status or its time",
                zh: "有一行缺少执行 ID、状态或时间"
            )),
        }
    }
    (store, rows.into_iter().flatten().collect())
}
