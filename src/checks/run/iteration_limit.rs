use super::prelude::*;

declare!(Check {
    code: "iteration-limit",
    title: Words { en: "The agent ran out of turns", zh: "轮次用尽" },
    help: "The turn budget ran out, and the answer is a summary of how far the agent got. A long run that ends by \
           itself is healthy.",
    gives: &[Gives::Degraded],
    next_step: Words { en: "Split the job, or raise its turn limit.", zh: "拆分任务，或提高轮次上限。" },
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let notice = view.run.turn_limit.as_deref()?.clone();
    Some(
        Hit::certain(Effect::Degraded, "It was stopped at its turn limit, before it had finished", notice)
            .because(Fault::Own(Class::Context)),
    )
}
