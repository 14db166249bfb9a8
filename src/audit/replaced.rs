//! A one-shot that failed needs nobody once a recurring job has done the same task.

use crate::history::{History, Job, JobId, JobState, Outcome, Schedule};
use crate::time::DAY;

/// A shorter name, such as "Test", is part of others by chance.
const SHORTEST_NAME: usize = 8;

pub fn mark(history: &mut History) {
    let recurs = |job: &&Job| !matches!(job.schedule, Schedule::Once(_) | Schedule::Unknown);
    let recurring: Vec<&Job> = history.jobs.iter().filter(recurs).collect();
    let ended = history.jobs_with_ids().filter(|(_, job)| matches!(job.state, JobState::Completed | JobState::Gone));
    let replaced = ended.filter(|(_, job)| recurring.iter().any(|other| has_taken_over(other, job)));
    for id in replaced.map(|(id, _)| id).collect::<Vec<JobId>>() {
        history.jobs[id].is_replaced = true;
    }
}

/// It has the other's name or its script, and succeeded within a day after the other failed.
fn has_taken_over(job: &Job, ended: &Job) -> bool {
    let Some(last) = ended.runs.last() else { return false };
    let Some(error) = last.error() else { return false };
    let has_its_name = job.name.len() >= SHORTEST_NAME && ended.name.starts_with(&job.name);
    let has_its_script = job.script.as_ref().is_some_and(|script| error.text.ends_with(&format!("/{}", script.name)));
    if job.profile != ended.profile || !(has_its_name || has_its_script) {
        return false;
    }
    job.runs.iter().any(|run| run.outcome == Outcome::Success && last.at < run.at && run.at < last.at.plus(DAY))
}
