//! Recognises each source by its content.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::hermes::layout::{Layout, ProfileLayout, ROOT_PROFILE, Spot};
use super::scratch::Scratch;
use super::sqlite::{self, LiveDb, columns};
use super::{backup, files};
use crate::history::{Store, StoreKind};
use crate::limits;

pub enum Source {
    Home(Home),
    /// A table of runs, with its name.
    Table(String, Vec<u8>),
    /// Nothing could be read there; the store says why.
    Unreadable(Store),
}

pub struct Home {
    pub layout: Layout,
    /// A folder on this machine, not a backup or loose files.
    pub is_live: bool,
    /// Damage that no reader will meet.
    pub damage: Vec<Store>,
    /// Where a backup lies unpacked.
    _unpacked: Option<Scratch>,
}

/// Loose databases together make one home. `-` stands for `stdin`.
pub fn locate(paths: &[PathBuf], stdin: impl Fn() -> std::io::Result<Vec<u8>>) -> Vec<Source> {
    let (mut sources, mut seen) = (Vec::new(), Vec::new());
    let mut loose = ProfileLayout { name: ROOT_PROFILE.into(), ..ProfileLayout::default() };
    for path in paths {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        if seen.contains(&real) {
            continue;
        }
        seen.push(real);
        let label = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let found = match path == Path::new("-") {
            true => stdin().map(|bytes| Some(Source::Table(label.clone(), bytes))).map_err(Into::into),
            false => recognise(path, &label, &mut loose),
        };
        sources.extend(found.unwrap_or_else(|error| Some(Source::Unreadable(damaged(&label, format!("{error:#}"))))));
    }
    let spots: Vec<&Spot> = [&loose.ledgers, &loose.sessions, &loose.deliveries].into_iter().flatten().collect();
    if let Some(first) = spots.first() {
        let label = spots.iter().map(|spot| &*spot.name).collect::<Vec<_>>().join(" + ");
        let path = first.path.canonicalize().unwrap_or_else(|_| first.path.clone());
        let layout = Layout { label, path, profiles: vec![loose] };
        sources.push(Source::Home(Home { layout, is_live: false, damage: Vec::new(), _unpacked: None }));
    }
    sources
}

fn damaged(name: &str, cause: String) -> Store {
    let mut store = Store::new(StoreKind::Source, name);
    store.damage(cause);
    store
}

/// `None` for a loose database, which is added to `loose`.
fn recognise(path: &Path, label: &str, loose: &mut ProfileLayout) -> Result<Option<Source>> {
    let metadata = files::metadata(path)?;
    if metadata.is_dir() {
        std::fs::read_dir(path)?;
        let layout = Layout::of_folder(path, label.to_owned());
        return Ok(Some(Source::Home(Home { layout, is_live: true, damage: Vec::new(), _unpacked: None })));
    }
    // A pipe, as from process substitution, can be read only once.
    let start = if metadata.is_file() { files::start(path, sqlite::MAGIC.len())? } else { Vec::new() };
    if start.starts_with(sqlite::MAGIC) {
        let holds = |table| LiveDb::open(path)?.context("it is empty")?.read(|db| Ok(!columns(db, table)?.is_empty()));
        let stores = match () {
            _ if holds("executions")? => &mut loose.ledgers,
            _ if holds("sessions")? => &mut loose.sessions,
            _ if holds("deliveries")? => &mut loose.deliveries,
            _ if holds("known_jobs")? => bail!("it is an archive; pass it with --archive, beside its home"),
            _ => bail!("a SQLite database with no table `executions`, `sessions` or `deliveries`"),
        };
        stores.push(Spot::new(path, label));
        Ok(None)
    } else if start.starts_with(backup::MAGIC) {
        let unpacked = backup::unpack(path)?;
        let layout =
            Layout { path: path.canonicalize()?, ..Layout::of_folder(unpacked.folder.path(), label.to_owned()) };
        let damage = unpacked.problems.into_iter().map(|problem| damaged(label, problem)).collect();
        Ok(Some(Source::Home(Home { layout, is_live: false, damage, _unpacked: Some(unpacked.folder) })))
    } else {
        Ok(Some(Source::Table(label.to_owned(), files::read_all(std::fs::File::open(path)?, limits::TABLE_BYTES)?)))
    }
}
