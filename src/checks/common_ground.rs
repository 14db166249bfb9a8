//! What a job's bad runs have in common that its good runs lack: an hour of the day, a model, a tool or one error.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Timelike;

use super::errors::ErrorSource;
use super::{Effect, Finding};
use crate::history::Run;
use crate::say::{DateForm, Message, Say, Words, say, tell};
use crate::text::excerpt;
use crate::time::{DAY, Zone};

/// Fewer runs than this, bad or good, show no pattern.
const FEWEST_RUNS: usize = 3;
/// A stretch of the day that is longer says little.
const MOST_HOURS: u32 = 4;
const NAME_CHARS: usize = 60;
const ERROR_CHARS: usize = 110;

/// A bad run, with the finding that made it so.
pub type BadRun<'a> = (&'a Run, &'a Finding);

/// What the bad runs share, then what to do about their commonest fault. `zone` is the home's.
pub fn advice(bad: &[BadRun], good: &[&Run], zone: Zone) -> Option<Message> {
    let bad_runs: Vec<&Run> = bad.iter().map(|(run, _)| *run).collect();
    let mut sentences = Vec::new();
    if bad.len() >= FEWEST_RUNS && good.len() >= FEWEST_RUNS {
        let pattern = shared_model(&bad_runs, good).or_else(|| shared_hours(&bad_runs, good, zone));
        sentences.push(pattern.or_else(|| shared_tool(&bad_runs, good)));
    }
    sentences.push(about_their_faults(bad));
    Message::sentences(sentences)
}

/// Whether four in five bad runs have a trait, and at most one in five good ones.
fn tells_them_apart(bad: &[&Run], good: &[&Run], has_it: impl Fn(&Run) -> bool) -> bool {
    let bad_with_it = bad.iter().filter(|run| has_it(run)).count();
    let good_with_it = good.iter().filter(|run| has_it(run)).count();
    5 * bad_with_it >= 4 * bad.len() && 5 * good_with_it <= good.len() && 3 * good_with_it <= bad_with_it
}

fn commonest<'a>(names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(name, _)| name)
}

fn shared_model(bad: &[&Run], good: &[&Run]) -> Option<Message> {
    let bad_model = commonest(bad.iter().filter_map(|run| run.wording.model.as_deref()))?;
    let good_model = commonest(good.iter().filter_map(|run| run.wording.model.as_deref()))?;
    if bad_model == good_model || !tells_them_apart(bad, good, |run| run.wording.model.as_deref() == Some(bad_model)) {
        return None;
    }
    let bad_model = excerpt(bad_model, NAME_CHARS);
    let good_model = excerpt(good_model, NAME_CHARS);
    Some(say!(
        en: "It goes wrong on the model `{bad_model}` and works on `{good_model}`: give the job that one.",
        zh: "它在模型 `{bad_model}` 上出错，在 `{good_model}` 上正常：请为该任务指定后者。",
    ))
}

fn shared_tool(bad: &[&Run], good: &[&Run]) -> Option<Message> {
    let failed_calls = bad.iter().flat_map(|run| run.calls()).filter(|call| call.failed());
    let tool = commonest(failed_calls.map(|call| &*call.asked.tool))?;
    if !tells_them_apart(bad, good, |run| run.calls().iter().any(|call| call.failed() && &*call.asked.tool == tool)) {
        return None;
    }
    let tool = excerpt(tool, NAME_CHARS);
    Some(say!(
        en: "It goes wrong when the tool `{tool}` fails: mend that tool, or give the job another source.",
        zh: "工具 `{tool}` 失败时它就出错：请修复该工具，或给任务换一个来源。",
    ))
}

fn shared_hours(bad: &[&Run], good: &[&Run], zone: Zone) -> Option<Message> {
    let days: BTreeSet<_> = bad.iter().map(|run| zone.date(run.at)).collect();
    if days.len() < FEWEST_RUNS {
        return None;
    }
    let mut stretches = (1..=MOST_HOURS).flat_map(|hours| (0..24).map(move |first| (first, hours)));
    let (first, hours) = stretches
        .find(|(first, hours)| tells_them_apart(bad, good, |run| minutes_after(*first, run, zone) < hours * 60))?;
    let within = bad.iter().filter(|run| minutes_after(first, run, zone) < hours * 60);
    let earliest = within.clone().min_by_key(|run| minutes_after(first, run, zone))?.at;
    let latest = within.max_by_key(|run| minutes_after(first, run, zone))?.at;
    Some(Message::from_fn(move |voice| {
        let from = DateForm::Clock.show(earliest, voice);
        let to = DateForm::Clock.show(latest, voice);
        let when = if from == to {
            tell!(voice, en: "at {from}", zh: "{from}")
        } else {
            tell!(voice, en: "between {from} and {to}", zh: "{from} 至 {to}")
        };
        tell!(
            voice,
            en: "It goes wrong {when} and works at other hours: move that run, or see what else happens then.",
            zh: "它总在 {when} 出错，其他时段正常：请调整这次运行的时间，或查看当时还有什么在运行。",
        )
    }))
}

/// From the start of an hour of the day to the run, around midnight if need be.
fn minutes_after(hour: u32, run: &Run, zone: Zone) -> u32 {
    let local = zone.local(run.at);
    (local.hour() + 24 - hour) % 24 * 60 + local.minute()
}

/// The finding quotes the latest fault. This says how typical that is, and advises on the one that matters most.
fn about_their_faults(bad: &[BadRun]) -> Option<Message> {
    let faults: Vec<&Finding> = bad.iter().map(|(_, finding)| *finding).collect();
    let all = faults.len();
    let latest = *faults.last()?;
    let times_of = |fault: &Finding| faults.iter().filter(|other| other.needs_the_same_cure(fault)).count();
    let times = times_of(latest);
    let usual = latest_of_each_cure(&faults).into_iter().max_by_key(|fault| (times_of(fault), fault.from))?;
    if times_of(usual) == times {
        return Message::sentences([Some(share_of(latest, times, all)), latest.advice()]);
    }
    let instead = more_often(usual, times_of(usual));
    // An error that has not come back for days, while others did, has most likely been mended.
    let is_mended = latest.from.since(usual.from) > 2.0 * DAY;
    let advice = match (is_mended, times) {
        (false, _) => usual.advice(),
        (true, 1) => None,
        (true, _) => return Message::sentences([Some(share_of(latest, times, all)), latest.advice()]),
    };
    Message::sentences([Some(share_of(latest, times, all)), Some(instead), advice])
}

fn more_often(fault: &Finding, times: usize) -> Message {
    let at = fault.from;
    let error = fault.message.excerpt(ERROR_CHARS);
    Message::from_fn(move |voice| {
        tell!(
            voice,
            en: "More often, in {times} runs and last on {day}, it was this: `{error}`.",
            zh: "更常见的是这一种，共 {times} 次，最近在 {day}：`{error}`。",
            day = DateForm::Day.show(at, voice),
            error = error.say(voice).replace('`', "'"),
        )
    })
}

fn latest_of_each_cure<'a>(faults: &[&'a Finding]) -> Vec<&'a Finding> {
    let mut latest: Vec<&Finding> = Vec::new();
    for fault in faults.iter().rev() {
        if !latest.iter().any(|known| known.needs_the_same_cure(fault)) {
            latest.push(fault);
        }
    }
    latest
}

fn share_of(fault: &Finding, times: usize, all: usize) -> Message {
    // Where no error was recorded, the runs share a check and not their words.
    let has_no_error =
        fault.effect != Effect::Recorded && matches!(fault.cause.source, None | Some(ErrorSource::Agent));
    let what = if has_no_error || fault.cause.remedy.is_none() {
        Words { en: "went wrong in that way", zh: "属于这一类" }
    } else {
        Words { en: "had that error", zh: "是这个错误" }
    };
    if times == all {
        return say!(en: "All {all} bad runs {what}.", zh: "{all} 次出错都{what}。", what);
    }
    say!(en: "{times} of the {all} bad runs {what}.", zh: "{all} 次出错中有 {times} 次{what}。", what)
}
