use super::prelude::*;
use crate::history::Delivery;

declare!(Check {
    code: "delivery-failed",
    title: Words { en: "The message was not delivered", zh: "消息未送达" },
    help: "Any store shows a failed send, of a report or of a failure notice (degraded if only an attachment \
           was lost). An adapter's trouble before a send that then worked is not one.",
    gives: &[Gives::Undelivered, Gives::Degraded],
    next_step: Words {
        en: "Check the target and the bot's access; the text is in the output file.",
        zh: "检查消息目标和机器人权限；内容仍在输出文件中。"
    },
    needs: Need::Delivery,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    lost_message(view).or_else(|| lost_attachment(view))
}

fn lost_attachment(view: &RunView) -> Option<Hit> {
    let proof = view.run.lost_attachment.as_deref()?;
    let message = format!("An attachment was not sent: {}", excerpt(&proof.text, 240));
    let hit = Hit::certain(Effect::Degraded, message, proof.clone());
    Some(hit.because(Fault::Error(proof.text.clone(), Class::Delivery)))
}

fn lost_message(view: &RunView) -> Option<Hit> {
    let proof = view.run.delivery_proof.as_deref().filter(|_| view.run.delivery == Delivery::Failed)?;
    let hit =
        Hit::certain(Effect::MessageLost, format!("The send failed: {}", excerpt(&proof.text, 240)), proof.clone());
    Some(hit.because(Fault::Error(proof.text.clone(), Class::Delivery)))
}
