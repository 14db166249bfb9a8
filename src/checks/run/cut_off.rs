use super::prelude::*;
use crate::history::Defect;

declare!(Check {
    code: "cut-off",
    title: Words { en: "The answer was cut off", zh: "回答被截断" },
    help: "The model's output limit or a broken stream ended the answer. One that was continued to its end is healthy.",
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Ask for a shorter report, or raise the output limit.",
        zh: "要求更短的报告，或提高输出上限。",
    },
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref()?;
    let place = match response.defect? {
        Defect::CutOff => "at the output limit",
        Defect::BrokenOff => "where its stream broke",
        _ => return None,
    };
    let ending = format!("…{}", excerpt(crate::text::tail(&response.text, 120), 120));
    let hit =
        Hit::certain(Effect::Degraded, format!("The answer stops {place}: {ending}"), response.origin.quote(ending));
    Some(hit.because(Fault::Own(Class::Context)))
}
