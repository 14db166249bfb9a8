use super::prelude::*;

declare!(Check {
    code: "stores-disagree",
    title: Words { en: "Two stores contradict each other", zh: "两处记录互相矛盾" },
    help: "Two stores say opposite things about one run, such as a run booked as interrupted whose report was \
           delivered. A store that merely lacks the run contradicts nothing.",
    gives: &[Gives::Note],
    next_step: Words {
        en: "Trust the verdict's evidence over the scheduler's status for this run.",
        zh: "这次运行请以判定所引的证据为准，而不是调度器的状态。",
    },
    needs: Need::Status,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let [one, other] = view.run.contradiction.as_deref()?.clone();
    let says = |quote: &crate::history::Quote| format!("{} says “{}”", quote.origin.file, excerpt(&quote.text, 80));
    Some(Hit::certain(Effect::Note, format!("{}; {}", says(&one), says(&other)), one).and([other]))
}
