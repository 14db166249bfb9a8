//! The first look into a database, which every reader of one takes.

use rusqlite::Connection;

use crate::history::{Condition, Store, StoreKind};
use crate::source::sqlite::LiveDb;
use crate::source::store_path::StorePath;
use crate::source::store_path::note_failure;

/// Opens a database and runs `survey` on one snapshot of it. If it is absent, empty or damaged, the store says so,
/// and there is no database to read on from.
pub fn open<T: Default>(
    store_path: &StorePath,
    kind: StoreKind,
    survey: impl Fn(&Connection, &mut Store) -> rusqlite::Result<T>,
) -> (Store, Option<LiveDb>, T) {
    let mut store = store_path.store(kind);
    let surveyed = LiveDb::open(&store_path.path).and_then(|db| {
        let Some(db) = db else { return Ok(None) };
        store.wal = Some(db.had_wal);
        // The snapshot may be taken again, so each attempt counts in a store of its own.
        let (counted, found) = db.read(|db| {
            let mut counted = store.clone();
            survey(db, &mut counted).map(|found| (counted, found))
        })?;
        Ok(Some((counted, Some(db), found)))
    });
    match surveyed {
        Ok(Some(surveyed)) => return surveyed,
        Ok(None) => store.condition = Condition::Absent,
        Err(error) => match error.downcast_ref() {
            Some(error) if store.wal.is_none() => note_failure(&mut store, error),
            _ => store.damage(&error),
        },
    }
    (store, None, T::default())
}
