use super::prelude::*;

declare!(Check {
    code: "truncated-output",
    title: Words { en: "A tool result was cut", zh: "工具结果被截断" },
    help: Words {
        en: "A tool result was cut to its size limit, and the agent never went back for the rest. Ordinary \
             paging, a cut result that is read again or narrowed down, and a long list of the files that a \
             commit or a backup handled, are healthy.",
        zh: "工具结果因大小限制被截断，智能体没有再读取其余部分。普通的分页、截断后重读或缩小范围的，\
             以及提交或备份时列出的长文件清单，都属于正常。",
    },
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Have the job filter or page its data, or write it to a file first.",
        zh: "让任务先过滤、分页，或先把数据写入文件。",
    },
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let (call, transcript) = (view.unread_cut()?, view.run.transcript.as_ref()?);
    let cut = say!(en: "{label} → cut to the size limit", zh: "{label} → 因大小限制被截断", label = call.label());
    let (label, evidence) = (call.label(), transcript.origin(call.row).note(cut));
    let message =
        say!(en: "The result of {label} was cut, and never read again", zh: "{label} 的结果被截断，之后没有再读取");
    Some(Hit::certain(Effect::Degraded, message, evidence).because(Fault::Own(Class::Context)))
}
