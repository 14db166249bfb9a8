//! Finds the homes in an owner's folder, and audits their labelled jobs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::labels::{LabelRow, digest};
use crate::audit::Audit;
use crate::config::Config;
use crate::history::{History, Job, Outcome, Run};
use crate::source::{self, ArchiveChoice, Depth, Fallbacks};
use crate::time::{Time, Zone};

/// How far below an owner's folder a home may lie.
const DEEPEST: usize = 6;

/// The folders in a folder, by name.
pub fn folders_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            folders.push(path);
        }
    }
    folders.sort();
    Ok(folders)
}

/// Every folder at or below this one that holds a `cron` folder.
pub fn homes_of(owner: &Path) -> Result<Vec<PathBuf>> {
    let mut homes = Vec::new();
    let mut level = vec![owner.to_owned()];
    for _ in 0..=DEEPEST {
        let mut below = Vec::new();
        for folder in level {
            if folder.join("cron").is_dir() {
                homes.push(folder);
            } else {
                below.extend(folders_in(&folder)?);
            }
        }
        level = below;
    }
    Ok(homes)
}

/// Audits those jobs of a home that have a labelled run, with no config and no marks.
pub fn audit(home: &Path, labels: &HashMap<String, LabelRow>) -> Result<Audit> {
    let config = Config::default();
    let options = source::Options {
        answers_without_secrets: Default::default(),
        config: &config,
        zones: Fallbacks { stated: None, system: Zone::UTC },
        archive: &ArchiveChoice::None,
        redact: false,
        user_folder: None,
        progress: &|_, _| {},
    };
    let everything = Depth::new(Time::MIN, 0);
    let mut history = History::default();
    for source in source::locate(&[home.to_owned()], || Ok(Vec::new())) {
        history.append(source.read(&everything, &options)?);
    }
    let now = history.latest().unwrap_or(Time::MIN);
    history.jobs.retain(|job| job.runs.iter().any(|run| label_of(job, run, labels).is_some()));
    Ok(Audit::new(history, &config, Vec::new(), now))
}

pub fn label_of<'a>(job: &Job, run: &Run, labels: &'a HashMap<String, LabelRow>) -> Option<&'a LabelRow> {
    if run.outcome != Outcome::Success {
        return None;
    }
    labels.get(&digest(&job.id, run.text_as_written().unwrap_or_default()))
}
