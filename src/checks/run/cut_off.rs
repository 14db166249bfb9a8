use super::prelude::*;
use crate::history::Defect;

declare!(Check {
    code: "cut-off",
    title: Words { en: "The answer was cut off", zh: "回答被截断" },
    help: "The model's output limit ended the answer. An answer that was continued to its end is healthy.",
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Ask for a shorter report, or raise the output limit.",
        zh: "要求更短的报告，或提高输出上限。",
    },
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref().filter(|response| response.defect == Some(Defect::CutOff))?;
    let ending = format!("…{}", excerpt(crate::text::tail(&response.text, 120), 120));
    let hit = Hit::certain(
        Effect::Degraded,
        format!("The answer stops at the output limit: {ending}"),
        response.origin.quote(ending),
    );
    Some(hit.because(Fault::Own(Class::Context)))
}
