//! Takes over what 0.2.0 had told. It kept a row for each incident, where there is now one state for each job.
//!
//! The old rows are deleted when the new ones are saved.

use anyhow::Result;
use rusqlite::Connection;

use crate::alert::policy::AlertState;
use crate::alert::{JobKey, Told};
use crate::checks::SCHEDULER_OUTAGE;
use crate::source::sqlite::sql;
use crate::text::short_id;
use crate::time::Time;

pub fn adopt_troubles(db: &Connection, told: &mut Told) -> Result<()> {
    // Its default rule had no name.
    for ((_, job), watch) in told.watches.extract_if(.., |(rule, _), _| rule.is_empty()) {
        told.calls.last_call = told.calls.last_call.max(Some(watch.asked_at));
        told.jobs.insert(job, AlertState::after(watch.asked_at));
    }
    let mut select = db.prepare(sql!("state/troubles"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let key: String = row.get("key")?;
        let since = Time::from_micros(row.get("since")?);
        let last_notice = Time::from_micros(row.get("last_notice")?);
        let state = AlertState::already_told(since, last_notice, told.calls.last_call.unwrap_or(last_notice));
        if row.get::<_, String>("kind")? == "store" {
            told.add_damaged_store(key, since, last_notice);
        } else if key == short_id(SCHEDULER_OUTAGE.code) {
            told.calls.scheduler = Some(state);
        } else {
            let jobs: Vec<JobKey> = serde_json::from_str(&row.get::<_, String>("jobs")?)?;
            told.jobs.extend(jobs.into_iter().map(|job| (job, state.clone())));
        }
    }
    Ok(())
}
