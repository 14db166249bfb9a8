//! What changed in the period: jobs that were added, stopped or edited, and models.

use std::collections::BTreeMap;

use super::notation::Notation;
use crate::audit::View;
use crate::history::{ChangedSetting, Job, JobId, JobState, Run, Schedule, SettingChange, setting_changes};
use crate::report::doc::Line;
use crate::say::tell;
use crate::time::Time;

/// Each change, with the jobs that it was made to.
pub type JobChanges = BTreeMap<JobChange, Vec<JobId>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobChange {
    Added,
    Paused,
    Removed,
    Schedule { old: String, new: String },
    Prompt,
    Model { old: String, new: String },
}

pub fn find(view: &View) -> JobChanges {
    let mut changes = JobChanges::new();
    for id in view.jobs.iter().copied() {
        let job = view.job(id);
        // One-shots come and go all day.
        if matches!(job.schedule, Schedule::Once(_)) || job.is_our_own() || !view.audit.rules[id].in_diary {
            continue;
        }
        for change in of_the_definition(view, job).into_iter().chain(of_the_runs(view, job)) {
            let jobs = changes.entry(change).or_default();
            if jobs.last() != Some(&id) {
                jobs.push(id);
            }
        }
    }
    changes
}

fn of_the_definition(view: &View, job: &Job) -> Option<JobChange> {
    let was_stopped = job.stopped_at.is_some_and(|at| view.window.contains(at));
    match job.state {
        JobState::Paused if was_stopped => Some(JobChange::Paused),
        JobState::Removed if was_stopped => Some(JobChange::Removed),
        _ if job.created_at.is_some_and(|at| view.window.contains(at)) => Some(JobChange::Added),
        _ => None,
    }
}

/// The edits that first show in a run of the period.
fn of_the_runs(view: &View, job: &Job) -> Vec<JobChange> {
    let mut changes = Vec::new();
    let runs: Vec<&Run> = job.runs.iter().collect();
    for change in setting_changes(&runs).into_iter().filter(|change| view.window.contains(runs[change.first_new].at)) {
        changes.extend(match change.setting {
            ChangedSetting::Model => model_change(view, job, &change),
            ChangedSetting::Prompt => Some(JobChange::Prompt),
        });
    }
    let mut last_schedule = None;
    for run in &job.runs {
        let Some(new) = run.wording.schedule.as_deref() else { continue };
        if let Some(old) = last_schedule.replace(new)
            && old != new
            && view.window.contains(run.at)
        {
            changes.push(JobChange::Schedule { old: old.to_owned(), new: new.to_owned() });
        }
    }
    changes
}

/// From what the job had before the period to its last model. One that goes back and forth is only falling back.
fn model_change(view: &View, job: &Job, change: &SettingChange) -> Option<JobChange> {
    let model_before =
        |moment: Time| job.runs.iter().rev().filter(|run| run.at < moment).find_map(|run| run.wording.model.as_deref());
    let old = model_before(view.window.from).unwrap_or(&change.old);
    let in_the_period = job.runs.iter().filter(|run| view.window.contains(run.at));
    let mut models: Vec<&str> = in_the_period.filter_map(|run| run.wording.model.as_deref()).collect();
    models.dedup();
    let alternates = models.iter().filter(|model| **model == change.new).count() > 1;
    if alternates || old == change.new || model_before(Time::MAX) != Some(&change.new) {
        return None;
    }
    Some(JobChange::Model { old: old.to_owned(), new: change.new.clone() })
}

pub fn line(page: Notation, change: &JobChange, jobs: &[JobId]) -> Line {
    let voice = page.voice;
    let names = page.some_names(jobs);
    match change {
        JobChange::Added => tell!(voice, en: "New: {names}", zh: "新增：{names}").into(),
        JobChange::Paused => tell!(voice, en: "Paused: {names}", zh: "已暂停：{names}").into(),
        JobChange::Removed => tell!(voice, en: "Deleted: {names}", zh: "已删除：{names}").into(),
        JobChange::Prompt => tell!(voice, en: "Another prompt: {names}", zh: "提示词有变：{names}").into(),
        JobChange::Schedule { old, new } => {
            from_to(tell!(voice, en: "Another schedule for {names}: ", zh: "{names} 的计划有变："), old, new)
        }
        JobChange::Model { old, new } => {
            from_to(tell!(voice, en: "Another model for {names}: ", zh: "{names} 的模型有变："), old, new)
        }
    }
}

fn from_to(label: String, old: &str, new: &str) -> Line {
    const CHARS: usize = 60;
    let old = crate::text::excerpt(old, CHARS);
    let new = crate::text::excerpt(new, CHARS);
    Line::from(label).quote(old).text(" → ").quote(new)
}
