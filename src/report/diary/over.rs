//! Tells in a line what is over, or has begun since the period ended.

use super::notation::Notation;
use super::past::{Ending, PastTrouble};
use crate::audit::{ProblemKind, ProblemView, View};
use crate::checks::Finding;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Words, tell};

/// Characters of an error.
const DETAIL: usize = 120;

pub fn line(page: Notation, past: &PastTrouble, present: &View) -> Line {
    let page = page.for_jobs(&past.jobs);
    let mut sentences = Vec::new();
    match past.commonest_fault() {
        Some(fault) => {
            sentences.push(bad_runs(page, past, fault));
            sentences.extend(page.second_fault(fault));
            sentences.extend(delivered_anyway(page, past).map(Line::from));
            sentences.extend(ending(page, past).map(Line::from));
            sentences.extend(also_missed(page, past).map(Line::from));
        }
        None => {
            sentences.push(missed_slots(page, past).into());
            sentences.extend(ending(page, past).map(Line::from));
        }
    }
    let line = page.sentences(sentences);
    // What was open at midnight can be looked up, as it could have been then.
    match past.jobs.first() {
        Some(job) if past.was_open => line.text(" ").then(Tone::Literal, page.why(*job, present)),
        _ => line,
    }
}

/// One line for the jobs whose trouble the last diary told, and that only recovered in this period.
pub fn recoveries(page: Notation, all: &[PastTrouble]) -> Option<Line> {
    let voice = page.voice;
    let mut parts = Vec::new();
    for past in all.iter().filter(|past| past.is_only_a_recovery(page.view)) {
        let (Ending::Fine(at) | Ending::Unverified(at), Some(first)) = (past.ending, past.began()) else { continue };
        let page = page.for_jobs(&past.jobs);
        let is_unverified = past.ending == Ending::Unverified(at);
        let caveat = if is_unverified {
            voice.pick("; no error, and no answer on record", "；未报错，但没有回答的记录")
        } else {
            ""
        };
        parts.push(tell!(
            voice,
            en: "{who} {at} (in trouble since {since}{caveat})",
            zh: "{who} {at}（此前自 {since} 起出错{caveat}）",
            who = page.all_names(&past.jobs),
            at = page.at(at),
            since = page.clock(first),
        ));
    }
    if parts.is_empty() {
        return None;
    }
    let parts = voice.join(parts, Words::SEMICOLON);
    Some(tell!(voice, en: "Working again: {parts}.", zh: "已恢复：{parts}。").into())
}

fn bad_runs(page: Notation, past: &PastTrouble, fault: &Finding) -> Line {
    let voice = page.voice;
    let runs = past.runs(page.view);
    let first = past.faults.first().map_or(fault.from, |first| first.from);
    let last = past.faults.last().map_or(fault.from, |last| last.from);
    let when = page.stretch(first, last);
    let who = page.all_names(&past.jobs);
    let verdict = page.view.shared_verdict(&runs);
    let count = Count::runs(runs.len());
    let what = if runs.len() <= past.jobs.len() {
        tell!(voice, en: "{who} {verdict} {when}", zh: "{who} {when} {verdict}")
    } else {
        tell!(voice, en: "{who} · {count} {verdict}, {when}", zh: "{who} {when} 有 {count}{verdict}", count)
    };
    Line::from(what + &before_the_example(page, past, fault)).and(page.finding(fault, DETAIL))
}

/// One fault is quoted. This says for how many of the runs it stands.
fn before_the_example(page: Notation, past: &PastTrouble, fault: &Finding) -> String {
    let voice = page.voice;
    let words = |finding: &Finding| page.finding(finding, DETAIL).to_text();
    let quoted = words(fault);
    let alike = past.faults.iter().filter(|other| other.cause == fault.cause && words(other) == quoted).count();
    if alike == past.faults.len() {
        return Words::COLON.of(voice).to_owned();
    }
    if 2 * alike <= past.faults.len() {
        return tell!(voice, en: ", for example: ", zh: "，例如：");
    }
    tell!(voice, en: ", {alike} of them like this: ", zh: "，其中 {alike} 次是：")
}

/// "Message failed" reads as a lost report.
fn delivered_anyway(page: Notation, past: &PastTrouble) -> Option<String> {
    if !past.faults.iter().all(|fault| page.view.lost_only_its_own_send(fault)) {
        return None;
    }
    Some(tell!(page.voice, en: "The scheduler delivered the answer all the same.", zh: "回答仍由调度器送达。"))
}

fn also_missed(page: Notation, past: &PastTrouble) -> Option<String> {
    let when = page.stretch(*past.missed.first()?, *past.missed.last()?);
    let slots = past.missed.len();
    Some(
        tell!(page.voice, en: "Also, {runs} never came, {when}.", zh: "另外，{when} 漏跑 {slots} 次。", runs = Count::runs(slots)),
    )
}

fn missed_slots(page: Notation, past: &PastTrouble) -> String {
    let who = page.all_names(&past.jobs);
    let first = past.missed.first().copied().unwrap_or(page.view.window.from);
    let when = page.stretch(first, past.missed.last().copied().unwrap_or(first));
    match past.missed.len() {
        slots if slots <= past.jobs.len() => {
            tell!(page.voice, en: "{who} did not run {when}.", zh: "{who} {when} 应运行而未运行。")
        }
        slots => tell!(page.voice, en: "{who} missed {slots} runs, {when}.", zh: "{who} {when} 漏跑 {slots} 次。"),
    }
}

fn ending(page: Notation, past: &PastTrouble) -> Option<String> {
    let voice = page.voice;
    let began = past.began()?;
    let is_of_several = past.jobs.len() > 1;
    Some(match past.ending {
        Ending::Fine(at) if is_of_several => {
            tell!(voice, en: "The last of them was fine again {at}.", zh: "到 {at} 已全部恢复。", at = page.at_after(at, began))
        }
        Ending::Fine(at) => tell!(voice, en: "Fine again {at}.", zh: "{at} 已恢复。", at = page.at_after(at, began)),
        Ending::Unverified(at) => tell!(
            voice,
            en: "A run {at} had no error, and left no answer to check.",
            zh: "{at} 的运行未报错，但没有可核对的回答。",
            at = page.at_after(at, began),
        ),
        Ending::Unsent(at) => tell!(
            voice,
            en: "A run {at} had no error, but no message is on record as sent.",
            zh: "{at} 的运行未报错，但没有任何送达的记录。",
            at = page.at_after(at, began),
        ),
        Ending::InDoubt(at) => tell!(
            voice,
            en: "Not fully well since: a run {at} is in doubt.",
            zh: "此后未完全恢复：{at} 的运行存疑。",
            at = page.at_after(at, began),
        ),
        Ending::Relapsed { worked, failed, is_over } => tell!(
            voice,
            en: "It worked {worked}, and went wrong again {failed}{for_a_while}.",
            zh: "{worked} 曾恢复，{failed} 再次出错{for_a_while}。",
            for_a_while = if is_over { voice.pick(" for a while", "，随后又恢复") } else { "" },
            worked = page.at_after(worked, began),
            failed = page.at(failed),
        ),
        Ending::Stopped => tell!(voice, en: "Stopped or deleted since.", zh: "任务此后已停用或删除。"),
        Ending::NoGoodRun => tell!(voice, en: "No good run has followed.", zh: "此后未再正常运行。"),
    })
}

/// `page` is of the present's view.
pub fn fresh(page: Notation, incident: &ProblemView) -> Line {
    let jobs = incident.jobs();
    let page = page.for_jobs(&jobs);
    let voice = page.voice;
    let names = page.all_names(&jobs);
    let finding = incident.finding();
    let last_began = incident.spans.iter().map(|span| span.from).max().unwrap_or(incident.from());
    let at = page.stretch(incident.from(), last_began);
    let line = if incident.kind() == ProblemKind::BadRuns {
        let verdict = page.view.shared_verdict(&incident.runs());
        Line::from(tell!(voice, en: "{names} {verdict} {at}: ", zh: "{names} {at} {verdict}："))
            .and(page.finding(finding, DETAIL))
    } else {
        tell!(voice, en: "{names} did not run {at}.", zh: "{names} {at} 应运行而未运行。").into()
    };
    let uncounted = page.view.failures_with_no_record(incident).map(Line::from);
    let line = page.sentences(std::iter::once(line).chain(uncounted));
    let job = finding.run.map(|key| key.job).or(jobs.first().copied());
    line.text(" ").then(Tone::Literal, job.map(|job| page.why(job, page.view)).unwrap_or_default())
}
