//! Finds and reads a request's config.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::error::Result;
use super::request::{Host, Machine, Request};
use crate::checks::Check;
use crate::config::Config;
use crate::say::Voice;
use crate::source::{encoding, files};

pub const CONFIG_NAME: &str = "cronaudit.toml";

pub fn read_config(path: &Path, machine: &Machine, host: &dyn Host) -> Result<Config> {
    let bytes = std::fs::File::open(path)
        .and_then(|file| files::read_all(file, crate::limits::SETTINGS_BYTES))
        .with_context(|| format!("cannot read the config {}", path.display()))?;
    let (name, (text, guessed)) = (path.display().to_string(), encoding::decode(&bytes, machine.zone));
    if guessed.is_some() || text.contains(char::REPLACEMENT_CHARACTER) {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let (line, read_as) = (valid.matches('\n').count() + 1, guessed.unwrap_or("UTF-8 without its bad bytes"));
        host.warn(&format!("{name}, line {line}: this is not UTF-8, and was read as {read_as}; save it as UTF-8"));
    }
    let vet_code = |code: &str| code.parse::<&Check>().map(drop);
    Ok(Config::parse_with_checks(&text, &name, vet_code)?)
}

fn find_config(request: &Request) -> Option<PathBuf> {
    let first = request.sources.first().filter(|path| *path != Path::new("-"));
    let beside = first.and_then(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
    let folders = beside.into_iter().chain(request.machine.config_folder.as_deref());
    folders.map(|folder| folder.join(CONFIG_NAME)).find(|path| path.is_file())
}

pub(super) fn config_of(request: &Request, host: &dyn Host) -> Result<Config> {
    match request.config.clone().or_else(|| find_config(request)) {
        Some(path) => read_config(&path, &request.machine, host),
        None => Ok(Config::default()),
    }
}

pub(super) fn voice_of(request: &Request, config: &Config) -> Voice {
    Voice { lang: request.lang.unwrap_or(config.lang), zone: request.zone.unwrap_or(request.machine.zone) }
}

impl Request {
    /// For a command that reads no source, and that a faulty config therefore does not stop.
    pub fn voice(&self, host: &dyn Host) -> Voice {
        voice_of(self, &config_of(self, host).unwrap_or_default())
    }
}
