//! Builds OpenClaw state folders, in each generation of its stores.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, TimeDelta};
use rusqlite::{Connection, params};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use super::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generation {
    Files,
    EarlySqlite,
    LateSqlite,
}

impl Generation {
    pub const ALL: [Generation; 3] = [Generation::Files, Generation::EarlySqlite, Generation::LateSqlite];
}

/// An instant in RFC 3339.
pub fn at(text: &str) -> Time {
    DateTime::parse_from_rfc3339(text).unwrap().to_utc()
}

/// Sets the keys of `changes`, and takes out those that are null in it.
fn change(object: &mut Value, changes: Value) {
    let object = object.as_object_mut().unwrap();
    object.extend(changes.as_object().unwrap().clone());
    object.retain(|_, value| !value.is_null());
}

/// An isolated agent job that announces its answers. `changes` are keys of its definition.
pub fn job(id: &str, schedule: Value, changes: Value) -> Value {
    let mut job = json!({
        "id": id, "name": id, "enabled": true, "createdAtMs": 1_790_000_000_000_i64, "schedule": schedule,
        "sessionTarget": "isolated", "wakeMode": "now",
        "payload": {"kind": "agentTurn", "message": "Look it up and report."},
        "delivery": {"mode": "announce", "channel": "telegram", "to": "42"}, "state": {},
    });
    change(&mut job, changes);
    job
}

pub fn cron(expression: &str, zone: &str) -> Value {
    json!({"kind": "cron", "expr": expression, "tz": zone})
}

/// What happened in a run: keys of its record, and the messages of its session.
#[derive(Clone)]
pub struct Turn {
    record: Value,
    has_session: bool,
    messages: Vec<Value>,
}

impl Turn {
    pub fn answered(summary: &str) -> Turn {
        Turn::in_the_main_session(summary).with(json!({"deliveryStatus": "delivered", "model": "m1"})).in_a_session()
    }

    pub fn failed(error: &str) -> Turn {
        Turn::in_the_main_session("")
            .with(json!({"status": "error", "error": error, "summary": null, "deliveryStatus": "unknown"}))
    }

    pub fn in_the_main_session(text: &str) -> Turn {
        let record = json!({"status": "ok", "summary": text, "durationMs": 20_000, "deliveryStatus": "not-requested"});
        Turn { record, has_session: false, messages: Vec::new() }
    }

    fn in_a_session(self) -> Turn {
        Turn { has_session: true, ..self }
    }

    pub fn with(mut self, changes: Value) -> Turn {
        change(&mut self.record, changes);
        self
    }

    pub fn exec(self, command: &str, exit_code: i32, output: &str) -> Turn {
        let details = json!({"status": "completed", "exitCode": exit_code, "aggregated": output});
        self.call("exec", json!({"command": command}), output, details)
    }

    pub fn call(mut self, tool: &str, arguments: Value, output: &str, details: Value) -> Turn {
        let id = format!("call_{}", self.messages.len());
        let call = json!({"type": "toolCall", "id": id, "name": tool, "arguments": arguments});
        self.messages.push(json!({"role": "assistant", "content": [call], "stopReason": "toolUse"}));
        let content = json!([{"type": "text", "text": output}]);
        self.messages.push(json!({"role": "toolResult", "toolCallId": id, "toolName": tool, "content": content, "details": details, "isError": false}));
        self
    }

    /// The last message of its transcript.
    pub fn saying(mut self, text: &str) -> Turn {
        self.messages
            .push(json!({"role": "assistant", "content": [{"type": "text", "text": text}], "stopReason": "stop"}));
        self
    }
}

#[derive(Default)]
pub struct StateFolder {
    pub jobs: Vec<Value>,
    records: Vec<Value>,
    /// By session id: its events.
    sessions: BTreeMap<String, Vec<String>>,
    /// Each start of the gateway.
    pub boots: Vec<Time>,
}

impl StateFolder {
    /// A run of a job, which states `next` as the job's next slot.
    pub fn run(&mut self, job: &str, start: Time, next: Option<Time>, turn: Turn) {
        let (millis, next) = (start.timestamp_millis(), next.map(|next| next.timestamp_millis()));
        let end = millis + turn.record["durationMs"].as_i64().unwrap();
        let mut record = json!({"ts": end, "jobId": job, "action": "finished", "runAtMs": millis, "nextRunAtMs": next});
        if turn.has_session {
            let id = format!("{:08x}-5e55-4000-8000-{millis:012x}", self.records.len());
            change(&mut record, json!({"sessionId": id, "sessionKey": format!("agent:main:cron:{job}:run:{id}")}));
        }
        change(&mut record, turn.record);
        if !turn.messages.is_empty() {
            let prompt = json!({"role": "user", "content": format!("[cron:{job} {job} by name] Look it up and report.\nCurrent time: {start}")});
            let events = self.sessions.entry(record["sessionId"].as_str().unwrap().to_owned()).or_default();
            for (message, step) in std::iter::once(prompt).chain(turn.messages).zip(1..) {
                let stamp = (start + TimeDelta::seconds(step)).to_rfc3339_opts(SecondsFormat::Millis, true);
                events.push(
                    json!({"type": "message", "id": format!("e{step}"), "timestamp": stamp, "message": message})
                        .to_string(),
                );
            }
        }
        if let Some(entry) = self.jobs.iter_mut().find(|entry| entry["id"] == job) {
            entry["state"] = json!({"nextRunAtMs": next, "lastRunAtMs": millis, "lastStatus": record["status"]});
        }
        self.records.push(record);
    }

    /// Runs in a row, each of which states the slot one `period` later.
    pub fn runs(&mut self, job: &str, first: Time, period: TimeDelta, turns: impl IntoIterator<Item = Turn>) {
        for (turn, place) in turns.into_iter().zip(0..) {
            self.run(job, first + period * place, Some(first + period * (place + 1)), turn);
        }
    }

    pub fn write_to(&self, root: &Path, generation: Generation) -> Result<()> {
        match generation {
            Generation::Files => self.write_files(root)?,
            _ => self.write_database(root, generation)?,
        }
        if generation == Generation::LateSqlite {
            return self.write_event_rows(root);
        }
        fs::create_dir_all(root.join("agents/main/sessions"))?;
        for (id, events) in &self.sessions {
            fs::write(root.join(format!("agents/main/sessions/{id}.jsonl")), events.join("\n") + "\n")?;
        }
        Ok(())
    }

    fn write_files(&self, root: &Path) -> Result<()> {
        fs::create_dir_all(root.join("cron/runs"))?;
        fs::write(
            root.join("cron/jobs.json"),
            serde_json::to_string_pretty(&json!({"version": 1, "jobs": self.jobs}))?,
        )?;
        let mut logs: BTreeMap<&str, String> = BTreeMap::new();
        for record in &self.records {
            *logs.entry(record["jobId"].as_str().unwrap()).or_default() += &format!("{record}\n");
        }
        Ok(logs.iter().try_for_each(|(job, log)| fs::write(root.join(format!("cron/runs/{job}.jsonl")), log))?)
    }

    fn write_database(&self, root: &Path, generation: Generation) -> Result<()> {
        let db = create(&root.join("state/openclaw.sqlite"))?;
        db.execute_batch(
            "CREATE TABLE cron_jobs (store_key, job_id, job_json, state_json, PRIMARY KEY (store_key, job_id));
             CREATE TABLE gateway_boot_lifecycle (started_at_ms, completed_at_ms, outcome);
             CREATE TABLE task_runs (task_id, runtime, source_id, child_session_key, label, status, created_at,
                 started_at, ended_at, last_event_at, error, terminal_summary);
             CREATE INDEX by_source ON task_runs (runtime, source_id, ended_at, created_at, task_id);",
        )?;
        db.execute_batch(match generation {
            Generation::LateSqlite => "ALTER TABLE task_runs ADD COLUMN detail_json",
            _ => "CREATE TABLE cron_run_logs (store_key, job_id, seq, ts, status, summary, run_at_ms, entry_json)",
        })?;
        for job in &self.jobs {
            let mut definition = job.clone();
            let state = std::mem::replace(&mut definition["state"], json!({})).to_string();
            db.execute(
                "INSERT INTO cron_jobs VALUES ('k', ?, ?, ?)",
                params![job["id"].as_str(), definition.to_string(), state],
            )?;
        }
        for boot in &self.boots {
            db.execute("INSERT INTO gateway_boot_lifecycle VALUES (?, NULL, NULL)", [boot.timestamp_millis()])?;
        }
        for (record, seq) in self.records.iter().zip(1_i64..) {
            let (text, number) = (|key: &str| record[key].as_str(), |key: &str| record[key].as_i64());
            db.prepare_cached(
                "INSERT INTO task_runs (task_id, runtime, source_id, child_session_key, label, status, created_at, ended_at)
                 VALUES (?1, 'cron', ?2, ?3, ?2, 'succeeded', ?4, ?5)",
            )?
            .execute(params![seq, text("jobId"), text("sessionKey"), number("runAtMs"), number("ts")])?;
            if generation == Generation::LateSqlite {
                let mut detail = record.clone();
                change(
                    &mut detail,
                    json!({"kind": "cron-run", "ts": null, "jobId": null, "action": null, "sessionKey": null}),
                );
                db.prepare_cached("UPDATE task_runs SET detail_json = ? WHERE rowid = ?")?
                    .execute(params![detail.to_string(), seq])?;
            } else {
                let cells = params![
                    text("jobId"),
                    seq,
                    number("ts"),
                    text("status"),
                    text("summary"),
                    number("runAtMs"),
                    record.to_string()
                ];
                db.execute("INSERT INTO cron_run_logs VALUES ('k', ?, ?, ?, ?, ?, ?, ?)", cells)?;
            }
        }
        Ok(db.execute_batch("COMMIT")?)
    }

    /// Only long answers are compressed.
    fn write_event_rows(&self, root: &Path) -> Result<()> {
        let db = create(&root.join("agents/main/agent/openclaw-agent.sqlite"))?;
        db.execute_batch(
            "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq))",
        )?;
        for (id, events) in &self.sessions {
            for (event, seq) in events.iter().zip(0_i64..) {
                let is_packed = event.len() > 2_000 && event.contains("\"stop\"");
                let packed = is_packed.then(|| compress_to_vec(event.as_bytes(), CompressionLevel::Fastest));
                let cells = params![id, seq, Some(event).filter(|_| !is_packed), packed];
                db.prepare_cached("INSERT INTO transcript_events VALUES (?, ?, ?, ?)")?.execute(cells)?;
            }
        }
        Ok(db.execute_batch("COMMIT")?)
    }
}

/// A new database, in a transaction.
fn create(path: &Path) -> Result<Connection> {
    fs::create_dir_all(path.parent().unwrap())?;
    let db = Connection::open(path)?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; BEGIN")?;
    Ok(db)
}
