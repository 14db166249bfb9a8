//! Enabled jobs that OpenClaw does not start. They leave no run record, so only their state shows it.

use super::records::JobDefinition;
use super::slots;
use crate::history::{Job, JobState, Outcome, Schedule};
use crate::time::{MINUTE, Zone};

/// For a job whose next run has moved past slots that it never served. An edit moves it too, and sets `updatedAtMs`.
pub fn add_if_it_never_fired(job: &mut Job, entry: &JobDefinition) {
    let Some(state) = &entry.state else { return };
    let Some(next_run) = job.next_run_at else { return };
    let Some(created_at) = entry.created_at else { return };
    if !job.has_never_run() || !is_waiting(job) || !slots::is_a_slot(job, &entry.schedule, next_run) {
        return;
    }
    let unchanged_since = entry.seen_at.max(created_at).max(state.anchor.unwrap_or(created_at));
    if let Some(first) = job.slot_after(unchanged_since, Zone::UTC)
        && first.plus(MINUTE) < next_run
    {
        job.stranded = Some((first, entry.origin().quote("nextRunAtMs has moved on, and there is no lastRunAtMs")));
    }
}

/// For the jobs that have run, and were then left with no next run. A copy may lack every job's state, so this counts
/// only beside a job that has one.
pub fn add_jobs_with_no_next_run(jobs: &mut [Job]) {
    if jobs.iter().all(|job| job.next_run_at.is_none()) {
        return;
    }
    for job in jobs.iter_mut().filter(|job| job.next_run_at.is_none() && is_waiting(job)) {
        // Where the last record names a slot, the timetable goes by that.
        let Some(last) = job.runs.last().filter(|run| run.next_due.is_none() && run.outcome != Outcome::InFlight)
        else {
            continue;
        };
        let first = job.slot_after(last.last_seen(), Zone::UTC);
        job.stranded = first.zip(job.definition.as_ref().map(|origin| origin.quote("there is no nextRunAtMs")));
    }
}

/// Whether nothing but the clock is to start it, again and again.
fn is_waiting(job: &Job) -> bool {
    let repeats = matches!(job.schedule, Schedule::Cron { .. } | Schedule::Interval { .. });
    job.state == JobState::Active && repeats && job.last_checked_at.is_none() && job.queued_at.is_none()
}
