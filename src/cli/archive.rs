use anyhow::{Result, bail, ensure};

use super::Status;
use super::moment::Moment;
use super::options::Options;
use super::output::Output;
use super::setup::{Setup, report_problems};
use crate::config::Duration;
use crate::report::Format;
use crate::report::archived::ArchiveReport;
use crate::source::Source;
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
    ensure!(!options.no_archive, "`archive` makes no sense with --no-archive");
    ensure!(
        options.job.is_empty() && options.profile.is_empty(),
        "`archive` keeps a whole home, and takes no --job or --profile"
    );
    ensure!(options.fail_on.is_none(), "`archive` judges nothing, and takes no --fail-on");
    ensure!(
        args.keep.is_none_or(|keep| keep.0 >= DAY),
        "--keep deletes for good, so it takes a day or more; `m` is minutes, and six months are 183d"
    );
    let setup = Setup::new(options)?;
    let (now, window) = setup.window(Moment::All)?;
    if let Some(Source::Table(name, _)) = setup.sources.iter().find(|source| matches!(source, Source::Table(..))) {
        bail!("{name} is not a Hermes home; only a home has an archive");
    }
    let (mut passes, mut damaged) = (Vec::new(), false);
    for source in &setup.sources {
        match source {
            Source::Home(home) => {
                let keep_from = args.keep.map(|keep| now.minus(keep.0));
                let pass = setup.reading(|reading| home.archive(window, keep_from, now, reading))?;
                damaged |= report_problems(pass.stores.iter().map(|store| (&*pass.home, store)));
                passes.extend(pass.changes.is_some().then_some(pass));
            }
            Source::Unreadable(store) => damaged |= report_problems(std::iter::once((&*store.path, store))),
            Source::Table(..) => {}
        }
    }
    ensure!(!passes.is_empty(), setup.nothing_read());
    output.write(&ArchiveReport(&passes))?;
    Ok(if damaged { Status::Damaged } else { Status::Done })
}
