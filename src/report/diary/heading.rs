//! The bold line above each trouble that needs the reader.

use super::notation::Notation;
use crate::audit::{AttentionEntry, ProblemKind, ProblemView};
use crate::history::JobState;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, tell};

/// Who, what, since when.
pub fn heading(page: Notation, entry: &AttentionEntry) -> Line {
    let main = &entry.main;
    let what = match main.kind() {
        ProblemKind::Outage | ProblemKind::SchedulerWarning => return scheduler_heading(page, main),
        ProblemKind::BadRuns => bad_runs(page, main),
        ProblemKind::MissedSlots => missed_slots(page, entry),
        ProblemKind::Warning => warning(page, main),
    };
    let jobs = main.jobs();
    let stopped = match jobs[..] {
        [job] if matches!(page.view.job(job).state, JobState::Paused | JobState::Suspended) => {
            tell!(page.voice, en: " (now {state})", zh: "（现{state}）", state = page.view.job(job).state)
        }
        _ => String::new(),
    };
    Line::new(Tone::Strong, page.all_names(&jobs)).text(what + &stopped)
}

fn scheduler_heading(page: Notation, problem: &ProblemView) -> Line {
    let voice = page.voice;
    let from = problem.since();
    let jobs = problem.jobs();
    let who = Line::new(Tone::Strong, page.view.names(&[]));
    if jobs.is_empty() {
        return who.text(warning(page, problem));
    }
    let (what, names) = match (problem.kind(), problem.to()) {
        (ProblemKind::Outage, Some(to)) => {
            let when = page.stretch(from, to);
            (tell!(voice, en: " was down {when}", zh: " {when} 停摆"), page.all_names(&jobs))
        }
        (ProblemKind::Outage, None) => {
            let at = page.at(from);
            (tell!(voice, en: " went down {at}", zh: " 自 {at} 起停摆"), page.all_names(&jobs))
        }
        _ => return who.text(tell!(voice, en: " keeps going down", zh: " 反复停摆")),
    };
    who.text(tell!(voice, en: "{what}, and held up {names}", zh: "{what}，波及 {names}"))
}

fn bad_runs(page: Notation, problem: &ProblemView) -> String {
    let voice = page.voice;
    let runs = problem.runs();
    let verdict = page.view.shared_verdict(&runs);
    let count = Count::runs(runs.len());
    let since = page.clock(problem.since());
    let began_before_the_records = runs
        .first()
        .is_some_and(|first| first.key.run == 0 && first.job.tally.as_ref().is_some_and(|all| all.unheld > 0));
    if began_before_the_records {
        return tell!(
            voice,
            en: " · {count} {verdict} since {since}, where its records begin",
            zh: " 自 {since} 有记录以来 {count}{verdict}",
            count,
        );
    }
    if runs.len() > 1 {
        return tell!(voice, en: " · {count} {verdict} since {since}", zh: " 自 {since} 起 {count}{verdict}", count);
    }
    tell!(voice, en: " {verdict} {at}", zh: " {at} {verdict}", at = page.at(problem.since()))
}

fn missed_slots(page: Notation, entry: &AttentionEntry) -> String {
    if let Some(at) = page.view.last_run_before_a_standstill(&entry.main) {
        return tell!(page.voice, en: " has not run since {at}", zh: " 自 {at} 起没有再运行", at = page.clock(at));
    }
    let stretches = entry.problems().filter(|problem| problem.kind() == ProblemKind::MissedSlots);
    let slots: usize = stretches.map(|problem| problem.missed_slots().len()).sum();
    let since = entry.main.since();
    if slots <= 1 {
        return tell!(page.voice, en: " did not run {at}", zh: " {at} 应运行而未运行", at = page.at(since));
    }
    tell!(page.voice, en: " missed {slots} runs since {since}", zh: " 自 {since} 起漏跑 {slots} 次", since = page.clock(since))
}

fn keeps_failing(page: Notation, problem: &ProblemView) -> String {
    let Some(job) = problem.jobs().first().copied() else { return String::new() };
    let all = page.view.runs_of(job).len();
    let bad = page.view.runs_of(job).filter(|judged| judged.verdict.is_bad()).count();
    let (bad_of_the_week, all_of_the_week) = page.view.week_of(job);
    if bad == 0 || page.period.days() > 1 {
        return tell!(
            page.voice,
            en: " keeps failing ({bad_of_the_week} of {all_of_the_week} runs within a week)",
            zh: " 反复出错（一周内 {all_of_the_week} 次中有 {bad_of_the_week} 次）",
        );
    }
    tell!(
        page.voice,
        en: " keeps failing ({bad} of {all} on this day, {bad_of_the_week} of {all_of_the_week} within a week)",
        zh: " 反复出错（当天 {all} 次中有 {bad} 次，一周内 {all_of_the_week} 次中有 {bad_of_the_week} 次）",
    )
}

fn warning(page: Notation, problem: &ProblemView) -> String {
    let voice = page.voice;
    let check = problem.finding().check;
    if problem.recurs() {
        return keeps_failing(page, problem);
    }
    let title = check.title.of(voice);
    let since = page.clock(problem.since());
    if problem.to().is_none() || problem.runs().len() > 1 {
        return tell!(voice, en: " · {title} (since {since})", zh: " · {title}（自 {since} 起）");
    }
    tell!(voice, en: " · {title} ({since})", zh: " · {title}（{since}）")
}
