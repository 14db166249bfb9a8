//! What happened around a run, and what changed before it.

use std::collections::{BTreeMap, BTreeSet};

use crate::audit::{Judged, View};
use crate::checks::signature::{gist, masked_line};
use crate::history::{Event, EventKind, JobId, Origin, Run, Trigger};
use crate::report::doc::Tone;
use crate::report::terms::terms;
use crate::say::{Count, Say, Voice, Words, tell};
use crate::text::excerpt;
use crate::time::{HOUR, Span, Time};

const RUNS_BEFORE: usize = 3;
const RUNS_AFTER: usize = 2;
const EVENTS_SHOWN: usize = 4;

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Run,
    Missed,
    Restart,
    Log,
}

terms!(EntryKind {
    Run: "run" "运行",
    Missed: "missed" "漏跑",
    Restart: "restart" "重启",
    Log: "log" "日志",
});

pub struct TimelineEntry {
    pub at: Time,
    pub kind: EntryKind,
    pub tone: Tone,
    pub text: String,
    pub origin: Option<Origin>,
}

/// A job's runs around a moment, with the restarts, the errors and the missed slots among them.
pub fn timeline(view: &View, job: JobId, moment: Time) -> Vec<TimelineEntry> {
    let audit = view.audit;
    let place = view.job(job).runs.partition_point(|run| run.at < moment);
    let runs: Vec<Judged> =
        audit.runs_of(job).take(place + 1 + RUNS_AFTER).skip(place.saturating_sub(RUNS_BEFORE)).collect();
    let from = runs.first().map_or(moment, |judged| judged.run.at.min(moment)).minus(HOUR);
    let goes_on = place + 1 + RUNS_AFTER >= view.job(job).runs.len();
    let span =
        Span::new(from, runs.last().filter(|_| !goes_on).map_or(Time::MAX, |judged| judged.run.last_seen().plus(1.0)));
    let mut entries: Vec<TimelineEntry> = runs.iter().map(|judged| of_run(*judged, moment, view.voice())).collect();
    let gaps = audit.timetable.jobs[job].gaps.iter().filter_map(|gap| Some((*gap.missed.first()?, gap)));
    entries.extend(gaps.filter(|(first, _)| span.contains(*first)).map(|(at, gap)| {
        let slots = Count::slots(gap.missed.len());
        let text = tell!(view.voice(), en: "{slots} had no run", zh: "{slots}没有运行", slots);
        TimelineEntry {
            at,
            kind: EntryKind::Missed,
            tone: Tone::Bad,
            text,
            origin: gap.admitted.as_ref().map(|quote| quote.origin.clone()),
        }
    }));
    let events = || audit.history.profile_of(view.job(job)).events.iter().filter(|event| span.contains(event.at));
    let restarts = events().filter(|event| matches!(event.kind, EventKind::Started | EventKind::Stopped));
    entries.extend(nearest(restarts.map(|event| of_event(event, 1, event.at, view)).collect(), moment));
    entries.extend(nearest(grouped_errors(events(), view), moment));
    entries.sort_by_key(|entry| entry.at);
    entries
}

fn of_run(Judged { run, verdict, .. }: Judged, moment: Time, voice: Voice) -> TimelineEntry {
    let pointer = if run.at == moment { voice.pick("  ← this one", "  ← 本次") } else { "" };
    let by_hand = if run.trigger == Trigger::Manual { voice.pick("  by hand", "  手动") } else { "" };
    let text = format!("{}  {}{by_hand}{pointer}", verdict.say(voice), run.short_id());
    TimelineEntry { at: run.at, kind: EntryKind::Run, tone: verdict.into(), text, origin: None }
}

fn of_event(event: &Event, times: usize, last: Time, view: &View) -> TimelineEntry {
    let (voice, last) = (view.voice(), view.clock(last));
    let (kind, tone, text) = match event.kind {
        EventKind::Started => {
            (EntryKind::Restart, Tone::Plain, tell!(voice, en: "the scheduler started", zh: "调度器启动"))
        }
        EventKind::Stopped => {
            (EntryKind::Restart, Tone::Plain, tell!(voice, en: "the scheduler stopped", zh: "调度器停止"))
        }
        _ => (EntryKind::Log, Tone::Warning, excerpt(gist(&event.quote.text), 70)),
    };
    let text = if times > 1 {
        tell!(voice, en: "×{times} to {last}: {text}", zh: "×{times}，至 {last}：{text}")
    } else {
        text
    };
    TimelineEntry { at: event.at, kind, tone, text, origin: Some(event.quote.origin.clone()) }
}

/// One entry for each signature in each lifetime of the gateway.
fn grouped_errors<'a>(events: impl Iterator<Item = &'a Event>, view: &View) -> Vec<TimelineEntry> {
    let mut groups: BTreeMap<(usize, String), (&Event, usize, Time)> = BTreeMap::new();
    let mut lifetime = 0;
    for event in events {
        lifetime += usize::from(event.kind == EventKind::Started);
        if matches!(event.kind, EventKind::Error { .. }) {
            let (_, times, last) =
                groups.entry((lifetime, masked_line(gist(&event.quote.text)))).or_insert((event, 0, event.at));
            (*times, *last) = (*times + 1, event.at);
        }
    }
    groups.into_values().map(|(first, times, last)| of_event(first, times, last, view)).collect()
}

fn nearest(mut entries: Vec<TimelineEntry>, moment: Time) -> Vec<TimelineEntry> {
    entries.sort_by_key(|entry| (entry.at.micros() - moment.micros()).abs());
    entries.truncate(EVENTS_SHOWN);
    entries
}

pub struct Change {
    /// Its English is also its name in the JSON.
    pub what: Words,
    pub before: String,
    pub after: String,
}

/// What differs between the last good run and a later one. What either did not record is left out.
pub fn changes(good: &Run, run: &Run, voice: Voice) -> Vec<Change> {
    let tools = |run: &Run| {
        let names: BTreeSet<&str> = run.transcript.as_ref()?.calls.iter().map(|call| &*call.asked.tool).collect();
        Some(if names.is_empty() { tell!(voice, en: "none", zh: "无") } else { voice.join(names, Words::LIST) })
    };
    let prompt =
        |run: &Run| run.prompt_digest.map(|digest| tell!(voice, en: "version {digest:08x}", zh: "版本 {digest:08x}"));
    type Facet<'a> = &'a dyn Fn(&Run) -> Option<String>;
    let facets: [(Words, Facet); 4] = [
        (Words { en: "model", zh: "模型" }, &|run| run.wording.model.as_deref().map(str::to_owned)),
        (Words { en: "prompt", zh: "提示词" }, &prompt),
        (Words { en: "schedule", zh: "计划" }, &|run| run.wording.schedule.as_deref().map(str::to_owned)),
        (Words { en: "tools", zh: "工具" }, &tools),
    ];
    let compared =
        facets.into_iter().filter_map(|(what, facet)| Some(Change { what, before: facet(good)?, after: facet(run)? }));
    compared.filter(|change| change.before != change.after).collect()
}
