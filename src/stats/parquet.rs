//! Typed Parquet, with the columns and the values of the JSON.

use anyhow::Result;
use chrono::{DateTime, NaiveDate};
use polars::prelude::*;
use serde_json::Value;

use super::frame::column;
use crate::rows::{self, ColumnKind, RowList};

/// Rows held as JSON at a time.
const BATCH_ROWS: usize = 4096;

pub fn write(RowList { columns, mut rows, .. }: RowList) -> Result<Vec<u8>> {
    let frame_of =
        |rows: &[Value]| DataFrame::new(rows.len(), columns.iter().map(|column| typed(column, rows)).collect());
    let mut frame = frame_of(&[])?;
    while let batch = rows.by_ref().take(BATCH_ROWS).collect::<Vec<_>>()
        && !batch.is_empty()
    {
        frame.vstack_mut(&frame_of(&batch)?)?;
    }
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame)?;
    Ok(bytes)
}

fn typed(rows::Column { name, kind }: &rows::Column, rows: &[Value]) -> Column {
    let cells = rows.iter().map(|row| &row[name]);
    let text = |cell: &Value| match cell {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    match kind {
        ColumnKind::Text => column(name, cells.map(text)),
        ColumnKind::Flag => column(name, cells.map(Value::as_bool)),
        ColumnKind::Count => column(name, cells.map(Value::as_i64)),
        ColumnKind::Number => column(name, cells.map(Value::as_f64)),
        ColumnKind::Instant => {
            let micros = |cell: &Value| Some(DateTime::parse_from_rfc3339(cell.as_str()?).ok()?.timestamp_micros());
            let instants = Int64Chunked::from_iter_options(name.into(), cells.map(micros));
            instants.into_datetime(TimeUnit::Microseconds, Some(TimeZone::UTC)).into_column()
        }
        ColumnKind::Date => {
            let days = |cell: &Value| Some(cell.as_str()?.parse::<NaiveDate>().ok()?.to_epoch_days());
            Int32Chunked::from_iter_options(name.into(), cells.map(days)).into_date().into_column()
        }
        ColumnKind::Texts => {
            let mut lists = ListStringChunkedBuilder::new(name.into(), rows.len(), rows.len());
            for cell in cells {
                lists.append_values_iter(cell.as_array().into_iter().flatten().filter_map(Value::as_str));
            }
            lists.finish().into_column()
        }
    }
}
