use super::prelude::*;
use crate::checks::{Confidence, Remedy};
use crate::history::Defect;
use crate::prose::{Conclusion, Feature};

declare!(Check {
    code: "error-as-answer",
    title: Words { en: "An error was sent as the answer", zh: "把错误信息当成了回答" },
    help: Words {
        en: "The answer is the runtime's or a provider's own notice, a failure marker that the scheduler did not \
             honour, or a tool call or commands written out as text. A report that quotes one of these is not, nor \
             is a report on usage, or a job whose product is code.",
        zh: "回答是运行时或模型服务自身的提示、调度器未处理的失败标记，或写成文字的工具调用、命令。只是\
             引用这些内容的报告、用量报告，以及本就产出代码的任务不算。",
    },
    gives: &[Gives::SilentSuccess],
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref()?;
    let its_error = || Fault::Error(view.job.conventions.without_failure_markers(&response.text), Class::Model);
    if response.defect == Some(Defect::RuntimeError) {
        let text = excerpt(&response.text, 160);
        let message = say!(en: "The answer is a failure text: {text}", zh: "回答是一段失败提示：{text}");
        let evidence = response.origin.quote(excerpt(&response.text, 400));
        return Some(Hit::certain(Effect::WorkLost, message, evidence).because(its_error()));
    }
    let admission =
        view.admission(|feature, conclusion| feature.is_foreign_text() && conclusion == Conclusion::Lost)?;
    let hit = admission.hit;
    Some(match admission.feature {
        Feature::ProviderNotice => hit.because(its_error()),
        Feature::CallAsText => Hit { confidence: Confidence::Certain, ..hit }.or_else_advise(Remedy::CallsAsText),
        _ => hit.or_else_advise(Remedy::CallsAsText),
    })
}
