//! A place in a source where a store may lie.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use crate::history::{Condition, Store, StoreKind};

/// A file or folder that may hold a store.
#[derive(Clone, Debug)]
pub struct Spot {
    pub path: PathBuf,
    /// Relative to the source, as evidence names it.
    pub name: Arc<str>,
    /// An older copy, kept beside the live store.
    pub is_snapshot: bool,
}

impl Spot {
    pub fn new(path: &Path, name: &str) -> Spot {
        Spot { path: path.to_owned(), name: name.into(), is_snapshot: false }
    }

    pub fn join(&self, part: &str) -> Spot {
        let name = if self.name.is_empty() { part.into() } else { format!("{}/{part}", self.name).into() };
        Spot { path: self.path.join(part), name, is_snapshot: self.is_snapshot }
    }

    /// Its entry in coverage, before anything is read.
    pub fn store(&self, kind: StoreKind) -> Store {
        Store { is_snapshot: self.is_snapshot, ..Store::new(kind, &*self.name) }
    }

    pub fn folders(&self) -> impl Iterator<Item = (String, Spot)> {
        let names = files::names(&self.path).unwrap_or_default().into_iter().filter(|name| !name.starts_with('.'));
        names.map(|name| (name.clone(), self.join(&name))).filter(|(_, spot)| spot.path.is_dir())
    }
}

/// Marks a store that could not be opened: absent if it is not there, else damaged.
pub fn note_failure(store: &mut Store, error: &std::io::Error) {
    if files::is_missing(error) {
        store.condition = Condition::Absent;
    } else {
        store.damage(error.to_string());
    }
}
