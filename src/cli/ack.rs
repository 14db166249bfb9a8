use anyhow::Result;

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::{LAST_WEEK, USUAL_ACK};
use crate::audit::Author;
use crate::config::Duration;
use crate::report::Format;
use crate::report::acks::{AckAction, AckReport};

/// Say that you know of a job's trouble, so that it is not told and trips no --fail-on; with no job, list them
///
/// It covers the trouble that the job has now. If the job recovers and then fails anew, you hear of that.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit ack \"Morning briefing\" --for 3d
  cronaudit ack \"Morning briefing\" --clear")]
pub struct Args {
    /// A job's id or name, or an incident's id for all its jobs
    #[arg(value_name = "JOB")]
    target: Option<String>,

    /// How long to be quiet [default: 7d]
    #[arg(long = "for", value_name = "DURATION", requires = "target", conflicts_with = "clear")]
    duration: Option<Duration>,

    /// Take the acknowledgement back
    #[arg(long, requires = "target")]
    clear: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let audited = options.session()?.audit(LAST_WEEK)?;
    let view = &audited.view();
    let report = match &args.target {
        None => AckReport::listed(view),
        Some(name) if args.clear => AckReport { view, action: AckAction::Cleared, acks: audited.clear_ack(name)? },
        Some(name) => {
            let seconds = args.duration.map_or(USUAL_ACK, |duration| duration.0);
            AckReport { view, action: AckAction::Acknowledged, acks: audited.ack(name, seconds, Author::User)? }
        }
    };
    output.write(&report)?;
    Ok(Status::of(audited, options))
}
