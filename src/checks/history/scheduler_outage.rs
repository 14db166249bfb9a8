use super::missed_run::with_obstacle;
use super::prelude::*;
use crate::checks::{Cause, Class, Fault, Remedy};
use crate::time::DAY;

declare!(Check {
    code: "scheduler-outage",
    title: Words { en: "The scheduler was down", zh: "调度器停摆" },
    help: Words {
        en: "Nothing was claimed for 10 minutes or more while slots were due, shown by two jobs overdue, a \
             restart line or a stale heartbeat. It absorbs the misses and the catch-up runs under it. A \
             restart between slots is none, nor is a pause of all jobs. Such a pause is a warning once it has \
             held for a day with no end set.",
        zh: "有任务到期，却在 10 分钟以上的时间里无一被领取，并有两个任务逾期、重启日志或过期的心跳为证。\
             其间的漏跑和补跑都归入此项。两个计划时点之间的重启不算，整体暂停也不算；\
             但没有设定期限的整体暂停超过一天时会给出警告。",
    },
    gives: &[Gives::Error, Gives::Warning],
    next_step: Words {
        en: "Start the scheduler, and find out why it stopped. If this is a copy of a home, pass `--now latest`.",
        zh: "启动调度器并查明停止原因。若这是一份副本，请加上 `--now latest`。",
    },
    needs: Need::Schedule,
    rule: Rule::History(find),
});

fn find(view: &HistoryView) -> Vec<Finding> {
    let findings = view.timetable.outages.iter().filter_map(|outage| {
        let index = *outage.jobs.first()?;
        let job = &view.history.jobs[index];
        let message = say!(
            en: "No scheduled run {was} for {lasted}, while {slots} of {jobs} came due",
            zh: "调度器{was}有 {lasted}没有按计划启动任何任务，其间 {jobs}的 {slots}到期",
            was = if outage.to.is_some() {
                Words { en: "started", zh: "曾" }
            } else {
                Words { en: "has started", zh: "已" }
            },
            lasted = Seconds(outage.to.unwrap_or(view.now).since(outage.from)),
            slots = Count::slots(outage.slots),
            jobs = Count::jobs(outage.jobs.len()),
        );
        let finding = Finding::on_history(&CHECK, Severity::Error, (index, job), outage.from, outage.to);
        let remedy = if outage.to.is_some() {
            Some(Remedy::OutageOver)
        } else {
            outage.obstacle.as_ref().map(|_| Remedy::TickError)
        };
        let cause = Cause { remedy, ..Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, job) };
        let message = with_obstacle(message, outage.obstacle.as_ref());
        Some(Finding { jobs: outage.jobs.clone(), cause, ..finding }.saying(message, outage.evidence.clone()))
    });
    let pauses = (0..view.history.profiles.len()).filter_map(|profile| forgotten_pause(view, profile));
    findings.chain(pauses).collect()
}

/// Whoever pauses everything knows of it that day, and may have forgotten it by the next.
fn forgotten_pause(view: &HistoryView, profile: usize) -> Option<Finding> {
    let pause = view.history.profiles[profile].pause.as_ref()?;
    if pause.until.is_some() || view.now.since(pause.since) < DAY {
        return None;
    }
    let held = view.jobs().filter(|(_, job)| job.profile == profile && !job.is_retired());
    let jobs: Vec<JobId> = held.map(|(index, _)| index).collect();
    let index = *jobs.first()?;
    let job = &view.history.jobs[index];
    let message = say!(
        en: "The scheduler has been paused for {lasted}, and holds {jobs}",
        zh: "调度器已整体暂停 {lasted}，{jobs}因此没有运行",
        lasted = Seconds(view.now.since(pause.since)),
        jobs = Count::jobs(jobs.len()),
    );
    let remedy = Some(Remedy::Resume(pause.resume_command));
    let cause = Cause { remedy, ..Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, job) };
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), pause.since, None);
    Some(Finding { jobs, cause, ..finding }.saying(message, [pause.quote.clone()]))
}
