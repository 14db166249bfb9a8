use super::prelude::*;
use crate::history::Defect;

declare!(Check {
    code: "error-as-answer",
    title: Words { en: "An error was sent as the answer", zh: "把错误信息当成了回答" },
    help: "The answer is the runtime's own failure text, a `[CRON_FAILURE]` that the scheduler did not honour, or \
           raw tool-call markup. A report that quotes one of these is not.",
    gives: &[Gives::SilentSuccess],
    next_step: Words {
        en: "Mend what the text names; for markup, use a model whose tool calls the provider parses.",
        zh: "修复文本所指的问题；若是工具调用标记，请换用能被正确解析的模型。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref()?;
    let (what, fault) = match response.defect? {
        Defect::RuntimeError => {
            ("a failure text", Fault::Error(response.text.replace("[CRON_FAILURE]", ""), Class::Model))
        }
        Defect::ToolMarkup => ("a tool call that was never made", Fault::Own(Class::Model)),
        _ => return None,
    };
    let message = format!("The answer is {what}: {}", excerpt(&response.text, 160));
    Some(Hit::certain(Effect::WorkLost, message, response.origin.quote(excerpt(&response.text, 400))).because(fault))
}
