//! The seam: all that the rest of the program asks of a scheduler's reader.

use std::path::Path;

use anyhow::Result;
use arcstr::ArcStr;

use super::archive::{Archive, KnownJobs, RecordKind, Writer};
use super::hosting::Hosting;
use super::reach::{Dated, Floors};
use super::reading::Reading;
use super::store_path::StorePath;
use super::zones::Fallbacks;
use crate::history::{Conventions, History, Store};
use crate::say::Message;

/// The profile of a home that has only one, and of a table.
pub const ROOT_PROFILE: &str = "default";

pub trait Scheduler: Sync {
    fn conventions(&self) -> &'static Conventions;

    /// Whether a folder is one of its homes.
    fn recognises(&self, folder: &Path) -> bool;

    /// The home in a folder, whose path is canonical.
    fn home(&self, folder: &Path) -> Box<dyn Layout>;

    /// What a single file is to it, given the file's first bytes.
    fn claim(&self, _file: &Path, _start: &[u8]) -> Result<Option<Claim>> {
        Ok(None)
    }

    /// The one home that the files make which it claimed as loose. It puts first the one that names the home.
    fn assemble(&self, _files: &mut [StorePath]) -> Option<Box<dyn Layout>> {
        None
    }

    /// Whether it reads the file at this path inside a home.
    fn is_a_store(&self, inside: &str) -> bool;
}

pub enum Claim {
    /// A whole home, with the damage that none of its stores will show.
    Packed(Box<dyn Layout>, Vec<Message>),
    /// One store of a home.
    Loose,
}

/// Where a home keeps its stores.
pub trait Layout {
    /// Reads only what is cheap, and tells what there is.
    fn survey<'a>(&'a self, reading: Reading<'a>) -> Box<dyn Survey + 'a>;

    /// How its scheduler can run our commands.
    fn hosting(&self) -> &'static dyn Hosting;
}

pub trait Survey {
    /// The kinds of its records in the archive.
    fn kinds(&self) -> &'static [RecordKind];

    /// The jobs that it defines or holds runs of, by which its archive is known.
    fn known_jobs(&self) -> KnownJobs;

    /// The id and the name of each job in its list.
    fn job_names(&self) -> Vec<(&ArcStr, &str)>;

    /// Of each store that shows runs.
    fn indexes(&self) -> Vec<&dyn Dated>;

    /// Reads what lies above the floors.
    fn load(self: Box<Self>, floors: Floors) -> Box<dyn Loaded>;
}

/// A home's records, before any join.
pub trait Loaded {
    fn stores(&self) -> Vec<Store>;

    fn store_in(&self, writer: &mut Writer, jobs: &KnownJobs) -> Result<()>;

    /// The home's own records win where the archive holds the same. `label` is the source as the user named it.
    fn join(self: Box<Self>, archive: Option<Archive>, label: &str, zones: Fallbacks) -> History;
}
