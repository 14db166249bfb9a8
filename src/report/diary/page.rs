//! Lays the diary out for a phone: short lines, no tables, and never more than 80 of them.

use super::agenda::Agenda;
use super::by_cause::ascending;
use super::day::{Diary, State};
use super::notation::Notation;
use super::{blind_spots, open, over, reports};
use crate::audit::{AttentionEntry, ProblemView};
use crate::checks::Verdict;
use crate::history::JobId;
use crate::report::doc::{Block, Doc, Line, Tone};
use crate::say::{Count, Voice, Words, tell};
use crate::time::{DAY, HOUR};

// The most of each kind that get lines of their own. With the reports, the headings and the folds, they make 76 lines.
const IN_FULL: usize = 6;
const IN_A_LINE: usize = 7;
const OVER: usize = 7;
const FRESH: usize = 3;

pub fn doc(diary: &Diary) -> Doc {
    let (page, agenda) = (diary.notation(), Agenda::new(&diary.groups, diary.aside));
    let (voice, present) = (page.voice, diary.aside.map_or(diary.view, |aside| aside.now));
    let fresh = fresh(diary, &agenda);
    let mut doc = Doc::default();
    let title = Line::new(Tone::Strong, format!("{} · {}", days(page), verdict(diary, &agenda, !fresh.is_empty())));
    doc.blocks.push(Block::Stanza(vec![title, tally(diary)]));

    let (first, more) = agenda.open.split_at(agenda.open.len().min(IN_FULL));
    doc.blocks.extend(first.iter().map(|entry| Block::Stanza(open::in_full(page, entry, present))));
    let more: Vec<_> = more.iter().map(|entry| (entry.main.jobs(), open::heading(page, entry))).collect();
    section(&mut doc, voice.pick("Also open", "其他待处理"), folded(page, more, IN_A_LINE));
    section(&mut doc, voice.pick("New since midnight", "零点后新出现"), fresh);
    let over = agenda.over.iter().map(|past| (past.group.jobs(), over::line(page, past, present)));
    section(&mut doc, voice.pick("Over", "已过去"), folded(page, over.collect(), OVER));
    section(&mut doc, voice.pick("Reports", "报告"), reports::lines(page, &diary.work));
    doc.blocks.extend(footer(diary, &agenda).map(|line| Block::Stanza(vec![line])));
    doc.defuse();
    doc
}

/// An empty one is left out: "no reports" would read as a failure.
fn section(doc: &mut Doc, heading: &str, lines: Vec<Line>) {
    if !lines.is_empty() {
        doc.blocks.push(Block::Stanza(vec![Line::new(Tone::Strong, heading)]));
        lines.into_iter().for_each(|line| doc.item(line));
    }
}

/// The first lines, and one that names every job of the rest. A single line more is shown too.
fn folded(page: Notation, mut lines: Vec<(Vec<JobId>, Line)>, shown: usize) -> Vec<Line> {
    let rest = lines.split_off(if lines.len() > shown + 1 { shown } else { lines.len() });
    let jobs = rest.iter().flat_map(|(jobs, _)| jobs);
    let (more, names) = (rest.len(), page.all_names(&ascending(jobs.copied())));
    let fold = (more > 0).then(|| tell!(page.voice, en: "{more} more, in {names}", zh: "另有 {more} 项，涉及 {names}"));
    lines.into_iter().map(|(_, line)| line).chain(fold.map(Line::from)).collect()
}

/// Only yesterday's diary is read for the state of things.
fn fresh(diary: &Diary, agenda: &Agenda) -> Vec<Line> {
    let Some(aside) = diary.aside.filter(|_| diary.period.last.succ_opt() == Some(diary.period.today)) else {
        return Vec::new();
    };
    let page = Notation { view: aside.now, ..diary.notation() };
    let told: Vec<&ProblemView> = agenda.open.iter().flat_map(AttentionEntry::problems).collect();
    let fresh = aside.fresh(&told);
    let (first, rest) = fresh.split_at(fresh.len().min(FRESH));
    let names = page.all_names(&ascending(rest.iter().flat_map(ProblemView::jobs)));
    let fold = (!rest.is_empty()).then(|| tell!(page.voice, en: "Also {names}", zh: "另有 {names}"));
    first.iter().map(|incident| over::fresh(page, incident)).chain(fold.map(Line::from)).collect()
}

fn days(page: Notation) -> String {
    let (first, last) = (page.day(page.period.first), page.day(page.period.last));
    if first == last { last } else { tell!(page.voice, en: "{first} to {last}", zh: "{first} 至 {last}") }
}

fn verdict(diary: &Diary, agenda: &Agenda, has_fresh_trouble: bool) -> String {
    let voice = diary.view.voice();
    let (of_the_scheduler, of_jobs): (Vec<_>, Vec<_>) =
        agenda.open.iter().partition(|entry| entry.main.kind().is_of_the_scheduler());
    let jobs: usize = of_jobs.iter().map(|entry| entry.main.jobs().len()).sum();
    match (!of_the_scheduler.is_empty(), jobs, diary.state()) {
        (true, 0, _) => tell!(voice, en: "the scheduler needs you", zh: "调度器需要处理"),
        (true, ..) => {
            tell!(voice, en: "the scheduler and {jobs} need you", zh: "调度器和 {jobs}需要处理", jobs = Count::jobs(jobs))
        }
        (false, 1.., _) => jobs_need_you(voice, jobs),
        _ if has_fresh_trouble => tell!(voice, en: "new trouble since midnight", zh: "零点后出现了新问题"),
        (.., State::NoEvidence) => tell!(voice, en: "no run on record", zh: "没有运行记录"),
        _ if diary.is_unverified() => {
            tell!(voice, en: "too little on record to be sure", zh: "记录不足，无法确认是否正常")
        }
        (.., State::Healthy) => tell!(voice, en: "all went well", zh: "一切正常"),
        _ => tell!(voice, en: "nothing needs you now", zh: "目前无需处理"),
    }
}

pub fn jobs_need_you(voice: Voice, jobs: usize) -> String {
    match jobs {
        1 => tell!(voice, en: "1 job needs you", zh: "1 个任务需要处理"),
        _ => tell!(voice, en: "{jobs} jobs need you", zh: "{jobs} 个任务需要处理"),
    }
}

fn tally(diary: &Diary) -> Line {
    let (page, view, period) = (diary.notation(), diary.view, diary.period);
    let voice = page.voice;
    let count = |fits: fn(Verdict) -> bool| view.runs().filter(|judged| fits(judged.verdict)).count();
    let (runs, bad) = (count(|_| true), count(Verdict::is_bad));
    let (doubted, running) =
        (count(|verdict| verdict == Verdict::Degraded), count(|verdict| verdict == Verdict::Running));
    let missed: usize = diary.work.iter().map(|work| work.missed.len()).sum();
    let hours = period.day_length() / HOUR;
    let parts = [
        Some(view.say(Count::runs(runs))),
        (bad > 0).then(|| tell!(voice, en: "{bad} went wrong", zh: "{bad} 次出错")),
        (doubted > 0).then(|| tell!(voice, en: "{doubted} in doubt", zh: "{doubted} 次存疑")),
        (running > 0).then(|| tell!(voice, en: "{running} unfinished", zh: "{running} 次尚未结束")),
        (missed > 0).then(|| tell!(voice, en: "{missed} never came", zh: "漏跑 {missed} 次")),
        period.cut_at.map(|now| tell!(voice, en: "until {now}", zh: "截至 {now}", now = page.clock(now))),
        (period.days() == 1 && period.day_length() != DAY)
            .then(|| tell!(voice, en: "in {hours} hours, as the clocks changed", zh: "时钟调整，全天 {hours} 小时")),
    ];
    voice.join(parts.into_iter().flatten(), Words::COMMA).into()
}

/// The quiet jobs, what was spent, and the blind spots.
fn footer(diary: &Diary, agenda: &Agenda) -> Option<Line> {
    let (page, view) = (diary.notation(), diary.view);
    let (voice, zone) = (page.voice, view.zone);
    let is_troubled = |job: JobId| {
        agenda.open.iter().any(|entry| !entry.main.kind().is_of_the_scheduler() && entry.main.jobs().contains(&job))
    };
    let quiet = diary.work.iter().filter(|work| work.heartbeat().is_some() && !is_troubled(work.job)).count();
    let is_elsewhere = view.jobs.iter().any(|job| view.audit.history.profile_of(view.job(*job)).zone != zone);
    let acknowledged = (!agenda.acknowledged.is_empty()).then(|| {
        tell!(voice, en: "Acknowledged: {names}.", zh: "已确认：{names}。", names = page.all_names(&agenda.acknowledged))
    });
    let own = [
        (quiet > 0)
            .then(|| tell!(voice, en: "{jobs} quiet and alive.", zh: "{jobs}正常静默。", jobs = Count::jobs(quiet))),
        diary.spending.as_ref().map(|spending| spending.sentence(view)),
        is_elsewhere.then(|| tell!(voice, en: "Times in {zone}.", zh: "时间按 {zone} 显示。")),
    ];
    let mut line = Line::default();
    let plain = acknowledged.into_iter().chain(own.into_iter().flatten()).map(Line::from);
    for sentence in plain.chain(diary.blind_spots.iter().filter_map(|spot| blind_spots::briefly(page, spot))) {
        let gap = if line.0.is_empty() { "" } else { Words::SPACE.of(voice) };
        line = line.text(gap).and(sentence);
    }
    (!line.0.is_empty()).then_some(line)
}
