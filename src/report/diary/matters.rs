//! Tells what needs the reader: the job, since when, the error, what to do, and where to read more.

use super::agenda::Matter;
use super::attention::Entry;
use super::notation::Notation;
use super::work::{missed_by, streak};
use crate::audit::{Judged, View};
use crate::checks::{Finding, MISSED_RUN, RECURRING};
use crate::history::JobState;
use crate::replay::{ALERT_OPEN, NOISY_ALERT};
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Words, tell};

/// Characters of what a finding saw.
const DETAIL: usize = 160;

/// `present` is the latest view there is.
pub fn in_full(page: Notation, matter: &Matter, present: &View) -> Vec<Line> {
    let (entry, voice) = (matter.entry, page.voice);
    let finding = telling_finding(page, entry);
    let rides = |check| matter.entries().find(|entry| entry.finding.check == check);
    let pattern = rides(&RECURRING).and_then(|recurring| pattern(page, recurring, finding));
    let error = (!is_a_bare_miss(page.view, finding)).then(|| page.brief(&finding.message, DETAIL));
    let noise = rides(&NOISY_ALERT)
        .filter(|noisy| noisy.finding.check != finding.check)
        .map(|_| tell!(voice, en: "Its failure notice has become noise.", zh: "它的失败通知已重复到无人再看。"));
    let spared = (!entry.recovered_jobs.is_empty()).then(|| {
        let names = page.all_names(&entry.recovered_jobs);
        tell!(voice, en: "No longer hit: {names}.", zh: "不再受影响：{names}。")
    });
    let open_rules = matter.riders.iter().filter(|rider| *rider.finding.check == ALERT_OPEN);
    let open_rules = open_rules.map(|rider| page.brief(&rider.finding.message, DETAIL));
    let said = voice.join([pattern, error, noise, spared].into_iter().flatten().chain(open_rules), Words::SPACE);
    let gap = if said.is_empty() { "" } else { Words::SPACE.of(voice) };
    let job = finding.run.map(|key| key.job).or(entry.jobs.first().copied());
    let why = job.map_or_else(|| "cronaudit audit".to_owned(), |job| page.why(job, present));
    vec![
        heading(page, matter),
        Line::from(said + gap).prose(&page.view.say(finding.advice())),
        Line::new(Tone::Literal, why),
    ]
}

/// The heading says all that its message does.
fn is_a_bare_miss(view: &View, finding: &Finding) -> bool {
    *finding.check == MISSED_RUN && finding.jobs.iter().all(|job| view.job(*job).obstacle.is_none())
}

/// For a job that keeps failing, what went wrong last in the period.
fn telling_finding<'a>(page: Notation<'a>, entry: &Entry<'a>) -> &'a Finding {
    let latest_bad = || page.view.runs_of(*entry.jobs.first()?).rfind(|judged| judged.verdict.is_bad());
    let keeps_failing = entry.incidents.is_empty() && entry.is_of_bad_runs();
    keeps_failing.then(latest_bad).flatten().and_then(|judged| judged.judgement.decisive()).unwrap_or(entry.finding)
}

/// How often it goes wrong, unless the finding that is shown says that.
fn pattern(page: Notation, recurring: &Entry, shown: &Finding) -> Option<String> {
    let (view, voice) = (page.view, page.voice);
    if *shown.check == RECURRING {
        return None;
    }
    if recurring.is_of_the_scheduler {
        return Some(page.brief(&recurring.finding.message, DETAIL));
    }
    let job = *recurring.jobs.first()?;
    let is_bad = |judged: &Judged| judged.verdict.is_bad();
    let (bad, runs) = (view.runs_of(job).filter(is_bad).count(), view.runs_of(job).len());
    if shown.jobs != [job] || bad == runs {
        let name = view.name(job);
        return Some(tell!(voice, en: "{name} has failed on and off this week.", zh: "{name} 近一周时好时坏。"));
    }
    let mut bad_days: Vec<_> =
        view.audit.runs_of(job).filter(is_bad).map(|judged| view.zone.date(judged.run.at)).collect();
    bad_days.dedup();
    let back = std::iter::successors(Some(page.period.last), |day| day.pred_opt());
    let days = bad_days.iter().rev().zip(back).take_while(|(bad_day, day)| *bad_day == day).count();
    let running = (days > 1).then(|| tell!(voice, en: ", {days} days running", zh: "，已连续 {days} 天"));
    Some(
        tell!(voice, en: "{bad} of {runs} runs went wrong{running}.", zh: "{runs} 次运行中有 {bad} 次出错{running}。", running),
    )
}

/// Who, what, since when.
pub fn heading(page: Notation, matter: &Matter) -> Line {
    let entry = matter.entry;
    let (view, voice, check) = (page.view, page.voice, entry.finding.check);
    let (names, since) = (page.all_names(&entry.jobs), page.clock(entry.from));
    if entry.is_of_the_scheduler {
        let what = match entry.finding.to {
            _ if *check == RECURRING => tell!(voice, en: " keeps going down", zh: " 反复停摆"),
            Some(to) => tell!(voice, en: " was down {when}", zh: " {when} 停摆", when = page.stretch(entry.from, to)),
            None => tell!(voice, en: " went down {at}", zh: " 自 {since} 起停摆", at = page.at(entry.from)),
        };
        let names = if *check == RECURRING { view.names(&entry.jobs) } else { names };
        let hit = tell!(voice, en: ", and held up {names}", zh: "，波及 {names}");
        return Line::new(Tone::Strong, view.names(&[])).text(what + &hit);
    }
    let what = if *check == RECURRING {
        tell!(voice, en: " keeps failing", zh: " 反复出错")
    } else if *check == MISSED_RUN {
        let since = page.clock(matter.entries().map(|entry| entry.from).min().unwrap_or(entry.from));
        match matter.entries().map(|entry| missed_by(view, entry).len()).sum::<usize>() {
            0 | 1 => tell!(voice, en: " did not run {at}", zh: " {at} 应运行而未运行", at = page.at(entry.from)),
            slots => tell!(voice, en: " missed {slots} runs since {since}", zh: " 自 {since} 起漏跑 {slots} 次"),
        }
    } else if entry.incidents.is_empty() {
        let title = check.title.of(voice);
        let when = if entry.finding.to.is_none() || entry.runs > 1 {
            tell!(voice, en: "since {since}", zh: "自 {since} 起")
        } else {
            since
        };
        tell!(voice, en: " · {title} ({when})", zh: " · {title}（{when}）")
    } else {
        bad_runs(page, entry)
    };
    let stopped = match entry.jobs[..] {
        [job] if matches!(view.job(job).state, JobState::Paused | JobState::Suspended) => {
            tell!(voice, en: " (now {state})", zh: "（现{state}）", state = view.job(job).state)
        }
        _ => String::new(),
    };
    Line::new(Tone::Strong, names).text(what + &stopped)
}

/// Since each job's last good run, whatever the cause was at first.
fn bad_runs(page: Notation, entry: &Entry) -> String {
    let voice = page.voice;
    let runs: Vec<Judged> = entry.jobs.iter().flat_map(|job| streak(page.view, *job)).collect();
    let Some(first) = runs.iter().min_by_key(|judged| judged.run.at) else { return String::new() };
    let verdict = what_became_of(page, &runs);
    let is_cut = first.key.run == 0 && first.job.tally.as_ref().is_some_and(|tally| tally.unheld > 0);
    let (count, since) = (Count::runs(runs.len()), page.clock(first.run.at));
    if is_cut {
        tell!(voice, en: " · {count} {verdict} since {since}, where its records begin", zh: " 自 {since} 有记录以来 {count}{verdict}", count)
    } else if runs.len() > 1 {
        tell!(voice, en: " · {count} {verdict} since {since}", zh: " 自 {since} 起 {count}{verdict}", count)
    } else {
        tell!(voice, en: " {verdict} {at}", zh: " {at} {verdict}", at = page.at(first.run.at))
    }
}

/// Their verdict, if they share one.
pub fn what_became_of(page: Notation, runs: &[Judged]) -> String {
    match runs.first().filter(|first| runs.iter().all(|judged| judged.verdict == first.verdict)) {
        Some(first) => page.view.say(first.verdict),
        None => tell!(page.voice, en: "went wrong", zh: "出错"),
    }
}
