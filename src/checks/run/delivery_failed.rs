use super::prelude::*;
use crate::history::Delivery;

declare!(Check {
    code: "delivery-failed",
    title: Words { en: "The message was not delivered", zh: "消息未送达" },
    help: Words {
        en: "Any store shows a failed send, of a report or of a failure notice (degraded if only an \
             attachment was lost). An adapter's trouble before a send that then worked is not one.",
        zh: "任一记录显示报告或失败通知发送失败（只丢了附件的算存疑）。\
             适配器先出错、随后发送成功的不算。",
    },
    gives: &[Gives::Undelivered, Gives::Degraded],
    next_step: Words {
        en: "Check the target and the bot's access; `why --full` shows the text.",
        zh: "检查消息目标和机器人权限；可用 `why --full` 查看内容。"
    },
    needs: Need::Delivery,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    lost_message(view).or_else(|| lost_attachment(view))
}

fn lost_attachment(view: &RunView) -> Option<Hit> {
    let proof = view.run.details.lost_attachment.as_deref()?;
    let error = excerpt(&proof.text, 240);
    let message = say!(en: "An attachment was not sent: {error}", zh: "附件没有发出：{error}");
    let hit = Hit::certain(Effect::Degraded, message, proof.clone());
    Some(hit.because(Fault::Error(proof.text.clone(), Class::Delivery)))
}

fn lost_message(view: &RunView) -> Option<Hit> {
    let proof = view.run.delivery_proof().filter(|_| view.run.delivery == Delivery::Failed)?;
    let error = excerpt(&proof.text, 240);
    let message = say!(en: "The send failed: {error}", zh: "发送失败：{error}");
    let hit = Hit::certain(Effect::MessageLost, message, proof.clone());
    Some(hit.because(Fault::Error(proof.text.clone(), Class::Delivery)))
}
