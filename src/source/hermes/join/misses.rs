//! Hermes's own word on the slots that had no run.

use super::owners::JobRecords;
use super::tables;
use crate::history::{Job, JobState, Origin, Schedule};
use crate::source::hermes::records::{JobEntry, LogEvent};
use crate::time::{Span, Time, Zone};

pub fn add(job: &mut Job, records: &JobRecords, home: Zone) {
    for row in &records.missed {
        let quote =
            Origin::keyed(&row.file, tables::EXECUTIONS, &row.id).quote(row.error.as_deref().unwrap_or("missed"));
        job.admitted_misses.extend(row.scheduled_at.map(|slot| (Span::new(slot, row.claimed_at), quote)));
    }
    for (at, line) in &records.lines {
        if line.event == LogEvent::SlotDropped {
            job.dropped_slots.push((*at, line.quote()));
        } else if line.event == LogEvent::SlotMissed {
            let slot = line.text.split_once("scheduled time (").and_then(|(_, rest)| rest.split(',').next());
            let slot = slot.and_then(|slot| chrono::DateTime::parse_from_rfc3339(slot).ok());
            job.admitted_misses.extend(slot.map(|slot| (Span::new(slot.into(), *at), line.quote())));
        }
    }
    job.admitted_misses.sort_by_key(|(span, _)| span.from);

    let entry = records.entries.last().filter(|entry| entry.is_current);
    match entry.zip(job.definition.clone()) {
        Some((entry, origin)) => {
            job.obstacle = entry.fire_error.as_ref().map(|(at, detail)| (*at, origin.quote(detail)));
            let cause = entry.last_error.as_ref().filter(|_| job.state == JobState::Suspended);
            let text = cause.map_or("next_run_at is null".into(), |cause| format!("next_run_at is null: {cause}"));
            job.stranded = first_unserved_slot(job, entry, home).map(|slot| (slot, origin.quote(text)));
        }
        None if job.runs.is_empty() => note_a_lost_one_shot(job, records, home),
        None => {}
    }
}

/// For an enabled job with no next run, which no tick will ever start.
fn first_unserved_slot(job: &Job, entry: &JobEntry, home: Zone) -> Option<Time> {
    let is_meant_to_run = entry.enabled && entry.paused_at.is_none();
    let is_used_up = entry.times.zip(entry.completed).is_some_and(|(times, completed)| completed >= times);
    let is_waiting = matches!(job.state, JobState::Active | JobState::Suspended) && entry.lacks_next_run;
    if !is_meant_to_run || is_used_up || !is_waiting {
        return None;
    }
    let last_run = job.runs.last().map(|run| run.last_seen()).max(entry.last_run_at);
    job.schedule.next_after(last_run.or(entry.created_at)?, home)
}

/// A one-shot that is found too late is removed unfired, and leaves only a note or a `missed` row.
fn note_a_lost_one_shot(job: &mut Job, records: &JobRecords, home: Zone) {
    let by_note = records.never_fired.last().map(|note| {
        let document = &note.document;
        let named = document.text.split_whitespace().find_map(|word| chrono::DateTime::parse_from_rfc3339(word).ok());
        let removed_at = home.instant(note.stamp);
        let slot = named.map_or(removed_at, Time::from).min(removed_at);
        job.name = document.job_name.clone().unwrap_or(job.name.clone());
        (slot, Origin::line(&note.file, 1).quote(crate::text::excerpt(&document.text, 240)))
    });
    let by_row = job.admitted_misses.iter().find(|(_, quote)| quote.text.contains("one-shot"));
    job.stranded = by_row.map(|(span, quote)| (span.from, quote.clone())).or(by_note);
    if let Some((slot, _)) = job.stranded {
        (job.schedule, job.state) = (Schedule::Once(slot), JobState::Completed);
    }
}
