use super::prelude::*;
use crate::checks::PhraseKind;
use crate::checks::prose::Extent;
use crate::checks::signature::{class_of, gist};
use crate::history::{CallOutcome, Role, ToolCall};
use crate::text::{count, head};

declare!(Check {
    code: "tools-failed",
    title: Words { en: "Its tools failed", zh: "工具调用失败" },
    help: "Every call that fetches or acts failed or was blocked, a sub-agent's too; or the decisive one did and \
           nothing made up for it. A call also failed if it exited 0 but its short output opens with its own \
           traceback or connection error. A retry or another route that worked is healthy, and so is a monitor \
           whose probe failed and that says so. Looking into a failure, installing something, and writing, \
           sending or committing a report do not make up for a failed fetch or program.",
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
    let admission = view.prose().admission.as_ref();
    if admission.is_none() && reports_what_it_probed(view, failure.call) {
        return None;
    }
    let was_fed = view.run.prelude.as_ref().is_some_and(|prelude| prelude.fed);
    let has_nothing_to_show = view.run.silence.is_some() || failure.call.role.broadly() == Role::Fetch;
    let is_lost = (!was_fed && (failure.is_total || (failure.nothing_gained && has_nothing_to_show)))
        || admission.is_some_and(|admission| admission.extent == Extent::Whole);
    let error = failure.call.error.as_deref().unwrap_or_default();
    let lead = match failure.failures {
        failures if failure.is_total && failures > 1 => format!("All {} failed", count(failures, "working call")),
        _ if failure.is_total => "Its only working call failed".to_owned(),
        _ => "A call failed and nothing made up for it".to_owned(),
    };
    let whose = if failure.call.delegated { " (a sub-agent's)" } else { "" };
    let message = format!("{lead}{whose}: {} → {}", failure.call.label(), excerpt(gist(error), 160));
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
    let is_a_monitor = || {
        view.phrases.is_a_watcher(view.job)
            || view.phrases.holds_any(&[PhraseKind::Watcher, PhraseKind::Outage], &view.job.prompt)
    };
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
