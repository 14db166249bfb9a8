use super::prelude::*;
use crate::checks::errors::signature::statuses;
use crate::checks::errors::{class_of, is_connection_failure};
use crate::history::Kind;
use crate::prose::Conclusion;

declare!(Check {
    code: "admitted-failure",
    title: Words { en: "It says that the task was not done", zh: "自述未能完成任务" },
    help: Words {
        en: "The agent or the script says that the task, or the step that was its point, was not done, also above a \
             silence marker; every item failed; or the learned score is very high. Not: reports on other systems, \
             negations, repairs, possibilities, quotations, table marks, and a setback with the full report \
             under it.",
        zh: "智能体或脚本自述未完成任务或其关键步骤（写在静默标记之前的也算），或所有条目都失败了，\
             或学习得到的评分很高。不包括：对其他系统的报告、否定句、已修复的问题、假设、引文、表格中的符号，\
             以及遇到波折后仍给出完整报告的情况。",
    },
    gives: &[Gives::SilentSuccess],
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    in_its_result(view).or_else(|| in_its_answer(view))
}

fn in_its_result(view: &RunView) -> Option<Hit> {
    let blocker = view.run.details.blocker.as_deref()?;
    let reason = excerpt(&blocker.text, 200);
    let message = say!(en: "It gave its result as blocked: {reason}", zh: "它自报受阻：{reason}");
    let fault = Fault::Own(class_of(&blocker.text).unwrap_or(Class::Business));
    Some(Hit::certain(Effect::WorkLost, message, blocker.clone()).because(fault))
}

fn in_its_answer(view: &RunView) -> Option<Hit> {
    let admission = view.admission(|feature, conclusion| feature.is_admitted() && conclusion == Conclusion::Lost)?;
    // An agent words one fault anew each time, so its words tie runs together only by their class.
    let fault = if is_connection_failure(&admission.context) {
        Fault::Error("connection failed".to_owned(), Class::Network)
    } else {
        Fault::Own(recorded_class(view, &admission.context).unwrap_or(Class::Business))
    };
    Some(admission.hit.because(fault))
}

/// An agent's reason may be a guess. A tool's error counts, as do a script's words and a status that the agent quotes.
fn recorded_class(view: &RunView, said: &str) -> Option<Class> {
    if let Some(call) = view.run.calls().iter().rfind(|call| call.failed()) {
        return class_of(call.error.as_deref()?);
    }
    let quotes_a_status = statuses(&said.to_lowercase()).next().is_some();
    if view.run.kind == Kind::Script || quotes_a_status { class_of(said) } else { None }
}
