//! The tables of what `alert` has told.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::file::{LockedStateFile, StateFile, has_table};
use super::migration;
use crate::alert::policy::AlertState;
use crate::alert::{JobKey, Told, Watch};
use crate::source::sqlite::sql;
use crate::time::Time;

impl StateFile {
    /// For the calls that watch one part of the home.
    pub fn told(&self, scope: &str) -> Result<Told> {
        self.read(|db| read(db, scope))
    }
}

impl LockedStateFile<'_> {
    pub fn told(&self, scope: &str) -> Result<Told> {
        // A mark that cannot be read is damage too, and `alert` is where that gets told.
        let told = self.file.marks_in(&self.db).and_then(|_| read(&self.db, scope));
        told.map_err(|error| self.file.explain(error, "cannot be read"))
    }

    pub fn replace_told(&self, told: &Told, scope: &str) -> Result<()> {
        write(&self.db, told, scope).map_err(|error| self.file.unwritten(error))
    }
}

fn read(db: &Connection, scope: &str) -> Result<Told> {
    let watches = db.prepare(sql!("state/watches"))?.query_and_then([], watch)?.collect::<Result<_>>()?;
    let mut told = Told { watches, ..Told::default() };
    if has_table(db, "calls")? {
        told.jobs = db.prepare(sql!("state/job_states"))?.query_and_then([], job_state)?.collect::<Result<_>>()?;
        if let Some(memory) = db.query_row(sql!("state/calls"), [scope], |row| row.get::<_, String>(0)).optional()? {
            told.calls = serde_json::from_str(&memory)?;
        }
    }
    migration::adopt_troubles(db, &mut told)?;
    Ok(told)
}

fn job_key(row: &Row) -> Result<JobKey> {
    Ok(JobKey(row.get("profile")?, row.get("job_id")?))
}

fn watch(row: &Row) -> Result<((String, JobKey), Watch)> {
    let memory = serde_json::from_str(&row.get::<_, String>("memory")?)?;
    Ok(((row.get("rule")?, job_key(row)?), Watch { asked_at: Time::from_micros(row.get("asked_at")?), memory }))
}

fn job_state(row: &Row) -> Result<(JobKey, AlertState)> {
    Ok((job_key(row)?, serde_json::from_str(&row.get::<_, String>("state")?)?))
}

fn write(db: &Connection, told: &Told, scope: &str) -> Result<()> {
    db.execute_batch(sql!("state/forget_told"))?;
    let mut store = db.prepare(sql!("state/store_watch"))?;
    for ((rule, JobKey(profile, job)), Watch { asked_at, memory }) in &told.watches {
        store.execute(params![rule, profile, job, asked_at.micros(), serde_json::to_string(memory)?])?;
    }
    let mut store = db.prepare(sql!("state/store_job_state"))?;
    for (JobKey(profile, job), state) in &told.jobs {
        store.execute(params![profile, job, serde_json::to_string(state)?])?;
    }
    db.execute(sql!("state/store_calls"), params![scope, serde_json::to_string(&told.calls)?])?;
    Ok(())
}
