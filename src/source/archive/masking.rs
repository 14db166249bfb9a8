//! Records that were stored when other things counted as secrets.

use std::borrow::Cow;

use rusqlite::{Connection, params};
use serde_json::Value;

use super::record::Record;
use crate::source::sqlite::sql;
use crate::text::{masked, masked_for_ids, may_hold_a_secret};

/// A body as it would be stored today.
pub fn remasked(body: &str) -> Cow<'_, str> {
    with_texts(body, masked).map_or(body.into(), Cow::Owned)
}

/// The key under which this very record is stored already, if masking has changed the checksum that ends its key.
pub fn earlier_key<R: Record>(
    db: &Connection,
    profile: &str,
    key: &str,
    body: &str,
) -> rusqlite::Result<Option<String>> {
    let Some(((stem, _), neutral)) = key.rsplit_once(' ').zip(with_texts(body, masked_for_ids)) else {
        return Ok(None);
    };
    let key_of = |body: &str| serde_json::from_str::<R>(body).ok().map(|record| record.key());
    let wanted = key_of(&neutral);
    let mut statement = db.prepare(sql!("archive/with_stem"))?;
    for row in statement.query_map(params![R::KIND.name, profile, stem], |row| <(String, String)>::try_from(row))? {
        let (stored_key, stored) = row?;
        if key_of(&with_texts(&stored, masked_for_ids).unwrap_or(stored)) == wanted {
            return Ok(Some(stored_key));
        }
    }
    Ok(None)
}

/// `None` if `change` leaves every text of the body as it is.
fn with_texts(body: &str, change: fn(&str) -> Cow<'_, str>) -> Option<String> {
    // In JSON, a line end or a tab that a shape looks for is spelt with a backslash.
    if !may_hold_a_secret(&body.replace("\\n", "\n").replace("\\t", "\t")) {
        return None;
    }
    let mut value = serde_json::from_str(body).ok()?;
    change_texts(&mut value, change).then(|| value.to_string())
}

/// Records are joined by their ids and files, which stay as they are.
fn change_texts(value: &mut Value, change: fn(&str) -> Cow<'_, str>) -> bool {
    let inner: Vec<&mut Value> = match value {
        Value::String(text) => {
            let changed = change(text).into_owned();
            return std::mem::replace(text, changed) != *text;
        }
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => {
            let joins = |name: &str| name == "id" || name.ends_with("_id") || name == "file";
            fields.iter_mut().filter(|(name, _)| !joins(name)).map(|(_, field)| field).collect()
        }
        _ => Vec::new(),
    };
    inner.into_iter().map(|item| usize::from(change_texts(item, change))).sum::<usize>() > 0
}
