//! A job that is to report to the chat in which it was made, and was made in none.
//!
//! Hermes then tries a home channel, so the definition alone proves nothing. But once a run has found no chat, the
//! fault is not that run's: `jobs.json` only keeps the last of the errors that each run before it had too.

use crate::history::{Delivery, Flaw, FlawKind, Job, Outcome, Run, Unsent};
use crate::source::hermes::errors;

/// The job must have its runs by now.
pub fn add(job: &mut Job) {
    if job.targets != ["origin"] {
        return;
    }
    if job.sends_by_itself {
        for run in job.runs.iter_mut().filter(|run| failed_for_want_of_a_chat(run)) {
            run.delivery = Delivery::NotOwed;
        }
        return;
    }
    let Some(last) = job.runs.iter().rposition(tried_to_send) else { return };
    let (earlier, later) = job.runs.split_at_mut(last);
    let run = &later[0];
    let is_a_failure = failed_for_want_of_a_chat(run);
    let Some(proof) = run.delivery_proof() else { return };
    // Later releases take it for a job that sends nothing, and record no error.
    if !is_a_failure && run.delivery != Delivery::NotOwed {
        return;
    }
    job.flaws.push(Flaw { kind: FlawKind::NoOrigin, quote: proof.clone() });
    if !is_a_failure {
        return;
    }
    for run in earlier.iter_mut().rev().take_while(|run| run.delivery != Delivery::Delivered) {
        if run.outcome == Outcome::Success && run.delivery == Delivery::Unknown && run.response.is_some() {
            run.delivery = Delivery::Failed;
            run.details.unsent = Some(Unsent::NoChat);
            run.details.delivery_proof = Some(Box::new(proof.clone()));
        }
    }
}

fn tried_to_send(run: &Run) -> bool {
    run.silence.is_none() && run.delivery_proof().is_some()
}

fn failed_for_want_of_a_chat(run: &Run) -> bool {
    run.delivery == Delivery::Failed
        && run.delivery_proof().is_some_and(|proof| errors::is_a_missing_origin(&proof.text))
}
