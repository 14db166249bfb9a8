//! Runs the binary in an environment of its own.

#![allow(dead_code, reason = "which helpers are used depends on the features")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::builder::Home;

/// A source, a present, and a user folder that starts empty.
pub struct Bench {
    pub source: PathBuf,
    pub now: String,
    pub user: TempDir,
    _home: Option<TempDir>,
}

pub struct Answer {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

impl Bench {
    pub fn at(source: impl Into<PathBuf>, now: &str) -> Bench {
        Bench { source: source.into(), now: now.to_owned(), user: TempDir::new().unwrap(), _home: None }
    }

    /// Writes a home, to be audited at its own present.
    pub fn of(home: &Home) -> Bench {
        let folder = home.write();
        let bench = Bench::at(folder.path(), &home.now().to_rfc3339());
        Bench { _home: Some(folder), ..bench }
    }

    pub fn sample() -> Bench {
        Bench::at(project_file("sample_data/hermes"), "latest")
    }

    /// Makes this the user's own `cronaudit.toml`.
    pub fn with_config(self, config: &str) -> Bench {
        self.user_file("cronaudit.toml", config);
        self
    }

    /// Writes a file in the user's folder, and returns its path.
    pub fn user_file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.user.path().join(name);
        std::fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// The binary with no argument at all.
    pub fn bare_command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cronaudit"));
        command.env_clear().env("HOME", self.user.path()).env("TZ", "UTC");
        command
    }

    pub fn command(&self, words: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.bare_command();
        command.args(words).arg("--source").arg(&self.source).args(["--now", &self.now]);
        let config = self.user.path().join("cronaudit.toml");
        if config.exists() {
            command.arg("--config").arg(config);
        }
        command
    }

    pub fn run(&self, words: &[&str]) -> Answer {
        Answer::of(&mut self.command(words))
    }

    /// The standard output of a call that must exit 0.
    #[track_caller]
    pub fn text(&self, words: &[&str]) -> String {
        let answer = self.run(words);
        assert_eq!(answer.code, 0, "{words:?}: {}", answer.stderr);
        answer.stdout
    }

    #[track_caller]
    pub fn json(&self, words: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[words, &["--format", "json"]].concat())).unwrap()
    }

    /// The audit of all history.
    #[track_caller]
    pub fn audit(&self) -> Value {
        self.json(&["audit", "--since", "all"])
    }

    /// Every run, oldest first.
    #[track_caller]
    pub fn runs(&self) -> Vec<Value> {
        list(&self.json(&["runs", "--since", "all"])["runs"])
    }
}

impl Answer {
    pub fn of(command: &mut Command) -> Answer {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Answer { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

#[track_caller]
pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().expect("a list").clone()
}

/// One field of each object, as text; `null` for an absent value.
pub fn column(rows: &[Value], field: &str) -> Vec<String> {
    rows.iter().map(|row| row[field].as_str().map_or_else(|| row[field].to_string(), str::to_owned)).collect()
}
