//! Some schedulers run their jobs one after another, so a slot can be waiting for its turn.

use super::gaps::JobTimes;
use crate::history::{History, Job, Kind, Outcome, Run};
use crate::time::{HOUR, MINUTE, Time};

/// From the end of one run to the start of the next in line.
const HANDOVER: f64 = MINUTE;
/// No slot is taken to be waiting for longer.
const LONGEST_WAIT: f64 = 2.0 * HOUR;

/// Takes out each job's latest gap, if its run is still queued.
pub fn excuse_waiting_slots(history: &History, times: &mut [JobTimes], now: Time) {
    for (job, times) in history.jobs.iter().zip(times) {
        let Some(gap) = times.gaps.last().filter(|gap| gap.after.is_none() && !gap.is_stranded) else { continue };
        let Some(slot) = gap.missed.first().copied() else { continue };
        let is_queued = job.queued_at.is_some_and(|at| (0.0..LONGEST_WAIT).contains(&now.since(at)));
        if is_queued || job_ahead(history, job, slot, now).is_some() {
            times.gaps.pop();
        }
    }
}

/// The job that was running at `from`, if the scheduler was busy with others all the way to `to`.
pub fn job_ahead<'a>(history: &'a History, job: &Job, from: Time, to: Time) -> Option<&'a Job> {
    if to.since(from) > LONGEST_WAIT {
        return None;
    }
    let (first, run) = run_ahead(history, job, from)?;
    let mut busy_until = end_of(run);
    while busy_until.plus(HANDOVER) < to {
        busy_until = end_of(run_ahead(history, job, busy_until)?.1);
    }
    Some(first)
}

/// The run of another job that the scheduler was busy with at a moment, or was about to start.
fn run_ahead<'a>(history: &'a History, job: &Job, moment: Time) -> Option<(&'a Job, &'a Run)> {
    let others = history.jobs.iter().filter(|other| other.profile == job.profile && other.id != job.id);
    let latest_runs = others.filter_map(|other| {
        let begun = other.runs.partition_point(|run| run.at <= moment.plus(HANDOVER));
        Some((other, other.runs.get(begun.checked_sub(1)?)?))
    });
    latest_runs.filter(|(_, run)| holds_up_others(run) && end_of(run) > moment).max_by_key(|(_, run)| end_of(run))
}

/// A scheduler that records its claims starts each job without waiting for another.
pub fn holds_up_others(run: &Run) -> bool {
    run.claimed_at.is_none() && run.kind == Kind::Agent && run.started_at.is_some()
}

fn end_of(run: &Run) -> Time {
    if run.outcome == Outcome::InFlight { run.at.plus(LONGEST_WAIT) } else { run.ended_at().unwrap_or(run.at) }
}
