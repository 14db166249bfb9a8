//! A row's columns, read from its schema: they never depend on the data.

use schemars::JsonSchema;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    Text,
    Texts,
    Flag,
    Count,
    Number,
    Instant,
    Date,
}

pub struct Column {
    pub name: String,
    #[cfg_attr(not(feature = "stats"), allow(dead_code, reason = "only Parquet has types"))]
    pub kind: ColumnKind,
}

impl Column {
    pub fn new(name: impl Into<String>, kind: ColumnKind) -> Column {
        Column { name: name.into(), kind }
    }

    /// In the order of the fields.
    pub fn all_of<Row: JsonSchema>() -> Vec<Column> {
        let schema = schemars::schema_for!(Row);
        let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        fields.map(|(name, field)| Column::new(name, kind_of(field))).collect()
    }
}

fn kind_of(field: &Value) -> ColumnKind {
    // An optional field lists its type, then `null`.
    let kind = field["type"].as_str().or(field["type"][0].as_str());
    match (kind, field["format"].as_str()) {
        (Some("array"), _) => ColumnKind::Texts,
        (Some("boolean"), _) => ColumnKind::Flag,
        (Some("integer"), _) => ColumnKind::Count,
        (Some("number"), _) => ColumnKind::Number,
        (_, Some("date-time")) => ColumnKind::Instant,
        (_, Some("date")) => ColumnKind::Date,
        _ => ColumnKind::Text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::RunRow;

    #[test]
    fn a_column_has_the_type_of_its_field() {
        let columns = Column::all_of::<RunRow>();
        let kind = |name: &str| columns.iter().find(|column| column.name == name).unwrap().kind;
        assert_eq!(columns[0].name, "id");
        assert_eq!(
            ["verdict", "findings", "length", "cost", "started_at"].map(kind),
            [ColumnKind::Text, ColumnKind::Texts, ColumnKind::Count, ColumnKind::Number, ColumnKind::Instant]
        );
    }
}
