//! `cron/jobs.json`, in each shape that Hermes tolerates.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use arcstr::ArcStr;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::history::{Store, StoreKind};
use crate::limits;
use crate::say::{Message, Problem, say};
use crate::source::files;
use crate::source::hermes::records::{JobEntry, WrittenSchedule};
use crate::source::hermes::{flaws, script_text};
use crate::source::reading::Reading;
use crate::source::store_path::StorePath;
use crate::source::store_path::note_failure;
use crate::time::Time;

pub fn read(store_path: &StorePath, reading: Reading) -> (Store, Vec<JobEntry>) {
    let mut store = store_path.store(StoreKind::Jobs);
    let mut entries = Vec::new();
    match files::read(&store_path.path, limits::FILE_BYTES) {
        Err(error) => note_failure(&mut store, &error),
        Ok(bytes) => {
            let text = crate::text::decode(&bytes);
            entries = parse(&text, store_path, reading, &mut store).unwrap_or_else(|error| {
                store.damage(&error);
                parse(&before_the_damage(&text), store_path, reading, &mut store).unwrap_or_default()
            });
        }
    }
    store.records = entries.len();
    (store, entries)
}

fn parse(text: &str, store_path: &StorePath, reading: Reading, store: &mut Store) -> Result<Vec<JobEntry>> {
    let mended;
    // Each entry stays raw until its turn, so that a bad one costs only itself.
    let document: &RawValue = match serde_json::from_str(text) {
        Ok(document) => document,
        Err(error) => {
            mended = mend(text);
            serde_json::from_str(&mended).map_err(|_| error).context(Problem(say!(en: "not JSON", zh: "不是 JSON")))?
        }
    };
    let JobsFile { jobs, updated_at } =
        if document.get().starts_with('{') { serde_json::from_str(document.get())? } else { JobsFile::default() };
    let mut entries: Vec<JobEntry> = Vec::new();
    for (number, (key, job)) in (1..).zip(listed(jobs.unwrap_or(document))?) {
        match identified(job, key) {
            Ok((id, job)) => entries.push(entry(id.into(), &job, store_path, reading)),
            Err(error) => store.skip(say!(
                en: "entry {number}: {error}",
                zh: "第 {number} 项：{error}",
                error = Message::from(&error)
            )),
        }
    }
    let times = entries.iter().flat_map(|entry| [entry.last_run_at, entry.paused_at, entry.created_at]);
    let written =
        updated_at.and_then(|text| reading.time(text.get().trim_matches('"'))).or_else(|| times.flatten().max());
    store.newest = written;
    entries.iter_mut().for_each(|entry| entry.seen_at = written.unwrap_or(Time::MIN));
    Ok(entries)
}

/// A list of the entries that are whole. They still say which jobs are paused, and what the others are for.
fn before_the_damage(text: &str) -> String {
    let mut whole: Vec<&str> = Vec::new();
    let jobs = text.split_once("\"jobs\":").map_or(text, |(_, jobs)| jobs);
    let mut rest = jobs.trim_start().strip_prefix('[').unwrap_or_default();
    loop {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let Some(Ok(entry)) = values.next() else { return format!("[{}]", whole.join(",")) };
        whole.push(entry.get());
        rest = rest.get(values.byte_offset()..).unwrap_or_default().trim_start().trim_start_matches(',');
    }
}

#[derive(Default, Deserialize)]
struct JobsFile<'a> {
    #[serde(borrow)]
    jobs: Option<&'a RawValue>,
    #[serde(borrow)]
    updated_at: Option<&'a RawValue>,
}

/// The entries of a list, or those of a map with their keys.
fn listed(jobs: &RawValue) -> Result<Vec<(Option<String>, &RawValue)>> {
    use limits::JOBS;
    let too_many =
        || Problem(say!(en: "it lists more than the limit of {JOBS} jobs", zh: "任务数超过 {JOBS} 个的上限"));
    if let Ok(list) = serde_json::from_str::<Vec<&RawValue>>(jobs.get()) {
        ensure!(list.len() <= JOBS, too_many());
        return Ok(list.into_iter().map(|job| (None, job)).collect());
    }
    let map: BTreeMap<String, &RawValue> = serde_json::from_str(jobs.get())
        .ok()
        .context(Problem(say!(en: "it holds no list of jobs", zh: "其中没有任务列表")))?;
    ensure!(map.len() <= JOBS, too_many());
    Ok(map.into_iter().map(|(id, job)| (Some(id), job)).collect())
}

fn identified(job: &RawValue, key: Option<String>) -> Result<(String, Value)> {
    let limit = limits::SETTINGS_BYTES;
    ensure!(job.get().len() <= limit, files::too_large(limit));
    let job: Value = crate::source::json::parse(job.get())?;
    let id = [&job["id"], &job["job_id"]].into_iter().find_map(word).or(key);
    Ok((
        id.filter(|_| job.is_object()).context(Problem(say!(en: "not a job with an id", zh: "不是带 ID 的任务")))?,
        job,
    ))
}

/// Python reads what JSON forbids: raw tabs and line ends in strings, and numbers that are none.
fn mend(text: &str) -> String {
    let spaced = text.replace(|c: char| c < ' ', " ");
    crate::text::built_in(r"(: *)(?:-?Infinity|NaN)( *[,}])").replace_all(&spaced, "${1}null${2}").into_owned()
}

fn entry(id: ArcStr, job: &Value, store_path: &StorePath, reading: Reading) -> JobEntry {
    let time = |key: &str| reading.time(job[key].as_str()?);
    let kept = |key: &str| kept_word(&job[key], reading);
    let offset = |key: &str| reading.stamp(job[key].as_str()?).and_then(|(at, offset)| Some((at, offset?)));
    let scripts =
        || Some(store_path.path.parent().filter(|folder| folder.ends_with("cron"))?.with_file_name("scripts"));
    let fire_error = &job["last_fire_error"];
    let script = word(&job["script"]).zip(scripts());
    let script_flaw = script.as_ref().and_then(|(name, folder)| flaws::of_script(name, folder));
    let is_a_working_script = job["no_agent"] == true && script_flaw.is_none();
    JobEntry {
        file: store_path.name.clone(),
        id,
        seen_at: Time::MIN,
        is_current: !store_path.is_snapshot,
        name: kept("name"),
        prompt: reading.keep_prompt(&word(&job["prompt"]).unwrap_or_default()),
        schedule: schedule(&job["schedule"], reading),
        schedule_display: kept("schedule_display").or_else(|| kept_word(&job["schedule"]["display"], reading)),
        timezone: kept("timezone"),
        no_agent: job["no_agent"] == true,
        has_script: ["script", "monitor_script", "monitor_url"].iter().any(|key| word(&job[key]).is_some()),
        enabled: job["enabled"] != false && job["enabled"] != 0,
        state: kept("state"),
        paused_at: time("paused_at"),
        paused_reason: kept("paused_reason"),
        created_at: time("created_at"),
        next_run_at: time("next_run_at"),
        last_run_at: time("last_run_at"),
        offset: offset("last_run_at").or_else(|| offset("created_at")),
        times: job["repeat"]["times"].as_u64(),
        completed: job["repeat"]["completed"].as_u64(),
        last_status: kept("last_status"),
        last_error: kept("last_error"),
        last_delivery_error: kept("last_delivery_error"),
        targets: targets(job).iter().map(|target| reading.keep(target, 200)).collect(),
        script: word(&job["script"]).map(|name| reading.keep_error(&name)),
        script_flaw,
        script_sends_by_itself: is_a_working_script
            && script.is_some_and(|(name, folder)| script_text::sends_by_itself(&name, &folder)),
        is_a_monitor: ["monitor_script", "monitor_url"].iter().any(|key| word(&job[key]).is_some()),
        task_digest: task_digest(job),
        held_until: time("quota_hold_until"),
        lacks_next_run: job.get("next_run_at").is_some_and(Value::is_null),
        fire_error: fire_error["at"]
            .as_str()
            .and_then(|at| reading.time(at))
            .zip(kept_word(&fire_error["detail"], reading)),
    }
}

/// Of what a job does, and for whom.
fn task_digest(job: &Value) -> u32 {
    const WORK: [&str; 9] =
        ["prompt", "script", "skills", "skill", "workdir", "model", "context_from", "monitor_script", "monitor_url"];
    let work = WORK.map(|key| &job[key]);
    crate::text::digest(&serde_json::to_vec(&(work, &job["origin"]["thread_id"])).unwrap_or_default())
}

fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn kept_word(value: &Value, reading: Reading) -> Option<String> {
    word(value).map(|text| reading.keep_error(&text))
}

fn schedule(schedule: &Value, reading: Reading) -> WrittenSchedule {
    let minutes = word(&schedule["minutes"]).and_then(|minutes| minutes.parse::<f64>().ok());
    match (
        schedule["kind"].as_str(),
        kept_word(&schedule["expr"], reading),
        minutes.filter(|m| m.is_finite() && *m >= 1.0),
    ) {
        (Some("cron"), Some(expression), _) => WrittenSchedule::Cron(expression),
        (Some("interval"), _, Some(minutes)) => WrittenSchedule::Minutes(minutes),
        (Some("once"), ..) => WrittenSchedule::Once(schedule["run_at"].as_str().and_then(|text| reading.time(text))),
        _ => WrittenSchedule::Text(kept_word(schedule, reading).unwrap_or_default()),
    }
}

fn targets(job: &Value) -> Vec<String> {
    let listed = match &job["deliver"] {
        Value::Array(targets) => targets.iter().filter_map(word).collect::<Vec<_>>().join(","),
        single => word(single).unwrap_or_default(),
    };
    let origin = word(&job["origin"]["platform"]).zip(word(&job["origin"]["chat_id"]));
    let resolve = |target: &str| match &origin {
        Some((platform, chat)) if target == "origin" => format!("{platform}:{chat}"),
        _ => target.to_owned(),
    };
    listed.split(',').map(str::trim).filter(|target| !matches!(*target, "" | "local")).map(resolve).collect()
}
