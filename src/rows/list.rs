//! Rows on their way to a format.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::columns::{Column, ColumnKind};

/// Its rows are made one at a time, so that a long list needs little memory.
pub struct RowList<'a> {
    /// Its field in the JSON.
    pub name: &'static str,
    /// The fields that CSV and Parquet show.
    pub columns: Vec<Column>,
    pub rows: Box<dyn Iterator<Item = Value> + 'a>,
}

impl<'a> RowList<'a> {
    pub fn new<Row: Serialize + JsonSchema + 'a>(name: &'static str, rows: impl Iterator<Item = Row> + 'a) -> Self {
        RowList { name, columns: Column::all_of::<Row>(), rows: Box::new(rows.map(value)) }
    }

    /// For rows whose columns are known only at run time.
    pub fn untyped(name: &'static str, columns: &[String], rows: impl Iterator<Item = Value> + 'a) -> Self {
        let columns = columns.iter().map(|name| Column::new(name, ColumnKind::Text)).collect();
        RowList { name, columns, rows: Box::new(rows) }
    }

    /// Shows just these columns, in this order. The JSON keeps every field.
    pub fn showing(mut self, names: &str) -> Self {
        let place = |column: &Column| names.split_whitespace().position(|name| name == column.name);
        self.columns.retain(|column| place(column).is_some());
        self.columns.sort_by_key(place);
        debug_assert_eq!(self.columns.len(), names.split_whitespace().count(), "a row lacks one of {names}");
        self
    }
}

/// A row is plain data, which always serialises.
pub fn value(row: impl Serialize) -> Value {
    serde_json::to_value(row).unwrap_or_default()
}

/// The fields of `first`, then those of `second`.
pub fn merged(first: impl Serialize, second: impl Serialize) -> Value {
    let mut first = value(first);
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), value(second)) {
        first.extend(second);
    }
    first
}
