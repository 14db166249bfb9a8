use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::console::warn_if_empty;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::LAST_WEEK;
use crate::checks::Verdict;
use crate::report::Format;
use crate::report::runs::Runs;

/// One row for each run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit runs --verdict silent_success,failed --since all --format csv")]
pub struct Args {
    /// Only runs with one of these verdicts
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(Verdict::VARIANTS).try_map(|name| name.parse::<Verdict>()))]
    verdict: Vec<Verdict>,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, &[Format::TEXT, &[Format::Parquet]].concat())?;
    let audited = options.session()?.audit(LAST_WEEK)?;
    warn_if_empty(&audited.view());
    output.write(&Runs::new(&audited.view(), &args.verdict))?;
    Ok(Status::of(audited, options))
}
