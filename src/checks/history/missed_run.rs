use super::late_run::blame_the_job_ahead;
use super::prelude::*;
use crate::checks::Confidence;
use crate::checks::errors::main_line;
use crate::checks::timetable::gaps::Gap;
use crate::history::{JobState, Outcome, Quote, Schedule};
use crate::say::Message;
use crate::text::excerpt;
use crate::time::MINUTE;

declare!(Check {
    code: "missed-run",
    title: Words { en: "A due run never came", zh: "应运行但未运行" },
    help: Words {
        en: "A slot provably had no run: the job had already run on its present schedule, the slot lies within \
             coverage, and no counter shows lost records. Pauses, edited schedules, interval drift, manual runs and \
             clock changes are not misses, but a pause that was lifted leaves no trace unless the archive saw it. An \
             enabled job with no next run, one that is unedited and has never run though slots have passed, or a \
             one-shot that is overdue, has missed its slots too. A slot whose run is still queued has not, nor one \
             that a trigger's check served. One finding for each stretch.",
        zh: "可以证实某个计划时点没有运行：任务已按当前计划运行过，该时点在记录覆盖范围内，且计数器未显示\
             记录丢失。暂停、修改计划、间隔漂移、手动运行和时钟调整都不算漏跑，但已解除的暂停不留痕迹，\
             除非归档记下了它。启用中却没有下次运行时间的任务、未经修改且时点已过却从未运行的任务，\
             以及逾期的一次性任务，也算漏跑。仍在排队的时点和触发器已检查过的时点不算。\
             连续的一段只报一次。",
    },
    gives: &[Gives::Error],
    needs: Need::Schedule,
    rule: Rule::History(find),
});

const AT_LEAST: Words = Words { en: "At least ", zh: "至少" };
const UNLESS_PAUSED: Words = Words {
    en: " (unless it was paused: a lifted pause leaves no trace)",
    zh: "（除非当时已暂停：解除的暂停不留痕迹）",
};

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, job) in view.jobs() {
        for gap in &view.timetable.jobs[index].gaps {
            let slots: Vec<Time> =
                gap.missed.iter().copied().filter(|slot| !view.timetable.absorbs(job.profile, *slot)).collect();
            let Some((first, last)) = slots.first().copied().zip(slots.last().copied()) else { continue };
            let next_run = gap.after.map(|after| &job.runs[after]);
            let is_over = job.was_retired_by(view.now) && !(gap.is_stranded && job.state == JobState::Suspended);
            let to = next_run.map(|run| run.at.max(last)).or(is_over.then_some(last));
            let schedule = job.schedule.to_string();
            let message = say!(
                en: "{at_least}{slots} of `{schedule}` had no run, from {first}{doubt}",
                zh: "自 {first} 起，`{schedule}` {at_least}有 {slots}没有运行{doubt}",
                at_least = gap.is_cut.then_some(AT_LEAST),
                slots = Count::slots(slots.len()),
                first,
                doubt = gap.admitted.is_none().then_some(UNLESS_PAUSED),
            );
            let message = if job.has_never_run() && !matches!(job.schedule, Schedule::Once(_)) {
                say!(en: "It has never run: {message}", zh: "从未运行过：{message}", message)
            } else {
                message
            };
            let before = gap.before.map(|before| &job.runs[before]).map(|run| {
                run.origin.note(say!(en: "the run before, at {at}", zh: "此前的一次运行，{at}", at = run.at))
            });
            let after = next_run.map(|run| {
                run.origin.note(say!(en: "the run after, at {at}", zh: "此后的一次运行，{at}", at = run.at))
            });
            let schedule = say!(en: "schedule {schedule}", zh: "计划 {schedule}", schedule = job.schedule.to_string());
            let schedule = job.definition.as_ref().map(|origin| origin.note(schedule));
            let explains = |(at, _): &&(Time, Quote)| first.minus(MINUTE) <= *at && to.is_none_or(|to| *at <= to);
            let obstacle = job.obstacle.as_ref().filter(explains).map(|(_, quote)| quote);
            let message = with_obstacle(message, obstacle);
            let obstacle = obstacle.cloned().map(Into::into);
            let finding = Finding::on_history(&CHECK, Severity::Error, (index, job), first, to);
            let confidence = if gap.admitted.is_some() { Confidence::Certain } else { Confidence::Likely };
            let evidence = [obstacle, gap.admitted.clone(), before, after, schedule].into_iter().flatten();
            let finding = Finding { confidence, ..finding }.saying(message, evidence).advising(advice(job, gap));
            findings.push(match next_run {
                Some(run) => blame_the_job_ahead(finding, view, job, first, run.at),
                None => finding,
            });
        }
    }
    findings
}

fn advice(job: &Job, gap: &Gap) -> Message {
    let is_a_one_shot = matches!(job.schedule, Schedule::Once(_));
    if gap.after.is_some_and(|after| job.runs[after].outcome == Outcome::InFlight) {
        return say!(en: "A run is under way now: see whether it ends well.", zh: "现在已有一次运行在进行：请留意它是否正常结束。");
    }
    let (control, en, zh) = if gap.after.is_some() || is_a_one_shot {
        (Control::RunNow, "Run it by hand if you still need what it missed", "错过的工作若仍有需要，请手动运行")
    } else if gap.is_stranded {
        (
            Control::SetSchedule,
            "It will not start by itself: set its schedule again",
            "它不会自行启动：请重新设置它的计划",
        )
    } else {
        (
            Control::Restart,
            "If nobody paused it, the scheduler has stopped starting it: restart the scheduler",
            "若无人暂停它，则是调度器不再启动它：请重启调度器",
        )
    };
    with_command(Words { en, zh }, job.command(control))
}

/// The scheduler's own error comes first: it is what a reader can act on, and messages are cut at their end.
pub fn with_obstacle(message: Message, obstacle: Option<&Quote>) -> Message {
    let Some(error) = obstacle.map(|quote| excerpt(main_line(&quote.text), 120)) else { return message };
    say!(en: "The scheduler reported “{error}”. {message}", zh: "调度器报错“{error}”。{message}", message)
}
