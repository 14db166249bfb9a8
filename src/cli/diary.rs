use std::str::FromStr;

use anyhow::{Result, ensure};
use chrono::{Datelike, NaiveDate};

use super::Status;
use super::options::Options;
use super::output::Output;
use super::setup::Setup;
use crate::limits::DIARY_DAYS;
use crate::report::Format;
use crate::report::diary::{Diary, Language, Period};

/// One day on one screen: what needs you, what was produced, what was absent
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

    /// The language of headings and findings
    #[arg(long, default_value = "en")]
    lang: Language,
}

#[derive(Clone, Copy)]
enum Day {
    Today,
    Yesterday,
    On(NaiveDate),
}

impl FromStr for Day {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Day, Self::Err> {
        match text {
            "today" => Ok(Day::Today),
            "yesterday" => Ok(Day::Yesterday),
            _ => {
                let date = text.parse::<NaiveDate>().ok().filter(|date| (1971..9999).contains(&date.year()));
                date.map(Day::On).ok_or("expected a date such as 2026-10-25, today or yesterday")
            }
        }
    }
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, &[Format::Markdown, Format::Json, Format::Table, Format::Csv])?;
    ensure!(
        options.since.is_none() && options.until.is_none(),
        "a diary covers whole days: use --date and --days, not --since or --until"
    );
    let setup = Setup::new(options)?;
    let (now, zone) = setup.present()?;
    let today = zone.date(now);
    let last = match args.date {
        Day::Today => today,
        Day::Yesterday => today.pred_opt().unwrap_or(today),
        Day::On(date) => date,
    };
    ensure!(last <= today, "{last} has not begun: at the audit's present it is {today} in {zone}");
    let period = Period::new(last, args.days, zone, now);
    let mut audited = setup.audit_of(period.end(), period.window(), period.read_from())?;
    // The jobs that exist at the end of an early period may suggest another zone than the one that bounded it.
    audited.view.zone = zone;
    output.write(&Diary::new(&audited.view, period, args.lang))?;
    Ok(audited.status(false))
}
