use super::prelude::*;
use crate::checks::Confidence;
use crate::checks::Remedy;
use crate::history::{Delivery, Unsent};

declare!(Check {
    code: "delivery-failed",
    title: Words { en: "The message was not delivered", zh: "消息未送达" },
    help: Words {
        en: "Any store shows a failed send, of a report or of a failure notice (degraded if only an \
             attachment was lost), or a report that the scheduler took up for sending and did not send. An \
             adapter's trouble before a send that then worked is not one. A monitor's lost change stays open \
             through the ticks that see no further change.",
        zh: "任一记录显示报告或失败通知发送失败（只丢了附件的算存疑），或调度器接手了报告却没有发出。\
             适配器先出错、随后发送成功的不算。监控任务丢失的变化，不会因随后没有新变化的轮询而算作恢复。",
    },
    gives: &[Gives::Undelivered, Gives::Degraded],
    next_step: Words {
        en: "`why --full` shows the text that was lost.", zh: "可用 `why --full` 查看没有送达的内容。"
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
    let unsent = view.run.details.unsent;
    let mut message = match unsent {
        None => say!(en: "The send failed: {error}", zh: "发送失败：{error}"),
        Some(Unsent::Dropped) => say!(
            en: "The scheduler took up the report for sending, did not send it, and recorded no error",
            zh: "调度器接手了这份报告，却没有发出，也没有记录错误",
        ),
        Some(Unsent::NoChat) => say!(
            en: "It had no chat to send to, as a later run found: {error}",
            zh: "没有可发送的会话，之后的一次运行证实了这一点：{error}",
        ),
    };
    if view.job.tells_each_change_once {
        message = say!(
            en: "This change will not be reported again. {message}",
            zh: "这次变化不会再被报告。{message}",
            message,
        );
    }
    let confidence = if unsent == Some(Unsent::NoChat) { Confidence::Likely } else { Confidence::Certain };
    let hit = Hit { confidence, ..Hit::certain(Effect::MessageLost, message, proof.clone()) };
    Some(hit.because(Fault::Error(proof.text.clone(), Class::Delivery)).or_else_advise(Remedy::SendFailed))
}
