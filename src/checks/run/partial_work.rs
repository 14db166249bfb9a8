use super::prelude::*;
use crate::prose::Conclusion;

declare!(Check {
    code: "partial-work",
    title: Words { en: "Its work is partial or in doubt", zh: "工作不完整或存疑" },
    help: Words {
        en: "The agent or the script says that a part or a step failed, or that old or made-up data stood in; a \
             weaker sign is borne out by the job's habit or the learned score; or that score alone puts the run in \
             doubt. A part that it then got another way does not count.",
        zh: "智能体或脚本自述某一部分或某个步骤失败，或用旧数据、虚构数据顶替；或较弱的迹象与该任务平时的表现\
             或学习得到的评分相印证；或仅凭该评分就足以存疑。随后另行取得的部分不算。",
    },
    gives: &[Gives::Degraded],
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let admission = view.admission(|_, conclusion| conclusion == Conclusion::Partial)?;
    Some(admission.hit.because(Fault::Own(Class::Business)))
}
