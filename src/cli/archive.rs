use anyhow::{Result, ensure};

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::config::Duration;
use crate::report::Format;
use crate::report::archived::ArchiveReport;
use crate::time::DAY;

/// Keep the history that the scheduler will prune; every other command then reads it too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit archive --keep 365d")]
pub struct Args {
    /// Forget what is older than this, a day or more
    #[arg(long, value_name = "DURATION")]
    keep: Option<Duration>,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    ensure!(
        args.keep.is_none_or(|keep| keep.0 >= DAY),
        "--keep deletes for good, so it takes a day or more; `m` is minutes, and six months are 183d"
    );
    let session = options.session()?;
    let (passes, damaged) = session.archive(args.keep.map(|keep| keep.0))?;
    output.write(&ArchiveReport { archived: &passes, voice: session.voice() })?;
    Ok(if damaged { Status::Damaged } else { Status::Done })
}
