use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault, Verdict};
use crate::history::{JobId, Run, Trigger, median};

declare!(Check {
    code: "cancelled-runs",
    title: Words { en: "Run after run is cancelled", zh: "运行接连被取消" },
    help: Words {
        en: "Two or more scheduled runs in a row were cancelled, in a job that used to pass. Some schedulers record a \
             run that ran out of time as cancelled. One cancelled run is not this, nor are runs that a person or an \
             event started, nor runs that were skipped because their condition was false.",
        zh: "曾经成功的任务，连续两次或更多次按计划的运行被取消。有些调度器把超时的运行记为已取消。单独一次取消、\
             由人或事件触发的运行，以及因条件不成立而跳过的运行都不算。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "If they all end after the same time, they hit a time limit: find the step that hangs, or raise the limit. \
             Otherwise see who or what cancels them.",
        zh: "若每次都在相同的时长后结束，说明触及了时限：请找出卡住的步骤，或调高时限。否则请查明是谁取消了它们。",
    },
    needs: Need::Status,
    rule: Rule::History(find),
});

const FEWEST_IN_A_ROW: usize = 2;

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (id, job) in view.jobs() {
        let mut last_good: Option<&Run> = None;
        let mut cancelled: Vec<&Run> = Vec::new();
        for (run, verdict) in view.runs(id) {
            if job.conventions.was_cancelled(run) && matches!(run.trigger, Trigger::Schedule | Trigger::Unknown) {
                cancelled.push(run);
            } else if !matches!(verdict, Verdict::Skipped | Verdict::Running) {
                findings.extend(of_a_row((id, job), last_good, &cancelled, Some(run.at)));
                cancelled.clear();
            }
            if verdict.is_good() {
                last_good = Some(run);
            }
        }
        if !job.is_retired() {
            findings.extend(of_a_row((id, job), last_good, &cancelled, None));
        }
    }
    findings
}

fn of_a_row(job: (JobId, &Job), last_good: Option<&Run>, cancelled: &[&Run], to: Option<Time>) -> Option<Finding> {
    if cancelled.len() < FEWEST_IN_A_ROW {
        return None;
    }
    let last_good = last_good?;
    let from = cancelled.first()?.at;
    let mut durations: Vec<f64> = cancelled.iter().filter_map(|run| run.duration()).collect();
    let timing = median(&mut durations).zip(last_good.duration()).map(|(lasted, good)| {
        say!(
            en: ", after about {lasted}; the last good run took {good}",
            zh: "，各持续约 {lasted}；最后一次正常运行耗时 {good}",
            lasted = Seconds(lasted),
            good = Seconds(good),
        )
    });
    let message = say!(
        en: "{runs} in a row were cancelled{timing}",
        zh: "连续 {runs}被取消{timing}",
        runs = Count::runs(cancelled.len()),
        timing,
    );
    let latest = cancelled.iter().rev().take(3).map(|run| run.error_or_status());
    let good =
        last_good.origin.note(say!(en: "the last good run, at {at}", zh: "最后一次正常运行，{at}", at = last_good.at));
    let finding = Finding {
        cause: Cause::of(&Fault::Own(Class::Config), &CHECK, job.1),
        confidence: Confidence::Likely,
        ..Finding::on_history(&CHECK, Severity::Warning, job, from, to)
    };
    Some(finding.saying(message, latest.chain([good])))
}
