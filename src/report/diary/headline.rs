//! The diary's first two lines: the date with who needs the reader, and the day's runs.

use super::agenda::Agenda;
use super::day::{Diary, State};
use crate::checks::Verdict;
use crate::report::doc::Line;
use crate::say::{Count, Voice, Words, tell};
use crate::time::{DAY, HOUR};

pub fn title(diary: &Diary, agenda: &Agenda, has_fresh_trouble: bool) -> String {
    let page = diary.notation();
    let first = page.day(page.period.first);
    let last = page.day(page.period.last);
    let state = state(diary, agenda, has_fresh_trouble);
    if first == last {
        return format!("{last} · {state}");
    }
    tell!(page.voice, en: "{first} to {last} · {state}", zh: "{first} 至 {last} · {state}")
}

fn state(diary: &Diary, agenda: &Agenda, has_fresh_trouble: bool) -> String {
    let voice = diary.view.voice();
    let (of_the_scheduler, of_jobs): (Vec<_>, Vec<_>) =
        agenda.open.iter().partition(|entry| entry.main.kind().is_of_the_scheduler());
    let jobs: usize = of_jobs.iter().map(|entry| entry.jobs().len()).sum();
    if !of_the_scheduler.is_empty() && jobs > 0 {
        let jobs = Count::jobs(jobs);
        return tell!(voice, en: "the scheduler and {jobs} need you", zh: "调度器和 {jobs}需要处理", jobs);
    }
    if !of_the_scheduler.is_empty() {
        return tell!(voice, en: "the scheduler needs you", zh: "调度器需要处理");
    }
    if jobs > 0 {
        return jobs_need_you(voice, jobs);
    }
    if has_fresh_trouble {
        return tell!(voice, en: "new trouble since midnight", zh: "零点后出现了新问题");
    }
    if let alarms @ 1.. = diary.reports.quoted_alarms().count() {
        return monitors_raised_alarms(voice, alarms);
    }
    match diary.state() {
        State::NoEvidence => tell!(voice, en: "no run on record", zh: "没有运行记录"),
        State::Healthy if !diary.reports.alarms.is_empty() => tell!(voice, en: "no new trouble", zh: "没有新问题"),
        State::Healthy => tell!(voice, en: "all went well", zh: "一切正常"),
        _ if diary.is_unverified() => {
            tell!(voice, en: "too little on record to be sure", zh: "记录不足，无法确认是否正常")
        }
        // Trouble may have begun since, which an older day's diary does not look for.
        _ if !diary.notation().is_current() => {
            tell!(voice, en: "nothing of this day is open", zh: "当天的问题均已了结")
        }
        _ => tell!(voice, en: "nothing needs you now", zh: "目前无需处理"),
    }
}

pub fn jobs_need_you(voice: Voice, jobs: usize) -> String {
    match jobs {
        1 => tell!(voice, en: "1 job needs you", zh: "1 个任务需要处理"),
        _ => tell!(voice, en: "{jobs} jobs need you", zh: "{jobs} 个任务需要处理"),
    }
}

pub fn monitors_raised_alarms(voice: Voice, monitors: usize) -> String {
    let monitors = Count::of(monitors, "monitor", "个监控任务");
    tell!(voice, en: "{monitors} raised an alarm", zh: "{monitors}发出了告警", monitors)
}

pub fn tally(diary: &Diary) -> Line {
    let page = diary.notation();
    let period = diary.period;
    let voice = page.voice;
    let verdicts: Vec<Verdict> = diary.view.runs().map(|judged| judged.verdict).collect();
    let mut parts = vec![diary.view.say(Count::runs(verdicts.len()))];
    if let bad @ 1.. = verdicts.iter().filter(|verdict| verdict.is_bad()).count() {
        parts.push(tell!(voice, en: "{bad} went wrong", zh: "{bad} 次出错"));
    }
    if let doubted @ 1.. = verdicts.iter().filter(|verdict| **verdict == Verdict::Degraded).count() {
        parts.push(tell!(voice, en: "{doubted} in doubt", zh: "{doubted} 次存疑"));
    }
    if let running @ 1.. = verdicts.iter().filter(|verdict| **verdict == Verdict::Running).count() {
        parts.push(tell!(voice, en: "{running} unfinished", zh: "{running} 次尚未结束"));
    }
    if let missed @ 1.. = diary.work.iter().map(|work| work.missed.len()).sum::<usize>() {
        parts.push(tell!(voice, en: "{missed} never came", zh: "漏跑 {missed} 次"));
    }
    if let Some(now) = period.cut_at {
        parts.push(tell!(voice, en: "until {now}", zh: "截至 {now}", now = page.clock(now)));
    }
    if period.days() == 1 && period.day_length() != DAY {
        let hours = period.day_length() / HOUR;
        parts.push(tell!(voice, en: "in {hours} hours, as the clocks changed", zh: "时钟调整，全天 {hours} 小时"));
    }
    voice.join(parts, Words::COMMA).into()
}
