use super::prelude::*;
use crate::checks::calls::is_named_in;
use crate::history::{CallOutcome, Role, ToolCall};

declare!(Check {
    code: "tool-missing",
    title: Words { en: "A tool or skill does not exist", zh: "工具或技能不存在" },
    help: Words {
        en: "The agent called a tool that it does not have, or a skill listed for the job was not found. The \
             work is lost if no other call did any. A tool that another replaced, or that the job did not \
             need, is healthy.",
        zh: "智能体调用了它没有的工具，或任务列出的技能未找到。若其他调用也没有成果，则视为工作未完成。已\
             由其他工具替代，或任务并不需要该工具的，属于正常。",
    },
    gives: &[Gives::Degraded, Gives::SilentSuccess],
    next_step: Words {
        en: "Enable the tool or install the skill for scheduled jobs, or take it out of the job.",
        zh: "为定时任务启用该工具或安装该技能，或把它从任务中去掉。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

/// How many later calls are searched for the right spelling of a name.
const CALLS_SEARCHED: usize = 200;

fn check(view: &RunView) -> Option<Hit> {
    missing_tool(view).or_else(|| missing_skill(view))
}

fn missing_skill(view: &RunView) -> Option<Hit> {
    let skills = view.run.prelude()?.missing_skills.as_ref()?;
    let message = say!(
        en: "It ran without a skill that was not found: {skills}",
        zh: "运行时缺少一个未找到的技能：{skills}",
        skills = skills.text.clone(),
    );
    Some(Hit::certain(Effect::Degraded, message, skills.clone()).because(Fault::Own(Class::Config)))
}

fn missing_tool(view: &RunView) -> Option<Hit> {
    let transcript = view.run.transcript.as_ref()?;
    let calls = &transcript.calls;
    if !calls.iter().any(|call| call.outcome == CallOutcome::NoSuchTool) {
        return None;
    }
    let failure = view.tool_failure();
    let costly = failure.iter().flat_map(|failure| failure.costly.iter().copied());
    let mut needed = costly.chain(calls.iter().filter(|call| is_bookkeeping_that_was_asked_for(view, call)));
    let call = needed.find(|call| call.outcome == CallOutcome::NoSuchTool && !is_corrected(call, calls))?;
    let effect =
        if failure.as_ref().is_some_and(|failure| failure.is_total) { Effect::WorkLost } else { Effect::Degraded };
    let tool = call.asked.tool.clone();
    let message = say!(en: "It called `{tool}`, a tool that it does not have", zh: "调用了它没有的工具 `{tool}`");
    let hit = Hit::certain(effect, message, transcript.quote(call));
    Some(hit.because(Fault::Error(call.error.as_deref().unwrap_or_default().to_owned(), Class::Config)))
}

fn is_bookkeeping_that_was_asked_for(view: &RunView, call: &ToolCall) -> bool {
    call.role == Role::Bookkeeping && view.is_a_fault(call) && is_named_in(&view.job.prompt, call)
}

/// Whether a later call worked under a name much like it, or with the same arguments.
fn is_corrected(call: &ToolCall, calls: &[ToolCall]) -> bool {
    let later = &calls[calls.partition_point(|other| other.row <= call.row)..];
    later.iter().take(CALLS_SEARCHED).any(|other| other.worked() && is_alike(call, other))
}

fn is_alike(call: &ToolCall, other: &ToolCall) -> bool {
    let has_its_arguments = other.asked.digest == call.asked.digest && !call.asked.subject.is_empty();
    has_its_arguments || strsim::jaro_winkler(&call.asked.tool, &other.asked.tool) > 0.85
}
