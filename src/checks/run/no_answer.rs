use super::prelude::*;
use crate::history::{Defect, Kind, Role};
use crate::prose::Conclusion;

declare!(Check {
    code: "no-answer",
    title: Words { en: "No answer", zh: "没有回答" },
    help: Words {
        en: "An agent's answer is blank or a placeholder, stops at announcing its work, hands the work back, or is a \
             bare \"done\" or a scrap of a word from a job that usually reports; its transcript stops before an \
             answer; or it sent sub-agents off and never awaited them (degraded if it did other work). A transcript \
             that was lost is no evidence, a reminder may ask things, and a script may print nothing.",
        zh: "智能体的回答为空、只是占位符、只宣布了下一步、把工作推回给用户，或平时都有报告而这次只说“完成”或半个词；或\
             会话记录在回答之前就中止了；或派出子智能体后没有等待结果（若还做了其他工作，则算部分完成）。\
             会话记录丢失不算证据，提醒可以提问，脚本也可以没有输出。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    next_step: Words {
        en: "Say in the prompt that nobody can reply, and that it must do the work itself and end with the report.",
        zh: "请在提示词中说明没有人会回复，它必须自己完成工作，并以报告结尾。",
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
        _ => return never_awaited(view).or_else(|| stopped_short(view)),
    };
    Some(Hit::certain(Effect::WorkLost, message, evidence).because(Fault::Empty))
}

fn stopped_short(view: &RunView) -> Option<Hit> {
    Some(view.admission(|feature, conclusion| feature.is_no_answer() && conclusion == Conclusion::Lost)?.hit)
}

fn never_awaited(view: &RunView) -> Option<Hit> {
    let (call, transcript) = view.run.unawaited().zip(view.run.transcript.as_ref())?;
    let mut own_calls = transcript.calls.iter().filter(|call| !call.delegated && call.worked());
    let did_other_work = own_calls.any(|call| matches!(call.role.broadly(), Role::Fetch | Role::Act));
    let effect = if did_other_work { Effect::Degraded } else { Effect::WorkLost };
    let message = say!(
        en: "It sent sub-agents off, and ended without their results",
        zh: "它派出了子智能体，却没等到结果就结束了"
    );
    Some(Hit::certain(effect, message, transcript.quote(call)))
}
