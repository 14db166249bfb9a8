use super::prelude::*;
use crate::checks::{Confidence, RunKey, Verdict};
use crate::history::{EventKind, Outcome};
use crate::time::HOUR;

declare!(Check {
    code: "stuck-run",
    title: Words { en: "A run is stuck", zh: "运行卡住了" },
    help: Words {
        en: "A job's latest run has been in flight for over 2 hours and 3 times its median, and nothing shows \
             that its scheduler died. It may be holding up the job. A run within its job's habit is merely \
             running.",
        zh: "任务的最近一次运行已持续超过 2 小时且超过中位耗时的 3 倍，又没有迹象表明调度器已退出。它可能\
             正挡住该任务。耗时仍在常规范围内的只算运行中。",
    },
    gives: &[Gives::Error],
    next_step: Words {
        en: "Cancel the run, or restart the scheduler.", zh: "取消这次运行，或重启调度器。"
    },
    needs: Need::Status,
    rule: Rule::History(find),
});

fn find(view: &HistoryView) -> Vec<Finding> {
    let judge = |(index, job): (JobId, &Job)| {
        let last = job.runs.iter().rposition(|run| run.outcome != Outcome::Skipped).filter(|_| !job.is_retired())?;
        let (run, profile) = (&job.runs[last], view.history.profile_of(job));
        let is_overdue =
            run.outcome == Outcome::InFlight && view.judgements[index][last].verdict == Verdict::Interrupted;
        let restarted = || {
            profile
                .events
                .iter()
                .any(|event| event.at > run.at && matches!(event.kind, EventKind::Started | EventKind::Stopped))
        };
        let died = profile.heartbeat.as_ref().is_some_and(|(at, _)| view.now.since(*at) > HOUR);
        if !is_overdue || died || restarted() {
            return None;
        }
        let since_its_start = job.dropped_slots.iter().filter(|(at, _)| run.at < *at && *at <= view.now);
        let dropped: Vec<_> = since_its_start.map(|(_, quote)| quote.clone()).collect();
        let slots = Count::slots(dropped.len());
        let holding = say!(en: ", and {slots} dropped for it", zh: "，并因此放弃了 {slots}", slots);
        let message = say!(
            en: "In flight for {age}{holding}",
            zh: "已持续运行 {age}{holding}",
            age = Seconds(view.now.since(run.at)),
            holding = (!dropped.is_empty()).then_some(holding),
        );
        let finding = Finding::on_history(&CHECK, Severity::Error, (index, job), run.at, None);
        let confidence = if dropped.is_empty() { Confidence::Likely } else { Confidence::Certain };
        let evidence = std::iter::once(run.status_quote()).chain(dropped.into_iter().take(2).map(Into::into));
        Some(Finding { run: Some(RunKey { job: index, run: last }), confidence, ..finding }.saying(message, evidence))
    };
    view.jobs().filter_map(judge).collect()
}
