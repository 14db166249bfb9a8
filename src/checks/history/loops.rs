//! Finds the stretches in which a job fired again and again for one slot. `overlap` reports them.

use crate::history::{Job, Outcome, Run, Schedule, Trigger};
use crate::time::{MINUTE, Zone};

/// Fewer runs back to back may be somebody trying the job out.
const FEWEST_RUNS: usize = 10;
/// The runs that a loop has, at least, for each slot that passes.
const RUNS_PER_SLOT: usize = 3;
/// A next run that is set for so few seconds after the end of the last.
const AT_ONCE: f64 = 10.0;
/// A scheduler starts what is due within this time.
const TICKS: f64 = 2.0 * MINUTE;

/// The runs of each loop, oldest first.
pub fn find(job: &Job, zone: Zone) -> Vec<&[Run]> {
    let stretches = job.runs.chunk_by(|run, next| follows_at_once(job, run, next));
    stretches.filter(|runs| runs.len() >= FEWEST_RUNS && outruns_its_schedule(job, zone, runs)).collect()
}

fn follows_at_once(job: &Job, run: &Run, next: &Run) -> bool {
    let was_fired = |run: &Run| run.trigger == Trigger::Schedule && run.outcome != Outcome::Skipped;
    if !was_fired(run) || !was_fired(next) || next.at.since(run.last_seen()) > TICKS {
        return false;
    }
    match run.next_due {
        Some(due) => due.since(run.last_seen()) <= AT_ONCE,
        None if job.conventions.states_next_slot => false,
        None if matches!(job.schedule, Schedule::Unknown | Schedule::Unreadable(_)) => false,
        None => job.schedule_seen_at.is_some_and(|seen| seen <= run.at),
    }
}

fn outruns_its_schedule(job: &Job, zone: Zone, runs: &[Run]) -> bool {
    let [first, .., last] = runs else { return false };
    let slots = job.schedule.slots_after(first.at, zone).take(runs.len()).take_while(|slot| *slot <= last.at);
    RUNS_PER_SLOT * slots.count() < runs.len() && !runs.iter().all(keeps_to_a_denser_schedule)
}

/// An earlier schedule may have asked for these runs. Its slots are round times, or a round time after each start.
fn keeps_to_a_denser_schedule(run: &Run) -> bool {
    let Some(due) = run.next_due.filter(|due| *due > run.at) else { return false };
    let is_round = |seconds: f64| (seconds - (seconds / 5.0).round() * 5.0).abs() < 0.01;
    is_round(due.since(run.at)) || due.micros() % 5_000_000 == 0
}
