//! What the stores say became of a run's message.

use std::collections::HashMap;

use arcstr::ArcStr;

use super::matched_run::MatchedRun;
use super::tables;
use crate::history::{Delivery, Origin, Quote, Run};
use crate::source::hermes::records::{LogEvent, QueuedDelivery};

/// The rows of the delivery queue, by the id of their execution.
pub type DeliveryQueue = HashMap<ArcStr, QueuedDelivery>;

/// What one store says.
struct DeliveryRecord {
    delivery: Delivery,
    proof: Quote,
}

/// The delivery queue outranks every other store.
pub fn add(run: &mut Run, records: &MatchedRun, queued: Option<&QueuedDelivery>) {
    let by_queue = queued.and_then(in_the_queue);
    if let Some(queue) = &by_queue
        && let Some(ledger) = in_the_ledger(records)
        && are_opposed(queue.delivery, ledger.delivery)
    {
        run.details.contradiction = Some(Box::new([queue.proof.clone().into(), ledger.proof.into()]));
    }
    if let Some(record) = by_queue.or_else(|| outside_the_queue(records)) {
        run.delivery = record.delivery;
        run.details.delivery_proof = Some(Box::new(record.proof));
    }
    run.details.lost_attachment = records.line(LogEvent::AttachmentLost).map(|line| Box::new(line.quote()));
}

fn are_opposed(one: Delivery, other: Delivery) -> bool {
    matches!((one, other), (Delivery::Delivered, Delivery::Failed) | (Delivery::Failed, Delivery::Delivered))
}

/// A failure in any store comes first, then a logged send, then the ledger's word, then the log's other lines.
fn outside_the_queue(records: &MatchedRun) -> Option<DeliveryRecord> {
    let failure = in_the_log(records, LogEvent::NotDelivered, Delivery::Failed).or_else(|| in_the_job_list(records));
    if failure.is_some() {
        return failure;
    }
    let by_ledger = in_the_ledger(records);
    if by_ledger.as_ref().is_some_and(|record| record.delivery == Delivery::Failed) {
        return by_ledger;
    }
    in_the_log(records, LogEvent::Delivered, Delivery::Delivered)
        .or(by_ledger)
        .or_else(|| in_the_log(records, LogEvent::Silent, Delivery::Suppressed))
        .or_else(|| in_the_log(records, LogEvent::NowhereToSend, Delivery::NotOwed))
}

fn in_the_log(records: &MatchedRun, event: LogEvent, delivery: Delivery) -> Option<DeliveryRecord> {
    Some(DeliveryRecord { delivery, proof: records.line(event)?.quote() })
}

fn in_the_queue(row: &QueuedDelivery) -> Option<DeliveryRecord> {
    let delivery = match row.status.as_str() {
        "delivered" => Delivery::Delivered,
        "failed" => Delivery::Failed,
        "pending" | "delivering" => Delivery::Queued,
        "suppressed" => Delivery::Suppressed,
        "unknown" => Delivery::Unknown,
        _ => return None,
    };
    let text = row.error.clone().unwrap_or_else(|| format!("status {}", row.status));
    let proof = Origin::keyed(&row.file, tables::DELIVERIES, &row.execution_id).quote(text);
    Some(DeliveryRecord { delivery, proof })
}

fn in_the_ledger(records: &MatchedRun) -> Option<DeliveryRecord> {
    let row = records.execution?;
    let outcome = row.delivery_outcome.as_deref()?;
    let delivery = match outcome {
        "delivered" => Delivery::Delivered,
        "failed" => Delivery::Failed,
        "queued" => Delivery::Queued,
        "suppressed" | "suppressed_acked" => Delivery::Suppressed,
        "not_configured" => Delivery::NotOwed,
        _ => Delivery::Unknown,
    };
    let proof = Origin::keyed(&row.file, tables::EXECUTIONS, &row.id).quote(format!("delivery_outcome {outcome}"));
    Some(DeliveryRecord { delivery, proof })
}

/// The job list records only failures.
fn in_the_job_list(records: &MatchedRun) -> Option<DeliveryRecord> {
    for entry in &records.entries {
        let failed_status = entry.last_status.as_ref().filter(|status| *status == "delivery_failed");
        if let Some(error) = entry.last_delivery_error.as_ref().or(failed_status) {
            let proof = Origin::keyed(&entry.file, tables::JOBS, &entry.id).quote(error);
            return Some(DeliveryRecord { delivery: Delivery::Failed, proof });
        }
    }
    None
}
