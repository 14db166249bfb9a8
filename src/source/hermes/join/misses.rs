//! Hermes's own word on the slots that had no run.

use chrono::DateTime;

use super::matched_run::DatedLine;
use super::owners::JobRecords;
use super::tables;
use crate::history::{Job, JobState, Origin, Quote, Schedule};
use crate::source::hermes::records::{JobEntry, LogEvent, LogLine, OutputFile};
use crate::text::excerpt;
use crate::time::{Span, Time, Zone};

pub fn add(job: &mut Job, records: &JobRecords, zone: Zone) {
    for row in &records.missed {
        let Some(slot) = row.scheduled_at else { continue };
        let origin = Origin::keyed(&row.file, tables::EXECUTIONS, &row.id);
        let quote = origin.quote(row.error.as_deref().unwrap_or("missed"));
        job.admitted_misses.push((Span::new(slot, row.claimed_at), quote));
    }
    for DatedLine { at, line } in &records.lines {
        if line.event == LogEvent::SlotDropped {
            job.dropped_slots.push((*at, line.quote()));
        } else if let Some(slot) = missed_slot(line) {
            job.admitted_misses.push((Span::new(slot, *at), line.quote()));
        }
    }
    job.admitted_misses.sort_by_key(|(span, _)| span.from);

    if let Some(entry) = records.current_entry() {
        add_what_keeps_it_from_running(job, entry, zone);
    } else if job.runs.is_empty() {
        add_a_lost_one_shot(job, records, zone);
    }
}

/// From a line such as `… missed its scheduled time (2026-10-01T09:00:00+00:00, grace=120s)`.
fn missed_slot(line: &LogLine) -> Option<Time> {
    if line.event != LogEvent::SlotMissed {
        return None;
    }
    let (_, rest) = line.text.split_once("scheduled time (")?;
    let written = rest.split(',').next()?;
    Some(DateTime::parse_from_rfc3339(written).ok()?.into())
}

fn add_what_keeps_it_from_running(job: &mut Job, entry: &JobEntry, zone: Zone) {
    let origin = Origin::keyed(&entry.file, tables::JOBS, &entry.id);
    job.obstacle = entry.fire_error.as_ref().map(|(at, error)| (*at, origin.quote(error)));
    if let Some(slot) = first_unserved_slot(job, entry, zone) {
        let text = match &entry.last_error {
            Some(error) if job.state == JobState::Suspended => format!("next_run_at is null: {error}"),
            _ => "next_run_at is null".to_owned(),
        };
        job.stranded = Some((slot, origin.quote(text)));
    }
}

/// For an enabled job with no next run, which no tick will ever start.
fn first_unserved_slot(job: &Job, entry: &JobEntry, zone: Zone) -> Option<Time> {
    let is_meant_to_run = entry.enabled && entry.paused_at.is_none();
    let is_used_up = entry.times.zip(entry.completed).is_some_and(|(times, completed)| completed >= times);
    let is_waiting = matches!(job.state, JobState::Active | JobState::Suspended) && entry.lacks_next_run;
    if !is_meant_to_run || is_used_up || !is_waiting {
        return None;
    }
    let last_run = job.runs.last().map(|run| run.last_seen()).max(entry.last_run_at);
    job.schedule.next_after(last_run.or(entry.created_at)?, zone)
}

/// A one-shot that is found too late is removed unfired, and leaves only a note or a `missed` row.
fn add_a_lost_one_shot(job: &mut Job, records: &JobRecords, zone: Zone) {
    let note = records.never_fired.last();
    if let Some(name) = note.and_then(|note| note.document.job_name.clone()) {
        job.name = name;
    }
    let row = job.admitted_misses.iter().find(|(_, quote)| quote.text.contains("one-shot"));
    let (slot, quote) = match (row, note) {
        (Some((span, quote)), _) => (span.from, quote.clone()),
        (None, Some(note)) => slot_in_a_note(note, zone),
        (None, None) => return,
    };
    job.stranded = Some((slot, quote));
    job.schedule = Schedule::Once(slot);
    job.state = JobState::Completed;
}

fn slot_in_a_note(note: &OutputFile, zone: Zone) -> (Time, Quote) {
    let text = &note.document.text;
    let named = text.split_whitespace().find_map(|word| DateTime::parse_from_rfc3339(word).ok());
    let removed_at = zone.instant(note.stamp);
    let slot = named.map_or(removed_at, Time::from).min(removed_at);
    (slot, Origin::line(&note.file, 1).quote(excerpt(text, 240)))
}
