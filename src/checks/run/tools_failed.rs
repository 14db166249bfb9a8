use super::prelude::*;
use crate::checks::Confidence;
use crate::checks::calls::ToolFailure;
use crate::checks::errors::{class_of, gist};
use crate::config::PhraseKind;
use crate::history::{CallOutcome, Role, ToolCall};
use crate::say::Message;
use crate::text::head;

declare!(Check {
    code: "tools-failed",
    title: Words { en: "Its tools failed", zh: "工具调用失败" },
    help: Words {
        en: "Every call that fetches or acts failed or was blocked, a sub-agent's too; or the decisive one \
             did and nothing made up for it. A call also failed if it exited 0 but its short output opens \
             with its own traceback, connection error or HTTP error, or if sub-agents were to look something \
             up and had no tool that worked. A retry or another route that worked is healthy, and so are a \
             failed call that the job did not need, and a monitor whose probe failed and that says so. \
             Looking into a failure, installing something, and writing, sending or committing a report do \
             not make up for a failed fetch or program.",
        zh: "所有获取数据或执行操作的调用（包括子智能体的）都失败或被拦截；或关键调用失败且没有补救。退出\
             码为 0，但简短输出以自身的堆栈跟踪、连接错误或 HTTP 错误开头的调用也算失败；受命查找信息却没有\
             任何可用工具的子智能体同样如此。重试或换一种途径成功的属于正常，任务并不需要的调用失败、探测失\
             败并如实汇报的监控任务也是。排查故障、安装依赖，以及撰写、发送或提交报告，都不能弥补失败的获取\
             或程序。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let failure = view.tool_failure()?;
    let transcript = view.run.transcript.as_ref()?;
    let call = failure.call;
    if view.prose().flag().is_none() && reports_what_it_probed(view, call) {
        return None;
    }
    let effect = if is_lost(view, &failure) { Effect::WorkLost } else { Effect::Degraded };
    // Where other work was done, no record proves that the job needed this call.
    let is_proven = effect == Effect::WorkLost && call.failed();
    let confidence = if is_proven { Confidence::Certain } else { Confidence::Likely };
    let others = transcript.calls.iter().filter(|other| view.is_a_fault(other) && other.row != call.row).take(3);
    let hit = Hit { confidence, ..Hit::certain(effect, message(&failure), transcript.quote(call)) };
    let fault = match call.outcome {
        CallOutcome::NoToolWorked => Fault::Own(Class::Config),
        _ => Fault::Error(call.error.as_deref().unwrap_or_default().to_owned(), Class::Business),
    };
    Some(hit.and(others.map(|other| transcript.quote(other))).because(fault))
}

fn is_lost(view: &RunView, failure: &ToolFailure) -> bool {
    if view.prose().is_lost() {
        return true;
    }
    if view.run.prelude().is_some_and(|prelude| prelude.fed) {
        return false;
    }
    let has_nothing_to_show = view.run.silence.is_some() || failure.call.role.broadly() == Role::Fetch;
    failure.is_total || (failure.nothing_gained && has_nothing_to_show)
}

fn message(failure: &ToolFailure) -> Message {
    let label = failure.call.label();
    if failure.call.outcome == CallOutcome::NoToolWorked {
        return say!(
            en: "Its sub-agents were to look something up, and answered with no tool that worked: {label}",
            zh: "子智能体受命查找信息，却没有成功调用任何工具就作答：{label}",
        );
    }
    let lead = match (failure.is_total, failure.failures) {
        (true, failures @ 2..) => {
            say!(en: "All {failures} working calls failed", zh: "{failures} 次实质性调用全部失败")
        }
        (true, _) => say!(en: "Its only working call failed", zh: "唯一的实质性调用失败"),
        (false, _) => say!(en: "A call failed and nothing made up for it", zh: "一次调用失败且没有补救"),
    };
    let whose = failure.call.delegated.then_some(Words { en: " (a sub-agent's)", zh: "（来自子智能体）" });
    let line = excerpt(gist(failure.call.error.as_deref().unwrap_or_default()), 160);
    say!(en: "{lead}{whose}: {label} → {line}", zh: "{lead}{whose}：{label} → {line}", lead, whose)
}

/// A probe that fails has given its answer, provided that the probe itself could run and the agent passes the news on.
fn reports_what_it_probed(view: &RunView, call: &ToolCall) -> bool {
    if view.run.silence.is_some() {
        return false;
    }
    let Some(text) = view.run.text() else { return false };
    let error = call.error.as_deref().unwrap_or_default();
    let says_it_is_down = view.phrases.holds(PhraseKind::Outage, head(text, 600));
    let is_an_alert = view.phrases.is_an_alert(view.run);
    let is_a_monitor = view.is_a_watcher || view.prompt_suggests(&[PhraseKind::Watcher, PhraseKind::Outage]);
    if is_a_monitor && server_error_in(error).is_some_and(|status| says_it_is_down || text.contains(status)) {
        return true;
    }
    match class_of(error) {
        Some(Class::Network) => is_a_monitor && (is_an_alert || says_it_is_down),
        Some(_) => false,
        None if error.contains("Traceback") || call.outcome != CallOutcome::Failed => false,
        // A check script that exits non-zero to say that it found something.
        None => {
            let of_a_broken_script = [PhraseKind::Trouble, PhraseKind::Failure, PhraseKind::Inability];
            (is_a_monitor && says_it_is_down) || (is_an_alert && !view.phrases.holds_any(&of_a_broken_script, error))
        }
    }
}

/// The status by which a watched server says that it is unwell. A 4xx is the fault of whoever asked.
fn server_error_in(error: &str) -> Option<&str> {
    let mut words = head(error, 200).split(|c: char| !c.is_ascii_alphanumeric());
    words.find(|word| matches!(*word, "500" | "502" | "503" | "504"))
}
