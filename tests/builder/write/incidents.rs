//! The ledger's `cron_incidents` table.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, named_params};

use super::super::ids::clip;
use super::super::record::Record;
use super::super::time::Time;
use super::Folder;

/// The first type with a matching word wins.
const FAILURE_TYPES: [(&str, &[&str]); 7] = [
    ("rate_limit", &["429", "rate limit", "usage limit", "quota"]),
    ("timeout", &["timeout", "timed out"]),
    ("auth", &["401", "auth"]),
    ("delivery", &["deliver"]),
    ("config", &["config", "validation"]),
    ("script", &["script", "no_agent"]),
    ("agent", &["agent", "model", "provider", "inference"]),
];

struct Incident<'a> {
    first_seen_at: Time,
    latest: &'a Record,
    alerted_at: Option<Time>,
    resolved_at: Option<Time>,
}

pub fn write(folder: &Folder, records: &[&Record], database: &Connection) -> Result<()> {
    let mut by_job: BTreeMap<&str, BTreeMap<String, Incident>> = BTreeMap::new();
    for &record in records.iter().filter(|record| record.is_booked(folder.now)) {
        let time = record.handle.finished_at;
        let incidents = by_job.entry(&record.job_id).or_default();
        if let Some(signature) = record.incident_signature() {
            let earlier = incidents.get(&signature);
            let first_seen_at = earlier.map_or(time, |incident| incident.first_seen_at);
            let last_alert = earlier.filter(|incident| incident.resolved_at.is_none()).and_then(|open| open.alerted_at);
            let alerted_at = if record.was_delivered() { Some(time) } else { last_alert };
            incidents.insert(signature, Incident { first_seen_at, latest: record, alerted_at, resolved_at: None });
        } else {
            for incident in incidents.values_mut() {
                incident.resolved_at.get_or_insert(time);
            }
        }
    }
    if by_job.values().any(|incidents| !incidents.is_empty()) {
        database.execute_batch(include_str!("../sql/incidents.sql"))?;
    }
    by_job.values().flatten().try_for_each(|(signature, incident)| insert(folder, signature, incident, database))
}

fn insert(folder: &Folder, signature: &str, incident: &Incident, database: &Connection) -> Result<()> {
    let Incident { latest, .. } = incident;
    let error = latest.error().unwrap_or_default();
    let lowered = error.to_lowercase();
    let failure_type = FAILURE_TYPES.iter().find(|(_, words)| words.iter().any(|word| lowered.contains(word)));
    let state = match (incident.resolved_at, incident.alerted_at) {
        (Some(_), _) => "resolved",
        (None, Some(_)) => "alerted",
        (None, None) => "detected",
    };
    database.prepare_cached(include_str!("../sql/insert_incident.sql"))?.execute(named_params! {
        ":id": format!("{}_{signature}", clip(&latest.job_id, 6)),
        ":job_id": latest.job_id,
        ":error_sig": signature,
        ":state": state,
        ":failure_type": failure_type.map_or("unknown", |(name, _)| name),
        ":first_seen_at": folder.iso(incident.first_seen_at),
        ":last_seen_at": folder.iso(latest.handle.finished_at),
        ":alerted_at": incident.alerted_at.map(|time| folder.iso(time)),
        ":closed_at": incident.resolved_at.map(|time| folder.iso(time)),
        ":error": clip(error, 500),
        ":output_file": format!("/opt/data/{}", latest.handle.output_path),
    })?;
    Ok(())
}
