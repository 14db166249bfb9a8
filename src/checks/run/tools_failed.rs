use super::prelude::*;
use crate::checks::errors::{class_of, gist};
use crate::config::PhraseKind;
use crate::history::{CallOutcome, Role, ToolCall};
use crate::text::head;

declare!(Check {
    code: "tools-failed",
    title: Words { en: "Its tools failed", zh: "工具调用失败" },
    help: Words {
        en: "Every call that fetches or acts failed or was blocked, a sub-agent's too; or the decisive one \
             did and nothing made up for it. A call also failed if it exited 0 but its short output opens \
             with its own traceback or connection error. A retry or another route that worked is healthy, and \
             so is a monitor whose probe failed and that says so. Looking into a failure, installing \
             something, and writing, sending or committing a report do not make up for a failed fetch or \
             program.",
        zh: "所有获取数据或执行操作的调用（包括子智能体的）都失败或被拦截；或关键调用失败且没有补救。退出\
             码为 0，但简短输出以自身的堆栈跟踪或连接错误开头的调用也算失败。重试或换一种途径成功的属于正\
             常，探测失败并如实汇报的监控任务也是。排查故障、安装依赖，以及撰写、发送或提交报告，都不能弥\
             补失败的获取或程序。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    next_step: Words {
        en: "Mend the call that failed; if its error is normal, add it to `expected_tool_errors`.",
        zh: "修复失败的调用；若该错误属正常，把它加入 `expected_tool_errors`。",
    },
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let (failure, transcript) = (view.tool_failure()?, view.run.transcript.as_ref()?);
    if view.prose().flag().is_none() && reports_what_it_probed(view, failure.call) {
        return None;
    }
    let was_fed = view.run.prelude().is_some_and(|prelude| prelude.fed);
    let has_nothing_to_show = view.run.silence.is_some() || failure.call.role.broadly() == Role::Fetch;
    let is_lost =
        (!was_fed && (failure.is_total || (failure.nothing_gained && has_nothing_to_show))) || view.prose().is_lost();
    let error = failure.call.error.as_deref().unwrap_or_default();
    let lead = match (failure.is_total, failure.failures) {
        (true, failures @ 2..) => {
            say!(en: "All {failures} working calls failed", zh: "{failures} 次实质性调用全部失败")
        }
        (true, _) => say!(en: "Its only working call failed", zh: "唯一的实质性调用失败"),
        (false, _) => say!(en: "A call failed and nothing made up for it", zh: "一次调用失败且没有补救"),
    };
    let whose = failure.call.delegated.then_some(Words { en: " (a sub-agent's)", zh: "（来自子智能体）" });
    let (label, line) = (failure.call.label(), excerpt(gist(error), 160));
    let message = say!(en: "{lead}{whose}: {label} → {line}", zh: "{lead}{whose}：{label} → {line}", lead, whose);
    let others = transcript.calls.iter().filter(|call| view.is_a_fault(call) && call.row != failure.call.row).take(3);
    let effect = if is_lost { Effect::WorkLost } else { Effect::Degraded };
    let hit =
        Hit::certain(effect, message, transcript.quote(failure.call)).and(others.map(|call| transcript.quote(call)));
    Some(hit.because(Fault::Error(error.to_owned(), Class::Business)))
}

/// A probe that fails has given its answer, provided that the probe itself could run and the agent passes the news on.
fn reports_what_it_probed(view: &RunView, call: &ToolCall) -> bool {
    let Some(text) = view.run.text().filter(|_| view.run.silence.is_none()) else { return false };
    let error = call.error.as_deref().unwrap_or_default();
    let says_it_is_down = || view.phrases.holds(PhraseKind::Outage, head(text, 600));
    let is_a_monitor = || view.is_a_watcher || view.prompt_suggests(&[PhraseKind::Watcher, PhraseKind::Outage]);
    let is_broken =
        || view.phrases.holds_any(&[PhraseKind::Trouble, PhraseKind::Failure, PhraseKind::Inability], error);
    match class_of(error) {
        Some(Class::Network) => (view.phrases.is_an_alert(view.run) || says_it_is_down()) && is_a_monitor(),
        Some(_) => false,
        None if error.contains("Traceback") || call.outcome != CallOutcome::Failed => false,
        // A check script that exits non-zero to say that it found something.
        None => (says_it_is_down() && is_a_monitor()) || (view.phrases.is_an_alert(view.run) && !is_broken()),
    }
}
