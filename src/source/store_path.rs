//! A place in a source where a store may lie.

use std::path::{Path, PathBuf};

use arcstr::ArcStr;

use super::files;
use crate::history::{Condition, Store, StoreKind};

/// A file or folder that may hold a store.
#[derive(Clone, Debug)]
pub struct StorePath {
    pub path: PathBuf,
    /// Relative to the source, as evidence names it.
    pub name: ArcStr,
    /// An older copy, kept beside the live store.
    pub is_snapshot: bool,
}

impl StorePath {
    pub fn new(path: &Path, name: &str) -> StorePath {
        StorePath { path: path.to_owned(), name: name.into(), is_snapshot: false }
    }

    pub fn join(&self, part: &str) -> StorePath {
        let name = if self.name.is_empty() { part.into() } else { [&self.name, "/", part].concat().into() };
        StorePath { path: self.path.join(part), name, is_snapshot: self.is_snapshot }
    }

    /// Its entry in coverage, before anything is read.
    pub fn store(&self, kind: StoreKind) -> Store {
        Store { is_snapshot: self.is_snapshot, ..Store::new(kind, &*self.name) }
    }

    /// False only if it is known not to be there.
    pub fn may_exist(&self) -> bool {
        !files::metadata(&self.path).is_err_and(|error| files::is_missing(&error))
    }

    /// The folders in it, by name. Whatever cannot be looked into may hold runs, and is added to `damage`.
    pub fn folders(&self, damage: &mut Vec<Store>) -> Vec<(String, StorePath)> {
        let mut note = |store_path: &StorePath, error: &std::io::Error| {
            let mut store = store_path.store(StoreKind::Source);
            note_failure(&mut store, error);
            damage.extend((store.condition == Condition::Damaged).then_some(store));
        };
        let names = files::names(&self.path).inspect_err(|error| note(self, error)).unwrap_or_default();
        let mut folders = Vec::new();
        for name in names.into_iter().filter(|name| !name.starts_with('.') && !files::holds_credentials(name.as_ref()))
        {
            let store_path = self.join(&name);
            if files::metadata(&store_path.path)
                .inspect_err(|error| note(&store_path, error))
                .is_ok_and(|found| found.is_dir())
            {
                folders.push((name, store_path));
            }
        }
        folders
    }
}

/// Marks a store that could not be opened: absent if it is not there, else damaged.
pub fn note_failure(store: &mut Store, error: &std::io::Error) {
    if error.kind() == std::io::ErrorKind::NotFound {
        store.condition = Condition::Absent;
    } else {
        store.damage(error);
    }
}
