use super::prelude::*;

declare!(Check {
    code: "truncated-output",
    title: Words { en: "A tool result was cut", zh: "工具结果被截断" },
    help: "A tool result was cut to its size limit, and the agent never went back for the rest. Ordinary paging, \
           and a cut result that is read again or narrowed down, are healthy.",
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
    let evidence = transcript.origin(call.row).quote(format!("{} → cut to the size limit", call.label()));
    let message = format!("The result of {} was cut, and never read again", call.label());
    Some(Hit::certain(Effect::Degraded, message, evidence).because(Fault::Own(Class::Context)))
}
