//! What a job is: by its entry in `jobs.json` or, once that is gone, by what its runs left behind.

use super::matched_run::MatchedRun;
use super::owners::JobRecords;
use super::profile_facts::ProfileFacts;
use super::{no_origin, tables};
use crate::history::{Job, JobState, Kind, Origin, Schedule, Script};
use crate::source::hermes::records::{Document, JobEntry, WrittenSchedule};
use crate::source::hermes::{croniter, flaws, markers};
use crate::time::MINUTE;

/// The job, without its runs.
pub fn define(records: &JobRecords, runs: &[MatchedRun], profile: &ProfileFacts) -> Job {
    let entry = records.entries.last();
    let document = newest_documents(runs).find(|document| document.job_name.is_some());
    let kind = match (entry, document) {
        (Some(entry), _) if entry.no_agent => Kind::Script,
        (None, Some(document)) => document.kind(),
        _ => Kind::Agent,
    };
    let mut job = Job::new(profile.index, records.id.clone(), kind);
    let is_recent = !records.incidents.is_empty() || runs.iter().any(MatchedRun::is_of_a_recent_release);
    job.conventions = if is_recent { &markers::RECENT_CONVENTIONS } else { &markers::CONVENTIONS };
    if let Some(name) = name(records, document, runs) {
        job.name = name;
    }
    job.state = state(entry, document, runs, profile);
    if let Some(entry) = entry {
        add_entry(&mut job, entry);
        if entry.is_current {
            job.program = profile.program.clone();
        }
    }
    if job.prompt.is_empty() {
        job.prompt = newest_documents(runs).find_map(|document| document.instructions.clone()).unwrap_or_default();
    }
    job
}

/// Adds what only today's entry can tell. The job must have its runs by now.
pub fn add_present_state(job: &mut Job, entry: &JobEntry) {
    job.last_run_at = entry.last_run_at;
    job.held_until = entry.held_until;
    job.script = script(entry);
    job.task_digest = Some(entry.task_digest);
    job.sends_by_itself = entry.script_sends_by_itself;
    job.tells_each_change_once = entry.is_a_monitor;
    job.flaws = flaws::of(entry, job);
    no_origin::add(job);
}

fn newest_documents<'a>(runs: &'a [MatchedRun]) -> impl Iterator<Item = &'a Document> {
    runs.iter().rev().filter_map(|run| run.document())
}

/// From the job list, else an output file, else a session's title, else the log.
fn name(records: &JobRecords, document: Option<&Document>, runs: &[MatchedRun]) -> Option<String> {
    let listed = records.entries.last().and_then(|entry| entry.name.as_deref());
    let name = listed
        .or_else(|| document?.job_name.as_deref())
        .or_else(|| runs.iter().rev().find_map(|run| run.session.as_ref()?.job_name.as_deref()))
        .or_else(|| records.lines.iter().rev().find_map(|dated| dated.line.job_name.as_deref()))?;
    Some(name.to_owned())
}

fn state(
    entry: Option<&JobEntry>,
    document: Option<&Document>,
    runs: &[MatchedRun],
    profile: &ProfileFacts,
) -> JobState {
    if let Some(entry) = entry
        && entry.is_current
    {
        return entry.job_state();
    }
    if !profile.lists_jobs {
        return JobState::Unknown;
    }
    // It has left the job list. A job with a set number of runs does so by itself.
    let had_an_end =
        entry.is_some_and(|entry| matches!(entry.schedule, WrittenSchedule::Once(_)) || entry.times.is_some());
    let printed_schedule = document.and_then(|document| document.schedule.as_deref());
    if had_an_end || printed_schedule.is_some_and(|schedule| schedule.starts_with("once")) {
        return JobState::Completed;
    }
    // Removing a job deletes its output folder.
    let has_outputs = runs.iter().any(|run| run.output.as_ref().is_some_and(|output| !output.is_archived));
    let had_stopped = entry.is_some_and(|entry| entry.job_state() != JobState::Active);
    if (profile.keeps_outputs && !has_outputs) || had_stopped {
        return JobState::Removed;
    }
    JobState::Gone
}

fn add_entry(job: &mut Job, entry: &JobEntry) {
    job.prompt = entry.prompt.clone();
    job.schedule = schedule(entry);
    job.definition = Some(Origin::keyed(&entry.file, tables::JOBS, &entry.id));
    job.targets = entry.targets.clone();
    job.owes_messages = !entry.targets.is_empty();
    job.created_at = entry.created_at;
    if job.is_retired() {
        job.stopped_at = entry.paused_at;
    }
    if job.state == JobState::Active {
        job.next_run_at = entry.next_run_at;
    }
}

fn schedule(entry: &JobEntry) -> Schedule {
    match &entry.schedule {
        WrittenSchedule::Cron(expression) => {
            let zone = entry.timezone.as_ref().and_then(|zone| zone.parse().ok());
            croniter::schedule(expression, zone)
        }
        WrittenSchedule::Minutes(minutes) => Schedule::Interval { seconds: minutes * MINUTE, drifts: true },
        WrittenSchedule::Once(Some(at)) => Schedule::Once(*at),
        WrittenSchedule::Once(None) => Schedule::Unknown,
        WrittenSchedule::Text(text) if text.is_empty() => Schedule::Unknown,
        WrittenSchedule::Text(text) => match Schedule::parse(text) {
            Schedule::Interval { seconds, .. } => Schedule::Interval { seconds, drifts: true },
            other => other,
        },
    }
}

/// Hermes picks the interpreter by the name's ending alone.
fn script(entry: &JobEntry) -> Option<Script> {
    let name = entry.script.clone()?;
    let interpreter = if name.ends_with(".sh") || name.ends_with(".bash") { "bash" } else { "python3" };
    let profile = entry.file.strip_suffix("cron/jobs.json")?;
    Some(Script { folder: format!("{profile}scripts"), interpreter, name })
}
