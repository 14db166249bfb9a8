//! Tells in a line what is over, or has begun since the period ended.

use super::agenda::Past;
use super::aside::Mended;
use super::attention::{Entry, Standing, ascending};
use super::matters::what_became_of;
use super::notation::Notation;
use super::work::{missed_by, streak};
use crate::audit::{Judged, Outlook, View};
use crate::checks::{MISSED_RUN, RECURRING};
use crate::history::JobId;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Seconds, Words, tell};
use crate::time::{Span, Time};

/// Characters of an error.
const DETAIL: usize = 90;

pub fn line(page: Notation, past: &Past, present: &View) -> Line {
    let (voice, entry, mended) = (page.voice, past.entry, past.mended);
    let what = if entry.incidents.is_empty() {
        warning(page, entry)
    } else if entry.is_of_the_scheduler {
        outage(page, entry)
    } else if *entry.finding.check == MISSED_RUN {
        misses(page, entry)
    } else {
        bad_runs(page, past)
    };
    let fine_again =
        |at: Time| tell!(voice, en: "Fine again {at}.", zh: "{at} 已恢复。", at = page.at_after(at, entry.from));
    let ending = match (mended, entry.to) {
        (Some(Mended::At(at)), _) => Some(fine_again(at)),
        (Some(Mended::Lifted), _) => Some(tell!(voice, en: "Over since then.", zh: "此后已解除。")),
        _ if entry.is_of_the_scheduler || entry.incidents.is_empty() => None,
        (None, Some(to)) if entry.standing == Standing::Recovered => {
            Some(fine_again(good_run_near(page.view, entry, to)))
        }
        (None, _) => no_good_run(page, entry),
    };
    let line = Line::from(voice.join(std::iter::once(what).chain(ending), Words::SPACE));
    // What was open at midnight can be looked up, as it could have been then.
    match entry.jobs.first().filter(|_| mended.is_some()) {
        Some(job) => line.text(" ").then(Tone::Literal, page.why(*job, present)),
        None => line,
    }
}

/// It gave way to another fault, or its job was stopped.
fn no_good_run(page: Notation, entry: &Entry) -> Option<String> {
    let is_down = |job: &JobId| streak(page.view, *job).next().is_some();
    let jobs: Vec<JobId> = entry.jobs.iter().copied().filter(is_down).collect();
    if !jobs.is_empty() && jobs.iter().all(|job| page.view.job(*job).is_retired()) {
        return Some(tell!(page.voice, en: "Stopped or deleted since.", zh: "任务此后已停用或删除。"));
    }
    let names = page.all_names(&jobs);
    (!jobs.is_empty())
        .then(|| tell!(page.voice, en: "No good run of {names} has followed.", zh: "{names} 此后未再正常运行。"))
}

/// When the last of its jobs had a good run again. Another fault may have ended the entry before that.
fn good_run_near(view: &View, entry: &Entry, to: Time) -> Time {
    let back = |job: &JobId| {
        let hit = entry.incidents.iter().flat_map(|incident| &incident.runs).filter(|key| key.job == *job);
        let since = hit.map(|key| view.audit.run(*key).run.at).max().unwrap_or(to);
        view.audit.runs_of(*job).find(|judged| judged.run.at >= since && judged.verdict.is_good())
    };
    entry.jobs.iter().filter_map(back).map(|judged| judged.run.at).max().unwrap_or(to)
}

fn warning(page: Notation, entry: &Entry) -> String {
    let voice = page.voice;
    if *entry.finding.check == RECURRING && entry.is_of_the_scheduler {
        return page.brief(&entry.finding.message, DETAIL);
    }
    let (names, title) = (page.all_names(&entry.jobs), entry.finding.check.title.of(voice));
    let when = match entry.to.filter(|_| entry.runs != 1) {
        Some(to) => page.stretch(entry.from, to),
        None if entry.runs == 1 => page.at(entry.from),
        None => tell!(voice, en: "from {from}", zh: "自 {from} 起", from = page.clock(entry.from)),
    };
    tell!(voice, en: "{names}: {title} ({when}).", zh: "{names}：{title}（{when}）。")
}

fn bad_runs(page: Notation, Past { entry, earlier, .. }: &Past) -> String {
    let (view, voice) = (page.view, page.voice);
    let all = || earlier.iter().chain([entry]);
    let keys = all()
        .flat_map(|entry| &entry.incidents)
        .flat_map(|incident| &incident.runs)
        .filter(|key| entry.jobs.contains(&key.job));
    let runs: Vec<Judged> = keys.map(|key| view.audit.run(*key)).collect();
    let times = runs.iter().map(|judged| judged.run.at);
    let when = page.stretch(times.clone().min().unwrap_or(entry.from), times.max().unwrap_or(entry.from));
    let (names, verdict) = (page.all_names(&entry.jobs), what_became_of(page, &runs));
    let mut error = page.brief(&entry.finding.message, DETAIL);
    if !earlier.is_empty() {
        error = tell!(voice, en: "several causes, last: {error}", zh: "原因不一，最后一次是：{error}");
    }
    let what = match runs.len() {
        1 => tell!(voice, en: "{names} {verdict} {when}: {error}", zh: "{names} {when} {verdict}：{error}"),
        2 => tell!(voice, en: "{names} {verdict} twice, {when}: {error}", zh: "{names} {when} {verdict}两次：{error}"),
        runs => tell!(
            voice,
            en: "{names} {verdict} {runs} times, {when}: {error}",
            zh: "{names} {when} {verdict} {runs} 次：{error}",
        ),
    };
    let others = ascending(all().flat_map(|entry| entry.recovered_jobs.clone()));
    if others.is_empty() {
        return what;
    }
    tell!(voice, en: "{what} It also hit {others}.", zh: "{what}还波及 {others}。", others = page.all_names(&others))
}

fn misses(page: Notation, entry: &Entry) -> String {
    let (names, slots) = (page.all_names(&entry.jobs), missed_by(page.view, entry));
    let when = page.stretch(entry.from, slots.last().copied().unwrap_or(entry.from));
    match slots.len() {
        0 | 1 => tell!(page.voice, en: "{names} did not run {when}.", zh: "{names} {when} 应运行而未运行。"),
        slots => tell!(page.voice, en: "{names} missed {slots} runs, {when}.", zh: "{names} {when} 漏跑 {slots} 次。"),
    }
}

fn outage(page: Notation, entry: &Entry) -> String {
    let voice = page.voice;
    let spans: Vec<Span> =
        entry.incidents.iter().map(|incident| Span::new(incident.from, incident.to.unwrap_or(Time::MAX))).collect();
    let when = match (&spans[..], spans.last().map(|last| last.to)) {
        (_, None | Some(Time::MAX)) => {
            tell!(voice, en: "from {from}", zh: "自 {from} 起", from = page.clock(entry.from))
        }
        ([_] | [_, _], _) => voice.join(spans.iter().map(|span| page.stretch(span.from, span.to)), Words::LIST),
        (_, Some(to)) => {
            let (times, when) = (spans.len(), page.stretch(entry.from, to));
            tell!(voice, en: "{times} times, {when}", zh: "{when}，共 {times} 次")
        }
    };
    tell!(voice, en: "Scheduler down {when}: {costs}.", zh: "调度器停摆（{when}）：{costs}。", costs = costs(page, entry, &spans))
}

/// The runs that outages took from their jobs, and those that they only held up.
fn costs(page: Notation, entry: &Entry, outages: &[Span]) -> String {
    let (view, voice, timetable) = (page.view, page.voice, &page.view.audit.timetable);
    let is_under = |slot: &Time| outages.iter().any(|span| span.from <= *slot && *slot <= span.to);
    let lost = |job: &JobId| timetable.missed(*job).filter(is_under).count();
    let delays = |job: &JobId| {
        let (runs, gaps) = (&view.job(*job).runs, timetable.jobs[*job].gaps.iter());
        gaps.filter_map(|gap| Some(runs.get(gap.after?)?.at.since(gap.late.filter(is_under)?)))
    };
    let (losers, late): (Vec<JobId>, Vec<JobId>) = entry.jobs.iter().partition(|job| lost(job) > 0);
    let losses = losers.iter().map(|job| {
        let (name, lost) = (view.name(*job), lost(job));
        tell!(voice, en: "{name} missed {runs}", zh: "{name} 漏跑 {lost} 次", runs = Count::runs(lost))
    });
    let (names, worst) = (page.all_names(&late), late.iter().flat_map(delays).reduce(f64::max));
    let delay = match (late.len(), worst.map(|worst| Seconds(worst).roughly())) {
        (0, _) => None,
        (_, None) => Some(tell!(voice, en: "{names} had to wait", zh: "{names} 被耽搁")),
        (1, Some(worst)) => Some(tell!(voice, en: "{names} came {worst} late", zh: "{names} 晚了 {worst}", worst)),
        (_, Some(worst)) => {
            Some(tell!(voice, en: "{names} came up to {worst} late", zh: "{names} 最多晚了 {worst}", worst))
        }
    };
    voice.join(losses.chain(delay), Words::SEMICOLON)
}

/// `page` is of the present's view.
pub fn fresh(page: Notation, outlook: &Outlook) -> Line {
    let (voice, names) = (page.voice, page.all_names(&outlook.jobs));
    let mut runs = outlook.runs.clone();
    runs.retain(|judged| outlook.jobs.contains(&judged.key.job));
    let finding = runs.last().and_then(|latest| latest.judgement.decisive());
    let text = match runs.first().zip(finding) {
        Some((first, finding)) => {
            let (verdict, error) = (what_became_of(page, &runs), page.brief(&finding.message, DETAIL));
            let at = page.at(first.run.at);
            tell!(voice, en: "{names} {verdict} {at}: {error}", zh: "{names} {at} {verdict}：{error}")
        }
        None => {
            tell!(voice, en: "{names} did not run {at}.", zh: "{names} {at} 应运行而未运行。", at = page.at(outlook.from))
        }
    };
    let why =
        runs.last().map(|latest| latest.key.job).or(outlook.jobs.first().copied()).map(|job| page.why(job, page.view));
    Line::from(text).text(" ").then(Tone::Literal, why.unwrap_or_default())
}
