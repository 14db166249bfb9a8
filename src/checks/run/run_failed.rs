use super::prelude::*;
use crate::checks::Verdict;
use crate::checks::signature::gist;
use crate::history::{Kind, Setback};
use crate::say::Message;

declare!(Check {
    code: "run-failed",
    title: Words { en: "The run failed", zh: "运行失败" },
    help: Words {
        en: "The scheduler recorded a failure, in any store. No text and no end reason clears it.",
        zh: "调度器在任一处记录了失败。任何文本和会话的结束原因都不能推翻它。",
    },
    gives: &[Gives::Failed],
    next_step: Words {
        en: "Mend what the error names, then run the job again.",
        zh: "修复错误所指的问题，然后重新运行。"
    },
    needs: Need::Status,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let run = Some(view.run).filter(|_| view.recorded == Verdict::Failed)?;
    let class = match (run.setback, run.kind) {
        (Some(Setback::NotDispatched), _) => Class::Scheduler,
        (Some(Setback::Refused), _) => Class::Config,
        (_, Kind::Script) => Class::Script,
        (_, Kind::Agent) => Class::Business,
    };
    Some(match &run.error {
        Some(error) => {
            let hit =
                Hit::certain(Effect::Recorded, Message::verbatim(excerpt(gist(&error.text), 300)), (**error).clone());
            hit.because(Fault::Error(error.text.clone(), class))
        }
        None => Hit::certain(
            Effect::Recorded,
            say!(en: "It failed, and no error was kept", zh: "运行失败，但没有留下错误信息"),
            run.status_quote(),
        )
        .because(Fault::Own(class)),
    })
}
