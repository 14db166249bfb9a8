use super::prelude::*;
use crate::history::Defect;

declare!(Check {
    code: "error-as-answer",
    title: Words { en: "An error was sent as the answer", zh: "把错误信息当成了回答" },
    help: Words {
        en: "The answer is the runtime's own failure text, a `[CRON_FAILURE]` that the scheduler did not \
             honour, or raw tool-call markup. A report that quotes one of these is not.",
        zh: "回答是运行时自身的失败提示、调度器未处理的 `[CRON_FAILURE]`，或原样输出的工具调用标记。只是\
             引用这些内容的报告不算。",
    },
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
        Defect::RuntimeError => (
            say!(en: "a failure text", zh: "一段失败提示"),
            Fault::Error(response.text.replace("[CRON_FAILURE]", ""), Class::Model),
        ),
        Defect::ToolMarkup => {
            (say!(en: "a tool call that was never made", zh: "一次并未执行的工具调用"), Fault::Own(Class::Model))
        }
        _ => return None,
    };
    let message = say!(
        en: "The answer is {what}: {text}",
        zh: "回答是{what}：{text}",
        what,
        text = excerpt(&response.text, 160)
    );
    Some(Hit::certain(Effect::WorkLost, message, response.origin.quote(excerpt(&response.text, 400))).because(fault))
}
