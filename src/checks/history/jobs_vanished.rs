use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{JobState, Trigger};

declare!(Check {
    code: "jobs-vanished",
    title: Words { en: "Jobs disappeared together", zh: "多个任务同时消失" },
    help: Words {
        en: "Recurring jobs that were active stopped at the same time and are no longer defined, with no sign \
             of an orderly deletion. Finished one-shots, and jobs removed one at a time, are not.",
        zh: "多个启用中的周期任务同时停止且不再有定义，也没有正常删除的迹象。已完成的一次性任务和逐个删除\
             的任务不算。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Restore the list of jobs from a snapshot or a backup.",
        zh: "从快照或备份中恢复任务列表。"
    },
    needs: Need::JobList,
    rule: Rule::History(find),
});

/// A job that is gone, and the time in which it must have gone: after its last run, before its next was due.
struct Gone {
    job: JobId,
    after: Time,
    before: Time,
}

fn find(view: &HistoryView) -> Vec<Finding> {
    (0..view.history.profiles.len()).filter_map(|profile| in_profile(view, profile)).collect()
}

fn gone(view: &HistoryView, (index, job): (JobId, &Job)) -> Option<Gone> {
    let recent = job.runs.iter().rev().filter(|run| run.trigger != Trigger::Manual).take(8);
    let times: Vec<Time> = recent.map(|run| run.at).collect();
    let after = *times.first().filter(|_| job.state == JobState::Gone)?;
    let by_habit = || {
        times
            .windows(2)
            .map(|pair| pair[0].since(pair[1]))
            .reduce(f64::max)
            .filter(|_| times.len() > 2)
            .map(|gap| after.plus(gap))
    };
    let before = job.schedule.next_after(after, view.history.profile_of(job).zone).or_else(by_habit)?;
    Some(Gone { job: index, after, before })
}

fn in_profile(view: &HistoryView, profile: usize) -> Option<Finding> {
    let jobs = || view.jobs().filter(|(_, job)| job.profile == profile);
    let gone: Vec<Gone> = jobs().filter_map(|job| gone(view, job)).collect();
    let at_once = |moment: Time| gone.iter().filter(move |gone| gone.after <= moment && moment <= gone.before);
    let moment = gone.iter().map(|gone| gone.after).max_by_key(|moment| (at_once(*moment).count(), *moment))?;
    let together: Vec<&Gone> = at_once(moment).collect();
    let is_new = |job: &Job| job.created_at.is_some_and(|created| created > moment);
    let has_survivors = jobs().any(|(_, job)| !job.is_retired() && !is_new(job));
    // People do delete two jobs in one sitting.
    if together.len() < if has_survivors { 3 } else { 2 } {
        return None;
    }
    let first = &view.history.jobs[together.first()?.job];
    let evidence = together.iter().take(5).filter_map(|gone| {
        let job = &view.history.jobs[gone.job];
        let name = job.name.clone();
        let note = say!(
            en: "the last run of {name}, which is no longer defined",
            zh: "{name} 的最后一次运行，该任务已没有定义"
        );
        Some(job.runs.last()?.origin.note(note))
    });
    // Whoever has added a job since has seen the list.
    let to = jobs().filter(|(_, job)| is_new(job)).filter_map(|(_, job)| job.created_at).min();
    let message = say!(
        en: "{jobs} left the job list together, after {moment}",
        zh: "{moment} 之后，{jobs}同时从任务列表中消失",
        jobs = Count::of(together.len(), "active job", "个启用中的任务"),
        moment,
    );
    let finding = Finding::on_history(&CHECK, Severity::Warning, (together.first()?.job, first), moment, to)
        .saying(message, evidence);
    let (jobs, cause) =
        (together.iter().map(|gone| gone.job).collect(), Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, first));
    Some(Finding { jobs, cause, confidence: Confidence::Likely, ..finding })
}
