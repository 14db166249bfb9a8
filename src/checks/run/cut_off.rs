use super::prelude::*;
use crate::history::Defect;

declare!(Check {
    code: "cut-off",
    title: Words { en: "The answer was cut off", zh: "回答被截断" },
    help: Words {
        en: "The model's output limit or a broken stream ended the answer. One that was continued to its end \
             is healthy.",
        zh: "回答因模型的输出上限或传输中断而中止。续写完整的回答属于正常。",
    },
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Ask for a shorter report, or raise the output limit.",
        zh: "要求更短的报告，或提高输出上限。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref()?;
    let place = match response.defect? {
        Defect::CutOff => Words { en: "at the output limit", zh: "因达到输出上限" },
        Defect::BrokenOff => Words { en: "where its stream broke", zh: "因传输中断" },
        _ => return None,
    };
    let ending = format!("…{}", excerpt(crate::text::tail(&response.text, 120), 120));
    let evidence = response.origin.quote(&ending);
    let message = say!(en: "The answer stops {place}: {ending}", zh: "回答{place}而中止：{ending}", place);
    let hit = Hit::certain(Effect::Degraded, message, evidence);
    Some(hit.because(Fault::Own(Class::Context)))
}
