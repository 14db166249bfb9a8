use std::cell::RefCell;

use anyhow::{Context, Result};

use super::console::Console;
use super::options::Options;
use super::output::Output;
use super::shell;
use super::status::Status;
use crate::app::{Host, Session};
use crate::report::alert::Notices;
use crate::report::{self, Format, Terminal};
use crate::say::{Problem, Seconds};
use crate::text::lossy;

/// Less than another call waits for the state file, which stays locked while the message is sent.
const SEND_TIME: Seconds = Seconds(50.0);

/// Print the notices that no earlier call has printed, and otherwise nothing
///
/// Runs the config's [[alert]] rules as `replay` does. With no rule, it tells of each incident once it has outlasted a
/// blip, reminds daily, and tells of its end. The first call tells only what is open then.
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

/// Holds warnings back: whatever carries the notices would carry these too, at every call.
#[derive(Default)]
struct HeldWarnings(RefCell<Vec<String>>);

impl Host for HeldWarnings {
    fn warn(&self, warning: &str) {
        let mut warnings = self.0.borrow_mut();
        if !warnings.iter().any(|known| known == warning) {
            warnings.push(warning.to_owned());
        }
    }

    fn stdin(&self) -> std::io::Result<Vec<u8>> {
        Console.stdin()
    }
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let host = HeldWarnings::default();
    let result = Session::open(options.request(), &host).and_then(|session| {
        session.alert(!args.dry_run, |view, news| match &args.send {
            Some(_) if news.is_empty() => Ok(()),
            Some(command) => send(command, &Notices { view, news }),
            None => output.deliver(&Notices { view, news }, news.is_empty()),
        })
    });
    if args.dry_run || result.is_err() {
        host.0.take().iter().for_each(|warning| Console.warn(warning));
    }
    // The process ends here, and freeing the runs one by one would only take time.
    std::mem::forget(result?);
    Ok(Status::Done)
}

fn send(command: &str, notices: &Notices) -> Result<()> {
    let mut message = Vec::new();
    report::write(notices, Format::Markdown, Terminal::default(), &mut message)?;
    shell::run(command, &lossy(&message), SEND_TIME).map_err(Problem).context("--send failed")?;
    Ok(())
}
