//! Recognises each source by its content.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::archive::owner::Owner;
use super::hermes::Hermes;
use super::home::Home;
use super::openclaw::OpenClaw;
use super::options::Options;
use super::reach::{Depth, Floors};
use super::reading::Reading;
use super::scheduler::{Claim, Layout, Scheduler};
use super::store_path::StorePath;
use super::table::TableFile;
use super::trace;
use super::{files, sqlite, table};
use crate::history::{Condition, History, Store, StoreKind};
use crate::limits;
use crate::say::{Message, Problem, say};
use crate::time::{Time, Zone};

/// What reports call the source `-`.
pub const PIPED: &str = "standard input";

/// The first that recognises a source reads it. The last also takes a folder that none recognises.
const SCHEDULERS: [&dyn Scheduler; 2] = [&OpenClaw, &Hermes];

pub enum Source {
    Home(Home),
    /// A table of runs, with its name.
    Table(String, TableFile),
    /// Nothing could be read there; the store says why.
    Unreadable(Store),
}

impl Source {
    /// Fails only if an archive is refused. Whatever else goes wrong is noted in the history's stores.
    pub fn read(&self, depth: &Depth, options: &Options) -> Result<History> {
        trace::start_of_reading(depth);
        let history = match self {
            Source::Home(home) => home.read(depth, options)?,
            Source::Table(name, file) => table::read(name, file, options),
            Source::Unreadable(store) => options.unreadable(store.clone()),
        };
        trace::stores(&history);
        Ok(history)
    }
}

/// Whether a path inside a home is one that we read.
pub fn is_a_store(inside: &Path) -> bool {
    let inside = inside.to_string_lossy().replace('\\', "/");
    SCHEDULERS.iter().any(|scheduler| scheduler.is_a_store(&inside))
}

/// Whether a preset stands for the alerts of a scheduler that none of the sources is of. A table counts as the last's.
pub fn is_anothers_policy(preset: &str, sources: &[Source]) -> bool {
    let [.., last] = SCHEDULERS;
    let conventions =
        |source: &Source| if let Source::Home(home) = source { home.conventions } else { last.conventions() };
    SCHEDULERS.iter().any(|scheduler| scheduler.conventions().alert_policy == Some(preset))
        && sources.iter().all(|source| conventions(source).alert_policy != Some(preset))
}

/// For each scheduler, the files that together make one home.
type LooseFiles = [Vec<StorePath>; SCHEDULERS.len()];

/// `-` stands for `stdin`.
pub fn locate(paths: &[PathBuf], stdin: impl Fn() -> std::io::Result<Vec<u8>>) -> Vec<Source> {
    let (mut sources, mut seen, mut loose) = (Vec::new(), Vec::new(), LooseFiles::default());
    for path in paths {
        if seen.contains(&real(path)) {
            continue;
        }
        seen.push(real(path));
        let is_piped = path == Path::new("-");
        let label = if is_piped { PIPED.to_owned() } else { path.display().to_string() };
        let found = if is_piped {
            stdin()
                .map(|bytes| Some(Source::Table(label.clone(), TableFile { bytes, folder: None })))
                .map_err(Into::into)
        } else {
            recognise(path, &label, &mut loose)
        };
        sources.extend(found.unwrap_or_else(|error| Some(Source::Unreadable(damaged(&label, Message::from(&error))))));
    }
    for (scheduler, mut files) in SCHEDULERS.iter().zip(loose) {
        if let Some((layout, first)) = scheduler.assemble(&mut files).zip(files.first()) {
            let label = files.iter().map(|file| &*file.name).collect::<Vec<_>>().join(" + ");
            sources.push(Source::Home(home(*scheduler, label, &first.path, layout)));
        }
    }
    sources
}

fn home(scheduler: &dyn Scheduler, label: String, path: &Path, layout: Box<dyn Layout>) -> Home {
    Home {
        label,
        conventions: scheduler.conventions(),
        path: real(path),
        is_live: false,
        has_moved,
        damage: Vec::new(),
        layout,
    }
}

/// Whether a home has left the place where a file of ours last saw it. Any call of a scheduler's command may make its
/// folder anew, so what counts is that none of the home's jobs is there.
pub fn has_moved(owner: &Owner) -> bool {
    if !owner.path.is_dir() {
        return !owner.path.exists();
    }
    let Ok(home) = home_in(&owner.path) else { return false };
    let answers_without_secrets = &Default::default();
    let reading = Reading { naive_zone: Zone::UTC, redact: true, progress: &|_, _| {}, answers_without_secrets };
    let survey = home.layout.survey(reading);
    if owner.shares_a_job(&survey.known_jobs()) {
        return false;
    }
    // A store that cannot be read may still hold them.
    let floors = Floors::new(&survey.indexes(), &Depth::new(Time::MAX, 0));
    survey.load(floors).stores().iter().all(|store| store.condition != Condition::Damaged)
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn damaged(name: &str, cause: Message) -> Store {
    let mut store = Store::new(StoreKind::Source, name);
    store.damage(cause);
    store
}

/// `None` for a file that is added to `loose`.
fn recognise(path: &Path, label: &str, loose: &mut LooseFiles) -> Result<Option<Source>> {
    let metadata = files::metadata(path)?;
    if metadata.is_dir() {
        return Ok(Some(Source::Home(home_in(path)?)));
    }
    // A pipe, as from process substitution, can be read only once.
    let start = if metadata.is_file() { files::start(path, sqlite::MAGIC.len())? } else { Vec::new() };
    for (scheduler, loose) in SCHEDULERS.iter().zip(loose) {
        match scheduler.claim(path, &start)? {
            Some(Claim::Loose) => {
                loose.push(StorePath::new(path, label));
                return Ok(None);
            }
            Some(Claim::Packed(layout, problems)) => {
                let damage = problems.into_iter().map(|problem| damaged(label, problem)).collect();
                return Ok(Some(Source::Home(Home { damage, ..home(*scheduler, label.to_owned(), path, layout) })));
            }
            None => {}
        }
    }
    let bytes = files::read_all(std::fs::File::open(path)?, limits::TABLE_BYTES)?;
    let folder = if metadata.is_file() { path.parent().map(Path::to_owned) } else { None };
    Ok(Some(Source::Table(label.to_owned(), TableFile { bytes, folder })))
}

/// The folder itself, or else the only home just below it, as in a backup.
fn home_in(folder: &Path) -> Result<Home> {
    let owned = |folder: PathBuf| Some((*SCHEDULERS.iter().find(|scheduler| scheduler.recognises(&folder))?, folder));
    let names = files::names(folder)?;
    let mut homes: Vec<_> = owned(folder.to_owned()).into_iter().collect();
    if homes.is_empty() {
        homes.extend(names.iter().filter_map(|name| owned(folder.join(name))));
    }
    if homes.len() > 1 {
        let names: Vec<String> = homes.iter().take(5).map(|(_, home)| home.display().to_string()).collect();
        let (homes, names) = (homes.len(), names.join(", "));
        bail!(Problem(say!(
            en: "it holds {homes} homes; pass each with --source: {names}",
            zh: "其中有 {homes} 个主目录；请分别用 --source 传入：{names}"
        )));
    }
    let [.., last] = SCHEDULERS;
    let (scheduler, folder) = homes.pop().unwrap_or((last, folder.to_owned()));
    let layout = scheduler.home(&real(&folder));
    Ok(Home { is_live: true, ..home(scheduler, folder.display().to_string(), &folder, layout) })
}
