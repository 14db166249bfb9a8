//! CSV with the JSON's names, safe to open in a spreadsheet.

use std::io::{Error, Result, Write};

use serde_json::Value;

use crate::rows::{Column, RowList};

pub fn write(records: RowList, out: &mut dyn Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let io = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => Error::other(format!("{other:?}")),
    };
    writer.write_record(records.columns.iter().map(|column| inert(&column.name))).map_err(io)?;
    for row in records.rows {
        let cell = |column: &Column| match &row[&column.name] {
            Value::Number(number) => number.to_string(),
            other => inert(&text(other)),
        };
        writer.write_record(records.columns.iter().map(cell)).map_err(io)?;
    }
    writer.flush()
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if !items.iter().any(Value::is_object) => {
            items.iter().map(text).collect::<Vec<_>>().join(";")
        }
        other => other.to_string(),
    }
}

/// A spreadsheet runs a cell that starts like a formula; an apostrophe keeps it text.
fn inert(text: &str) -> String {
    let text = super::plain(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into_owned() }
}
