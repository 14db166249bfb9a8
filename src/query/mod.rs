//! Read-only SQL over a copy of the judged history in memory. No source is ever opened here.
//!
//! `Tables` is that copy. A *named* query is one of the files in `queries/named/`: `cronaudit query failing-tools`
//! loads the tables, and runs `failing-tools.sql` on them within the limits on time and memory.

mod load;
mod named;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, ErrorCode, Statement};
use serde_json::Value;

pub use named::{Named, sql_of};

use crate::audit::View;
use crate::limits::{QUERY_HEAP_BYTES, QUERY_RESULT_BYTES, QUERY_ROWS, QUERY_VALUE_BYTES};
use crate::text::lossy;

const SCHEMA: &str = include_str!("../../queries/judged/schema.sql");
const READ_ONLY: &str = "a query may only read: it cannot write, attach, vacuum or set a pragma";
/// Steps of SQLite's machine between two questions whether time is up.
const STEPS_PER_LOOK: i32 = 100;
/// That of a main thread, for which SQLite sets its limits on nesting.
const STACK_BYTES: usize = 8 << 20;

/// The tables, locked against everything but reading.
pub struct Tables(Connection);

pub struct QueryAnswer {
    /// No two are equal.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

/// A query was stopped because its time was up.
#[derive(Debug)]
pub struct TimeUp;

impl std::fmt::Display for TimeUp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the query ran out of time")
    }
}

impl Tables {
    /// Finds what is wrong with a statement before any history is read for it.
    pub fn vet(sql: &str) -> Result<()> {
        Tables::new(|_| Ok(()))?.prepare(sql).map(drop)
    }

    pub fn of(view: &View) -> Result<Tables> {
        Tables::new(|db| load::fill(db, view)).context("cannot hold the history in memory")
    }

    fn new(fill: impl FnOnce(&mut Connection) -> rusqlite::Result<()>) -> Result<Tables> {
        let mut db = Connection::open_in_memory()?;
        // A large sort must not leave responses in a temporary file.
        db.pragma_update(None, "temp_store", "memory")?;
        db.execute_batch(SCHEMA)?;
        fill(&mut db)?;
        db.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        Ok(Tables(db))
    }

    fn prepare(&mut self, sql: &str) -> Result<Statement<'_>> {
        self.0.authorizer(Some(only_reading))?;
        let statement = self.0.prepare(sql).map_err(explain)?;
        ensure!(statement.readonly() && statement.column_count() > 0, READ_ONLY);
        ensure!(statement.parameter_count() == 0, "a query takes no parameters; write the values into it");
        Ok(statement)
    }

    /// The whole result, or an error: a part would pass for the whole.
    pub fn ask(self, sql: &str, seconds: f64) -> Result<QueryAnswer> {
        // SQLite can be stopped only between two steps, and one `LIKE` or `instr` may take minutes. So it gets a thread
        // that we can stop waiting for.
        let (sender, receiver) = mpsc::channel();
        let (sql, abandoned) = (sql.to_owned(), Arc::new(AtomicBool::new(false)));
        let is_abandoned = abandoned.clone();
        let work = move || sender.send(self.answer(&sql, move || is_abandoned.load(Ordering::Relaxed)));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
        let answer = receiver.recv_timeout(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        abandoned.store(true, Ordering::Relaxed);
        answer.unwrap_or_else(|_| Err(anyhow!(TimeUp)))
    }

    fn answer(mut self, sql: &str, is_time_up: impl FnMut() -> bool + Send + 'static) -> Result<QueryAnswer> {
        self.0.pragma_update_and_check(None, "hard_heap_limit", QUERY_HEAP_BYTES, |_| Ok(()))?;
        self.0.set_limit(Limit::SQLITE_LIMIT_LENGTH, QUERY_VALUE_BYTES)?;
        self.0.progress_handler(STEPS_PER_LOOK, Some(is_time_up))?;
        let mut statement = self.prepare(sql)?;
        let columns = distinct(statement.column_names().collect());
        let (mut found, mut rows, mut bytes) = (statement.raw_query(), Vec::new(), 0);
        while let Some(row) = found.next().map_err(explain)? {
            let cells = (0..columns.len()).map(|column| row.get_ref(column).map(value));
            let cells = cells.collect::<rusqlite::Result<Vec<Value>>>()?;
            bytes += cells.iter().map(|cell| size_of::<Value>() + cell.as_str().map_or(0, str::len)).sum::<usize>();
            rows.push(cells);
            if rows.len() > QUERY_ROWS || bytes > QUERY_RESULT_BYTES {
                let mib = QUERY_RESULT_BYTES >> 20;
                bail!(
                    "the result is over the limit of {QUERY_ROWS} rows or {mib} MiB; add a LIMIT, or narrow the window"
                );
            }
        }
        Ok(QueryAnswer { columns, rows })
    }
}

fn only_reading(context: AuthContext) -> Authorization {
    match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        AuthAction::Pragma { pragma_name, .. } if pragma_name.eq_ignore_ascii_case("table_info") => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }
}

fn explain(error: Error) -> anyhow::Error {
    let (code, message) = match error {
        Error::MultipleStatement => return anyhow!("a query is one statement, and several were given"),
        Error::Empty => return anyhow!("the query is empty"),
        Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
        other => (other.sqlite_error_code(), other.to_string()),
    };
    match code {
        Some(ErrorCode::AuthorizationForStatementDenied) => anyhow!(READ_ONLY),
        Some(ErrorCode::OperationInterrupted) => anyhow!(TimeUp),
        Some(ErrorCode::TooBig) => anyhow!("a value is over the limit of {} MiB", QUERY_VALUE_BYTES >> 20),
        Some(ErrorCode::OutOfMemory) => {
            anyhow!("the query is over the limit of {} MiB of memory", QUERY_HEAP_BYTES >> 20)
        }
        _ if message.starts_with("no such ") => {
            anyhow!("{message}\n`cronaudit query --list` shows the tables and their columns.")
        }
        _ => anyhow!("cannot run the query: {message}"),
    }
}

/// Each table's name and columns.
pub fn schema() -> Result<Vec<(String, Vec<String>)>> {
    let Tables(db) = Tables::new(|_| Ok(()))?;
    let mut statement = db.prepare(include_str!("../../queries/judged/columns.sql"))?;
    let tables = statement
        .query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?.split(' ').map(str::to_owned).collect())))?;
    Ok(tables.collect::<rusqlite::Result<_>>()?)
}

/// A JSON object holds a name once, so the second `id` becomes `id_2`.
fn distinct(names: Vec<&str>) -> Vec<String> {
    let mut taken: HashSet<String> = HashSet::new();
    let free_name = |name: &&str| {
        let numbered = (2..).map(|number| format!("{name}_{number}")).filter(|other| !names.contains(&other.as_str()));
        std::iter::once(name.to_string()).chain(numbered).find(|name| taken.insert(name.clone()))
    };
    names.iter().filter_map(free_name).collect()
}

/// What JSON cannot hold is spelt as SQLite spells it.
fn value(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_finite() => number.into(),
        ValueRef::Real(number) => if number > 0.0 { "Inf" } else { "-Inf" }.into(),
        ValueRef::Text(bytes) => lossy(bytes).into(),
        ValueRef::Blob(bytes) => {
            let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
            format!("x'{}'", digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>()).into()
        }
    }
}
