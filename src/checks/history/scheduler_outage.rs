use super::prelude::*;
use crate::checks::{Cause, Class, Fault};

declare!(Check {
    code: "scheduler-outage",
    title: Words { en: "The scheduler was down", zh: "调度器停摆" },
    help: "Nothing was claimed for 10 minutes or more while slots were due, shown by two jobs overdue, a restart \
           line or a stale heartbeat. It absorbs the misses and the catch-up runs under it. A restart between slots \
           is none.",
    gives: &[Gives::Error],
    next_step: Words {
        en: "Start the scheduler, and find out why it stopped. If this is a copy of a home, pass `--now latest`.",
        zh: "启动调度器并查明停止原因。若这是一份副本，请加上 `--now latest`。",
    },
    needs: Need::Schedule,
    rule: Rule::History(find),
});

fn find(scene: &Scene) -> Vec<Finding> {
    let findings = scene.timetable.outages.iter().filter_map(|outage| {
        let index = *outage.jobs.first()?;
        let job = &scene.history.jobs[index];
        let lasted = show_duration(outage.to.unwrap_or(scene.now).since(outage.from));
        let verb = if outage.to.is_some() { "was" } else { "has been" };
        let message = format!(
            "Nothing {verb} claimed for {lasted}, while {} of {} came due",
            count(outage.slots, "slot"),
            count(outage.jobs.len(), "job")
        );
        let finding = Finding::on_history(&CHECK, Severity::Error, (index, job), outage.from, outage.to);
        let cause = Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, job);
        Some(Finding { jobs: outage.jobs.clone(), cause, ..finding }.saying(message, outage.evidence.clone()))
    });
    findings.collect()
}
