use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{JobId, Profile, Schedule, Trigger};
use crate::time::DAY;

declare!(Check {
    code: "export-ended",
    title: Words { en: "The records have stopped", zh: "记录已中断" },
    help: Words {
        en: "The newest row of a table of runs is over a day old, and a job has come due since. Either its jobs have \
             stopped, or it is an old export. A job with no schedule counts as due after four times the longest wait \
             between its recent runs. A table that is audited with `--now latest` is not judged this way.",
        zh: "运行表最新的一行已是一天以前，而此后有任务到期。要么任务已经停止，要么这是一份旧的导出。没有计划的任务，\
             在超过其近期最长运行间隔的四倍后视为到期。用 `--now latest` 审计的运行表不作此判断。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Export the runs again. If no newer ones come, their scheduler has stopped. For an old copy, pass \
             `--now latest`.",
        zh: "请重新导出运行记录。若仍没有更新的记录，说明调度器已停止。若这是一份旧副本，请加上 `--now latest`。",
    },
    needs: Need::Status,
    rule: Rule::History(find),
});

/// Fewer runs than this are no habit.
const FEWEST_RUNS: usize = 4;
const RUNS_RECALLED: usize = 200;
/// Enough for a weekend after a first week of daily runs.
const LONGEST_WAITS: f64 = 4.0;

fn find(view: &HistoryView) -> Vec<Finding> {
    let profiles = view.history.profiles.iter().enumerate();
    profiles.filter_map(|(index, profile)| in_profile(view, index, profile)).collect()
}

fn in_profile(view: &HistoryView, index: usize, profile: &Profile) -> Option<Finding> {
    let end = profile.covered_until?;
    if view.now.since(end) <= DAY {
        return None;
    }
    let mut overdue: Vec<(Time, JobId)> = Vec::new();
    for (id, job) in view.jobs().filter(|(_, job)| job.profile == index && !job.is_retired()) {
        if let Some(due) = due_after(job, end, profile)
            && due < view.now
        {
            overdue.push((due, id));
        }
    }
    let (due, first) = overdue.iter().copied().min()?;
    let job = &view.history.jobs[first];
    let runs = view.jobs().filter(|(_, job)| job.profile == index).filter_map(|(_, job)| job.runs.last());
    let newest = runs.max_by_key(|run| run.last_seen())?;
    let message = say!(
        en: "The newest record is {age} old, and {jobs} should have run since: they have stopped, or this is an old \
             export that needs `--now latest`",
        zh: "最新的记录已是 {age}前，此后有 {jobs}本应运行：要么任务已停止，要么这是旧的导出，需要加上 `--now latest`",
        age = Seconds(view.now.since(end)).roughly(),
        jobs = Count::jobs(overdue.len()),
    );
    let evidence = newest.origin.note(say!(en: "the newest record, at {end}", zh: "最新的记录，{end}", end));
    let finding = Finding {
        jobs: overdue.iter().map(|(_, job)| *job).collect(),
        cause: Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, job),
        confidence: Confidence::Likely,
        ..Finding::on_history(&CHECK, Severity::Warning, (first, job), due, None)
    };
    Some(finding.saying(message, [evidence]))
}

/// When a job's first run after the end of the records should have come.
fn due_after(job: &Job, end: Time, profile: &Profile) -> Option<Time> {
    if job.next_run_at.is_some() {
        return job.next_run_at;
    }
    match job.schedule {
        Schedule::Interval { seconds, .. } => Some(job.runs.last()?.at.plus(seconds).max(end)),
        Schedule::Unknown | Schedule::Unreadable(_) => due_by_habit(job, end),
        _ => job.slot_after(end, profile.zone),
    }
}

fn due_by_habit(job: &Job, end: Time) -> Option<Time> {
    let by_the_clock = job.runs.iter().rev().filter(|run| matches!(run.trigger, Trigger::Schedule | Trigger::Unknown));
    let starts: Vec<Time> = by_the_clock.take(RUNS_RECALLED).map(|run| run.at).collect();
    if starts.len() < FEWEST_RUNS {
        return None;
    }
    let longest_wait = starts.windows(2).map(|pair| pair[0].since(pair[1])).fold(0.0, f64::max);
    let due = starts.first()?.plus(LONGEST_WAITS * longest_wait);
    // A job that stopped long before the others has most likely been deleted.
    (due > end).then_some(due)
}
