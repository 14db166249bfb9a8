//! The page's last line: the jobs that no section named, what is only counted, the cost, and new blind spots.

use super::agenda::Agenda;
use super::blind_spots;
use super::by_cause::ascending;
use super::day::{Diary, State};
use super::work::Work;
use crate::audit::{AttentionEntry, ProblemView};
use crate::checks::Verdict;
use crate::history::JobId;
use crate::report::doc::Line;
use crate::say::{Count, Words, tell};

/// With more jobs in doubt than this, they are only named.
const DOUBTS_QUOTED: usize = 2;
const DOUBT_CHARS: usize = 120;

pub fn sentences(diary: &Diary, agenda: &Agenda) -> Vec<Line> {
    let page = diary.notation();
    let told = told_jobs(agenda);
    let untold: Vec<&Work> = diary.work.iter().filter(|work| !told.contains(&work.job)).collect();
    let mut sentences: Vec<Line> = Vec::new();
    if !agenda.acknowledged.is_empty() {
        let names = page.all_names(&agenda.acknowledged);
        sentences.push(tell!(page.voice, en: "Acknowledged: {names}.", zh: "已确认：{names}。").into());
    }
    sentences.extend(of_deleted_jobs(diary, agenda).map(Line::from));
    sentences.extend(standing_warnings(diary).map(Line::from));
    sentences.extend(doubts(diary, &untold));
    sentences.extend(missed_runs(diary, agenda).map(Line::from));
    sentences.extend(counts(diary, &untold).map(Line::from));
    // The usual number of tokens is no news, but whoever has costs wants to see them.
    if let Some(spending) = &diary.spending
        && spending.cost.is_some()
        && !spending.is_unusual()
    {
        sentences.push(spending.sentence(diary.view).into());
    }
    sentences.extend(nothing_to_check(diary).map(Line::from));
    let is_unsure = diary.state() == State::Unverified;
    sentences.extend(diary.blind_spots.iter().filter_map(|spot| blind_spots::briefly(page, spot, is_unsure)));
    sentences
}

fn told_jobs(agenda: &Agenda) -> Vec<JobId> {
    let of_jobs = agenda.open.iter().filter(|entry| !entry.main.kind().is_of_the_scheduler());
    let past = agenda.past.iter().flat_map(|past| &past.jobs).chain(&agenda.acknowledged);
    ascending(of_jobs.flat_map(AttentionEntry::jobs).chain(past.copied()))
}

/// Their owner has dealt with them, and a bare id would tell nobody which they were.
fn of_deleted_jobs(diary: &Diary, agenda: &Agenda) -> Option<String> {
    let jobs = agenda.past.iter().filter(|past| past.is_forgotten).flat_map(|past| &past.jobs);
    let bad = jobs.flat_map(|job| diary.view.runs_of(*job)).filter(|judged| judged.verdict.is_bad()).count();
    if bad == 0 {
        return None;
    }
    let voice = diary.view.voice();
    Some(
        tell!(voice, en: "{runs} went wrong in jobs that are now deleted.", zh: "现已删除的任务有 {runs}出错。", runs = Count::runs(bad)),
    )
}

fn standing_warnings(diary: &Diary) -> Option<String> {
    let standing = diary.reports.alarms.iter().filter(|alarm| alarm.is_standing);
    let jobs = ascending(standing.map(|alarm| alarm.quotation.run.key.job));
    if jobs.is_empty() {
        return None;
    }
    let names = diary.notation().some_names(&jobs);
    Some(tell!(diary.view.voice(), en: "The same warning as before: {names}.", zh: "告警与此前相同：{names}。"))
}

/// The tally counts their degraded runs.
fn doubts(diary: &Diary, untold: &[&Work]) -> Vec<Line> {
    let page = diary.notation();
    let latest = untold.iter().filter_map(|work| work.runs.iter().rfind(|judged| judged.verdict == Verdict::Degraded));
    if latest.clone().count() > DOUBTS_QUOTED {
        let names = page.some_names(&ascending(latest.map(|judged| judged.key.job)));
        return vec![tell!(page.voice, en: "In doubt: {names}.", zh: "存疑：{names}。").into()];
    }
    let mut lines = Vec::new();
    for judged in latest {
        let name = page.view.name(judged.key.job);
        let page = page.for_jobs(&[judged.key.job]);
        let at = page.at(judged.run.at);
        let opening = Line::from(tell!(page.voice, en: "In doubt: {name} {at}. ", zh: "存疑：{name}，{at}。"));
        lines.extend(judged.judgement.decisive().map(|finding| opening.and(page.finding(finding, DOUBT_CHARS))));
        let fine = page.view.runs_of(judged.key.job).find(|later| later.key > judged.key && later.verdict.is_healthy());
        let fine_at = fine.map(|fine| page.at(fine.run.at));
        lines.extend(fine_at.map(|at| tell!(page.voice, en: "Fine again {at}.", zh: "{at} 已恢复。").into()));
    }
    lines
}

/// The tally counts the slots that were not worth a line, too.
fn missed_runs(diary: &Diary, agenda: &Agenda) -> Option<String> {
    let page = diary.notation();
    let open = agenda.open.iter().flat_map(AttentionEntry::problems);
    let mut told: Vec<JobId> = open.chain(&agenda.past_outages).flat_map(ProblemView::jobs).collect();
    told.extend(agenda.past.iter().filter(|past| !past.missed.is_empty()).flat_map(|past| &past.jobs));
    told.extend(&agenda.acknowledged);
    let untold = diary.work.iter().filter(|work| !work.missed.is_empty() && !told.contains(&work.job));
    let first = untold.clone().flat_map(|work| &work.missed).min()?;
    let last = untold.clone().flat_map(|work| &work.missed).max()?;
    let jobs = ascending(untold.map(|work| work.job));
    let when = page.for_jobs(&jobs).stretch(*first, *last);
    Some(
        tell!(page.voice, en: "Never came: {names}, {when}.", zh: "漏跑：{names}，{when}。", names = page.some_names(&jobs)),
    )
}

fn counts(diary: &Diary, untold: &[&Work]) -> Option<String> {
    let voice = diary.view.voice();
    let mut counts = Vec::new();
    if diary.reports.others > 0 {
        counts.push(diary.view.say(Count::of(diary.reports.others, "routine report", "份例行报告")));
    }
    let quiet = untold.iter().filter(|work| work.heartbeat().is_some() && !work.had_trouble()).count();
    if quiet > 0 {
        counts.push(tell!(voice, en: "{jobs} quiet and alive", zh: "{jobs}正常静默", jobs = Count::jobs(quiet)));
    }
    if counts.is_empty() {
        return None;
    }
    Some(voice.join(counts, Words::COMMA) + voice.pick(".", "。"))
}

/// Why the title of a day with runs says that too little is on record.
fn nothing_to_check(diary: &Diary) -> Option<String> {
    if diary.has_a_verified_run() || diary.view.runs().all(|judged| judged.verdict == Verdict::Skipped) {
        return None;
    }
    Some(tell!(diary.view.voice(), en: "No run left an answer to check.", zh: "没有一次运行留下可核对的回答。"))
}
