//! Looks at the files that jobs are expected to write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use arcstr::ArcStr;

use chrono::{DateTime, Utc};

use crate::config::Config;
use crate::history::{History, Origin, Outcome, Run};
use crate::say::{Words, say};
use crate::time::{HOUR, Time};

/// File systems round their times.
const SLACK: f64 = 2.0;

/// Notes a fault on the latest run for each path. `~` is the user's folder; a relative path starts at the home.
pub fn observe(history: &mut History, config: &Config, home: &Path, user_folder: Option<&Path>) {
    for job in &mut history.jobs {
        let Some(template) = config.rules_for(job).expect.artifact else { continue };
        let zone = history.profiles[job.profile].zone;
        let mut seen = HashSet::new();
        // A failed run may have spoilt the file of the good run before it, so it too takes its path.
        for run in job.runs.iter_mut().rev().filter(|run| run.outcome != Outcome::Skipped && !run.was_gated()) {
            let name = template.replace("{date}", &zone.date(run.at).to_string());
            let path: PathBuf = match (name.strip_prefix("~/"), user_folder) {
                (Some(rest), Some(user_folder)) => user_folder.join(rest),
                _ => home.join(&name),
            };
            if seen.insert(path.clone()) {
                let file: ArcStr = path.display().to_string().into();
                let fault = fault(&path, run).map(|fault| say!(en: "{name} {fault}", zh: "{name} {fault}", fault));
                run.details_mut().artifact_fault = fault.map(|fault| Box::new(Origin::file(&file).note(fault)));
            }
        }
    }
}

fn fault(path: &Path, run: &Run) -> Option<Words> {
    let metadata = match std::fs::metadata(path) {
        Ok(metadata) => metadata,
        // Where we may not look, we cannot tell.
        Err(error) => {
            return super::files::is_missing(&error).then_some(Words { en: "does not exist", zh: "不存在" });
        }
    };
    let modified = Time::from(DateTime::<Utc>::from(metadata.modified().ok()?));
    // A run known only by its end began some time before.
    let start = run.began_at().unwrap_or(run.at.minus(HOUR));
    if metadata.len() == 0 {
        Some(Words { en: "is empty", zh: "是空文件" })
    } else {
        (modified.plus(SLACK) < start).then_some(Words { en: "is older than the run", zh: "早于这次运行" })
    }
}
