//! Keeps `--output` from replacing anything that a command reads, or that a home cannot do without.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::options::Options;
use crate::app::CONFIG_NAME;
use crate::source::{files, is_a_store, sqlite};

/// `inputs` are the files that the command's own flags name.
pub fn refuse(options: &Options, inputs: &[Option<&Path>]) -> Result<()> {
    let Some(output) = &options.output else { return Ok(()) };
    let (file, sources) = (resolved(output), options.source_paths());
    let named =
        sources.iter().chain(&options.config).chain(&options.archive).chain(&options.state).map(PathBuf::as_path);
    let is_named = named.chain(inputs.iter().flatten().copied()).any(|input| resolved(input) == file);
    let is_precious = file.is_file()
        && (file.ends_with(CONFIG_NAME)
            || files::holds_credentials(&file)
            || is_of_a_database(&file)
            || sources.iter().any(|source| is_a_store_of(&resolved(source), &file)));
    ensure!(
        !is_named && !is_precious,
        "--output {} would replace a source, a database, a config or another input",
        output.display()
    );
    Ok(())
}

/// Without links, also for a file that does not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let by_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or(path)
}

fn is_of_a_database(file: &Path) -> bool {
    let name = file.to_string_lossy();
    let database = ["-wal", "-shm", "-journal"].iter().find_map(|side| name.strip_suffix(side)).map_or(file, Path::new);
    files::start(database, sqlite::MAGIC.len()).is_ok_and(|start| start == sqlite::MAGIC)
}

/// A source may be a home, a profile under its home, or a `cron` folder.
fn is_a_store_of(source: &Path, file: &Path) -> bool {
    let in_a_home = source.ancestors().take(3).any(|home| file.strip_prefix(home).is_ok_and(is_a_store));
    in_a_home || file.strip_prefix(source).is_ok_and(|inside| is_a_store(&Path::new("cron").join(inside)))
}
