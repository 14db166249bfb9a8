use anyhow::Result;

use super::Status;
use super::options::Options;
use super::output::Output;
use super::setup::{LAST_WEEK, Setup};
use crate::report::Format;
use crate::report::reconcile::Reconcile;

/// Where status and keywords disagree, and what each veto policy would say
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit reconcile --since 30d --job 'crawl-*'")]
pub struct Args {}

pub fn run(options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let audited = Setup::new(options)?.audit(LAST_WEEK)?;
    audited.warn_if_empty();
    output.write(&Reconcile::new(&audited.view))?;
    Ok(audited.status(false))
}
