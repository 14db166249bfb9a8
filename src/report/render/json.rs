//! JSON: one object, with each item of a list on a line of its own.

use std::io::{Result, Write};

use serde_json::Value;

use crate::rows::RowList;

pub const SCHEMA: u32 = 1;

pub fn write<'a>(fields: &Value, lists: impl Iterator<Item = RowList<'a>>, out: &mut dyn Write) -> Result<()> {
    write!(out, "{{\n  \"schema\": {SCHEMA}")?;
    for (name, field) in fields.as_object().into_iter().flatten() {
        write!(out, ",\n  \"{name}\": ")?;
        match field {
            Value::Array(items) => list(items.iter().map(compact), out)?,
            other => out.write_all(compact(other).as_bytes())?,
        }
    }
    for records in lists {
        write!(out, ",\n  \"{}\": ", records.name)?;
        list(records.rows.map(|row| compact(&row)), out)?;
    }
    out.write_all(b"\n}\n")
}

fn list(items: impl Iterator<Item = String>, out: &mut dyn Write) -> Result<()> {
    let mut opening = "[";
    for item in items {
        write!(out, "{opening}\n    {item}")?;
        opening = ",";
    }
    out.write_all(if opening == "[" { b"[]" } else { b"\n  ]" })
}

/// serde_json escapes only the ASCII controls; a terminal obeys more.
pub fn compact(value: &Value) -> String {
    let text = value.to_string();
    if !text.contains(super::steers) {
        return text;
    }
    text.chars().map(|c| if super::steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}
