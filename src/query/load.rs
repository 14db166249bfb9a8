//! Fills the tables from the same rows that the other commands print, so that names and values agree.

use std::collections::HashMap;

use rusqlite::types::Value as Cell;
use rusqlite::{Connection, Result, params_from_iter};
use serde_json::{Value, json};

use crate::audit::{Judged, View};
use crate::checks::RunKey;
use crate::history::{JobId, Outcome};
use crate::rows::{FindingRow, IncidentRow, JobRow, RunRow, merged};
use crate::time::Zone;

macro_rules! insert_into {
    ($table:literal) => {
        include_str!(concat!("../../queries/judged/insert_", $table, ".sql"))
    };
}

pub fn fill(db: &mut Connection, local: &View) -> Result<()> {
    // In one offset, times sort as text.
    let view = &View { zone: Zone::UTC, ..local.clone() };
    let (runs, findings, incidents) = (view.runs_in_order(), view.findings(), view.incidents().collect::<Vec<_>>());
    let run_keys: HashMap<RunKey, usize> = runs.iter().map(|judged| judged.key).zip(1..).collect();
    let incident_ids: HashMap<RunKey, &str> =
        incidents.iter().flat_map(|incident| incident.runs.iter().map(|key| (*key, &*incident.id))).collect();
    let shown = |jobs: &[JobId]| jobs.iter().copied().filter(|job| view.shows_any(&[*job])).collect::<Vec<_>>();

    let db = db.transaction()?;
    let jobs = view.jobs.iter().map(|job| merged(JobRow::new(view, *job), json!({"job_key": job.0})));
    insert(&db, insert_into!("jobs"), jobs)?;

    let run_rows = runs.iter().zip(1..).map(|(judged, run_key): (_, usize)| {
        let run = judged.run;
        let more = json!({
            "run_key": run_key,
            "job_key": judged.key.job.0,
            "at": view.stamp(run.at),
            "day": local.zone.date(run.at),
            "end_reason": run.wording.end_reason,
            "delivery_outcome": run.wording.delivery_outcome,
            "silent": run.outcome == Outcome::Success && run.silence.is_some(),
            "incident_id": incident_ids.get(&judged.key),
            "response": run.text(),
        });
        merged(RunRow::new(view, *judged), more)
    });
    insert(&db, insert_into!("runs"), run_rows)?;
    insert(&db, insert_into!("tool_calls"), runs.iter().zip(1..).flat_map(|(judged, key)| calls(*judged, key)))?;

    let finding_rows = findings.iter().zip(1..).map(|(finding, key): (_, usize)| {
        let run_key = finding.run.and_then(|run| run_keys.get(&run));
        merged(FindingRow::new(view, finding), json!({"finding_key": key, "run_key": run_key}))
    });
    insert(&db, insert_into!("findings"), finding_rows)?;
    insert(&db, insert_into!("finding_jobs"), links("finding_key", findings.iter().map(|found| shown(&found.jobs))))?;

    let incident_rows = incidents
        .iter()
        .zip(1..)
        .map(|(incident, key): (_, usize)| merged(IncidentRow::new(view, incident), json!({"incident_key": key})));
    insert(&db, insert_into!("incidents"), incident_rows)?;
    let hit = incidents.iter().map(|incident| shown(&incident.jobs));
    insert(&db, insert_into!("incident_jobs"), links("incident_key", hit))?;
    db.commit()
}

fn calls(Judged { job, run, .. }: Judged, run_key: usize) -> impl Iterator<Item = Value> {
    run.calls().iter().zip(1..).map(move |(call, position): (_, usize)| {
        json!({
            "run_key": run_key,
            "position": position,
            "run_id": run.id,
            "job_id": job.id,
            "job_name": job.name,
            "tool": call.asked.tool,
            "subject": call.asked.subject,
            "role": call.role,
            "outcome": call.outcome,
            "failed": call.failed(),
            "error": call.error,
            "truncated": call.truncated,
            "delegated": call.delegated,
        })
    })
}

/// The rows of a link table, given the jobs of each finding or incident in the order of their keys.
fn links(column: &'static str, jobs: impl Iterator<Item = Vec<JobId>>) -> impl Iterator<Item = Value> {
    jobs.zip(1..).flat_map(move |(jobs, key): (_, usize)| {
        jobs.into_iter().map(move |job| json!({column: key, "job_key": job.0}))
    })
}

fn insert(db: &Connection, sql: &str, rows: impl Iterator<Item = Value>) -> Result<()> {
    let mut statement = db.prepare(sql)?;
    let parameters = (1..=statement.parameter_count()).filter_map(|place| statement.parameter_name(place));
    let fields: Vec<String> = parameters.map(|name| name.trim_start_matches(':').to_owned()).collect();
    for mut row in rows {
        debug_assert!(fields.iter().all(|field| row.get(field).is_some()), "{row} lacks a field of {sql}");
        statement.execute(params_from_iter(fields.iter().map(|field| cell(row[field].take()))))?;
    }
    Ok(())
}

fn cell(value: Value) -> Cell {
    match value {
        Value::Null => Cell::Null,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Cell::Integer),
        Value::String(text) => Cell::Text(text),
        nested => Cell::Text(nested.to_string()),
    }
}
