//! Tells a claim that was lost to a duplicate, which is harmless, from one that cost its slot.
//!
//! A scheduler claims a slot before it runs it. Where two schedulers serve one home, one of them loses each claim and
//! records a failure, though the job did run.

use crate::history::{Job, Outcome, Run, Schedule};
use crate::source::hermes::errors;
use crate::time::{HOUR, MINUTE, Span};

/// Two schedulers reach one slot within this time of each other.
const TICKS_APART: f64 = 2.0 * MINUTE;
/// A run with no known end holds its claim by right for so long.
const LONGEST_HOLD: f64 = 2.0 * HOUR;
/// How many runs on each side of a lost claim could have held it.
const NEIGHBOURS: usize = 2;

/// Marks as skipped each lost claim whose slot another run served or spans.
pub fn excuse_duplicates(job: &mut Job) {
    if !job.runs.iter().any(lost_its_claim) {
        return;
    }
    let (lost, others): (Vec<usize>, Vec<usize>) =
        (0..job.runs.len()).partition(|place| lost_its_claim(&job.runs[*place]));
    let has_one_slot = matches!(job.schedule, Schedule::Once(_));
    for place in lost {
        let next = others.partition_point(|other| *other < place);
        let mut neighbours = others.iter().skip(next.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
        if neighbours.any(|other| has_one_slot || held_the_claim(&job.runs[*other], &job.runs[place])) {
            job.runs[place].outcome = Outcome::Skipped;
        }
    }
}

fn lost_its_claim(run: &Run) -> bool {
    run.error().is_some_and(|error| errors::is_a_lost_claim(&error.text))
}

fn held_the_claim(other: &Run, lost: &Run) -> bool {
    let end = other.ended_at().unwrap_or(other.at.plus(LONGEST_HOLD));
    if let Some(served) = other.scheduled_at
        && let Some(slot) = lost.scheduled_at
    {
        return served == slot || Span::new(other.at, end).contains(lost.at.min(slot));
    }
    Span::new(other.at.minus(TICKS_APART), end.plus(TICKS_APART)).contains(lost.at)
}
