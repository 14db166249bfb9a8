use super::prelude::*;
use crate::checks::{Confidence, RunKey, Verdict};
use crate::history::{EventKind, Outcome};
use crate::time::HOUR;

declare!(Check {
    code: "stuck-run",
    title: Words { en: "A run is stuck", zh: "运行卡住了" },
    help: "A job's latest run has been in flight for over 2 hours and 3 times its median, and nothing shows that \
           its scheduler died. It may be holding up the job. A run within its job's habit is merely running.",
    gives: &[Gives::Error],
    next_step: Words {
        en: "Cancel the run, or restart the scheduler.", zh: "取消这次运行，或重启调度器。"
    },
    needs: Need::Status,
    rule: Rule::History(find),
});

fn find(scene: &Scene) -> Vec<Finding> {
    let judge = |(index, job): (usize, &Job)| {
        let last = job.runs.iter().rposition(|run| run.outcome != Outcome::Skipped).filter(|_| !job.is_retired())?;
        let (run, profile) = (&job.runs[last], scene.history.profile_of(job));
        let is_overdue =
            run.outcome == Outcome::InFlight && scene.judgements[index][last].verdict == Verdict::Interrupted;
        let restarted = || {
            profile
                .events
                .iter()
                .any(|event| event.at > run.at && matches!(event.kind, EventKind::Started | EventKind::Stopped))
        };
        let died = profile.heartbeat.as_ref().is_some_and(|(at, _)| scene.now.since(*at) > HOUR);
        if !is_overdue || died || restarted() {
            return None;
        }
        let dropped: Vec<_> =
            job.dropped_slots.iter().filter(|(at, _)| *at > run.at).map(|(_, quote)| quote.clone()).collect();
        let holding = if dropped.is_empty() {
            String::new()
        } else {
            format!(", and {} dropped for it", count(dropped.len(), "slot"))
        };
        let message = format!("In flight for {}{holding}", show_duration(scene.now.since(run.at)));
        let finding = Finding::on_history(&CHECK, Severity::Error, (index, job), run.at, None);
        let confidence = if dropped.is_empty() { Confidence::Likely } else { Confidence::Certain };
        let evidence = std::iter::once(run.status_quote()).chain(dropped.into_iter().take(2));
        Some(Finding { run: Some(RunKey { job: index, run: last }), confidence, ..finding }.saying(message, evidence))
    };
    scene.jobs().filter_map(judge).collect()
}
