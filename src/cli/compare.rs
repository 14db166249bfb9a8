use anyhow::{Context, Result, ensure};

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::{Moment, find};
use crate::compare::{Comparison, GateResult};
use crate::report::Format;
use crate::report::compare::CompareReport;

/// Did a change of model or prompt make a job worse? Exits 1 unless it passes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit compare \"Morning briefing\"
  cronaudit compare crawl-prices --at \"2026-10-19 14:00\"")]
pub struct Args {
    /// An id, a name or a glob
    #[arg(value_name = "JOB")]
    name: String,

    /// When the job was changed [default: its latest change of model or prompt]
    #[arg(long, value_name = "WHEN")]
    at: Option<Moment>,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    ensure!(args.at != Some(Moment::All), "--at takes a date, a time or a duration such as 3d");
    let session = options.session()?;
    let limits = &session.config.compare;
    ensure!(
        limits.min_runs <= limits.runs,
        "in [compare], min_runs ({}) is more than runs ({})",
        limits.min_runs,
        limits.runs
    );
    let audited = session.audit(Moment::All)?;
    let view = &audited.view();
    let job = find::job(view, &args.name)?;
    let at = args.at.map(|at| at.resolve(view.audit.now, view.zone));
    let comparison =
        Comparison::new(view.runs_of(job), at, &view.audit.rules[job].expect, limits).with_context(|| {
            format!(
                "no change of model or prompt is on record for `{}` in {}; say when it was changed with --at",
                view.name(job),
                view.period()
            )
        })?;
    output.write(&CompareReport { view, job, comparison: &comparison })?;
    let fails = comparison.ruling() != GateResult::Pass;
    Ok(Status::of(audited, options).unless_tripped(fails))
}
