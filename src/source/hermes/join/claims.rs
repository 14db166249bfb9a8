//! Tells a claim that was lost to a duplicate, which is harmless, from one that cost its slot.

use crate::history::{Job, Outcome, Run, Schedule};
use crate::source::hermes::errors;
use crate::time::{HOUR, MINUTE, Span};

/// Two schedulers reach one slot within this time.
const TICKS: f64 = 2.0 * MINUTE;
/// A run with no known end holds its claim by right for so long.
const LONGEST_HOLD: f64 = 2.0 * HOUR;

/// Marks as skipped each lost claim whose slot another run served or spans.
pub fn excuse_duplicates(job: &mut Job) {
    let lost_its_claim = |run: &Run| run.error().is_some_and(|error| errors::is_a_lost_claim(&error.text));
    if !job.runs.iter().any(lost_its_claim) {
        return;
    }
    let (lost, others): (Vec<usize>, Vec<usize>) =
        (0..job.runs.len()).partition(|place| lost_its_claim(&job.runs[*place]));
    let has_one_slot = matches!(job.schedule, Schedule::Once(_));
    for place in lost {
        let next = others.partition_point(|other| *other < place);
        let mut neighbours = others.iter().skip(next.saturating_sub(2)).take(4);
        if neighbours.any(|other| has_one_slot || covers(&job.runs[*other], &job.runs[place])) {
            job.runs[place].outcome = Outcome::Skipped;
        }
    }
}

fn covers(other: &Run, lost: &Run) -> bool {
    let end = other.ended_at().unwrap_or(other.at.plus(LONGEST_HOLD));
    match other.scheduled_at.zip(lost.scheduled_at) {
        Some((served, slot)) => served == slot || Span::new(other.at, end).contains(lost.at.min(slot)),
        None => Span::new(other.at.minus(TICKS), end.plus(TICKS)).contains(lost.at),
    }
}
