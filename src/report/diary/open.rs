//! Tells what needs the reader: the job, since when, the error, what to do, and where to read more.

use super::notation::Notation;
use crate::audit::{AttentionEntry, NOISY_ALERT, OtherFault, ProblemKind, ProblemView, View};
use crate::checks::{Finding, RECURRING};
use crate::history::{JobId, JobState};
use crate::report::doc::{Line, Tone};
use crate::report::entry::others_worth_telling;
use crate::say::{Count, Words, tell};
use crate::time::DAY;

/// Characters of what a finding saw.
const DETAIL: usize = 180;
/// The same, for trouble that takes one line.
const BRIEF: usize = 120;
/// A fault that was seen so shortly before the period may well be there still.
const RECENTLY: f64 = 3.0 * DAY;
/// Of the other problems in an entry.
const OTHERS_SHOWN: usize = 2;

/// Whether the last diary told of all of it: no job and no problem has been added since.
pub fn was_told(view: &View, entry: &AttentionEntry, before: Option<&View>) -> bool {
    // A job that keeps failing, and worked all through the period, brings nothing new either.
    if entry.main.kind() == ProblemKind::Warning && *entry.main.finding().check == RECURRING {
        let mut runs = entry.main.jobs().into_iter().flat_map(|job| view.runs_of(job));
        if !runs.any(|judged| judged.verdict.is_bad()) {
            return true;
        }
    }
    let mut problems = others_worth_telling(entry).into_iter().chain([&entry.main]).chain(&entry.likewise);
    problems.all(|problem| was_open_before(view, problem, before))
}

fn was_open_before(view: &View, problem: &ProblemView, before: Option<&View>) -> bool {
    let start = view.window.from;
    if problem.from() >= start || problem.spans.iter().any(|span| span.from >= start) {
        return false;
    }
    problem.kind().is_an_incident() || before.is_some_and(|before| before.has_open(view, problem))
}

/// `present` is the latest view there is.
pub fn in_full(page: Notation, entry: &AttentionEntry, present: &View) -> Vec<Line> {
    let main = &entry.main;
    let page = page.for_jobs(&main.jobs());
    let finding = quoted_finding(page, main);
    let mut sentences = Vec::new();
    if finding.run.is_some() && *main.finding().check == RECURRING {
        sentences.push(Line::from(page.voice.pick("The latest: ", "最近一次：")).and(page.finding(finding, DETAIL)));
    } else if !is_a_bare_miss(page.view, main) {
        sentences.push(page.finding(finding, DETAIL));
    }
    sentences.extend(page.view.latest_outages(main, |at| page.clock(at)).map(Line::from));
    sentences.extend(page.second_fault(finding));
    sentences.extend(other_fault(page, main));
    sentences.extend(what_to_do(page, main, finding, present));
    sentences.extend(how_often(page, entry).map(Line::from));
    sentences.extend(about_its_jobs(page, entry));
    let others = others_worth_telling(entry).into_iter().filter(|other| *other.finding().check != RECURRING);
    sentences.extend(others.take(OTHERS_SHOWN).map(|other| other_problem(page, other, main)));
    let mut lines = vec![heading(page, entry)];
    if !sentences.is_empty() {
        lines.push(page.sentences(sentences));
    }
    lines.push(Line::new(Tone::Literal, why(page, main, present)));
    lines
}

/// The advice of an older day may be out of date, so there the job's latest fault decides.
fn what_to_do(page: Notation, problem: &ProblemView, quoted: &Finding, present: &View) -> Vec<Line> {
    let latest = latest_fault(page, quoted, present).filter(|latest| !page.is_current() && latest.from > quoted.from);
    let Some(latest) = latest else { return page.view.advice_on(problem) };
    if !latest.needs_the_same_cure(quoted) {
        let at = page.at(latest.from);
        let opening =
            tell!(page.voice, en: "Its latest fault, {at}, is another: ", zh: "它最近一次（{at}）是另一个故障：");
        return vec![Line::from(opening).and(Notation { view: present, ..page }.finding(latest, BRIEF))];
    }
    // Such advice rests on several jobs or on many runs, and the latest run's own would say less.
    if problem.jobs().len() > 1 || problem.kind() != ProblemKind::BadRuns {
        return page.view.advice_on(problem);
    }
    present.advice(latest).iter().map(|advice| Line::default().prose(advice)).collect()
}

fn latest_fault<'a>(page: Notation, finding: &Finding, present: &View<'a>) -> Option<&'a Finding> {
    let job = present.same_job(page.view.job(finding.run?.job))?;
    present.audit.runs_of(job).rfind(|judged| judged.verdict.is_bad())?.judgement.decisive()
}

/// The heading counts the runs that had other faults too. One that is past is not quoted.
fn other_fault(page: Notation, problem: &ProblemView) -> Option<Line> {
    let other = problem.other_fault()?;
    let start = problem.start_of_the_latest_fault();
    if !is_recent(page, &other) {
        if start == problem.since() {
            return None;
        }
        return Some(
            tell!(page.voice, en: "This fault began {at}.", zh: "这个故障始于 {at}。", at = page.at(start)).into(),
        );
    }
    let opening = page.view.before_another_fault(problem, &other, |at| page.at(at));
    Some(Line::from(opening).and(page.finding(other.latest, BRIEF)))
}

fn is_recent(page: Notation, other: &OtherFault) -> bool {
    other.prevails || other.latest.from >= page.view.window.from.minus(RECENTLY)
}

pub fn in_a_line(page: Notation, entry: &AttentionEntry, present: &View) -> Line {
    let main = &entry.main;
    let page = page.for_jobs(&main.jobs());
    let mut line = heading(page, entry);
    if main.kind() == ProblemKind::SchedulerWarning && *main.finding().check == RECURRING {
        // Its message says all that the heading does.
        line = page.finding(main.finding(), BRIEF);
    } else if is_a_bare_miss(page.view, main) || main.kind() == ProblemKind::Outage {
        line = line.text(page.voice.pick(".", "。"));
    } else {
        let has_several_faults = main.other_fault().is_some() || *main.finding().check == RECURRING;
        let link = if has_several_faults { Words { en: ", lately: ", zh: "，最近一次：" } } else { Words::COLON };
        line = line.text(link.of(page.voice)).and(page.finding(quoted_finding(page, main), BRIEF));
    }
    let is_mixed =
        main.other_fault().is_some_and(|other| 3 * other.runs >= main.runs().len() && is_recent(page, &other));
    let other = other_fault(page, main).filter(|_| is_mixed);
    let line = page.sentences(std::iter::once(line).chain(other).chain(about_its_jobs(page, entry)));
    line.text(" ").then(Tone::Literal, why(page, main, present))
}

/// Failures that left no record, the one-shots that share the entry, and whether its job may be paused.
fn about_its_jobs(page: Notation, entry: &AttentionEntry) -> impl Iterator<Item = Line> + use<> {
    let view = page.view;
    let sentences =
        [view.failures_with_no_record(&entry.main), view.like_one_shots(entry), view.may_have_stopped(&entry.main)];
    sentences.into_iter().flatten().map(Line::from)
}

fn why(page: Notation, problem: &ProblemView, present: &View) -> String {
    match problem.finding().run.map(|key| key.job).or(problem.jobs().first().copied()) {
        Some(job) => page.why(job, present),
        None => "cronaudit audit".to_owned(),
    }
}

/// `Also: `, or `Also, in Backup: `.
fn also(page: Notation, jobs: Option<Vec<JobId>>) -> Line {
    match jobs.map(|jobs| page.some_names(&jobs)) {
        Some(names) => tell!(page.voice, en: "Also, in {names}: ", zh: "另外，{names}：").into(),
        None => tell!(page.voice, en: "Also: ", zh: "另外：").into(),
    }
}

fn other_problem(page: Notation, other: &ProblemView, main: &ProblemView) -> Line {
    let opening = also(page, Some(other.jobs()).filter(|jobs| *jobs != main.jobs()));
    if *other.finding().check == NOISY_ALERT {
        return opening.text(page.voice.pick("its failure notice has become noise.", "失败通知已重复到无人再看。"));
    }
    opening.and(page.finding(other.finding(), DETAIL))
}

/// The heading says all that its message does.
fn is_a_bare_miss(view: &View, problem: &ProblemView) -> bool {
    problem.kind() == ProblemKind::MissedSlots && problem.jobs().iter().all(|job| view.job(*job).obstacle.is_none())
}

/// For a job that keeps failing, what went wrong last.
fn quoted_finding<'a>(page: Notation<'a>, problem: &ProblemView<'a>) -> &'a Finding {
    let finding = problem.finding();
    if problem.kind() != ProblemKind::Warning || *finding.check != RECURRING {
        return finding;
    }
    let runs = finding.jobs.iter().flat_map(|job| page.view.audit.runs_of(*job));
    let latest_bad = runs.rev().find(|judged| judged.verdict.is_bad());
    latest_bad.and_then(|judged| judged.judgement.decisive()).unwrap_or(finding)
}

/// How often it goes wrong, if it keeps doing so and the heading does not say it.
fn how_often(page: Notation, entry: &AttentionEntry) -> Option<String> {
    let recurring = entry.also.iter().find(|problem| *problem.finding().check == RECURRING)?;
    if recurring.kind().is_of_the_scheduler() {
        return Some(page.finding(recurring.finding(), DETAIL).to_text());
    }
    let job = *recurring.jobs().first()?;
    let week = page.view.bad_runs_of_the_week(job);
    if entry.main.jobs().len() == 1 {
        return Some(week);
    }
    Some(tell!(page.voice, en: "{name}: {week}", zh: "{name}：{week}", name = page.view.name(job)))
}

/// Who, what, since when.
fn heading(page: Notation, entry: &AttentionEntry) -> Line {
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
    if *check == RECURRING {
        return keeps_failing(page, problem);
    }
    let title = check.title.of(voice);
    let since = page.clock(problem.since());
    if problem.to().is_none() || problem.runs().len() > 1 {
        return tell!(voice, en: " · {title} (since {since})", zh: " · {title}（自 {since} 起）");
    }
    tell!(voice, en: " · {title} ({since})", zh: " · {title}（{since}）")
}
