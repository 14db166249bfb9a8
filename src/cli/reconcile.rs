use anyhow::Result;

use super::console::warn_if_empty;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::LAST_WEEK;
use crate::report::Format;
use crate::report::reconcile::Reconcile;

/// Where status and keywords disagree, and what each veto policy would say
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit reconcile --since 30d --job 'crawl-*'")]
pub struct Args {}

pub fn run(options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let audited = options.session()?.audit(LAST_WEEK)?;
    warn_if_empty(&audited.view());
    output.write(&Reconcile::new(&audited.view()))?;
    Ok(Status::of(audited, options))
}
