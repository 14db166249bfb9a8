//! Tells what needs the reader: the job, since when, the error, what to do, and where to read more.

use super::heading::heading;
use super::notation::Notation;
use crate::audit::{AttentionEntry, NOISY_ALERT, OtherFault, ProblemKind, ProblemView, View};
use crate::checks::Finding;
use crate::history::JobId;
use crate::report::doc::{Line, Tone};
use crate::report::entry::others_worth_telling;
use crate::say::{Words, tell};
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
    if entry.main.is_of_a_job_that_keeps_failing() {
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
    if finding.run.is_some() && main.recurs() {
        sentences.push(Line::from(page.voice.pick("The latest: ", "最近一次：")).and(page.finding(finding, DETAIL)));
    } else if !is_a_bare_miss(page.view, main) {
        sentences.push(page.finding(finding, DETAIL));
    }
    sentences.extend(page.view.latest_outages(main, |at| page.clock(at)).map(Line::from));
    sentences.extend(page.second_fault(finding));
    sentences.extend(main.other_fault().and_then(|other| other_fault(page, main, &other)));
    sentences.extend(what_to_do(page, main, finding, present));
    sentences.extend(how_often(page, entry).map(Line::from));
    sentences.extend(about_its_jobs(page, entry));
    let others = others_worth_telling(entry).into_iter().filter(|other| !other.recurs());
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
    let later = if page.is_current() { None } else { latest_fault(page, quoted, present) };
    let Some(latest) = later.filter(|latest| latest.from > quoted.from) else { return page.view.advice_on(problem) };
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
fn other_fault(page: Notation, problem: &ProblemView, other: &OtherFault) -> Option<Line> {
    if is_recent(page, other) {
        let opening = page.view.before_another_fault(problem, other, |at| page.at(at));
        return Some(Line::from(opening).and(page.finding(other.latest, BRIEF)));
    }
    let start = problem.start_of_the_latest_fault();
    if start == problem.since() {
        return None;
    }
    Some(tell!(page.voice, en: "This fault began {at}.", zh: "这个故障始于 {at}。", at = page.at(start)).into())
}

fn is_recent(page: Notation, other: &OtherFault) -> bool {
    other.prevails || other.latest.from >= page.view.window.from.minus(RECENTLY)
}

pub fn in_a_line(page: Notation, entry: &AttentionEntry, present: &View) -> Line {
    let main = &entry.main;
    let page = page.for_jobs(&main.jobs());
    let other = main.other_fault();
    let mut line = heading(page, entry);
    if main.is_of_a_scheduler_that_keeps_going_down() {
        // Its message says all that the heading does.
        line = page.finding(main.finding(), BRIEF);
    } else if is_a_bare_miss(page.view, main) || main.kind() == ProblemKind::Outage {
        line = line.text(page.voice.pick(".", "。"));
    } else {
        let has_several_faults = other.is_some() || main.recurs();
        let link = if has_several_faults { Words { en: ", lately: ", zh: "，最近一次：" } } else { Words::COLON };
        line = line.text(link.of(page.voice)).and(page.finding(quoted_finding(page, main), BRIEF));
    }
    // A line has room for a second fault only if that is recent, and a third of the runs had others.
    let weighty = other.filter(|other| 3 * other.runs >= main.runs().len() && is_recent(page, other));
    let other = weighty.and_then(|other| other_fault(page, main, &other));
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
    if !problem.is_of_a_job_that_keeps_failing() {
        return finding;
    }
    let runs = finding.jobs.iter().flat_map(|job| page.view.audit.runs_of(*job));
    let latest_bad = runs.rev().find(|judged| judged.verdict.is_bad());
    latest_bad.and_then(|judged| judged.judgement.decisive()).unwrap_or(finding)
}

/// How often it goes wrong, if it keeps doing so and the heading does not say it.
fn how_often(page: Notation, entry: &AttentionEntry) -> Option<String> {
    let recurring = entry.also.iter().find(|problem| problem.recurs())?;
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
