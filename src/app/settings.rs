//! Finds and reads a request's config.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::error::Result;
use super::request::{Host, Request};
use crate::checks::Check;
use crate::config::Config;
use crate::say::{Voice, tell};
use crate::source::{encoding, files};

pub const CONFIG_NAME: &str = "cronaudit.toml";

pub fn read_config(path: &Path, request: &Request, host: &dyn Host) -> Result<Config> {
    let bytes = std::fs::File::open(path)
        .and_then(|file| files::read_all(file, crate::limits::SETTINGS_BYTES))
        .with_context(|| format!("cannot read the config {}", path.display()))?;
    let (name, (text, guessed)) = (path.display().to_string(), encoding::decode(&bytes, request.machine.zone));
    let vet_code = |code: &str| code.parse::<&Check>().map(drop);
    let config = Config::parse_with_checks(&text, &name, vet_code);
    let has_bad_bytes = text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&bytes).is_err();
    if guessed.is_some() || has_bad_bytes {
        let voice = voice_of(request, config.as_ref().unwrap_or(&Config::default()));
        let line = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).matches('\n').count() + 1;
        let read_as = guessed.unwrap_or(voice.pick("UTF-8 without its bad bytes", "略去无效字节的 UTF-8"));
        host.warn(&tell!(
            voice,
            en: "{name}, line {line}: this is not UTF-8, and was read as {read_as}; save it as UTF-8",
            zh: "{name} 第 {line} 行：不是 UTF-8，已按 {read_as} 读取；请另存为 UTF-8"
        ));
    }
    Ok(config?)
}

pub(super) fn find_config(request: &Request) -> Option<PathBuf> {
    let first = request.sources.first().filter(|path| *path != Path::new("-"));
    let beside = first.and_then(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
    let folders = beside.into_iter().chain(request.machine.config_folder.as_deref());
    folders.map(|folder| folder.join(CONFIG_NAME)).find(|path| path.is_file() || path.is_symlink())
}

pub(super) fn config_of(request: &Request, host: &dyn Host) -> Result<Config> {
    match request.config.clone().or_else(|| find_config(request)) {
        Some(path) => read_config(&path, request, host),
        None => Ok(Config::default()),
    }
}

pub(super) fn voice_of(request: &Request, config: &Config) -> Voice {
    Voice { lang: request.lang.unwrap_or(config.lang), zone: request.zone.unwrap_or(request.machine.zone) }
}

impl Request {
    /// The config that is read or, if there is none, where `init` would save it. A new file elsewhere could hide it.
    pub fn config_path(&self) -> Option<PathBuf> {
        let usual = || Some(self.machine.config_folder.as_ref()?.join(CONFIG_NAME));
        self.config.clone().or_else(|| find_config(self)).or_else(usual)
    }

    /// For a command that reads no source, and that a faulty config therefore does not stop.
    pub fn voice(&self, host: &dyn Host) -> Voice {
        let config = config_of(self, host).inspect_err(|error| host.warn(&error.to_string()));
        voice_of(self, &config.unwrap_or_default())
    }
}
