//! The table of acknowledged jobs.

use anyhow::{Context, Result};
use rusqlite::{Connection, params};

use super::file::{LockedStateFile, StateFile, has_table};
use crate::alert::JobKey;
use crate::audit::JobAck;
use crate::history::{History, JobId};
use crate::source::sqlite::sql;
use crate::time::Time;

impl StateFile {
    /// Those whose job is on record, also the ones that have run out.
    pub fn acks(&self, history: &History) -> Result<Vec<JobAck>> {
        self.read(|db| Ok(self.acks_in(db, history)?.into_iter().map(|(_, ack)| ack).collect()))
    }

    /// Each with its row.
    fn acks_in(&self, db: &Connection, history: &History) -> Result<Vec<(i64, JobAck)>> {
        let mut acks = Vec::new();
        if !has_table(db, "acks")? {
            return Ok(acks);
        }
        let mut select = db.prepare(sql!("state/acks"))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let profile: String = row.get("profile")?;
            let id: String = row.get("job_id")?;
            let Some(job) = history.find_job(&self.home, &profile, &id) else { continue };
            let ack = JobAck {
                job,
                at: Time::from_micros(row.get("acked_at")?),
                until: Time::from_micros(row.get("until")?),
                covers_relapses: row.get("covers_relapses")?,
                author: row.get::<_, String>("author")?.parse().context("an acknowledgement has no known author")?,
            };
            acks.push((row.get(0)?, ack));
        }
        Ok(acks)
    }
}

impl LockedStateFile<'_> {
    /// It replaces the job's earlier one.
    pub fn store_ack(&self, JobKey(profile, id): &JobKey, ack: &JobAck) -> Result<()> {
        let values =
            params![profile, id, ack.at.micros(), ack.until.micros(), ack.covers_relapses, ack.author.to_string()];
        self.db.execute(sql!("state/store_ack"), values).map(drop).map_err(|error| self.file.unwritten(error.into()))
    }

    pub fn clear_ack(&self, job: JobId, history: &History) -> Result<()> {
        for (row, ack) in self.file.acks_in(&self.db, history)? {
            if ack.job == job {
                self.db.execute(sql!("state/clear_ack"), [row]).map_err(|error| self.file.unwritten(error.into()))?;
            }
        }
        Ok(())
    }
}
