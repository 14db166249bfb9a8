use std::collections::HashMap;

use super::prelude::*;
use crate::checks::errors::advice;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{Flaw, FlawKind, JobState, Outcome, Schedule};
use crate::say::Message;
use crate::text::excerpt;

declare!(Check {
    code: "bad-job",
    title: Words { en: "A job cannot work as defined", zh: "任务按现有定义无法工作" },
    help: Words {
        en: "An enabled job's script is not there or its name holds arguments, its schedule is invalid or never \
             comes due, its target resolves to nothing, its session cannot take its task, or the scheduler disabled it \
             with no failed run; or it is a second copy of another job, alike in name, schedule, task and \
             target. It is found before the first run. \
             A paused job is not checked, nor a missing script in a copy that has no folder of scripts.",
        zh: "已启用任务的脚本不存在或脚本名中带有参数、计划无效或永远不会到期、投递目标无法解析、会话不接受其任务类型，或调度器在没有\
             失败运行的情况下将其停用；或者它与另一个任务的名称、计划、内容和目标完全相同。首次运行之前即可发现。\
             已暂停的任务不检查；副本中没有脚本目录时，也不检查脚本是否存在。",
    },
    gives: &[Gives::Warning],
    needs: Need::JobList,
    rule: Rule::History(find),
});

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = copies(view);
    // A definition shows the job as it is today, which says nothing of an earlier present.
    for (index, job) in view.jobs().filter(|(_, job)| !job.has_later_runs) {
        let mut flaws = Vec::new();
        if is_meant_to_run(job) {
            flaws.extend(job.flaws.iter().cloned());
        }
        flaws.extend(flaw_in_schedule(view, job));
        for Flaw { kind, quote } in flaws {
            let is_a_guess = matches!(kind, FlawKind::NoTarget | FlawKind::NoOrigin);
            let confidence = if is_a_guess { Confidence::Likely } else { Confidence::Certain };
            let from = job.runs.last().map(|run| run.at).or(job.created_at).unwrap_or(view.now);
            let advice_from_history = Some(advice::for_flaw(kind, job));
            let finding = Finding { confidence, advice_from_history, ..open_since(from, index, job) };
            findings.push(finding.saying(in_words(kind, job), [quote]));
        }
    }
    findings
}

fn open_since(from: Time, index: JobId, job: &Job) -> Finding {
    let cause = Cause::of(&Fault::Own(Class::Config), &CHECK, job);
    Finding { cause, ..Finding::on_history(&CHECK, Severity::Warning, (index, job), from, None) }
}

fn is_meant_to_run(job: &Job) -> bool {
    job.state == JobState::Active || was_disabled(job)
}

fn was_disabled(job: &Job) -> bool {
    job.flaws.iter().any(|flaw| flaw.kind == FlawKind::Disabled)
}

/// A scheduler that has set a next run can read the schedule, whatever we make of it.
fn flaw_in_schedule(view: &HistoryView, job: &Job) -> Option<Flaw> {
    let definition = job.definition.as_ref()?;
    let is_in_flight = job.runs.last().is_some_and(|run| run.outcome == Outcome::InFlight);
    let is_wanted = matches!(job.state, JobState::Active | JobState::Suspended) && !was_disabled(job);
    if !is_wanted || job.next_run_at.is_some() || is_in_flight {
        return None;
    }
    let zone = view.history.profile_of(job).zone;
    // A copy may lack the next run of every job.
    let others_have_one = || view.jobs().any(|(_, other)| other.profile == job.profile && other.next_run_at.is_some());
    let kind = match &job.schedule {
        Schedule::Cron { .. } if job.schedule.next_after(view.now, zone).is_none() => FlawKind::NeverDue,
        Schedule::Unreadable(text) if !looks_like_cron(text) || others_have_one() => FlawKind::InvalidSchedule,
        _ => return None,
    };
    Some(Flaw { kind, quote: definition.quote(job.schedule.to_string()) })
}

/// Whether some dialect of cron might take it.
fn looks_like_cron(text: &str) -> bool {
    let has_its_signs = text.chars().all(|c| c.is_ascii_alphanumeric() || " *,-/#?@+".contains(c));
    has_its_signs && (text.starts_with('@') || (5..=7).contains(&text.split_whitespace().count()))
}

/// A finding on each enabled job that repeats an older one.
fn copies(view: &HistoryView) -> Vec<Finding> {
    let mut active: Vec<(JobId, &Job)> = view.jobs().filter(|(_, job)| job.state == JobState::Active).collect();
    active.sort_by_key(|(_, job)| job.created_at);
    let mut originals = HashMap::new();
    let mut findings = Vec::new();
    for (index, job) in active {
        let Some(task) = job.task_digest else { continue };
        if job.has_later_runs || matches!(job.schedule, Schedule::Unknown) {
            continue;
        }
        // The next slot tells zones apart, and the times of one-shots.
        let next_slot = job.schedule.next_after(view.now, view.history.profile_of(job).zone);
        if next_slot.is_none() {
            continue;
        }
        let key = (job.profile, &job.name, task, &job.targets, job.schedule.to_string(), next_slot);
        let original: &Job = originals.entry(key).or_insert(job);
        if original.id != job.id {
            findings.push(copy_of(original, index, job, view.now));
        }
    }
    findings
}

fn copy_of(original: &Job, index: JobId, job: &Job, now: Time) -> Finding {
    let message = say!(
        en: "It is a second copy of job {id}, with the same name, schedule, task and target, so the work is done twice",
        zh: "它与任务 {id} 的名称、计划、内容和目标完全相同，同一件事会做两遍",
        id = original.id.to_string(),
    );
    let evidence = [
        job.definition.as_ref().map(|origin| origin.note(say!(en: "the copy", zh: "副本"))),
        original.definition.as_ref().map(|origin| origin.note(say!(en: "the older job", zh: "较早的任务"))),
    ];
    let finding = open_since(job.created_at.unwrap_or(now), index, job).saying(message, evidence.into_iter().flatten());
    Finding { advice_from_history: Some(advice::for_a_copy(job)), ..finding }
}

fn in_words(kind: FlawKind, job: &Job) -> Message {
    let schedule = excerpt(&job.schedule.to_string(), 60);
    match kind {
        FlawKind::NoScript => say!(en: "Its script is not there", zh: "脚本不存在"),
        FlawKind::ScriptWithArguments => say!(
            en: "Its script's name holds arguments, which are taken for a part of the file's name",
            zh: "脚本名中带有参数，会被当成文件名的一部分",
        ),
        FlawKind::ScriptOutOfReach => {
            say!(en: "Its script lies outside the folder of scripts", zh: "脚本位于脚本目录之外")
        }
        FlawKind::NeverDue => {
            say!(en: "Its schedule `{schedule}` never comes due", zh: "计划 `{schedule}` 永远不会到期")
        }
        FlawKind::InvalidSchedule => say!(
            en: "Its schedule `{schedule}` is not valid, so it has no next run",
            zh: "计划 `{schedule}` 无效，因此没有下次运行时间",
        ),
        FlawKind::PromptInMainSession => say!(
            en: "It has a prompt for an agent and is to run in the main session, which takes only events",
            zh: "任务内容是给智能体的提示词，却指定在主会话中运行，而主会话只接受事件",
        ),
        FlawKind::Disabled => say!(en: "The scheduler has disabled it", zh: "调度器已将其停用"),
        FlawKind::NoTarget => say!(
            en: "Its target resolves to nothing, so its messages reach nobody",
            zh: "投递目标无法解析，消息无人收到",
        ),
        FlawKind::NoOrigin => say!(
            en: "It reports to the chat in which it was made, and has none, so its messages reach nobody",
            zh: "它要发往创建它的会话，但并没有这样的会话，消息无人收到",
        ),
    }
}
