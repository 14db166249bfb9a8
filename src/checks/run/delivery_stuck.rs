use super::prelude::*;
use crate::history::Delivery;
use crate::say::Seconds;
use crate::time::HOUR;

declare!(Check {
    code: "delivery-stuck",
    title: Words { en: "The message is stuck in the queue", zh: "消息卡在队列中" },
    help: Words {
        en: "A message has been queued for over an hour with no record that it was sent.",
        zh: "消息排队超过一小时，且没有已发出的记录。",
    },
    gives: &[Gives::Undelivered],
    next_step: Words {
        en: "Check that the gateway is running and connected to the platform.",
        zh: "确认网关在运行且已连接到消息平台。",
    },
    needs: Need::Delivery,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let proof = view.run.delivery_proof().filter(|_| view.run.delivery == Delivery::Queued)?;
    let waited = view.now.since(view.run.last_seen());
    let message =
        say!(en: "The message has been queued for {waited}", zh: "消息已排队 {waited}", waited = Seconds(waited));
    (waited > HOUR)
        .then(|| Hit::certain(Effect::MessageLost, message, proof.clone()).because(Fault::Shared(Class::Delivery)))
}
