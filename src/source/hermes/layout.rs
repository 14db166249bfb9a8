//! Where a home keeps its stores.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::history::Store;
use crate::source::scheduler::ROOT_PROFILE;
use crate::source::store_path::StorePath;
use regex::Regex;
use std::sync::LazyLock;

/// The group is the path inside the home. No part of it can be `..`, a root or a drive.
static STORE: LazyLock<Regex> = LazyLock::new(|| {
    crate::text::built_in(
        r"(?x)^(?:\.?hermes/)?(
            (?:profiles/[A-Za-z0-9][A-Za-z0-9_.-]*/)? (?:state-snapshots/[A-Za-z0-9][A-Za-z0-9_.-]*/)?
            (?: config\.yaml | ESTOP | state\.db(?:-wal)? | logs/(?:agent|errors|gateway)\.log(?:\.[0-9]+)?
              | sessions/session_cron_[^/\\:]+\.json
              | cron/(?: jobs\.json | usage_audit\.jsonl | ticker_[a-z_]+ | (?:executions|deliveries)\.db(?:-wal)?
                       | output/[^./\\:][^/\\:]*/[0-9_-]+\.md )))$",
    )
});

/// The path of a store within its home, which a backup may wrap in a folder.
pub fn store_at(path: &str) -> Option<&str> {
    Some(STORE.captures(path)?.get(1)?.as_str())
}

pub fn is_a_home(folder: &Path) -> bool {
    const SIGNS: [&str; 7] =
        ["cron", "state.db", "profiles", "state-snapshots", "jobs.json", "executions.db", "logs/agent.log"];
    SIGNS.iter().any(|sign| folder.join(sign).symlink_metadata().is_ok())
}

#[derive(Debug, Default)]
pub struct ProfileLayout {
    pub name: String,
    /// The root above a profile that was given alone: read only for the rows that it holds of that profile's jobs.
    pub borrowed: bool,
    pub jobs: Vec<StorePath>,
    pub ledgers: Vec<StorePath>,
    pub sessions: Vec<StorePath>,
    pub session_files: Option<StorePath>,
    pub deliveries: Vec<StorePath>,
    /// Holds the output files, the usage log and the heartbeat.
    pub cron: Option<StorePath>,
    pub logs: Option<StorePath>,
    pub settings: Option<StorePath>,
    pub pause_file: Option<StorePath>,
    /// Folders of profiles or snapshots that could not be looked into.
    pub unlisted: Vec<Store>,
}

/// Of a home with its profiles, one profile, or a `cron` folder by itself.
pub fn profiles_in(path: &Path) -> Vec<ProfileLayout> {
    let top = StorePath::new(path, "");
    // Profiles can be links to one another, and can share one `cron` folder.
    let mut seen = HashSet::new();
    let mut profiles = Vec::new();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let root = path.parent().filter(|parent| parent.ends_with("profiles")).and_then(Path::parent);
    if let Some(root) = root {
        profiles.push(ProfileLayout::of(&name, &top, &mut seen));
        let above = ProfileLayout::of(ROOT_PROFILE, &StorePath::new(root, "../.."), &mut seen);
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
        for (name, store_path) in top.join("profiles").folders(&mut profiles[0].unlisted) {
            if store_path.path.canonicalize().is_ok_and(|real| !seen.contains(&real)) {
                let name = if name == ROOT_PROFILE { store_path.name.to_string() } else { name };
                profiles.push(ProfileLayout::of(&name, &store_path, &mut seen));
            }
        }
    }
    profiles
}

impl ProfileLayout {
    fn of(name: &str, top: &StorePath, seen: &mut HashSet<PathBuf>) -> ProfileLayout {
        let mut fresh = |store_path: StorePath| {
            store_path.path.canonicalize().map_or(true, |real| seen.insert(real)).then_some(store_path)
        };
        fresh(top.clone());
        let mut profile = ProfileLayout {
            name: name.to_owned(),
            sessions: fresh(top.join("state.db")).into_iter().collect(),
            session_files: fresh(top.join("sessions")),
            logs: fresh(top.join("logs")),
            settings: Some(top.join("config.yaml")),
            pause_file: Some(top.join("ESTOP")),
            ..ProfileLayout::default()
        };
        if let Some(cron) = fresh(top.join("cron")) {
            profile.add_cron(&cron);
        }
        for (_, folder) in top.join("state-snapshots").folders(&mut profile.unlisted) {
            let folder = StorePath { is_snapshot: true, ..folder };
            let present = |name| Some(folder.join(name)).filter(StorePath::may_exist);
            profile.jobs.extend(present("cron/jobs.json"));
            profile.ledgers.extend(present("cron/executions.db"));
            profile.sessions.extend(present("state.db"));
        }
        profile
    }

    fn add_cron(&mut self, cron: &StorePath) {
        self.jobs.push(cron.join("jobs.json"));
        self.ledgers.push(cron.join("executions.db"));
        self.deliveries.push(cron.join("deliveries.db"));
        self.cron = Some(cron.clone());
    }
}
