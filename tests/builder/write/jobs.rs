//! `cron/jobs.json`: each job's state at the moment of writing.

use anyhow::Result;
use serde_json::{Value, json};

use super::super::era::{Era, Store};
use super::super::home::JobHistory;
use super::super::job::{Kind, Schedule, State};
use super::super::record::{Delivery, Record};
use super::super::run::Sending;
use super::super::time::seconds;
use super::Folder;

pub fn write(folder: &Folder) -> Result<()> {
    let jobs: Vec<Value> = folder.jobs(Store::Jobs).filter_map(|history| entry(folder, history)).collect();
    let records = folder.jobs(Store::Jobs).flat_map(|history| &history.records);
    let last_change = records.map(Record::released_at).filter(|time| *time <= folder.now).max();
    let file = json!({"jobs": jobs, "updated_at": folder.iso(last_change.unwrap_or(folder.now))});
    folder.put("cron/jobs.json", &serde_json::to_string_pretty(&file)?)
}

fn entry(folder: &Folder, history: &JobHistory) -> Option<Value> {
    let Folder { now, home, .. } = *folder;
    let (revised_at, job) = history.revisions.iter().rfind(|(time, _)| *time <= now)?;
    let claimed: Vec<&Record> = history.records.iter().filter(|record| record.handle.claimed_at <= now).collect();
    let booked: Vec<&Record> = claimed.iter().copied().filter(|record| record.is_booked(now)).collect();
    let last = booked.last();
    let is_one_shot = matches!(job.schedule, Schedule::Once(_));
    let is_spent = is_one_shot && last.is_some();
    if job.state == State::Removed || (is_spent && home.era <= Era::V0_19) {
        return None;
    }
    let is_paused = job.state == State::Paused;
    let released_at = claimed.iter().map(|record| record.released_at().min(now)).fold(*revised_at, Ord::max);
    let mut entry = json!({
        "id": history.id,
        "name": job.name,
        "prompt": job.prompt,
        "skills": job.skills,
        "model": (job.kind == Kind::Agent).then_some(&job.model),
        "script": job.script,
        "no_agent": job.kind == Kind::Script,
        "schedule": schedule(folder, &job.schedule),
        "schedule_display": job.schedule.display(home.zone),
        "repeat": {"times": is_one_shot.then_some(1), "completed": booked.len()},
        "enabled": !is_paused && !is_spent,
        "state": if is_spent { "completed" } else if is_paused { "paused" } else { "scheduled" },
        "paused_at": is_paused.then(|| folder.iso(*revised_at)),
        "paused_reason": null,
        "created_at": folder.iso(history.revisions[0].0),
        "next_run_at": job.schedule.slot_after(released_at, home.zone).map(|slot| folder.iso(slot)),
        "last_run_at": last.map(|record| folder.iso(record.handle.finished_at)),
        "last_status": last.map(|record| last_status(record, home.era)),
        "last_error": last.and_then(|record| record.error()),
        "last_delivery_error": last.and_then(|record| record.delivery_error()),
        "deliver": job.deliver_setting(),
        "origin": null,
    });
    if home.era >= Era::V0_21 {
        entry["failure_streak"] = json!(booked.iter().rev().take_while(|record| record.error().is_some()).count());
        let last_scheduled = claimed.iter().rfind(|record| !record.run.is_manual);
        entry["last_dispatch"] = json!(last_scheduled.map(|record| dispatch(folder, record)));
    }
    Some(entry)
}

fn schedule(folder: &Folder, schedule: &Schedule) -> Value {
    let zone = folder.home.zone;
    let display = schedule.display(zone);
    match schedule {
        Schedule::Cron(expression) => json!({"kind": "cron", "expr": expression, "display": display}),
        Schedule::Interval(every) => json!({"kind": "interval", "minutes": every.num_minutes(), "display": display}),
        Schedule::Once(when) => json!({"kind": "once", "run_at": folder.iso(when.resolve(zone)), "display": display}),
    }
}

fn last_status(record: &Record, era: Era) -> &'static str {
    match record.delivery {
        _ if record.error().is_some() => "error",
        Delivery::Attempted(Sending::Fails(_)) if era >= Era::V0_21 => "delivery_failed",
        Delivery::Attempted(Sending::StaysQueued) if era >= Era::V0_21 => "delivery_queued",
        _ => "ok",
    }
}

fn dispatch(folder: &Folder, record: &Record) -> Value {
    let kind = match record.lateness() {
        _ if record.is_catch_up(folder.home.zone) => "catch_up",
        lateness if lateness > seconds(300) => "late",
        _ => "on_time",
    };
    json!({
        "scheduled_at": folder.iso(record.handle.slot),
        "dispatched_at": folder.iso(record.handle.claimed_at),
        "lateness_seconds": record.lateness().num_seconds(),
        "kind": kind,
    })
}
