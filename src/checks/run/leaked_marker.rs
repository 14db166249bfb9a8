use super::prelude::*;
use crate::history::Defect;

declare!(Check {
    code: "leaked-marker",
    title: Words { en: "A silence marker was sent as a message", zh: "静默标记被当作消息发出" },
    help: Words {
        en: "The agent meant to stay silent, but wrote the marker in a form that its scheduler does not \
             honour, so it was sent. A report that merely quotes the marker is healthy.",
        zh: "智能体本想保持静默，但标记的写法调度器不认，于是被发了出去。只是引用该标记的报告属于正常。",
    },
    gives: &[Gives::Note],
    next_step: Words {
        en: "Tell the job to answer with the exact marker and nothing else.",
        zh: "要求任务只回复准确的标记，不加其他内容。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref().filter(|response| response.defect == Some(Defect::LeakedMarker))?;
    let ending = excerpt(crate::text::tail(&response.text, 100), 100);
    let evidence = response.origin.quote(&ending);
    let message =
        say!(en: "A marker that was not honoured went out: {ending}", zh: "未被识别的静默标记被发了出去：{ending}");
    Some(Hit::certain(Effect::Note, message, evidence))
}
