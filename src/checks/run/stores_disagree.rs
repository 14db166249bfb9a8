use super::prelude::*;
use crate::history::Evidence;
use crate::say::Message;

declare!(Check {
    code: "stores-disagree",
    title: Words { en: "Two stores contradict each other", zh: "两处记录互相矛盾" },
    help: Words {
        en: "Two stores say opposite things about one run, such as a run booked as interrupted whose report \
             was delivered. A store that merely lacks the run contradicts nothing.",
        zh: "两处记录对同一次运行的说法相反，例如记为中断，报告却已送达。某处只是缺少这次运行，不算矛盾。",
    },
    gives: &[Gives::Note],
    next_step: Words {
        en: "Trust the verdict's evidence over the scheduler's status for this run.",
        zh: "这次运行请以判定所引的证据为准，而不是调度器的状态。",
    },
    needs: Need::Status,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let [one, other] = *view.run.details.contradiction.clone()?;
    let says = |record: &Evidence| {
        let file = record.origin.file.clone();
        say!(en: "{file} says “{text}”", zh: "{file} 记为“{text}”", text = record.text.excerpt(80))
    };
    let message = Message::join(vec![says(&one), says(&other)], Words::SEMICOLON);
    Some(Hit::certain(Effect::Note, message, one).and([other]))
}
