use super::prelude::*;
use crate::checks::Confidence;
use crate::history::{JobState, Quote};
use crate::time::MINUTE;

declare!(Check {
    code: "missed-run",
    title: Words { en: "A due run never came", zh: "应运行但未运行" },
    help: "A slot provably had no run: the job had already run on its present schedule, the slot lies within \
           coverage, and no counter shows lost records. Pauses, edited schedules, interval drift, manual runs and \
           clock changes are not misses, but a pause that was lifted leaves no trace unless the archive saw it. An \
           enabled job with no next run, or a one-shot that is overdue, has missed its slots too. One \
           finding for each stretch.",
    gives: &[Gives::Error],
    next_step: Words {
        en: "If the job was not paused, look in the log around the slot.",
        zh: "若任务当时未暂停，请查看该时间点前后的日志。",
    },
    needs: Need::Schedule,
    rule: Rule::History(find),
});

fn find(scene: &Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, job) in scene.jobs() {
        for gap in &scene.timetable.jobs[index].gaps {
            let slots: Vec<Time> =
                gap.missed.iter().copied().filter(|slot| !scene.timetable.absorbs(job.profile, *slot)).collect();
            let Some((first, last)) = slots.first().copied().zip(slots.last().copied()) else { continue };
            let next_run = gap.after.map(|after| &job.runs[after]);
            let is_over = job.is_retired() && !(gap.is_stranded && job.state == JobState::Suspended);
            let to = next_run.map(|run| run.at.max(last)).or(is_over.then_some(last));
            let at_least = if gap.is_cut { "At least " } else { "" };
            let doubt =
                if gap.admitted.is_some() { "" } else { " (unless it was paused: a lifted pause leaves no trace)" };
            let message = format!(
                "{at_least}{} of `{}` had no run, from {}{doubt}",
                count(slots.len(), "slot"),
                job.schedule,
                scene.clock(job, first)
            );
            let before = gap.before.map(|before| {
                job.runs[before].origin.quote(format!("the run before, at {}", scene.clock(job, job.runs[before].at)))
            });
            let after = next_run.map(|run| run.origin.quote(format!("the run after, at {}", scene.clock(job, run.at))));
            let explains = |(at, _): &&(Time, Quote)| first.minus(MINUTE) <= *at && to.is_none_or(|to| *at <= to);
            let obstacle = job.obstacle.as_ref().filter(explains).map(|(_, quote)| quote.clone());
            let schedule = job.definition.as_ref().map(|origin| origin.quote(format!("schedule {}", job.schedule)));
            let finding = Finding::on_history(&CHECK, Severity::Error, (index, job), first, to);
            let confidence = if gap.admitted.is_some() { Confidence::Certain } else { Confidence::Likely };
            findings.push(
                Finding { confidence, ..finding }
                    .saying(message, [obstacle, gap.admitted.clone(), before, after, schedule].into_iter().flatten()),
            );
        }
    }
    findings
}
