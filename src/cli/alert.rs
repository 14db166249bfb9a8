use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::console::Console;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use super::{default_sources, shell};
use crate::app::{self, Host};
use crate::report::alert::Notices;
use crate::report::{self, Format, Terminal};
use crate::say::{Problem, Seconds};
use crate::text::lossy;

/// Less than another call waits for the state file, which stays locked while the message is sent.
const SEND_TIME: Seconds = Seconds(50.0);

/// Print the notices that no earlier call has printed, and otherwise nothing
///
/// It tells of a job's trouble once that has outlasted a blip, reminds ever more seldom, and tells of its end. An
/// [[alert]] of the config replaces that for what it watches. Whatever keeps it from seeing is a notice too. The first
/// call tells only what is open then. It exits 0 whether or not there is news, so that a timer or the scheduler itself
/// can carry the output to a chat.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cronaudit alert\n  cronaudit alert --dry-run --format json")]
pub struct Args {
    /// Print the notices, and any warnings, without remembering them
    #[arg(long)]
    dry_run: bool,
    /// Give the message, as Markdown, to this shell command's standard input. It counts as told if the command exits 0
    #[arg(long, value_name = "COMMAND", conflicts_with = "dry_run")]
    send: Option<String>,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let sources = sources_to_name(options);
    let alerted = app::alert(options.request(), &Console, !args.dry_run, |view, news| {
        let notices = Notices { view, news, sources: &sources };
        match &args.send {
            Some(_) if news.is_empty() => Ok(()),
            Some(command) => send(command, &notices),
            None => output.deliver(&notices, news.is_empty()),
        }
    })?;
    if args.dry_run {
        alerted.warnings.iter().for_each(|warning| Console.warn(warning));
    }
    // As in `Status::of`.
    std::mem::forget(alerted.audited);
    match alerted.mistake {
        Some(mistake) => Err(mistake.into()),
        None => Ok(Status::Done),
    }
}

/// The sources that a command in a notice has to name, since a bare `cronaudit` would not find them.
fn sources_to_name(options: &Options) -> Vec<PathBuf> {
    let real = |path: &Path| path.canonicalize().ok();
    let usual: Vec<PathBuf> = default_sources::all().iter().filter_map(|path| real(path)).collect();
    let given: Vec<PathBuf> = options.source.iter().filter_map(|path| real(path)).collect();
    if given.iter().all(|path| usual.contains(path)) { Vec::new() } else { given }
}

fn send(command: &str, notices: &Notices) -> Result<()> {
    let mut message = Vec::new();
    report::write(notices, Format::Markdown, Terminal::default(), &mut message)?;
    shell::run(command, &lossy(&message), SEND_TIME).map_err(Problem).context("--send failed")?;
    Ok(())
}
