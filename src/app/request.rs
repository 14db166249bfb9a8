//! What a front end asks for, and what it lends.

use std::path::PathBuf;

use super::moment::{Moment, Now};
use crate::say::Lang;
use crate::source::Progress;
use crate::time::{Time, Zone};

/// The log of `run`, in the machine's data folder.
pub const RUN_LOG_NAME: &str = "runs.jsonl";

#[derive(Clone)]
pub struct Request {
    /// `-` is standard input.
    pub sources: Vec<PathBuf>,
    /// The user chose none of the sources, or only the first. Then `archive` and `state` are the first source's, and
    /// the others keep their own files.
    pub sources_are_defaults: bool,
    /// Else it is looked for beside the first source, then in the machine's folder.
    pub config: Option<PathBuf>,
    pub now: Option<Now>,
    pub since: Option<Moment>,
    pub until: Option<Moment>,
    /// Ids, names or globs. Empty means all, as for `profiles`.
    pub jobs: Vec<String>,
    pub profiles: Vec<String>,
    /// For display and day boundaries. Else the home's.
    pub zone: Option<Zone>,
    /// Else the config's.
    pub lang: Option<Lang>,
    pub archive: Option<PathBuf>,
    pub no_archive: bool,
    /// The file of marks and notices. Else each home's own, in the machine's folder.
    pub state: Option<PathBuf>,
    pub redact: bool,
    pub machine: Machine,
}

/// What the machine tells at the time of a request.
#[derive(Clone)]
pub struct Machine {
    pub clock: Time,
    pub zone: Zone,
    /// What `~` stands for.
    pub user_folder: Option<PathBuf>,
    pub config_folder: Option<PathBuf>,
    pub data_folder: Option<PathBuf>,
}

/// A front end's streams.
pub trait Host {
    /// A warning holds even if the request then fails.
    fn warn(&self, warning: &str);

    /// The source `-`.
    fn stdin(&self) -> std::io::Result<Vec<u8>>;

    /// Follows one reading of the sources, and is dropped at its end.
    fn progress(&self) -> Box<Progress<'static>> {
        Box::new(|_, _| {})
    }
}
