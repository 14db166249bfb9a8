//! A table of runs, from any scheduler that can export one.

use super::Options;
use crate::history::{History, Store, StoreKind};

pub fn read(name: &str, _bytes: &[u8], options: &Options) -> History {
    let mut store = Store::new(StoreKind::Table, name);
    store.damage("it is not a Hermes home, a backup zip or one of Hermes's databases");
    super::unreadable(store, options)
}
