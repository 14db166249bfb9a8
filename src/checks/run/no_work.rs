use super::prelude::*;
use crate::checks::Habit;
use crate::checks::calls::asks_for_a_lookup;
use crate::config::JobRole;
use crate::history::Run;

declare!(Check {
    code: "no-work",
    title: Words { en: "It answered without looking", zh: "没有调用工具就作答" },
    help: Words {
        en: "No tool call, from a job that always makes them under this prompt; silence with no tool call, run \
             after run, from one that is asked to look something up; or silence straight after a compaction, from \
             one that always reports. A job that never needs a tool, or whose data came from its script, is healthy.",
        zh: "没有调用任何工具，而该任务在同一提示词下一向会调用；或任务要求查找信息，却接连不调用工具就静默；\
             或一向有报告的任务在上下文压缩后随即静默。从不需要工具，或数据来自脚本的任务属于正常。",
    },
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Check the answer against its source; tell the job to look things up every time.",
        zh: "核对回答与数据来源；要求任务每次都实际查询。",
    },
    needs: Need::ToolResults,
    rule: Rule::Habit(check),
});

const FEWEST_EARLIER: usize = 3;
/// One or two runs may rightly have seen from the date alone that nothing was due.
const FEWEST_EARLIER_SILENCES: usize = 2;

fn check(view: &RunView, habit: &Habit) -> Option<Hit> {
    without_a_call(view, habit).or_else(|| never_looks(view, habit)).or_else(|| silent_after_a_compaction(view, habit))
}

/// A job that has been silent without looking from its start has no better habit to be held to.
fn never_looks(view: &RunView, habit: &Habit) -> Option<Hit> {
    if !is_silent_without_a_call(view.run) || view.role == JobRole::Reminder {
        return None;
    }
    let earlier: Vec<&Run> = habit.runs.iter().filter(|earlier| is_comparable(earlier, view.run)).collect();
    if earlier.len() < FEWEST_EARLIER_SILENCES || earlier.iter().any(|earlier| !earlier.calls().is_empty()) {
        return None;
    }
    let silent_before = earlier.iter().filter(|earlier| is_silent_without_a_call(earlier)).count();
    if silent_before < FEWEST_EARLIER_SILENCES || !asks_for_a_lookup(&view.job.prompt) {
        return None;
    }
    let transcript = view.run.transcript.as_ref()?;
    let message = say!(
        en: "It is asked to look something up, and chose silence with no tool call, as did {silent_before} earlier runs",
        zh: "任务要求查找信息，它却没有调用任何工具就选择静默，此前 {silent_before} 次运行也是如此",
    );
    let evidence = transcript.origin(transcript.last_row).quote(excerpt(view.run.text()?, 200));
    Some(Hit::likely(Effect::Degraded, message, evidence))
}

fn is_silent_without_a_call(run: &Run) -> bool {
    let made_no_call = run.transcript.as_ref().is_some_and(|transcript| transcript.calls.is_empty());
    made_no_call && run.silence.is_some() && run.prelude().is_none()
}

fn is_comparable(earlier: &Run, run: &Run) -> bool {
    earlier.transcript.is_some() && earlier.prompt_digest == run.prompt_digest
}

/// A compaction can summarise the task away, and the agent then sees nothing left to say.
fn silent_after_a_compaction(view: &RunView, habit: &Habit) -> Option<Hit> {
    let was_cut_short = |run: &Run| run.transcript.as_ref().is_some_and(|transcript| transcript.ends_at_compaction);
    let response = view.run.response.as_ref().filter(|_| view.run.silence.is_some() && was_cut_short(view.run))?;
    let earlier: Vec<&Run> = habit.working().filter(|earlier| !was_cut_short(earlier)).collect();
    let reported = earlier.iter().filter(|earlier| earlier.silence.is_none()).count();
    let all = earlier.len();
    let message = say!(
        en: "It fell silent straight after a compaction; {reported} of {all} earlier runs reported",
        zh: "上下文压缩后随即静默，而此前 {all} 次运行中有 {reported} 次给出了报告",
    );
    let hit = Hit::likely(Effect::Degraded, message, response.origin.quote(excerpt(&response.text, 200)));
    is_a_habit(reported, earlier.len()).then(|| hit.because(Fault::Own(Class::Context)))
}

fn is_a_habit(times: usize, runs: usize) -> bool {
    times >= FEWEST_EARLIER && times * 8 >= runs * 7
}

fn without_a_call(view: &RunView, habit: &Habit) -> Option<Hit> {
    let run = view.run;
    let transcript = run.transcript.as_ref().filter(|transcript| transcript.calls.is_empty())?;
    run.response.as_ref().filter(|response| response.defect.is_none() && run.prelude().is_none())?;
    let comparable = habit.working().filter(|earlier| is_comparable(earlier, run));
    // Runs that share this fault must not pass for the job's habit.
    let earlier: Vec<bool> =
        comparable.map(|earlier| !earlier.calls().is_empty()).skip_while(|called| !called).collect();
    let called = earlier.iter().filter(|called| **called).count();
    let all = earlier.len();
    let message = say!(
        en: "It made no tool call; {called} of {all} earlier runs did",
        zh: "没有调用任何工具，而此前 {all} 次运行中有 {called} 次调用了",
    );
    let evidence = transcript.origin(transcript.last_row).quote(excerpt(run.text()?, 200));
    is_a_habit(called, earlier.len()).then(|| Hit::likely(Effect::Degraded, message, evidence))
}
