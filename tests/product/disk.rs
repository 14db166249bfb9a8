//! Looks at files and tampers with them, behind the binary's back.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::Connection;
use serde_json::Value;

use crate::harness::list;

pub const LEDGER: &str = "cron/executions.db";
pub const STATE: &str = "state.db";

#[track_caller]
pub fn execute(database: impl AsRef<Path>, statements: &str) {
    Connection::open(database).unwrap().execute_batch(statements).unwrap();
}

#[track_caller]
pub fn ask<T: rusqlite::types::FromSql>(database: impl AsRef<Path>, query: &str) -> T {
    Connection::open(database).unwrap().query_row(query, [], |row| row.get(0)).unwrap()
}

pub fn append(file: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    fs::OpenOptions::new().append(true).open(file).unwrap().write_all(bytes.as_ref()).unwrap();
}

/// Cuts a file short, or lengthens it with a hole.
pub fn resize(file: impl AsRef<Path>, length: impl FnOnce(u64) -> u64) {
    let file = fs::OpenOptions::new().write(true).open(file).unwrap();
    file.set_len(length(file.metadata().unwrap().len())).unwrap();
}

/// Everything under a folder, by relative path. A folder has no bytes.
pub fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = pending.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            found.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).unwrap_or_default());
            pending.extend(path.is_dir().then_some(path));
        }
    }
    found
}

pub fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

/// The same command, started by a shell after `preamble`, such as a `ulimit`.
pub fn after(preamble: &str, command: &Command) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.arg("-c").arg(format!("{preamble}; exec \"$0\" \"$@\"")).arg(command.get_program()).args(command.get_args());
    shell
}

/// The first entry of an audit's coverage for a kind of store.
#[track_caller]
pub fn coverage(audit: &Value, store: &str) -> Value {
    list(&audit["coverage"]).into_iter().find(|entry| entry["store"] == store).expect("the store is in coverage")
}
