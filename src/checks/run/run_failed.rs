use super::prelude::*;
use crate::checks::Remedy;
use crate::checks::Verdict;
use crate::checks::errors::{exit_code, last_line, main_line, telling_line};
use crate::history::{Kind, Setback};
use crate::say::Message;

declare!(Check {
    code: "run-failed",
    title: Words { en: "The run failed", zh: "运行失败" },
    help: Words {
        en: "The scheduler recorded a failure, in any store. No text and no end reason clears it.",
        zh: "调度器在任一处记录了失败。任何文本和会话的结束原因都不能推翻它。",
    },
    gives: &[Gives::Failed],
    needs: Need::Status,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let run = Some(view.run).filter(|_| view.recorded == Verdict::Failed)?;
    let class = match (run.setback, run.kind) {
        (Some(Setback::NotDispatched), _) => Class::Scheduler,
        (Some(Setback::Refused), _) => Class::Config,
        (_, Kind::Script) => Class::Script,
        (_, Kind::Agent) => Class::Business,
    };
    let Some(error) = run.error() else {
        let message = say!(en: "It failed, and no error was kept", zh: "运行失败，但没有留下错误信息");
        return Some(Hit::certain(Effect::Recorded, message, run.status_quote()).because(Fault::Own(class)));
    };
    let fault = match known_remedy(view) {
        Some((class, remedy)) => Fault::Known(error.text.clone(), class, remedy),
        None => Fault::Error(error.text.clone(), class),
    };
    Some(Hit::certain(Effect::Recorded, message(&error.text), error.clone()).because(fault))
}

fn known_remedy(view: &RunView) -> Option<(Class, Remedy)> {
    let is_latest = view.job.runs.last().is_some_and(|last| last.at == view.run.at);
    if let Some(until) = view.job.held_until.filter(|until| is_latest && *until > view.now) {
        return Some((Class::Business, Remedy::QuotaHold(until)));
    }
    if was_stopped_at_its_limit(view) {
        return Some((Class::Config, Remedy::RunTimeout));
    }
    match view.run.setback? {
        Setback::ModelDrifted => Some((Class::Config, Remedy::ModelDrift)),
        Setback::Stalled => Some((Class::Network, Remedy::ModelStall)),
        Setback::ToolHung => Some((Class::Script, Remedy::HungTool)),
        Setback::NotDispatched | Setback::Refused | Setback::NotLaunched => None,
    }
}

/// A scheduler that stops a run breaks off its request to the model, and may report that as the request's timeout.
fn was_stopped_at_its_limit(view: &RunView) -> bool {
    const SLACK_SECONDS: f64 = 6.0;
    let Some((took, limit)) = view.run.duration().zip(view.job.time_limit) else { return false };
    let is_a_timeout =
        view.run.error().is_some_and(|error| error.text.contains("timed out") || error.text == "timeout");
    is_a_timeout && (took - limit).abs() <= SLACK_SECONDS
}

/// A line that names no fault is not passed off as the error.
fn message(error: &str) -> Message {
    match (telling_line(error), exit_code(error), last_line(error).map(|line| excerpt(line, 240))) {
        (None, Some(code), Some(line)) => say!(
            en: "It exited with code {code} after printing: {line}",
            zh: "以退出码 {code} 结束，最后的输出是：{line}"
        ),
        (None, Some(code), None) => {
            say!(en: "It exited with code {code}, and printed nothing", zh: "以退出码 {code} 结束，没有任何输出")
        }
        _ => Message::verbatim(excerpt(main_line(error), 300)),
    }
}
