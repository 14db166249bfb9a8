use super::prelude::*;
use crate::checks::prose::Extent;

declare!(Check {
    code: "partial-work",
    title: Words { en: "The agent says a part is missing", zh: "智能体自述部分未完成" },
    help: Words {
        en: "The agent says that a part of the task failed, or that it used old data because something \
             failed. A part that it then got another way does not count.",
        zh: "智能体自述部分任务失败，或因故障而使用了旧数据。随后另行取得的部分不算。",
    },
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "See whether the missing part matters, and mend its source.",
        zh: "确认缺失的部分是否重要，并修复其来源。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let admission = view.prose().admission.as_ref().filter(|admission| admission.extent == Extent::Part)?;
    let evidence = view.run.response.as_ref()?.origin.quote(&*admission.context);
    let message = say!(en: "It says: {sentence}", zh: "它自述：{sentence}", sentence = admission.sentence.clone());
    Some(Hit::likely(Effect::Degraded, message, evidence).because(Fault::Own(Class::Business)))
}
