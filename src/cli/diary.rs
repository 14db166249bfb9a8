use anyhow::Result;

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::Day;
use crate::limits::DIARY_DAYS;
use crate::report::Format;
use crate::report::diary::Diary;

/// One day on one screen: what needs you, your monitors' alarms, and what changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit diary
  cronaudit diary --date 2026-10-25 --days 7 --lang zh --output week.md")]
pub struct Args {
    /// A date such as 2026-10-25, today or yesterday
    #[arg(long, value_name = "DAY", default_value = "yesterday")]
    date: Day,

    /// Cover this many days, of which --date is the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=DIARY_DAYS))]
    days: u16,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, &[Format::Markdown, Format::Json, Format::Table, Format::Csv])?;
    let audits = options.session()?.audit_period(args.date, args.days)?;
    output.write(&Diary::new(&audits.views()))?;
    Ok(Status::of(audits.during, options))
}
