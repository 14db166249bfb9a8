use super::prelude::*;
use crate::history::{Defect, Kind};

declare!(Check {
    code: "no-answer",
    title: Words { en: "No answer", zh: "没有回答" },
    help: "An agent's answer is blank or a placeholder, or its transcript stops before one. \
           A transcript that was lost is no evidence, and a script may print nothing.",
    weight: "silent_success",
    next_step: Words {
        en: "Look for a provider error in the log; try another model.",
        zh: "在日志中查找模型服务的错误，或更换模型。"
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let run = Some(view.run).filter(|run| run.kind == Kind::Agent)?;
    let (message, evidence) = match (&run.response, &run.transcript) {
        (Some(response), _) if response.defect == Some(Defect::Placeholder) => {
            let text = if response.text.is_empty() { "(blank)" } else { &response.text };
            ("The answer is blank or a placeholder", response.origin.quote(excerpt(text, 80)))
        }
        (None, Some(transcript)) if run.silence.is_none() => (
            "The transcript stops before an answer",
            transcript.origin(transcript.last_row).quote("the last message is not an answer"),
        ),
        _ => return None,
    };
    Some(Hit::certain(Effect::WorkLost, message, evidence).because(Fault::Empty))
}
