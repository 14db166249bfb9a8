//! `query`: a result, and the list of what can be asked.

use serde::Serialize;
use serde_json::Value;

use super::Report;
use super::doc::{Doc, Line, Table, Tone};
use crate::audit::View;
use crate::query::{Named, QueryAnswer};
use crate::rows::{NamedQueryRow, RowList, WindowRow, value};
use crate::say::{Count, Voice, tell};
use crate::text::excerpt;

/// Characters of one value in a table for people. JSON and CSV hold all of it.
const CELL: usize = 200;

pub struct QueryResult<'a> {
    pub view: &'a View<'a>,
    pub answer: QueryAnswer,
}

impl Report for QueryResult<'_> {
    fn doc(&self) -> Doc {
        let QueryAnswer { columns, rows } = &self.answer;
        let cell = |value: &Value| match value {
            Value::Null => Line::new(Tone::Faint, "null"),
            Value::String(text) => excerpt(text, CELL).into(),
            number => number.to_string().into(),
        };
        let mut doc = Doc::default();
        doc.table(Table {
            headers: columns.iter().map(|name| excerpt(name, CELL)).collect(),
            numeric: (0..columns.len()).map(|column| rows.iter().any(|row| row[column].is_number())).collect(),
            rows: rows.iter().map(|row| row.iter().map(cell).collect()).collect(),
        });
        let (rows, period) = (Count::of(rows.len(), "row", "行"), self.view.period());
        let total = tell!(self.view.voice(), en: "{rows}, {period}.", zh: "{period}，共 {rows}。", rows);
        doc.paragraph(Line::new(Tone::Faint, total));
        doc
    }

    fn records(&self) -> RowList<'_> {
        let QueryAnswer { columns, rows } = &self.answer;
        let object = |row: &Vec<Value>| columns.iter().cloned().zip(row.iter().cloned()).collect();
        RowList::untyped("rows", columns, rows.iter().map(object))
    }

    fn fields(&self) -> Value {
        value(QueryJson { window: WindowRow::new(self.view), columns: &self.answer.columns })
    }
}

#[derive(Serialize)]
struct QueryJson<'a> {
    #[serde(flatten)]
    window: WindowRow,
    columns: &'a [String],
}

#[derive(Serialize)]
struct QueryListJson<'a> {
    tables: Vec<SqlTableJson<'a>>,
}

#[derive(Serialize)]
struct SqlTableJson<'a> {
    name: &'a str,
    columns: &'a [String],
}

pub struct QueryList {
    /// Each table's name and columns.
    pub tables: Vec<(String, Vec<String>)>,
    pub voice: Voice,
}

impl Report for QueryList {
    fn doc(&self) -> Doc {
        let (mut doc, voice) = (Doc::default(), self.voice);
        let mut table = Table::new(voice.pick(&["name", "answers"], &["名称", "用途"]));
        Named::ALL
            .iter()
            .for_each(|named| table.row([Line::new(Tone::Literal, named.name), named.purpose().of(voice).into()]));
        doc.heading(voice.pick("Named queries", "内置查询"));
        doc.table(table);
        doc.heading(voice.pick("Tables", "数据表"));
        for (name, columns) in &self.tables {
            doc.item(Line::new(Tone::Literal, name).text(format!(": {}", columns.join(", "))));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let row = |named: &Named| NamedQueryRow {
            name: named.name,
            description: named.purpose().of(self.voice),
            sql: named.sql,
        };
        RowList::new("queries", Named::ALL.iter().map(row)).showing("name description")
    }

    fn fields(&self) -> Value {
        let tables = self.tables.iter().map(|(name, columns)| SqlTableJson { name, columns });
        value(QueryListJson { tables: tables.collect() })
    }
}
