//! What is audited when no `--source` is given: each scheduler's home on this machine, and the log of `run`.

use std::path::{Path, PathBuf};

use crate::app::RUN_LOG_NAME;

/// Those that exist, Hermes's first. With none, the place where Hermes's home would be, for the error to name.
pub fn all() -> Vec<PathBuf> {
    let mut sources: Vec<PathBuf> = Vec::new();
    sources.extend(hermes_home());
    sources.extend(openclaw_state_folder());
    sources.extend(run_log_places().into_iter().filter(|log| exists(log)));
    if sources.is_empty() {
        sources.push(user_folder().join(".hermes"));
    }
    sources
}

/// Where `run` keeps its log, unless `--log` says otherwise.
pub fn run_log() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("cronaudit").join(RUN_LOG_NAME))
}

/// Where logs of `run` may be. Cron does not pass on the `XDG_DATA_HOME` of a login shell, so its jobs may log to the
/// plain place.
pub fn run_log_places() -> Vec<PathBuf> {
    let mut logs: Vec<PathBuf> = run_log().into_iter().collect();
    // On macOS the data folder depends on no variable.
    if !cfg!(target_os = "macos") {
        logs.push(user_folder().join(".local/share/cronaudit").join(RUN_LOG_NAME));
    }
    logs.dedup();
    logs
}

/// A folder that a variable names is a source even if it is missing, so that a wrong name does not go unnoticed.
fn hermes_home() -> Option<PathBuf> {
    if let Some(home) = path_in("HERMES_HOME", &user_folder()) {
        return Some(home);
    }
    let mut places = Vec::new();
    if cfg!(windows) {
        places.extend(dirs::data_local_dir().map(|folder| folder.join("hermes")));
    }
    places.push(user_folder().join(".hermes"));
    places.into_iter().find(|home| exists(home))
}

/// To OpenClaw, `OPENCLAW_HOME` stands in for the user's folder. `.clawdbot` is its former name.
fn openclaw_state_folder() -> Option<PathBuf> {
    let base = path_in("OPENCLAW_HOME", &user_folder()).unwrap_or_else(user_folder);
    if let Some(folder) = path_in("OPENCLAW_STATE_DIR", &base) {
        return Some(folder);
    }
    let profile = std::env::var("OPENCLAW_PROFILE").unwrap_or_default();
    let profile = profile.trim();
    let mut names = vec![".openclaw".to_owned(), ".clawdbot".to_owned()];
    if !profile.is_empty() && !profile.eq_ignore_ascii_case("default") {
        names.insert(0, format!(".openclaw-{profile}"));
    }
    names.into_iter().map(|name| base.join(name)).find(|folder| exists(folder))
}

/// The path in a variable. A crontab or a unit file leaves its `~` as it is, which here stands for `tilde`.
fn path_in(variable: &str, tilde: &Path) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable)?);
    if path.to_string_lossy().trim().is_empty() {
        return None;
    }
    match path.strip_prefix("~") {
        Ok(inside) => Some(tilde.join(inside)),
        Err(_) => Some(path),
    }
}

fn user_folder() -> PathBuf {
    dirs::home_dir().unwrap_or_default()
}

/// A link to a disk that is not mounted counts, and is then reported.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
