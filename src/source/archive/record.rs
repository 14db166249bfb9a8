//! What the archive asks of a scheduler's records.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use arcstr::ArcStr;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::history::Origin;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordKind {
    /// The archive stores it.
    pub name: &'static str,
    pub purpose: Purpose,
    /// How far the time of such a record may be off.
    pub slack: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A job's definition, which is kept and read whatever the window.
    Job,
    /// It shows a run by itself.
    Run,
    /// It only adds to what others show.
    Note,
}

/// What a record shows that its run had to say.
pub enum MessageKind {
    Report,
    FailureNotice,
}

/// One profile's records, of every kind that its scheduler has.
pub trait ArchivedRecords: Default + Send {
    /// Parses and adds a record from the archive, with `revive`.
    fn add(&mut self, kind: &str, body: &str) -> serde_json::Result<()>;
}

/// A record from its body in the archive.
pub fn revive<R: Record>(body: &str) -> serde_json::Result<R> {
    let mut record: R = serde_json::from_str(body)?;
    record.drop_private_parts();
    record.mark_archived();
    Ok(record)
}

pub trait Record: Serialize + DeserializeOwned {
    const KIND: RecordKind;

    fn key(&self) -> String;

    /// Its job, if it names one by id, and its time.
    fn place(&self) -> (Option<&str>, Time);

    /// Of two copies of a record, the one with the higher number is the later or the fuller.
    fn progress(&self) -> i64 {
        0
    }

    /// `None` if its run was silent, or this record does not show.
    fn message(&self) -> Option<MessageKind> {
        None
    }

    /// Takes out what an earlier release stored and masking cannot find. Returns whether there was any.
    fn drop_private_parts(&mut self) -> bool {
        false
    }

    /// Makes evidence from it say that it comes from the archive.
    fn mark_archived(&mut self);
}

/// A file's name, as evidence from the archive gives it.
pub fn archived(file: &str) -> ArcStr {
    format!("{}{file}", Origin::ARCHIVED).into()
}

/// Keeps the furthest copy of each record, and of equals the first.
pub fn keep_one_of_each<R: Record, Holder: std::borrow::Borrow<R>>(records: &mut Vec<Holder>) {
    let mut places: HashMap<String, usize> = HashMap::with_capacity(records.len());
    for holder in std::mem::take(records) {
        match places.entry(holder.borrow().key()) {
            Entry::Vacant(place) => {
                place.insert(records.len());
                records.push(holder);
            }
            Entry::Occupied(place) if holder.borrow().progress() > records[*place.get()].borrow().progress() => {
                records[*place.get()] = holder;
            }
            Entry::Occupied(_) => {}
        }
    }
}
