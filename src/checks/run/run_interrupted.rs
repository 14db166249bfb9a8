use super::prelude::*;
use crate::checks::errors::main_line;
use crate::checks::{Remedy, Verdict};
use crate::history::Outcome;

declare!(Check {
    code: "run-interrupted",
    title: Words { en: "The run was interrupted", zh: "运行被中断" },
    help: Words {
        en: "Its owner died or shut down, or it has been in flight for over 2 hours and 3 times the job's \
             median. A run whose report provably arrived is judged as a success instead.",
        zh: "所属进程崩溃或关闭，或运行已超过 2 小时且超过该任务中位耗时的 3 倍。若能证实报告已送达，则按\
             成功判定。",
    },
    gives: &[Gives::Interrupted],
    needs: Need::Status,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let run = Some(view.run).filter(|_| view.recorded == Verdict::Interrupted)?;
    let hit = if run.outcome == Outcome::InFlight {
        let message = say!(en: "It started and never recorded an end", zh: "已开始，但一直没有结束记录");
        Hit::likely(Effect::Recorded, message, run.error_or_status())
    } else {
        let message = match run.error().map(|error| excerpt(main_line(&error.text), 160)) {
            Some(error) => {
                say!(en: "Its process stopped before it finished: {error}", zh: "尚未结束，所属进程就已停止：{error}")
            }
            None => say!(en: "Its process stopped before it finished", zh: "尚未结束，所属进程就已停止"),
        };
        Hit::certain(Effect::Recorded, message, run.error_or_status())
    };
    Some(hit.because(Fault::Shared(Class::Scheduler)).or_else_advise(Remedy::Interrupted))
}
