use super::prelude::*;
use crate::checks::prose::Extent;
use crate::checks::signature::{class_of, is_connection_failure};

declare!(Check {
    code: "admitted-failure",
    title: Words { en: "The agent says it could not do the task", zh: "智能体自述未能完成任务" },
    help: Words {
        en: "The agent says that it could not do the task, also above a `[SILENT]`. Not: reports on other \
             systems, negations, repairs, possibilities, quotations and table marks.",
        zh: "智能体自述未能完成任务，写在 `[SILENT]` 之前的也算。不包括：对其他系统的报告、否定句、已修复\
             的问题、假设、引文和表格中的符号。",
    },
    gives: &[Gives::SilentSuccess],
    next_step: Words {
        en: "Give the job what it says it lacked; if the phrase is harmless, add it to `expected`.",
        zh: "补上它所说缺少的东西；若该说法无害，把它加入 `expected`。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let admission = view.prose().admission.as_ref().filter(|admission| admission.extent == Extent::Whole)?;
    // An agent words one fault anew each time, so its words tie runs together only by their class.
    let fault = if is_connection_failure(&admission.context) {
        Fault::Error("connection failed".to_owned(), Class::Network)
    } else {
        Fault::Own(class_of(&admission.context).unwrap_or(Class::Business))
    };
    let evidence = view.run.response.as_ref()?.origin.quote(&*admission.context);
    let message = say!(en: "It says: {sentence}", zh: "它自述：{sentence}", sentence = admission.sentence.clone());
    Some(Hit::likely(Effect::WorkLost, message, evidence).because(fault))
}
