use super::prelude::*;
use crate::checks::Habit;

declare!(Check {
    code: "no-work",
    title: Words { en: "It answered without looking", zh: "没有调用工具就作答" },
    help: "No tool call, from a job that always makes them under this prompt. A job that never needs a tool, or \
           whose data came from its script, is healthy.",
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Check the answer against its source; tell the job to look things up every time.",
        zh: "核对回答与数据来源；要求任务每次都实际查询。",
    },
    needs: Need::ToolResults,
    rule: Rule::Habit(check),
});

const FEWEST_EARLIER: usize = 3;

fn check(view: &RunView, habit: &Habit) -> Option<Hit> {
    let run = view.run;
    let transcript = run.transcript.as_ref().filter(|transcript| transcript.calls.is_empty())?;
    run.response.as_ref().filter(|response| response.defect.is_none() && run.prelude.is_none())?;
    let comparable =
        habit.working().filter(|earlier| earlier.transcript.is_some() && earlier.prompt_digest == run.prompt_digest);
    // Runs that share this fault must not pass for the job's habit.
    let earlier: Vec<bool> =
        comparable.map(|earlier| !earlier.calls().is_empty()).skip_while(|called| !called).collect();
    let called = earlier.iter().filter(|called| **called).count();
    let message = format!("It made no tool call; {called} of {} earlier runs did", earlier.len());
    let evidence = transcript.origin(transcript.last_row).quote(excerpt(run.text()?, 200));
    (called >= FEWEST_EARLIER && called * 8 >= earlier.len() * 7)
        .then(|| Hit::likely(Effect::Degraded, message, evidence))
}
