//! The tables of what `alert` has printed.

use anyhow::{Context, Result};
use rusqlite::{Connection, Row, params};

use super::file::{StateFile, Writing};
use crate::alert::{JobKey, Told, Trouble, Watch};
use crate::source::sqlite::sql;
use crate::time::Time;

impl StateFile {
    pub fn told(&self) -> Result<Told> {
        self.read(read)
    }
}

impl Writing<'_> {
    pub fn told(&self) -> Result<Told> {
        read(&self.db).map_err(|error| self.file.explain(error, "cannot be read"))
    }

    pub fn replace_told(&self, told: &Told) -> Result<()> {
        write(&self.db, told).map_err(|error| self.file.unwritten(error))
    }
}

fn read(db: &Connection) -> Result<Told> {
    let watches = db.prepare(sql!("state/watches"))?.query_and_then([], watch)?.collect::<Result<_>>()?;
    let troubles = db.prepare(sql!("state/troubles"))?.query_and_then([], trouble)?.collect::<Result<_>>()?;
    Ok(Told { watches, troubles })
}

fn watch(row: &Row) -> Result<((String, JobKey), Watch)> {
    let job = JobKey(row.get("profile")?, row.get("job_id")?);
    let memory = serde_json::from_str(&row.get::<_, String>("memory")?)?;
    Ok(((row.get("rule")?, job), Watch { asked_at: time(row, "asked_at")?, memory }))
}

fn trouble(row: &Row) -> Result<Trouble> {
    Ok(Trouble {
        kind: row.get::<_, String>("kind")?.parse().context("a trouble has no known kind")?,
        key: row.get("key")?,
        jobs: serde_json::from_str(&row.get::<_, String>("jobs")?)?,
        since: time(row, "since")?,
        last_notice: time(row, "last_notice")?,
    })
}

fn time(row: &Row, column: &str) -> rusqlite::Result<Time> {
    row.get::<_, i64>(column).map(Time::from)
}

fn write(db: &Connection, told: &Told) -> Result<()> {
    db.execute_batch(sql!("state/forget_told"))?;
    let mut store = db.prepare(sql!("state/store_watch"))?;
    for ((rule, JobKey(profile, job)), Watch { asked_at, memory }) in &told.watches {
        store.execute(params![rule, profile, job, asked_at.micros(), serde_json::to_string(memory)?])?;
    }
    let mut store = db.prepare(sql!("state/store_trouble"))?;
    for Trouble { kind, key, jobs, since, last_notice } in &told.troubles {
        let jobs = serde_json::to_string(jobs)?;
        store.execute(params![kind.to_string(), key, jobs, since.micros(), last_notice.micros()])?;
    }
    Ok(())
}
