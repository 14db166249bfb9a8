//! The jobs: `cron/jobs.json` with `cron/jobs-state.json`, or the same JSON from a database.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::Value;

use super::entry::{self, FallbackFields, RawRunRecord, RecordMaker};
use super::records::{
    DefinitionState, JobDefinition, Payload, RecordLocation, ScheduleSetting, WEBHOOK, without_webhook_path,
};
use crate::history::{Store, StoreKind};
use crate::limits::{self, JOBS, JSON_VALUES};
use crate::say::{Message, Problem, say};
use crate::source::reading::Reading;
use crate::source::store_path::{StorePath, note_failure};
use crate::source::{files, json};
use crate::text::built_in;
use crate::time::{Time, Zone};

/// Whose words the start of a list of jobs is in. Hermes has a `cron/jobs.json` too.
#[derive(Debug, PartialEq)]
pub enum ListAuthor {
    OpenClaw,
    AnotherScheduler,
    Unknown,
}

/// Goes by whole keys and values, so that a word inside a prompt or a comment says nothing.
pub fn author_of(start: &str) -> ListAuthor {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| built_in(r#"(?s)"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|//[^\n]*|/\*.*?\*/|[A-Za-z_]+"#));
    let mut author = ListAuthor::Unknown;
    for token in TOKEN.find_iter(start) {
        let is_a_key = start.get(token.end()..).is_some_and(|rest| rest.trim_start().starts_with(':'));
        match token.as_str().trim_matches(['"', '\'']) {
            "next_run_at" | "schedule_display" if is_a_key => return ListAuthor::AnotherScheduler,
            "sessionTarget" | "wakeMode" | "createdAtMs" if is_a_key => author = ListAuthor::OpenClaw,
            "agentTurn" | "systemEvent" => author = ListAuthor::OpenClaw,
            _ => {}
        }
    }
    author
}

/// The jobs of a `cron` folder, and the stores that they were read from.
pub fn read(cron: &StorePath, reading: Reading) -> (Vec<Store>, Vec<JobDefinition>) {
    let list_path = cron.join("jobs.json");
    let mut store = list_path.store(StoreKind::Jobs);
    let (states_store, states) = read_states(&cron.join("jobs-state.json"));
    let list = document(&list_path, &mut store);
    let mut entries = Vec::new();
    match list.as_ref().map(listed) {
        Some(Ok(jobs)) => {
            for (number, job) in (1..).zip(jobs) {
                let own = &states[id_of(job).unwrap_or_default()];
                let state = if own["state"].is_null() { &job["state"] } else { &own["state"] };
                let Some(mut entry) = job_entry(job, state, &list_path, reading) else {
                    store
                        .skip(say!(en: "entry {number} is not a job with an id", zh: "第 {number} 项不是带 ID 的任务"));
                    continue;
                };
                if !is_an_object_or_absent(own) || !is_an_object_or_absent(state) {
                    store.skip(unreadable_state(&entry.id));
                }
                entry.seen_at = entry.seen_at.max(at(&own["updatedAtMs"]).unwrap_or(Time::MIN));
                entries.push(entry);
            }
        }
        Some(Err(error)) => store.damage(&error),
        None => {}
    }
    store.records = entries.len();
    let mut stores = vec![store];
    if !states_store.problems.is_empty() {
        stores.push(states_store);
    }
    (stores, entries)
}

/// The states by job id. They are null where there is no such file.
fn read_states(store_path: &StorePath) -> (Store, Value) {
    let mut store = store_path.store(StoreKind::Jobs);
    let Some(mut file) = document(store_path, &mut store) else { return (store, Value::Null) };
    let states = file.get_mut("jobs").map(Value::take).unwrap_or_default();
    if !states.is_object() {
        store.damage(say!(en: "it holds no states of jobs", zh: "其中没有任务状态"));
    }
    (store, states)
}

fn is_an_object_or_absent(value: &Value) -> bool {
    value.is_object() || value.is_null()
}

/// A job's state may be all that is left of a failed run, so losing it is damage.
pub fn unreadable_state(job_id: &str) -> Message {
    say!(en: "the state of job {id} cannot be read", zh: "无法读取任务 {id} 的状态", id = job_id.to_owned())
}

fn document(store_path: &StorePath, store: &mut Store) -> Option<Value> {
    let bytes =
        files::read(&store_path.path, limits::FILE_BYTES).inspect_err(|error| note_failure(store, error)).ok()?;
    parse(&crate::text::decode(&bytes)).inspect_err(|error| store.damage(error)).ok()
}

/// OpenClaw writes JSON, and also loads JSON5.
fn parse(text: &str) -> Result<Value> {
    let most = 8 * JSON_VALUES;
    ensure!(
        !json::has_more_values_than(text, most),
        Problem(say!(en: "it has over the limit of {most} JSON values", zh: "JSON 值超过 {most} 个的上限"))
    );
    match json::parse(text) {
        Ok(document) => Ok(document),
        Err(error) => {
            // The JSON5 parser calls itself without a limit, and only small files are edited by hand.
            // Its strings and comments are not those of JSON, so here every comma counts.
            let is_tame = memchr::memchr2_iter(b'[', b'{', text.as_bytes()).count() <= limits::JSON5_BRACKETS
                && memchr::memchr_iter(b',', text.as_bytes()).count() <= most;
            let lenient = is_tame.then(|| json5::from_str(text).ok()).flatten();
            lenient.ok_or(error).context(Problem(say!(en: "not JSON", zh: "不是 JSON")))
        }
    }
}

fn listed(document: &Value) -> Result<&Vec<Value>> {
    let jobs = document.as_array().or(document["jobs"].as_array());
    let jobs = jobs.context(Problem(say!(en: "it holds no list of jobs", zh: "其中没有任务列表")))?;
    ensure!(
        jobs.len() <= JOBS,
        Problem(say!(en: "it lists more than the limit of {JOBS} jobs", zh: "任务数超过 {JOBS} 个的上限"))
    );
    Ok(jobs)
}

fn word(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|word| !word.is_empty())
}

/// A file that was edited by hand may have it in quotes.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| word(value)?.parse().ok()).filter(|number| number.is_finite())
}

fn at(value: &Value) -> Option<Time> {
    entry::time(number(value)?)
}

fn id_of(job: &Value) -> Option<&str> {
    word(&job["id"]).or(word(&job["jobId"]))
}

/// `None` without an id.
pub fn job_entry(job: &Value, state: &Value, store_path: &StorePath, reading: Reading) -> Option<JobDefinition> {
    let (id, payload) = (id_of(job)?, &job["payload"]);
    let kept = |value: &Value| word(value).map(|word| reading.keep_error(word));
    let command = || Some(payload["argv"].as_array()?.iter().filter_map(word).collect::<Vec<_>>().join(" "));
    let prompt = word(&payload["message"]).or(word(&payload["text"])).map(str::to_owned).or_else(command);
    let created_at = at(&job["createdAtMs"]);
    let last_run = RecordMaker::new(&store_path.name, reading).record(
        id,
        RecordLocation::JobState,
        &RawRunRecord::default(),
        last_run(state),
    );
    Some(JobDefinition {
        file: store_path.name.clone(),
        in_database: false,
        id: id.into(),
        seen_at: at(&job["updatedAtMs"]).or(created_at).unwrap_or(Time::MIN),
        name: kept(&job["name"]),
        payload: match word(&payload["kind"]) {
            Some("systemEvent") => Payload::SystemEvent,
            Some("heartbeat") => Payload::Heartbeat,
            Some("command" | "script") => Payload::Command,
            _ => Payload::AgentTurn,
        },
        prompt: reading.keep_prompt(&prompt.unwrap_or_default()),
        schedule: schedule(&job["schedule"], reading),
        enabled: job["enabled"] != false,
        auto_disabled: kept(&state["autoDisabled"]["reason"]),
        created_at,
        targets: target(job, reading).map(|target| reading.keep(&target, 200)).into_iter().collect(),
        state: Some(Box::new(DefinitionState {
            next_run_at: at(&state["nextRunAtMs"]),
            running_since: at(&state["runningAtMs"]),
            time_limit: number(&payload["timeoutSeconds"]).filter(|seconds| (1.0..1e9).contains(seconds)),
            last_run,
            queued_at: at(&state["queuedAtMs"]),
            last_checked_at: at(&state["lastTriggerEvalAtMs"]),
            anchor: at(&job["schedule"]["anchorMs"]),
            task_digest: task_digest(job),
            failures_in_a_row: number(&state["consecutiveErrors"]).map_or(0, |count| count as usize),
            has_a_prompt_for_the_main_session: job["sessionTarget"] == "main" && payload["kind"] == "agentTurn",
        })),
    })
}

/// Of what a job does, as whom and for whom. An update that copies a job may fill in defaults, so those stay out.
fn task_digest(job: &Value) -> u32 {
    let work = ["kind", "message", "text", "argv", "script", "cwd", "env", "model"].map(|key| &job["payload"][key]);
    let setting = ["sessionTarget", "trigger", "check", "activeHours"].map(|key| &job[key]);
    let route = ["to", "threadId", "accountId"].map(|key| &job["delivery"][key]);
    let agent = word(&job["agentId"]).unwrap_or("main");
    crate::text::digest(&serde_json::to_vec(&(work, setting, route, agent)).unwrap_or_default())
}

fn last_run(state: &Value) -> FallbackFields<'_> {
    let text = |key: &str| word(&state[key]).map(Cow::Borrowed);
    FallbackFields {
        run_at_ms: number(&state["lastRunAtMs"]),
        duration_ms: number(&state["lastDurationMs"]),
        next_run_at_ms: number(&state["nextRunAtMs"]),
        status: text("lastRunStatus").or(text("lastStatus")),
        // Some releases keep only a word for it, such as `timeout`.
        error: text("lastError").or(text("lastErrorReason").filter(|_| state["lastStatus"] == "error")),
        delivery_status: text("lastDeliveryStatus"),
        delivery_error: text("lastDeliveryError"),
        ..FallbackFields::default()
    }
}

fn schedule(schedule: &Value, reading: Reading) -> ScheduleSetting {
    let seconds = |key: &str| number(&schedule[key]).map(|millis| millis / 1e3);
    let kept = |key: &str| word(&schedule[key]).map(|word| reading.keep_error(word));
    let read = match word(&schedule["kind"]) {
        Some("cron") => kept("expr").map(|expression| ScheduleSetting::Cron {
            expression,
            zone: kept("tz"),
            most_stagger: seconds("staggerMs"),
        }),
        Some("every") => seconds("everyMs").filter(|seconds| *seconds >= 1.0).map(ScheduleSetting::Every),
        Some("at") => {
            // OpenClaw reads a time with no offset as UTC.
            let written =
                word(&schedule["at"]).and_then(|text| Reading { naive_zone: Zone::UTC, ..reading }.time(text));
            written.or(at(&schedule["atMs"])).map(ScheduleSetting::At)
        }
        _ => None,
    };
    read.unwrap_or(ScheduleSetting::Other)
}

/// Hand-edited files hold modes that OpenClaw does not know, and sends nothing for.
fn target(job: &Value, reading: Reading) -> Option<String> {
    let route = match word(&job["delivery"]["mode"]) {
        Some("announce" | "deliver") => &job["delivery"],
        Some("webhook") => {
            let target = format!("{WEBHOOK}{}", word(&job["delivery"]["to"]).unwrap_or_default());
            return Some(if reading.redact { without_webhook_path(&target) } else { target });
        }
        None if job["payload"]["deliver"] == true => &job["payload"],
        _ => return None,
    };
    let mut target = word(&route["channel"]).unwrap_or("last").to_owned();
    let Some(to) = word(&route["to"]) else { return Some(target) };
    // Only Telegram can name a thread in a chat's address. Elsewhere a thread has the readers of its channel.
    let topic = if target == "telegram" && !to.contains(":topic:") { number(&route["threadId"]) } else { None };
    if let Some(account) = word(&route["accountId"]).filter(|account| *account != "default") {
        target = format!("{target}@{account}");
    }
    Some(match topic {
        Some(topic) => format!("{target}:{to}:topic:{topic}"),
        None => format!("{target}:{to}"),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_list_that_was_edited_by_hand_is_read() {
        let list = parse("// ours\n[{id: 'tides', schedule: {kind: 'every', everyMs: '60000',},},]").unwrap();
        let store_path = StorePath::new("jobs.json".as_ref(), "jobs.json");
        let entry = job_entry(&listed(&list).unwrap()[0], &Value::Null, &store_path, Reading::for_tests()).unwrap();
        assert_eq!((entry.schedule, entry.enabled), (ScheduleSetting::Every(60.0), true));
    }

    #[test]
    fn a_prompt_does_not_say_whose_list_it_is() {
        let ours = r#"[{"wakeMode": "now", "message": "Sort by next_run_at: see \"next_run_at\": 1"}]"#;
        assert_eq!(author_of(ours), ListAuthor::OpenClaw);
        assert_eq!(author_of("// next_run_at: soon\n[{wakeMode: 'now'}]"), ListAuthor::OpenClaw);
        assert_eq!(author_of(r#"[{"wakeMode": "now", "next_run_at": null}]"#), ListAuthor::AnotherScheduler);
        assert_eq!(author_of(r#"[{"prompt": "Explain wakeMode: and agentTurn"#), ListAuthor::Unknown);
    }

    #[test]
    fn deep_nesting_is_refused() {
        for depth in [limits::JSON5_BRACKETS, 100_000] {
            assert!(parse(&"[".repeat(depth)).is_err());
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_job_is_read_or_refused(
            text in r#"\{id:('a'|1),((schedule|payload|delivery|state):\{((kind|mode):'(cron|every|at|webhook)',|(expr|at|everyMs|atMs|argv|lastRunAtMs|lastStatus):(null|-?[1-9][0-9]{0,19}|Infinity|'[0-9*T:潮-]{0,20}'|\[1,'a'\]),){0,3}\},){0,3}\}?"#,
        ) {
            let store_path = StorePath::new("jobs.json".as_ref(), "jobs.json");
            let entry = parse(&text).ok().and_then(|job| job_entry(&job, &job["state"], &store_path, Reading::for_tests()));
            prop_assert!(entry.is_none_or(|entry| &*entry.id == "a" && !matches!(entry.schedule, ScheduleSetting::Every(..1.0))));
        }
    }
}
