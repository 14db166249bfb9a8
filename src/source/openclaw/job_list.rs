//! The jobs: `cron/jobs.json` with `cron/jobs-state.json`, or the same JSON from a database.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::entry::{self, Entry, RecordMaker, StandIns};
use super::records::{EntryState, JobEntry, Payload, Place, When};
use crate::history::{Store, StoreKind};
use crate::limits::{self, JOBS, JSON_VALUES};
use crate::say::{Problem, say};
use crate::source::files;
use crate::source::reading::Reading;
use crate::source::store_path::{StorePath, note_failure};
use crate::time::{Time, Zone};

/// Whether the start of a list of jobs is in OpenClaw's words.
pub fn is_openclaws(start: &[u8]) -> bool {
    let holds = |word: &str| memchr::memmem::find(start, word.as_bytes()).is_some();
    ["sessionTarget", "wakeMode", "createdAtMs", "agentTurn", "systemEvent"].into_iter().any(holds)
        && !["next_run_at", "schedule_display"].into_iter().any(holds)
}

pub fn read(cron: &StorePath, reading: Reading) -> (Vec<Store>, Vec<JobEntry>) {
    let (store_path, states_spot) = (cron.join("jobs.json"), cron.join("jobs-state.json"));
    let (mut store, mut states_store) = (store_path.store(StoreKind::Jobs), states_spot.store(StoreKind::Jobs));
    let (list, states) =
        (document(&store_path, &mut store), document(&states_spot, &mut states_store).unwrap_or_default());
    let mut entries = Vec::new();
    match list.as_ref().map(listed) {
        Some(Ok(jobs)) => {
            for (number, job) in (1..).zip(jobs) {
                let own = &states["jobs"][id_of(job).unwrap_or_default()];
                let state = if own["state"].is_object() { &own["state"] } else { &job["state"] };
                match job_entry(job, state, &store_path, reading) {
                    Some(entry) => entries.push(JobEntry {
                        seen_at: entry.seen_at.max(at(&own["updatedAtMs"]).unwrap_or(Time::MIN)),
                        ..entry
                    }),
                    None => store
                        .skip(say!(en: "entry {number} is not a job with an id", zh: "第 {number} 项不是带 ID 的任务")),
                }
            }
        }
        Some(Err(error)) => store.damage(&error),
        None => {}
    }
    store.records = entries.len();
    let damaged_states = Some(states_store).filter(|store| !store.problems.is_empty());
    (std::iter::once(store).chain(damaged_states).collect(), entries)
}

fn document(store_path: &StorePath, store: &mut Store) -> Option<Value> {
    let bytes =
        files::read(&store_path.path, limits::FILE_BYTES).inspect_err(|error| note_failure(store, error)).ok()?;
    parse(&crate::text::decode(&bytes)).inspect_err(|error| store.damage(error)).ok()
}

/// OpenClaw writes JSON, and also loads JSON5.
fn parse(text: &str) -> Result<Value> {
    let values = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count();
    let most = 8 * JSON_VALUES;
    ensure!(
        values <= most,
        Problem(say!(en: "it has over the limit of {most} JSON values", zh: "JSON 值超过 {most} 个的上限"))
    );
    match serde_json::from_str(text) {
        Ok(document) => Ok(document),
        Err(error) => {
            // The JSON5 parser calls itself without a limit, and only small files are edited by hand.
            let is_tame = memchr::memchr2_iter(b'[', b'{', text.as_bytes()).count() <= limits::JSON5_BRACKETS;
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
pub fn job_entry(job: &Value, state: &Value, store_path: &StorePath, reading: Reading) -> Option<JobEntry> {
    let (id, payload) = (id_of(job)?, &job["payload"]);
    let kept = |value: &Value| word(value).map(|word| reading.keep_error(word));
    let command = || Some(payload["argv"].as_array()?.iter().filter_map(word).collect::<Vec<_>>().join(" "));
    let prompt = word(&payload["message"]).or(word(&payload["text"])).map(str::to_owned).or_else(command);
    let created_at = at(&job["createdAtMs"]);
    let last_run =
        RecordMaker::new(&store_path.name, reading).record(id, Place::JobState, &Entry::default(), last_run(state));
    Some(JobEntry {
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
        targets: target(job).map(|target| reading.keep(&target, 200)).into_iter().collect(),
        state: Some(Box::new(EntryState {
            next_run_at: at(&state["nextRunAtMs"]),
            running_since: at(&state["runningAtMs"]),
            last_run,
        })),
    })
}

fn last_run(state: &Value) -> StandIns<'_> {
    let text = |key: &str| word(&state[key]).map(Cow::Borrowed);
    StandIns {
        run_at_ms: number(&state["lastRunAtMs"]),
        duration_ms: number(&state["lastDurationMs"]),
        next_run_at_ms: number(&state["nextRunAtMs"]),
        status: text("lastRunStatus").or(text("lastStatus")),
        error: text("lastError"),
        delivery_status: text("lastDeliveryStatus"),
        delivery_error: text("lastDeliveryError"),
        ..StandIns::default()
    }
}

fn schedule(schedule: &Value, reading: Reading) -> When {
    let seconds = |key: &str| number(&schedule[key]).map(|millis| millis / 1e3);
    let kept = |key: &str| word(&schedule[key]).map(|word| reading.keep_error(word));
    let read = match word(&schedule["kind"]) {
        Some("cron") => kept("expr").map(|expression| When::Cron {
            expression,
            zone: kept("tz"),
            most_stagger: seconds("staggerMs"),
        }),
        Some("every") => seconds("everyMs").filter(|seconds| *seconds >= 1.0).map(When::Every),
        Some("at") => {
            // OpenClaw reads a time with no offset as UTC.
            let written =
                word(&schedule["at"]).and_then(|text| Reading { naive_zone: Zone::UTC, ..reading }.time(text));
            written.or(at(&schedule["atMs"])).map(When::At)
        }
        _ => None,
    };
    read.unwrap_or(When::Other)
}

/// Hand-edited files hold modes that OpenClaw does not know, and sends nothing for.
fn target(job: &Value) -> Option<String> {
    let route = match word(&job["delivery"]["mode"]) {
        Some("announce" | "deliver") => &job["delivery"],
        Some("webhook") => return Some(format!("webhook:{}", word(&job["delivery"]["to"]).unwrap_or_default())),
        None if job["payload"]["deliver"] == true => &job["payload"],
        _ => return None,
    };
    let channel = word(&route["channel"]).unwrap_or("last");
    Some(word(&route["to"]).map_or(channel.to_owned(), |to| format!("{channel}:{to}")))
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
        assert_eq!((entry.schedule, entry.enabled), (When::Every(60.0), true));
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
            prop_assert!(entry.is_none_or(|entry| &*entry.id == "a" && !matches!(entry.schedule, When::Every(..1.0))));
        }
    }
}
