use anyhow::Result;

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::checks::Check;
use crate::report::Format;
use crate::report::catalogue::Catalogue;

/// The catalogue of checks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit checks tools-failed")]
pub struct Args {
    /// Explain these checks
    code: Vec<&'static Check>,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let checks = if args.code.is_empty() { Check::all().to_vec() } else { args.code.clone() };
    let in_full = !args.code.is_empty() || output.format == Format::Markdown;
    output.write(&Catalogue { checks, in_full, voice: options.voice() })?;
    Ok(Status::Done)
}
