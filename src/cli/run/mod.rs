//! `run`: starts a job, stays out of its way, and keeps its record. It reads no home and no config.
//!
//! The **job** is the user's command. A **relay** copies one of its output streams to ours, and keeps a **capture**:
//! the stream's two ends. For example, `cronaudit run Backup -- ./backup` logs a row, starts `./backup`, relays what it
//! prints, logs a second row with the capture, and exits as `./backup` did.

#[cfg(unix)]
mod capture;
#[cfg(unix)]
mod job;
#[cfg(unix)]
mod record;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
mod signals;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::Options;

/// Run a command and keep its record, for a crontab line, a timer or any job whose scheduler keeps none
///
/// Input, output, signals and the exit code pass through. If the record cannot be written, the command runs all the
/// same. Every other command then covers the job.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit run Backup --schedule '0 2 * * *' -- /usr/local/bin/backup --all
  cronaudit run Digest --agent -- claude -p 'Write the digest' --output-format stream-json --verbose
  cronaudit run Backup --retire")]
pub struct Args {
    /// The job's name in reports
    #[arg(value_parser = name)]
    name: String,

    /// When it is due, such as '0 2 * * *' or 'every 1h'. With this, a run that never comes is noticed
    #[arg(long, value_name = "EXPR")]
    schedule: Option<String>,

    /// The output is an agent's answer, or a stream of its messages in JSON
    #[arg(long)]
    agent: bool,

    /// Where to keep the record [default: runs.jsonl in your data folder, which every command reads]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Run nothing, and record that the job is no longer due
    #[arg(long, conflicts_with_all = ["command", "schedule", "agent"])]
    retire: bool,

    /// The program and its arguments. For pipes and the like, pass sh -c '…'
    #[arg(last = true, required_unless_present = "retire")]
    command: Vec<OsString>,
}

fn name(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a job needs a name") } else { Ok(text.trim().to_owned()) }
}

#[cfg(unix)]
pub fn run(args: &Args, options: &Options) -> ExitCode {
    use crate::history::Kind;

    let kind = if args.agent { Kind::Agent } else { Kind::Script };
    let log = args.log.clone().or_else(super::default_sources::run_log);
    let mut record = record::RunLogger::new(&args.name, kind, log, options.lang.unwrap_or_default());
    if args.retire {
        return if record.retire() { ExitCode::SUCCESS } else { ExitCode::from(super::status::Status::BadUsage as u8) };
    }
    // From here on a signal waits for the job, so that every start that is logged gets its end.
    let signals = signals::catch();
    record.start(args.schedule.as_deref());
    let ending = job::run(&args.command, kind, signals);
    let exit = ending.exit;
    let lost_output = ending.stdout.write_error.is_some();
    record.finish(ending);
    match exit {
        // Unwrapped, the job would have seen the error itself. `… > dump.sql && rm old.sql` must not go on.
        job::Exit::Code(0) if lost_output => ExitCode::FAILURE,
        job::Exit::Code(code) => ExitCode::from(code as u8),
        job::Exit::Signal(signal) => signals::die_of(signal),
    }
}

#[cfg(not(unix))]
pub fn run(_: &Args, _: &Options) -> ExitCode {
    super::console::tell("error", "`run` works on Linux and macOS only");
    ExitCode::from(super::status::Status::BadUsage as u8)
}
