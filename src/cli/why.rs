use anyhow::Result;

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::audit::PastIncidents;
use crate::report::Format;
use crate::report::why::Why;

/// Did it fire, finish, do the work, get delivered? Since when, on what evidence, and what next?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cronaudit why \"Morning briefing\"\n  cronaudit why inc-3fa91c\n  cronaudit why 758e18ff28"
)]
pub struct Args {
    /// A job (id, name or glob), a run (execution id, session id, output path, or a prefix of one) or an incident
    #[arg(value_name = "JOB|RUN|INCIDENT")]
    name: String,

    /// Print the whole answer and the whole error
    #[arg(long)]
    full: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let past = if output.format == Format::Json { PastIncidents::All } else { PastIncidents::Latest };
    let (audited, subject) = options.session()?.audit_of_subject(&args.name, past)?;
    output.write(&Why::new(&audited.view(), subject, args.full))?;
    Ok(Status::of(audited, options))
}
