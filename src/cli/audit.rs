use anyhow::Result;

use super::console::warn_if_empty;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::LAST_WEEK;
use crate::report::Format;
use crate::report::audit::AuditReport;

/// What needs attention, then a row for each job, then coverage (the default; last 7 days)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit audit --since 24h --fail-on error")]
pub struct Args {}

pub fn run(options: &Options) -> Result<Status> {
    let output = Output::new(options, &[Format::TEXT, &[Format::Html, Format::Prometheus]].concat())?;
    let audited = options.session()?.audit(LAST_WEEK)?;
    if !matches!(output.format, Format::Table | Format::Markdown | Format::Html) {
        warn_if_empty(&audited.view());
    }
    output.write(&AuditReport::new(&audited.view()))?;
    Ok(Status::of(audited, options))
}
