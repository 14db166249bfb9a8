//! `cron/usage_audit.jsonl`: one line for each run that built an agent.

use std::borrow::Cow;

use serde::Deserialize;

use crate::history::{Store, StoreKind, Usage};
use crate::limits::LINE_BYTES;
use crate::say::say;
use crate::source::files;
use crate::source::hermes::records::UsageLine;
use crate::source::reach::Floors;
use crate::source::reading::{Interner, Reading};
use crate::source::store_path::StorePath;
use crate::source::store_path::note_failure;

#[derive(Deserialize)]
struct UsageLineJson<'a> {
    #[serde(borrow)]
    ts: Cow<'a, str>,
    #[serde(borrow)]
    job_id: Cow<'a, str>,
    prompt_tokens: Option<f64>,
    completion_tokens: Option<f64>,
    response_silent: Option<bool>,
    model: Option<String>,
    duration_ms: Option<f64>,
    error: Option<String>,
}

pub fn read(store_path: &StorePath, floors: &Floors, reading: Reading) -> (Store, Vec<UsageLine>) {
    let mut store = store_path.store(StoreKind::Usage);
    let (mut lines, mut words) = (Vec::new(), Interner::default());
    let result = files::each_line(&store_path.path, |number, text| {
        if text.trim().is_empty() {
            return;
        }
        let parsed =
            serde_json::from_str::<UsageLineJson>(text).ok().and_then(|line| Some((reading.time(&line.ts)?, line)));
        let Some((at, line)) = parsed else {
            return store.skip(if text.len() < LINE_BYTES {
                say!(en: "line {number} is not a usage record", zh: "第 {number} 行不是用量记录")
            } else {
                let limit = LINE_BYTES >> 20;
                say!(
                    en: "line {number} is longer than the limit of {limit} MiB",
                    zh: "第 {number} 行超过 {limit} MiB 的上限"
                )
            });
        };
        store.saw(at);
        if at >= floors.of(&line.job_id) {
            let tokens = |count: Option<f64>| count.map(|count| count as u32);
            lines.push(UsageLine {
                file: store_path.name.clone(),
                line: number,
                job_id: words.get(&line.job_id),
                at,
                seconds: line.duration_ms.map(|millis| millis / 1e3).filter(|seconds| *seconds >= 0.0),
                usage: Usage::new(tokens(line.prompt_tokens), tokens(line.completion_tokens), None),
                model: line.model.map(|model| words.get(&reading.keep_error(&model))),
                silent: line.response_silent,
                error: line.error.filter(|error| !error.is_empty()).map(|error| reading.keep_error(&error)),
            });
        }
    });
    if let Err(error) = result {
        note_failure(&mut store, &error);
    }
    (store, lines)
}
