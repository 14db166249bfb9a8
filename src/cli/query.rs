use anyhow::{Result, anyhow};

use super::console::warn_if_empty;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::Moment;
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
        output.write(&QueryList { voice: options.voice(), tables: query::schema()? })?;
        return Ok(Status::Done);
    };
    let sql = query::sql_of(request)?;
    Tables::vet(sql)?;
    let audited = options.session()?.audit(Moment::All)?;
    warn_if_empty(&audited.view());
    let tables = Tables::of(&audited.view())?;
    let Duration(limit) = args.timeout;
    let answer = tables.ask(sql, limit).map_err(|error| {
        if error.is::<TimeUp>() {
            anyhow!("the query was stopped at the limit of {}; --timeout raises it", show_duration(limit))
        } else {
            error
        }
    })?;
    output.write(&QueryResult { view: &audited.view(), answer })?;
    Ok(Status::of(audited, options))
}
