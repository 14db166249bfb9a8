//! Which state file goes with each source.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::file::StateFile;
use crate::app::request::Request;
use crate::audit::Mark;
use crate::history::{History, Store, StoreKind};
use crate::say::Message;
use crate::source::owner::{Owner, Refusal};
use crate::source::{Source, is_a_store};

/// One for each source, unless the machine has no folder for them.
pub fn files(request: &Request, sources: &[Source], history: &History) -> Result<Vec<StateFile>> {
    let count = sources.len();
    ensure!(
        request.state.is_none() || count == 1 || request.sources_are_defaults,
        "a state file belongs to one home, and {count} were given with --state"
    );
    let mut states = Vec::new();
    for (index, (label, path)) in sources.iter().map(place_of).enumerate() {
        let jobs = history.jobs.iter().filter(|job| history.profile_of(job).home == label);
        let owner = Owner { path, jobs: jobs.map(|job| (job.id.clone(), job.created_at)).collect() };
        match (&request.state, &request.machine.data_folder) {
            (Some(file), _) if index == 0 => {
                let is_taken = inside(file, &owner.path).is_some_and(|inside| is_a_store(&inside));
                ensure!(!is_taken, "--state {} is one of the scheduler's own files", file.display());
                states.push(StateFile::at(file.clone(), label, owner));
            }
            (_, Some(folder)) => states.extend(StateFile::in_folder(&folder.join("state"), label, owner)),
            (_, None) => {}
        }
    }
    Ok(states)
}

/// A source's name in reports.
pub fn label_of(source: &Source) -> &str {
    match source {
        Source::Home(home) => &home.label,
        Source::Table(name, _) => name,
        Source::Unreadable(store) => &store.path,
    }
}

/// Its name, and its real path.
fn place_of(source: &Source) -> (&str, PathBuf) {
    let name = label_of(source);
    if let Source::Home(home) = source {
        return (name, home.path.clone());
    }
    (name, Path::new(name).canonicalize().unwrap_or_else(|_| name.into()))
}

/// The path of a file within a home. The file need not exist.
fn inside(file: &Path, home: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let real = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
    Some(real.strip_prefix(home).ok()?.to_owned())
}

/// Fails only if a file that the user named is refused. Any other that cannot be read is noted among its home's stores.
pub fn marks(states: &[StateFile], history: &mut History) -> Result<Vec<Mark>> {
    let mut marks = Vec::new();
    for state in states {
        match state.marks() {
            Ok(more) => marks.extend(more),
            Err(error) if state.is_named && error.is::<Refusal>() => return Err(error),
            Err(error) => {
                let mut store = Store::new(StoreKind::State, state.path.display().to_string());
                store.damage(Message::verbatim(error.root_cause().to_string()));
                if let Some(profile) = history.profiles.iter_mut().find(|profile| profile.home == state.home) {
                    profile.stores.push(store);
                }
            }
        }
    }
    Ok(marks)
}
