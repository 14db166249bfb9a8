use std::time::Instant;

use anyhow::{Result, anyhow};

use super::Status;
use super::moment::Moment;
use super::options::Options;
use super::output::Output;
use super::setup::Setup;
use crate::config::Duration;
use crate::limits::QUERY_TIME;
use crate::query::{self, Tables, TimeUp};
use crate::report::Format;
use crate::report::query::{QueryList, QueryResult};
use crate::time::show_duration;

/// Ask the judged history in read-only SQL
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit query failing-tools --since 7d
  cronaudit query \"SELECT job_name, count(*) FROM runs WHERE verdict = 'silent_success' GROUP BY 1\"")]
pub struct Args {
    /// The name of a query, or one SELECT statement
    #[arg(value_name = "NAME|SQL", required_unless_present = "list")]
    query: Option<String>,

    /// List the named queries and the tables
    #[arg(long, conflicts_with = "query")]
    list: bool,

    /// Stop a query that runs for longer
    #[arg(long, value_name = "DURATION", default_value = QUERY_TIME)]
    timeout: Duration,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let Some(request) = &args.query else {
        output.write(&QueryList { tables: query::schema()? })?;
        return Ok(Status::Done);
    };
    let sql = query::sql_of(request)?;
    Tables::vet(sql)?;
    let audited = Setup::new(options)?.audit(Moment::All)?;
    audited.warn_if_empty();
    let tables = Tables::of(&audited.view)?;
    let (started, Duration(limit)) = (Instant::now(), args.timeout);
    let answer = tables.ask(sql, move || started.elapsed().as_secs_f64() > limit).map_err(|error| {
        match error.is::<TimeUp>() {
            true => anyhow!("the query was stopped at the limit of {}; --timeout raises it", show_duration(limit)),
            false => error,
        }
    })?;
    output.write(&QueryResult { view: &audited.view, answer })?;
    Ok(audited.status(false))
}
