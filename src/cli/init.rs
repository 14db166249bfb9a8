use anyhow::{Context, Result, ensure};

use super::environment;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::{Moment, SetupLines};
use crate::report::Format;
use crate::report::init::{self, Steps};
use crate::time::DAY;

/// Print a first config for this home, and the lines that schedule a diary, alerts and an archive
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit init
  cronaudit init --deliver telegram --lines scheduler | sh")]
pub struct Args {
    /// The chat for the diary and alerts, such as telegram or discord:1234 [default: the one that most jobs report to]
    #[arg(long, value_name = "TARGET")]
    deliver: Option<String>,

    /// Print just these lines, ready to use
    #[arg(long, value_name = "FOR")]
    lines: Option<Runner>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Runner {
    /// Shell commands that save the config and add jobs to the home's own scheduler
    Scheduler,
    /// Lines for `crontab -e`
    Cron,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    ensure!(options.format.is_none(), "`init` prints TOML, and takes no --format");
    ensure!(options.fail_on.is_none(), "`init` judges nothing, and takes no --fail-on");
    let output = Output::new(options, Format::TEXT)?;
    let here = environment::installation().context("cannot tell where this program lies")?;
    let session = options.session()?;
    let audited = session.audit(Moment::Ago(30.0 * DAY))?;
    let SetupLines { save, scheduler, crontab, target, is_target_known } =
        session.setup_lines(&audited.audit.history, &here, args.deliver.clone())?;
    let text = match args.lines {
        Some(Runner::Scheduler) => {
            ensure!(!scheduler.is_empty(), "the source is no scheduler's folder; use --lines cron");
            ensure!(is_target_known, "no job names a chat; name yours with --deliver, such as --deliver telegram");
            save.into_iter().chain(scheduler).map(|line| line + "\n").collect()
        }
        Some(Runner::Cron) => crontab.join("\n") + "\n",
        None => {
            let steps = Steps {
                save: save.as_deref(),
                scheduler: &scheduler,
                crontab: &crontab,
                target: &target,
                is_target_known,
            };
            init::config(&audited.view(), &steps)
        }
    };
    output.write_with(|out| Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?))?;
    Ok(Status::of(audited, options))
}
