use anyhow::Result;

use super::options::Options;
use super::status::Status;
use crate::report::Grouping;

/// Health figures for each job and each day (last 7 days)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit stats --since 30d --target 99%
  cronaudit stats --since all --format parquet --output health.parquet")]
pub struct Args {
    /// What a row stands for [default: job and day as tables; job-day in CSV and Parquet; JSON has all three]
    #[arg(long, value_name = "ROWS")]
    by: Option<Grouping>,

    /// The 7-day pass rate to reach: 96%, 96 or 0.96
    #[arg(long, value_name = "RATE", default_value = "96%", value_parser = rate)]
    target: f64,
}

/// A share from 0 to 1. A bare number over 1 is a percentage.
fn rate(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse::<f64>().ok().filter(|number| (0.0..=100.0).contains(number));
    let number = number.ok_or("expected a rate between 0% and 100%")?;
    // Rounded, as 99.9 / 100 is a hair more than 999 / 1000.
    Ok(if text.ends_with('%') || number > 1.0 { (number * 1e7).round() / 1e9 } else { number })
}

#[cfg(feature = "stats")]
pub fn run(args: &Args, options: &Options) -> Result<Status> {
    use super::console::warn_if_empty;
    use super::output::Output;
    use crate::app::LAST_WEEK;
    use crate::report::Format;
    use crate::report::stats::StatsReport;
    use crate::stats::{LOOKBACK_DAYS, Stats};
    use crate::time::DAY;

    let output = Output::new(options, &[Format::TEXT, &[Format::Parquet]].concat())?;
    let session = options.session()?;
    let (now, window) = session.window(LAST_WEEK)?;
    // One more day reaches the first one's midnight, and another covers a change of the clocks.
    let audited = session.audit_of(now, window, window.from.minus((LOOKBACK_DAYS + 2) as f64 * DAY))?;
    if !matches!(output.format, Format::Table | Format::Markdown) {
        warn_if_empty(&audited.view());
    }
    output.write(&StatsReport { stats: Stats::new(&audited.view(), args.target)?, by: args.by })?;
    Ok(Status::of(audited, options))
}

#[cfg(not(feature = "stats"))]
pub fn run(_: &Args, _: &Options) -> Result<Status> {
    anyhow::bail!(crate::report::WITHOUT_STATS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_rate_in_each_form() {
        assert_eq!(["96%", "96", "0.96", "1%", "99.9"].map(rate), [0.96, 0.96, 0.96, 0.01, 0.999].map(Ok));
        assert!(["101", "-1", "NaN", "most", ""].into_iter().all(|text| rate(text).is_err()));
    }
}
