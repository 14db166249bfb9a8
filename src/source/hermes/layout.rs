//! Where a home keeps its stores.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::history::{Store, StoreKind};
use crate::source::files;

/// A file or folder that may hold a store.
#[derive(Clone, Debug)]
pub struct Spot {
    pub path: PathBuf,
    /// Relative to the source, as evidence names it.
    pub name: Arc<str>,
    /// An older copy under `state-snapshots/`.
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

    fn folders(&self) -> impl Iterator<Item = (String, Spot)> {
        let names = files::names(&self.path).unwrap_or_default().into_iter().filter(|name| !name.starts_with('.'));
        names.map(|name| (name.clone(), self.join(&name))).filter(|(_, spot)| spot.path.is_dir())
    }
}

#[derive(Debug)]
pub struct Layout {
    /// The source, as the user named it.
    pub label: String,
    /// Its canonical path, which names its archive.
    pub path: PathBuf,
    pub profiles: Vec<ProfileLayout>,
}

#[derive(Debug, Default)]
pub struct ProfileLayout {
    pub name: String,
    /// The root above a profile that was given alone: read only for the rows that it holds of that profile's jobs.
    pub borrowed: bool,
    pub jobs: Vec<Spot>,
    pub ledgers: Vec<Spot>,
    pub sessions: Vec<Spot>,
    pub session_files: Option<Spot>,
    pub deliveries: Vec<Spot>,
    /// Holds the output files, the usage log and the heartbeat.
    pub cron: Option<Spot>,
    pub logs: Option<Spot>,
    pub settings: Option<Spot>,
}

pub const ROOT_PROFILE: &str = "default";

impl Layout {
    /// A home with its profiles, one profile, or a `cron` folder by itself.
    pub fn of_folder(folder: &Path, label: String) -> Layout {
        let path = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let top = Spot::new(&path, "");
        // Profiles can be links to one another, and can share one `cron` folder.
        let mut seen = HashSet::new();
        let mut profiles = Vec::new();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let root = path.parent().filter(|parent| parent.ends_with("profiles")).and_then(Path::parent);
        if let Some(root) = root {
            profiles.push(ProfileLayout::of(&name, &top, &mut seen));
            let above = ProfileLayout::of(ROOT_PROFILE, &Spot::new(root, "../.."), &mut seen);
            profiles.push(ProfileLayout {
                borrowed: true,
                cron: None,
                session_files: None,
                logs: None,
                settings: None,
                ..above
            });
        } else if !path.join("cron").exists() && ["jobs.json", "executions.db"].iter().any(|f| path.join(f).exists()) {
            let mut flat = ProfileLayout { name: ROOT_PROFILE.into(), ..ProfileLayout::default() };
            flat.add_cron(&top);
            flat.sessions.push(top.join("state.db"));
            profiles.push(flat);
        } else {
            profiles.push(ProfileLayout::of(ROOT_PROFILE, &top, &mut seen));
            for (name, spot) in top.join("profiles").folders() {
                if spot.path.canonicalize().is_ok_and(|real| !seen.contains(&real)) {
                    let name = if name == ROOT_PROFILE { spot.name.to_string() } else { name };
                    profiles.push(ProfileLayout::of(&name, &spot, &mut seen));
                }
            }
        }
        Layout { label, path, profiles }
    }
}

impl ProfileLayout {
    fn of(name: &str, top: &Spot, seen: &mut HashSet<PathBuf>) -> ProfileLayout {
        let mut fresh = |spot: Spot| spot.path.canonicalize().map_or(true, |real| seen.insert(real)).then_some(spot);
        fresh(top.clone());
        let mut profile = ProfileLayout {
            name: name.to_owned(),
            sessions: fresh(top.join("state.db")).into_iter().collect(),
            session_files: fresh(top.join("sessions")),
            logs: fresh(top.join("logs")),
            settings: Some(top.join("config.yaml")),
            ..ProfileLayout::default()
        };
        if let Some(cron) = fresh(top.join("cron")) {
            profile.add_cron(&cron);
        }
        for (_, folder) in top.join("state-snapshots").folders() {
            let folder = Spot { is_snapshot: true, ..folder };
            let present = |name| Some(folder.join(name)).filter(|spot| spot.path.is_file());
            profile.jobs.extend(present("cron/jobs.json"));
            profile.ledgers.extend(present("cron/executions.db"));
            profile.sessions.extend(present("state.db"));
        }
        profile
    }

    fn add_cron(&mut self, cron: &Spot) {
        self.jobs.push(cron.join("jobs.json"));
        self.ledgers.push(cron.join("executions.db"));
        self.deliveries.push(cron.join("deliveries.db"));
        self.cron = Some(cron.clone());
    }
}
