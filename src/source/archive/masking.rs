//! Records that were stored when other things counted as secrets.

use std::borrow::Cow;

use rusqlite::{Connection, params};
use serde_json::Value;

use super::record::Record;
use crate::source::sqlite::sql;
use crate::text::{MASK, masked, may_hold_a_secret};

/// Archives of release 0.2.0 hold this in place of some secrets.
const OLDER_MASK: &str = "[masked]";

/// A body as it would be stored today.
pub fn remasked(body: &str) -> Cow<'_, str> {
    // In JSON, a line end or a tab that a shape looks for is spelt with a backslash.
    if !body.contains(OLDER_MASK) && !may_hold_a_secret(&body.replace("\\n", "\n").replace("\\t", "\t")) {
        return Cow::Borrowed(body);
    }
    let Ok(mut value) = serde_json::from_str(body) else { return Cow::Borrowed(body) };
    if mask_texts(&mut value) { Cow::Owned(value.to_string()) } else { Cow::Borrowed(body) }
}

/// The key under which this very record is stored already, if masking has changed the checksum that ends its key.
pub fn earlier_key<R: Record>(
    db: &Connection,
    profile: &str,
    key: &str,
    body: &str,
) -> rusqlite::Result<Option<String>> {
    const CHECKSUM_DIGITS: usize = 8;
    let Some((stem, checksum)) = key.rsplit_once(' ') else { return Ok(None) };
    if checksum.len() != CHECKSUM_DIGITS {
        return Ok(None);
    }
    let wanted = key_today::<R>(body);
    let mut statement = db.prepare(sql!("archive/with_stem"))?;
    for row in statement.query_map(params![R::KIND.name, profile, stem], |row| <(String, String)>::try_from(row))? {
        let (stored_key, stored) = row?;
        if key_today::<R>(&stored) == wanted {
            return Ok(Some(stored_key));
        }
    }
    Ok(None)
}

fn key_today<R: Record>(body: &str) -> Option<String> {
    let record: R = serde_json::from_str(&remasked(body)).ok()?;
    Some(record.key())
}

/// Returns whether any text changed.
fn mask_texts(value: &mut Value) -> bool {
    let mut has_changed = false;
    match value {
        Value::String(text) => {
            let safe = masked(&text.replace(OLDER_MASK, MASK)).into_owned();
            has_changed = safe != *text;
            *text = safe;
        }
        Value::Array(items) => {
            for item in items {
                has_changed |= mask_texts(item);
            }
        }
        Value::Object(fields) => {
            for (_, field) in fields.iter_mut().filter(|(name, _)| !joins_records(name)) {
                has_changed |= mask_texts(field);
            }
        }
        _ => {}
    }
    has_changed
}

/// Records are joined by their ids and files, which stay as they are.
fn joins_records(field: &str) -> bool {
    field == "id" || field.ends_with("_id") || field == "file"
}
