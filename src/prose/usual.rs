//! What a job usually says, from the runs before one, oldest first.

use super::phrases::Phrases;
use crate::history::{Outcome, Response, Run};
use crate::text::head;

/// How many earlier answers make a job's habit.
const FEWEST_ANSWERS: usize = 3;
const MOST_ANSWERS: usize = 12;
/// The bytes of an earlier answer in which its own trouble would stand.
const OPENING: usize = 400;

fn answers(earlier: &[Run]) -> impl Iterator<Item = &str> {
    let spoke = |run: &&Run| run.outcome == Outcome::Success && run.silence.is_none();
    let responses = earlier.iter().rev().filter(spoke).filter_map(|run| run.response.as_ref());
    responses.filter(|response| response.defect.is_none()).map(Response::as_written).take(MOST_ANSWERS)
}

/// The bytes that three in four answers reach. `None` if they are too few to be a habit.
pub fn length(earlier: &[Run]) -> Option<usize> {
    let mut lengths: Vec<usize> = Vec::with_capacity(MOST_ANSWERS);
    lengths.extend(answers(earlier).map(str::len));
    if lengths.len() < FEWEST_ANSWERS {
        return None;
    }
    lengths.sort_unstable();
    lengths.get(lengths.len() / 4).copied()
}

/// Whether there is a habit, and none of its answers opens with trouble.
pub fn is_calm(earlier: &[Run], phrases: &Phrases) -> bool {
    answers(earlier).count() >= FEWEST_ANSWERS
        && !answers(earlier).any(|text| phrases.may_hold_a_cue(head(text, OPENING)))
}
