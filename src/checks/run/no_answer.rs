use super::prelude::*;
use crate::checks::PhraseKind;
use crate::history::{Defect, Kind};

declare!(Check {
    code: "no-answer",
    title: Words { en: "No answer", zh: "没有回答" },
    help: Words {
        en: "An agent's answer is blank or a placeholder, only announces its next step, or its transcript \
             stops before one. A transcript that was lost is no evidence, and a script may print nothing.",
        zh: "智能体的回答为空、只是占位符、只宣布了下一步，或会话记录在回答之前就中止了。会话记录丢失不算\
             证据，脚本也可以没有输出。",
    },
    gives: &[Gives::SilentSuccess],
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
            let evidence = if response.text.is_empty() {
                response.origin.note(say!(en: "(blank)", zh: "（空白）"))
            } else {
                response.origin.quote(excerpt(&response.text, 80)).into()
            };
            (say!(en: "The answer is blank or a placeholder", zh: "回答为空或只是占位符"), evidence)
        }
        (None, Some(transcript)) if run.silence.is_none() => (
            say!(en: "The transcript stops before an answer", zh: "会话记录在回答之前就中止了"),
            transcript
                .origin(transcript.last_row)
                .note(say!(en: "the last message is not an answer", zh: "最后一条消息不是回答")),
        ),
        (Some(response), _) if run.silence.is_none() && only_announces(view, &response.text) => {
            let evidence = response.origin.quote(excerpt(&response.text, 240));
            return Some(Hit::likely(
                Effect::WorkLost,
                say!(
                    en: "The answer only announces a step that was never taken",
                    zh: "回答只宣布了下一步，却没有去做"
                ),
                evidence,
            ));
        }
        _ => return None,
    };
    Some(Hit::certain(Effect::WorkLost, message, evidence).because(Fault::Empty))
}

/// "Let me fetch the page:" and nothing more.
fn only_announces(view: &RunView, text: &str) -> bool {
    const LONGEST_ANNOUNCEMENT: usize = 600;
    let is_left_hanging = text.len() <= LONGEST_ANNOUNCEMENT && text.ends_with([':', '：']);
    is_left_hanging && text.lines().next_back().is_some_and(|line| view.phrases.holds(PhraseKind::Intent, line))
}
