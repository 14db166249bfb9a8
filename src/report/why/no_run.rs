//! Why a job has no run to show: it is new, off, never due, or its log is absent.

use crate::audit::View;
use crate::history::{Job, JobId, Schedule};
use crate::say::{Message, say};
use crate::time::{MINUTE, Time};

pub fn reason(view: &View, index: JobId) -> Message {
    let job = view.job(index);
    if !job.runs.is_empty() || job.has_earlier_runs || job.has_later_runs {
        return say!(en: "No run of it is on record in this window.", zh: "这段时间内没有它的运行记录。");
    }
    if job.last_run_at.is_some() {
        return say!(en: "It has run, but this source lacks its log.", zh: "它运行过，但此来源中没有它的日志。");
    }
    if job.is_retired() {
        return say!(en: "No run of it is on record, and it is off.", zh: "没有它的运行记录，且它未启用。");
    }
    if let Some(at) = job.last_checked_at {
        return say!(
            en: "It runs only when its trigger fires, and no check has fired it. The last was at {at}.",
            zh: "它只在触发器命中时运行，至今没有命中过。最近一次检查在 {at}。",
            at,
        );
    }
    if let Some(at) = job.queued_at {
        return say!(en: "Its first run has been queued since {at}.", zh: "首次运行自 {at} 起在排队。", at);
    }
    match job.next_run_at {
        Some(next) => with_a_next_run(view, job, next),
        None => with_no_next_run(view, job),
    }
}

fn with_a_next_run(view: &View, job: &Job, next: Time) -> Message {
    let zone = view.audit.history.profile_of(job).zone;
    let first_slot = job.created_at.and_then(|created| job.slot_after(created, zone));
    match job.created_at.zip(first_slot) {
        Some((created, first)) if first.plus(MINUTE) < next => say!(
            en: "It has not run since it was made at {created}; it may have been edited or paused since. \
                 It is next due at {next}.",
            zh: "自 {created} 创建以来没有运行过，其间可能被修改或暂停过。下次运行在 {next}。",
            created,
            next,
        ),
        _ => say!(en: "It is new: its first run is due at {next}.", zh: "这是新任务：首次运行定在 {next}。", next),
    }
}

fn with_no_next_run(view: &View, job: &Job) -> Message {
    let schedule = job.schedule.to_string();
    let zone = view.audit.history.profile_of(job).zone;
    match job.schedule {
        Schedule::Unreadable(_) => say!(
            en: "It has never been due: no time follows from its schedule `{schedule}`.",
            zh: "它从未到期：从计划 `{schedule}` 算不出运行时间。",
        ),
        Schedule::Cron { .. } if job.schedule.next_after(view.audit.now, zone).is_none() => say!(
            en: "It has never been due: no day fits its schedule `{schedule}`.",
            zh: "它从未到期：没有任何一天符合计划 `{schedule}`。",
        ),
        Schedule::Unknown => say!(
            en: "No run of it is on record, and it has no schedule that a clock starts.",
            zh: "没有它的运行记录，它也没有按时间触发的计划。",
        ),
        _ => say!(
            en: "This source holds neither its log nor a next run: the scheduler has not loaded it, or this copy \
                 lacks those files.",
            zh: "此来源中既没有它的日志，也没有下次运行时间：调度器尚未加载它，或这份副本缺少这些文件。",
        ),
    }
}
