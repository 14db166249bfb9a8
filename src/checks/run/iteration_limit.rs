use super::prelude::*;

declare!(Check {
    code: "iteration-limit",
    title: Words { en: "The agent ran out of turns", zh: "轮次用尽" },
    help: Words {
        en: "The turn budget ran out, and the answer is a summary of how far the agent got. A long run that \
             ends by itself is healthy.",
        zh: "轮次预算用尽，回答只是智能体对进度的总结。运行虽久但自行结束的属于正常。",
    },
    gives: &[Gives::Degraded],
    next_step: Words { en: "Split the job, or raise its turn limit.", zh: "拆分任务，或提高轮次上限。" },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let notice = *view.run.details.turn_limit.clone()?;
    let message =
        say!(en: "It was stopped at its turn limit, before it had finished", zh: "尚未完成就因达到轮次上限而被终止");
    Some(Hit::certain(Effect::Degraded, message, notice).because(Fault::Own(Class::Context)))
}
