//! `cron/usage_audit.jsonl`.

use anyhow::Result;
use chrono_tz::Tz;
use serde_json::json;

use super::super::era::Store;
use super::super::ids::hex;
use super::super::record::Record;
use super::super::run::Ending;
use super::super::time::iso;
use super::super::tools::python_json;
use super::Folder;

pub fn write(folder: &Folder) -> Result<()> {
    let mut records = folder.records(Store::Usage);
    records.retain(|record| record.woke_agent() && record.is_booked(folder.now));
    records.sort_by_key(|record| record.work_ended_at());
    let lines: String = records.iter().map(|record| line(folder, record)).collect();
    folder.put("cron/usage_audit.jsonl", &lines)
}

fn line(folder: &Folder, record: &Record) -> String {
    let run = &record.run;
    let error = record.error().filter(|_| matches!(run.ending, Ending::Failed(_)));
    let unless_failed = |tokens: u32| error.is_none().then_some(tokens);
    let entry = json!({
        "ts": iso(record.work_ended_at(), Tz::UTC),
        "job_id": record.job_id,
        "fire_id": hex(&format!("fire {}", record.handle.execution_id), 32),
        "prompt_tokens": unless_failed(run.input_tokens),
        "completion_tokens": unless_failed(run.output_tokens),
        "total_tokens": unless_failed(run.input_tokens + run.output_tokens),
        "response_silent": record.response().is_some_and(|text| folder.era().silences(text)),
        "deliver_target": record.job.deliver_setting(),
        "model": record.model(),
        "duration_ms": (record.work_ended_at() - record.work_started_at()).num_milliseconds(),
        "error": error,
    });
    python_json(&entry) + "\n"
}
