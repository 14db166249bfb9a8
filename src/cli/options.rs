//! The options that commands share.

use std::path::PathBuf;

use super::console::Console;
use super::{default_sources, environment};
use crate::app::{AppError, Moment, Now, Request, Session};
use crate::checks::Severity;
use crate::report::Format;
use crate::say::{Lang, Voice};
use crate::time::Zone;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// A Hermes home or profile, an OpenClaw state folder, a backup zip, a loose database, or a table of runs (- for standard input).
    /// Repeatable [default: your Hermes home, your OpenClaw state folder and the log of `run`, each if it exists]
    #[arg(long, global = true, value_name = "PATH")]
    pub source: Vec<PathBuf>,

    /// Start of the window: 24h, 7d, 2026-10-10, an RFC 3339 time, or all
    #[arg(long, global = true, value_name = "WHEN")]
    pub since: Option<Moment>,

    /// End of the window, which is not part of it
    #[arg(long, global = true, value_name = "WHEN")]
    pub until: Option<Moment>,

    /// The audit's present: a time, or latest (the newest record, for copies)
    #[arg(long, global = true, value_name = "TIME")]
    pub now: Option<Now>,

    /// Only this job: an id, a name or a glob. Repeatable
    #[arg(long, global = true)]
    pub job: Vec<String>,

    /// Only this profile. Repeatable
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Vec<String>,

    /// Settings for checks and alert rules [default: cronaudit.toml in the first source's folder, else in your config folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The zone for display and day boundaries [default: the home's]
    #[arg(long, global = true, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<Zone>,

    /// The language of reports and warnings [default: the config's, else en]
    #[arg(long, global = true)]
    pub lang: Option<Lang>,

    /// html is for audit, replay and tune; parquet for runs and stats; prometheus for audit
    /// [default: table; for diary, markdown]
    #[arg(long, global = true)]
    pub format: Option<Format>,

    /// Write to this file, all at once, instead of standard output
    #[arg(long, short, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Exit 1 if a finding this grave is still open and not acknowledged
    #[arg(long, global = true, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,

    /// The home's archive [default: one for each home in your data folder, read if it exists]
    #[arg(long, global = true, value_name = "FILE")]
    pub archive: Option<PathBuf>,

    /// Read the source alone
    #[arg(long, global = true, conflicts_with = "archive")]
    pub no_archive: bool,

    /// Marks, and what `alert` has printed [default: one file for each home in your data folder, read if it exists]
    #[arg(long, global = true, value_name = "FILE")]
    pub state: Option<PathBuf>,

    /// Show keys, tokens and passwords in excerpts
    #[arg(long, global = true)]
    pub no_redact: bool,

    /// Say on standard error which files were read or passed over, and how each run was joined
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

impl Options {
    pub fn request(&self) -> Request {
        Request {
            sources: self.source_paths(),
            sources_are_defaults: self.has_default_sources(),
            config: self.config.clone(),
            now: self.now,
            since: self.since,
            until: self.until,
            jobs: self.job.clone(),
            profiles: self.profile.clone(),
            zone: self.tz,
            lang: self.lang,
            archive: self.archive.clone(),
            no_archive: self.no_archive,
            state: self.state.clone(),
            redact: !self.no_redact,
            machine: environment::machine(),
        }
    }

    pub fn voice(&self) -> Voice {
        self.request().voice(&Console)
    }

    pub fn session(&self) -> Result<Session<'static>, AppError> {
        Session::open(self.request(), &Console)
    }

    pub fn source_paths(&self) -> Vec<PathBuf> {
        let Some((first, others)) = self.source.split_first() else { return default_sources::all() };
        // The lines of `init` name the log of `run` before there is one.
        let logs = default_sources::run_log_places();
        let others = others.iter().filter(|path| !logs.contains(path) || default_sources::exists(path));
        std::iter::once(first).chain(others).cloned().collect()
    }

    /// Whether no source is named, or they are named as `init` spells the defaults: with the log of `run` last.
    fn has_default_sources(&self) -> bool {
        match self.source.as_slice() {
            [] => true,
            [_] => false,
            [.., last] => default_sources::run_log_places().contains(last),
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
}

impl From<FailOn> for Severity {
    fn from(level: FailOn) -> Severity {
        match level {
            FailOn::Error => Severity::Error,
            FailOn::Warning => Severity::Warning,
        }
    }
}
