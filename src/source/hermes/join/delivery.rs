//! What the stores say became of a run's message.

use super::draft::Draft;
use super::tables;
use crate::history::{Delivery, Origin, Quote};
use crate::source::hermes::records::{LogEvent, Sending};

/// What one store says.
pub type Word = (Delivery, Quote);

/// The queue's word, then a failure in any store, then the best of the rest; and a word that contradicts it.
pub fn recorded(draft: &Draft, send: Option<&Sending>) -> Option<(Word, Option<Quote>)> {
    let (queue, ledger) = (send.and_then(in_the_queue), in_the_ledger(draft));
    if let Some(queue) = queue {
        let opposed = |(word, _): &Word| {
            matches!((queue.0, word), (Delivery::Delivered, Delivery::Failed) | (Delivery::Failed, Delivery::Delivered))
        };
        let contradiction = ledger.filter(opposed).map(|(_, quote)| quote);
        return Some((queue, contradiction));
    }
    let logged = |event, delivery| draft.line(event).map(|(_, line)| (delivery, line.quote()));
    let word = logged(LogEvent::NotDelivered, Delivery::Failed)
        .or_else(|| in_the_job_list(draft))
        .or_else(|| ledger.clone().filter(|(word, _)| *word == Delivery::Failed))
        .or_else(|| logged(LogEvent::Delivered, Delivery::Delivered))
        .or(ledger)
        .or_else(|| logged(LogEvent::Silent, Delivery::Suppressed))
        .or_else(|| logged(LogEvent::NowhereToSend, Delivery::NotOwed))?;
    Some((word, None))
}

fn in_the_queue(send: &Sending) -> Option<Word> {
    let delivery = match send.status.as_str() {
        "delivered" => Delivery::Delivered,
        "failed" => Delivery::Failed,
        "pending" | "delivering" => Delivery::Queued,
        "suppressed" => Delivery::Suppressed,
        "unknown" => Delivery::Unknown,
        _ => return None,
    };
    let text = send.error.clone().unwrap_or_else(|| format!("status {}", send.status));
    Some((delivery, Origin::keyed(&send.file, tables::DELIVERIES, &send.execution_id).quote(text)))
}

fn in_the_ledger(draft: &Draft) -> Option<Word> {
    let row = draft.execution.as_ref()?;
    let outcome = row.delivery_outcome.as_deref()?;
    let delivery = match outcome {
        "delivered" => Delivery::Delivered,
        "failed" => Delivery::Failed,
        "queued" => Delivery::Queued,
        "suppressed" | "suppressed_acked" => Delivery::Suppressed,
        "not_configured" => Delivery::NotOwed,
        _ => Delivery::Unknown,
    };
    Some((delivery, Origin::keyed(&row.file, tables::EXECUTIONS, &row.id).quote(format!("delivery_outcome {outcome}"))))
}

fn in_the_job_list(draft: &Draft) -> Option<Word> {
    draft.entries.iter().find_map(|entry| {
        let by_status = entry.last_status.as_ref().filter(|status| *status == "delivery_failed");
        let error = entry.last_delivery_error.as_ref().or(by_status)?;
        Some((Delivery::Failed, Origin::keyed(&entry.file, tables::JOBS, &entry.id).quote(error)))
    })
}
