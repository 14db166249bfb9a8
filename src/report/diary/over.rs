//! Tells in a line what is over, or has begun since the period ended.

use super::agenda::PastTrouble;
use super::aside::Mended;
use super::by_cause::{CauseGroup, ascending};
use super::notation::Notation;
use crate::audit::{Judged, ProblemKind, ProblemView, View};
use crate::checks::Verdict;
use crate::history::JobId;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Seconds, Words, tell};
use crate::time::{Span, Time};

/// Characters of an error.
const DETAIL: usize = 90;

pub fn line(page: Notation, past: &PastTrouble, present: &View) -> Line {
    let group = &past.group;
    let page = page.for_jobs(&group.jobs());
    let what = match group.kind() {
        ProblemKind::BadRuns => bad_runs(page, past),
        ProblemKind::MissedSlots => missed_slots(page, past).into(),
        ProblemKind::Outage => outage(page, group).into(),
        // The agenda lets only warnings on runs through.
        ProblemKind::Warning | ProblemKind::SchedulerWarning => degraded_runs(page, group),
    };
    let line = page.sentences(std::iter::once(what).chain(ending(page, past, present).map(Line::from)));
    // What was open at midnight can be looked up, as it could have been then.
    if past.mended.is_some()
        && let Some(job) = group.jobs().first()
    {
        return line.text(" ").then(Tone::Literal, page.why(*job, present));
    }
    line
}

fn ending(page: Notation, past: &PastTrouble, present: &View) -> Option<String> {
    let group = &past.group;
    match past.mended {
        Some(Mended::At(at)) => return Some(fine_again(page, at, group, present)),
        Some(Mended::Lifted) if group.kind() == ProblemKind::Outage => return None,
        Some(Mended::Lifted) => return Some(tell!(page.voice, en: "Over since then.", zh: "此后已解除。")),
        None => {}
    }
    if !matches!(group.kind(), ProblemKind::BadRuns | ProblemKind::MissedSlots) {
        return None;
    }
    let spans = group.problems().flat_map(|problem| &problem.spans);
    let not_back = ascending(spans.filter(|span| span.next_good.is_none()).map(|span| span.job));
    if not_back.is_empty() {
        let recovered_at = group.problems().filter_map(ProblemView::recovery).map(|good| good.run.at).max()?;
        return Some(fine_again(page, recovered_at, group, present));
    }
    if not_back.iter().all(|job| page.view.job(*job).was_retired_by(page.view.audit.now)) {
        return Some(tell!(page.voice, en: "Stopped or deleted since.", zh: "任务此后已停用或删除。"));
    }
    let good_runs_since: Option<Vec<Time>> =
        not_back.iter().map(|job| first_good_run_since(page, *job, present)).collect();
    if let Some(at) = good_runs_since.and_then(|times| times.into_iter().max()) {
        return Some(fine_again(page, at, group, present));
    }
    let names = page.all_names(&not_back);
    Some(tell!(page.voice, en: "No good run of {names} has followed.", zh: "{names} 此后未再正常运行。"))
}

/// After the period.
fn first_good_run_since(page: Notation, job: JobId, present: &View) -> Option<Time> {
    let job_now = present.same_job(page.view.job(job))?;
    Some(present.audit.run(present.audit.first_good_run(job_now, page.view.window.to)?).run.at)
}

/// `at` is when the last of the group's jobs had a good run.
fn fine_again(page: Notation, at: Time, group: &CauseGroup, present: &View) -> String {
    let jobs = group.jobs();
    let view = if at < page.view.window.to { page.view } else { present };
    let mut jobs_in_view = jobs.iter().filter_map(|job| view.same_job(page.view.job(*job)));
    let is_in_doubt = jobs_in_view.any(|job| has_a_degraded_run_at(view, job, at));
    let at = page.at_after(at, group.from());
    if is_in_doubt {
        return tell!(page.voice, en: "A run {at} did part of its work, or is in doubt.", zh: "{at} 的运行只完成了一部分，或存疑。");
    }
    if jobs.len() > 1 {
        return tell!(page.voice, en: "The last of them was fine again {at}.", zh: "到 {at} 已全部恢复。");
    }
    tell!(page.voice, en: "Fine again {at}.", zh: "{at} 已恢复。")
}

fn has_a_degraded_run_at(view: &View, job: JobId, at: Time) -> bool {
    view.audit.runs_of(job).any(|judged| judged.run.at == at && judged.verdict == Verdict::Degraded)
}

fn degraded_runs(page: Notation, group: &CauseGroup) -> Line {
    let voice = page.voice;
    let names = page.all_names(&group.jobs());
    let when = match group.to() {
        _ if group.run_count() == 1 => page.at(group.from()),
        Some(to) => page.stretch(group.from(), to),
        None => tell!(voice, en: "from {from}", zh: "自 {from} 起", from = page.clock(group.from())),
    };
    Line::from(tell!(voice, en: "{names} was in doubt {when}: ", zh: "{names} {when} 存疑："))
        .and(page.finding(group.finding(), DETAIL))
}

fn bad_runs(page: Notation, past: &PastTrouble) -> Line {
    let voice = page.voice;
    let group = &past.group;
    let mut runs: Vec<Judged> = past.earlier.iter().chain([group]).flat_map(CauseGroup::runs).collect();
    runs.sort_by_key(|judged| judged.run.at);
    runs.dedup_by_key(|judged| judged.key);
    let first = runs.first().map_or(group.from(), |judged| judged.run.at);
    let last = runs.last().map_or(group.from(), |judged| judged.run.at);
    let when = page.stretch(first, last);
    let names = page.all_names(&group.jobs());
    let verdict = page.view.shared_verdict(&runs);
    let mut line = Line::from(match runs.len() {
        runs if runs <= group.jobs().len() => {
            tell!(voice, en: "{names} {verdict} {when}: ", zh: "{names} {when} {verdict}：")
        }
        2 => tell!(voice, en: "{names} {verdict} twice, {when}: ", zh: "{names} {when} {verdict}两次："),
        runs => {
            tell!(voice, en: "{names} {verdict} {runs} times, {when}: ", zh: "{names} {when} {verdict} {runs} 次：")
        }
    });
    if !past.earlier.is_empty() {
        line = line.text(voice.pick("several causes, last: ", "原因不一，最后一次是："));
    }
    line = line.and(page.finding(group.finding(), DETAIL));
    let others = group.recovered_jobs(page.view);
    if others.is_empty() {
        return line;
    }
    line.text(tell!(voice, en: " It also hit {others}.", zh: "还波及 {others}。", others = page.all_names(&others)))
}

fn missed_slots(page: Notation, past: &PastTrouble) -> String {
    let group = &past.group;
    let names = page.all_names(&group.jobs());
    let problems = past.earlier.iter().chain([group]).flat_map(CauseGroup::problems);
    let mut slots: Vec<Time> = problems.flat_map(ProblemView::missed_slots).collect();
    slots.sort_unstable();
    let when =
        page.stretch(slots.first().copied().unwrap_or(group.from()), slots.last().copied().unwrap_or(group.from()));
    match slots.len() {
        0 | 1 => tell!(page.voice, en: "{names} did not run {when}.", zh: "{names} {when} 应运行而未运行。"),
        slots => tell!(page.voice, en: "{names} missed {slots} runs, {when}.", zh: "{names} {when} 漏跑 {slots} 次。"),
    }
}

fn outage(page: Notation, group: &CauseGroup) -> String {
    let voice = page.voice;
    let outages: Vec<Span> =
        group.problems().map(|outage| Span::new(outage.from(), outage.to().unwrap_or(Time::MAX))).collect();
    let when = match group.latest.to() {
        None => tell!(voice, en: "from {from}", zh: "自 {from} 起", from = page.clock(group.from())),
        Some(_) if outages.len() <= 2 => {
            voice.join(outages.iter().map(|outage| page.stretch(outage.from, outage.to)), Words::LIST)
        }
        Some(to) => {
            let times = outages.len();
            tell!(voice, en: "{times} times, {when}", zh: "{when}，共 {times} 次", when = page.stretch(group.from(), to))
        }
    };
    let costs = costs(page, &group.jobs(), &outages);
    tell!(voice, en: "Scheduler down {when}: {costs}.", zh: "调度器停摆（{when}）：{costs}。")
}

/// The runs that outages took from their jobs, and those that they only held up.
fn costs(page: Notation, jobs: &[JobId], outages: &[Span]) -> String {
    let voice = page.voice;
    let mut costs = Vec::new();
    let mut late = Vec::new();
    for job in jobs.iter().copied() {
        let lost = page.view.audit.timetable.missed(job).filter(|slot| is_under(outages, *slot)).count();
        if lost == 0 {
            late.push(job);
            continue;
        }
        let name = page.view.name(job);
        costs.push(tell!(voice, en: "{name} missed {runs}", zh: "{name} 漏跑 {lost} 次", runs = Count::runs(lost)));
    }
    let names = page.all_names(&late);
    let worst = late.iter().flat_map(|job| delays(page.view, *job, outages)).reduce(f64::max);
    costs.extend(match (late.len(), worst.map(|worst| Seconds(worst).roughly())) {
        (0, _) => None,
        (_, None) => Some(tell!(voice, en: "{names} had to wait", zh: "{names} 被耽搁")),
        (1, Some(worst)) => Some(tell!(voice, en: "{names} came {worst} late", zh: "{names} 晚了 {worst}", worst)),
        (_, Some(worst)) => {
            Some(tell!(voice, en: "{names} came up to {worst} late", zh: "{names} 最多晚了 {worst}", worst))
        }
    });
    voice.join(costs, Words::SEMICOLON)
}

fn is_under(outages: &[Span], slot: Time) -> bool {
    outages.iter().any(|outage| outage.from <= slot && slot <= outage.to)
}

/// The seconds by which outages held up each run of a job.
fn delays(view: &View, job: JobId, outages: &[Span]) -> Vec<f64> {
    let mut delays = Vec::new();
    for gap in &view.audit.timetable.jobs[job].gaps {
        if let (Some(slot), Some(after)) = (gap.late, gap.after)
            && is_under(outages, slot)
        {
            delays.extend(view.job(job).runs.get(after).map(|run| run.at.since(slot)));
        }
    }
    delays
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
    let job = finding.run.map(|key| key.job).or(jobs.first().copied());
    line.text(" ").then(Tone::Literal, job.map(|job| page.why(job, page.view)).unwrap_or_default())
}
