use super::prelude::*;
use crate::history::{CallOutcome, ToolCall};

declare!(Check {
    code: "tool-missing",
    title: Words { en: "A tool or skill does not exist", zh: "工具或技能不存在" },
    help: Words {
        en: "The agent called a tool that it does not have, or a skill listed for the job was not found. The \
             work is lost if no other call did any. A misspelt name that the agent then corrected is healthy.",
        zh: "智能体调用了它没有的工具，或任务列出的技能未找到。若其他调用也没有成果，则视为工作未完成。名\
             称拼错后自行改正的属于正常。",
    },
    gives: &[Gives::Degraded, Gives::SilentSuccess],
    next_step: Words {
        en: "Enable the tool or install the skill for scheduled jobs, or take it out of the job.",
        zh: "为定时任务启用该工具或安装该技能，或把它从任务中去掉。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    missing_tool(view).or_else(|| {
        let skills = view.run.prelude()?.missing_skills.as_ref()?;
        let message = say!(
            en: "It ran without a skill that was not found: {skills}",
            zh: "运行时缺少一个未找到的技能：{skills}",
            skills = skills.text.clone(),
        );
        Some(Hit::certain(Effect::Degraded, message, skills.clone()).because(Fault::Own(Class::Config)))
    })
}

fn missing_tool(view: &RunView) -> Option<Hit> {
    let transcript = view.run.transcript.as_ref()?;
    let is_corrected = |call: &ToolCall| {
        let is_alike = |other: &ToolCall| {
            strsim::jaro_winkler(&call.asked.tool, &other.asked.tool) > 0.85
                || other.asked.digest == call.asked.digest && !call.asked.subject.is_empty()
        };
        transcript.calls.iter().any(|other| other.row > call.row && other.worked() && is_alike(other))
    };
    let call = transcript
        .calls
        .iter()
        .find(|call| call.outcome == CallOutcome::NoSuchTool && view.is_a_fault(call) && !is_corrected(call))?;
    let effect =
        if view.tool_failure().is_some_and(|failure| failure.is_total) { Effect::WorkLost } else { Effect::Degraded };
    let tool = call.asked.tool.clone();
    let message = say!(en: "It called `{tool}`, a tool that it does not have", zh: "调用了它没有的工具 `{tool}`");
    let hit = Hit::certain(effect, message, transcript.quote(call));
    Some(hit.because(Fault::Error(call.error.as_deref().unwrap_or_default().to_owned(), Class::Config)))
}
