//! Turns one job's entries and drafts into a job: its definition, its runs, and where a gap proves something.

use std::collections::HashMap;
use std::sync::Arc;

use super::draft::{Draft, Drafts};
use super::owners::JobRecords;
use super::run::{self, Setting};
use super::site::Site;
use super::{claims, misses};
use crate::history::*;
use crate::source::hermes::croniter;
use crate::source::hermes::records::*;
use crate::source::reach::{Floors, Unread};
use crate::time::{DAY, MINUTE, Span, Time};

/// From a run's last record to the time that `jobs.json` gives it.
const BOOKKEEPING: f64 = 10.0 * MINUTE;

/// `None` for a job of which nothing but a stray line is left.
pub fn build(
    mut records: JobRecords,
    mut drafts: Drafts,
    site: &Site,
    sends: &HashMap<Arc<str>, Sending>,
    floors: &Floors,
) -> Option<Job> {
    let unread = floors.unread(&records.id);
    let stand_alone = !site.records_runs && drafts.0.is_empty();
    drafts.annotate(&mut records, stand_alone);
    // Below the floor a run may be only half read.
    let floor = floors.of(&records.id);
    drafts.0.retain(|draft| draft.from >= floor);

    let mut job = define(&records, &drafts.0, site);
    let entry = records.entries.last();
    let setting = Setting {
        kind: job.kind,
        has_targets: entry.map(|entry| !entry.targets.is_empty()),
        incidents: &records.incidents,
        ledger_end: site.ledger_end,
    };
    let fed_by_a_script = entry.is_none_or(|entry| entry.has_script);
    job.complete_from = drafts.0.iter().find(|draft| shows_every_run(draft, fed_by_a_script)).map(|draft| draft.from);
    job.runs.reserve_exact(drafts.0.len());
    for draft in drafts.0 {
        let admitted = draft.session.as_ref().and_then(|session| session.admission.as_ref()).map(|a| &a.execution_id);
        let send = draft
            .execution
            .as_ref()
            .map(|row| &row.id)
            .or(admitted)
            .filter(|_| !sends.is_empty())
            .and_then(|id| sends.get(id));
        job.runs.extend(run::build(draft, send, &setting));
    }
    for run in job.runs.iter_mut().filter(|run| run.id.is_empty()) {
        run.id = format!("{}@{}", job.id, run.at.utc().format("%Y%m%dT%H%M%SZ")).into();
    }
    if !job.runs.is_sorted_by_key(|run| run.at) {
        job.runs.sort_by_key(|run| run.at);
    }
    job.has_earlier_runs = unread.is_some();
    claims::excuse_duplicates(&mut job);
    misses::add(&mut job, &records, site.zone);
    add_remarks(&mut job, &records);
    bound_the_proof(&mut job, &records.entries, site);
    job.tally = entry.filter(|entry| entry.is_current).and_then(|entry| tally(&job, entry, site, unread));
    job.excused.extend(
        job.tally
            .as_ref()
            .and_then(|tally| tally.unheld_latest)
            .map(|latest| Span::new(job.runs.last().map_or(Time::MIN, |run| run.at), latest)),
    );
    (entry.is_some() || !job.runs.is_empty() || job.stranded.is_some()).then_some(job)
}

/// Whether the draft is in a store that, from then on, holds a record of every run of its job.
fn shows_every_run(draft: &Draft, fed_by_a_script: bool) -> bool {
    // A row in flight is never pruned, and a closed gate leaves no session.
    draft.execution.as_ref().is_some_and(|row| row.finished_at.is_some() && !row.from_snapshot)
        || draft.output.is_some()
        || draft
            .session
            .as_ref()
            .is_some_and(|session| !fed_by_a_script && !session.from_snapshot && !session.from_file)
}

fn define(records: &JobRecords, drafts: &[Draft], site: &Site) -> Job {
    let document =
        drafts.iter().rev().filter_map(|draft| Some(&draft.output.as_ref()?.0.document)).find(|d| d.job_name.is_some());
    let entry = records.entries.last();
    let kind = match (entry, document) {
        (Some(entry), _) if entry.no_agent => Kind::Script,
        (None, Some(document)) => document.kind(),
        _ => Kind::Agent,
    };
    let mut job = Job::new(site.index, records.id.clone(), kind);
    let titled = || drafts.iter().rev().find_map(|draft| Some(draft.session.as_ref()?.job_name.as_deref()?.to_owned()));
    let logged = || records.lines.iter().rev().find_map(|(_, line)| line.job_name.clone());
    let name = entry.and_then(|entry| entry.name.clone()).or(document.and_then(|document| document.job_name.clone()));
    job.name = name.or_else(titled).or_else(logged).unwrap_or(job.name);
    let once =
        document.and_then(|document| document.schedule.as_ref()).is_some_and(|schedule| schedule.starts_with("once"));
    let has_outputs = drafts.iter().any(|draft| draft.output.as_ref().is_some_and(|(output, _)| !output.is_archived));
    job.state = match entry {
        Some(entry) if entry.is_current => state(entry),
        _ if !site.lists_jobs => JobState::Unknown,
        Some(entry) if matches!(entry.schedule, When::Once(_)) || entry.times.is_some() => JobState::Completed,
        _ if once => JobState::Completed,
        // Removing a job deletes its output folder.
        _ if site.keeps_outputs && !has_outputs => JobState::Removed,
        Some(entry) if state(entry) != JobState::Active => JobState::Removed,
        _ => JobState::Gone,
    };
    if let Some(entry) = entry {
        job.prompt = entry.prompt.clone();
        job.schedule = schedule(entry);
        job.definition = Some(Origin::keyed(&entry.file, StoreTable::Jobs, &entry.id));
        job.targets = entry.targets.clone();
        job.owes_messages = !entry.targets.is_empty();
        job.created_at = entry.created_at;
        job.stopped_at = entry.paused_at.filter(|_| job.is_retired());
        job.next_run_at = entry.next_run_at.filter(|_| job.state == JobState::Active);
    }
    if job.prompt.is_empty() {
        let mut documents = drafts.iter().rev().filter_map(|draft| Some(&draft.output.as_ref()?.0.document));
        job.prompt = documents.find_map(|document| document.instructions.clone()).unwrap_or_default();
    }
    job
}

fn state(entry: &JobEntry) -> JobState {
    match entry.state.as_deref() {
        Some("completed") => JobState::Completed,
        Some("error") => JobState::Suspended,
        _ if entry.paused_reason.as_ref().is_some_and(|reason| reason.starts_with("Auto-paused by scheduler")) => {
            JobState::Suspended
        }
        Some("paused") => JobState::Paused,
        _ if !entry.enabled || entry.paused_at.is_some() => JobState::Paused,
        _ => JobState::Active,
    }
}

fn schedule(entry: &JobEntry) -> Schedule {
    match &entry.schedule {
        When::Cron(expression) => {
            croniter::schedule(expression, entry.timezone.as_ref().and_then(|zone| zone.parse().ok()))
        }
        When::Minutes(minutes) => Schedule::Interval { seconds: minutes * MINUTE, drifts: true },
        When::Once(Some(at)) => Schedule::Once(*at),
        When::Once(None) => Schedule::Unknown,
        When::Text(text) => match Schedule::parse(text) {
            Schedule::Interval { seconds, .. } => Schedule::Interval { seconds, drifts: true },
            _ if text.is_empty() => Schedule::Unknown,
            other => other,
        },
    }
}

fn add_remarks(job: &mut Job, records: &JobRecords) {
    for incident in records.incidents.iter().filter(|incident| incident.state != "resolved") {
        let text = format!("Hermes has an incident in state {}: {}", incident.state, incident.error);
        job.remarks.push(Origin::keyed(&incident.file, StoreTable::CronIncidents, &incident.id).quote(text));
    }
    if let Some((origin, reason)) =
        job.definition.as_ref().zip(records.entries.last().and_then(|entry| entry.paused_reason.as_ref()))
    {
        job.remarks.push(origin.quote(format!("Paused: {reason}")));
    }
}

/// Narrows `complete_from` to the present schedule, and excuses what the snapshots explain.
fn bound_the_proof(job: &mut Job, entries: &[JobEntry], site: &Site) {
    let Some(present) = entries.last() else { return };
    let ledger_start = site.ledger_start.filter(|_| !job.has_earlier_runs);
    let recorded =
        |run: &Run| run.schedule.as_deref().zip(present.schedule_display.as_deref()).map(|(then, now)| then == now);
    let edited = entries.iter().rfind(|entry| entry.schedule != present.schedule).map(|entry| entry.seen_at);
    let edited =
        edited.max(job.runs.iter().rfind(|run| recorded(run) == Some(false)).map(|run| run.last_seen().plus(1.0)));
    // A slot or two may pass between the last record in the old zone and the first in the new.
    let changed = edited.max(site.moved_at.map(|at| at.plus(DAY)));
    job.complete_from =
        job.complete_from.into_iter().chain(ledger_start).min().map(|from| from.max(changed.unwrap_or(from)));
    let by_run = job.runs.iter().find(|run| Some(run.at) > changed && recorded(run) == Some(true)).map(|run| run.at);
    let by_snapshot =
        entries.iter().find(|entry| !entry.is_current && Some(entry.seen_at) > changed).map(|entry| entry.seen_at);
    job.schedule_seen_at = by_run.into_iter().chain(by_snapshot).min();

    if let (When::Cron(text), Some(first)) = (&present.schedule, job.runs.first()) {
        let span = Span::new(first.at, job.runs.last().unwrap_or(first).at);
        job.excused.extend(croniter::skipped_days(text, span, job.schedule.zone(site.zone)));
    }
    job.excused.extend(entries.iter().filter_map(|entry| Some(Span::new(entry.last_run_at?, entry.held_until?))));
    for (earlier, later) in entries.iter().zip(entries.iter().skip(1)) {
        if state(earlier) != JobState::Active {
            let after = job.runs.partition_point(|run| run.at <= earlier.seen_at);
            let next_run = job.runs.iter().skip(after).find(|run| run.trigger != Trigger::Manual).map(|run| run.at);
            let from = earlier.paused_at.or(earlier.last_run_at).unwrap_or(earlier.seen_at);
            job.excused.push(Span::new(from, next_run.map_or(later.seen_at, |at| at.min(later.seen_at))));
        }
        job.excused.extend(pruned_between(&job.runs, earlier, later));
    }
}

/// The longest gap between two snapshots whose counters show more runs than are held.
fn pruned_between(runs: &[Run], earlier: &JobEntry, later: &JobEntry) -> Option<Span> {
    let (from, to) = (earlier.last_run_at.unwrap_or(earlier.seen_at), later.last_run_at?);
    let begun_by = |at: Time| runs.partition_point(|run| run.at <= at);
    let held = runs.get(begun_by(from)..begun_by(to))?;
    if later.completed?.saturating_sub(earlier.completed?) <= held.len() as u64 {
        return None;
    }
    let times: Vec<Time> = std::iter::once(from).chain(held.iter().map(|run| run.at)).chain([to]).collect();
    times.windows(2).map(|pair| Span::new(pair[0], pair[1])).max_by_key(|gap| gap.to.micros() - gap.from.micros())
}

fn tally(job: &Job, entry: &JobEntry, site: &Site, unread: Option<Unread>) -> Option<Tally> {
    let counted = entry.completed?;
    let held = (job.runs.len() + unread.map_or(0, |unread| unread.count)) as u64;
    let last = job.runs.last();
    // A job with no record at all may have last run before the ledger began.
    let should_be_held = |at: Time| {
        site.ledger_start.is_some_and(|start| start <= at) || (last.is_some() && job.complete_from.is_some())
    };
    let is_held =
        |at: Time| last.is_some_and(|run| run.finished_at.is_none() || run.last_seen().plus(BOOKKEEPING) >= at);
    Some(Tally {
        unheld: counted.saturating_sub(held),
        first_held: unread.map(|unread| unread.oldest).or(job.runs.first().map(|run| run.at)),
        whole_life: site.ledger_start.zip(entry.created_at).is_some_and(|(start, created)| start <= created),
        unheld_latest: entry.last_run_at.filter(|at| should_be_held(*at) && !is_held(*at)),
        quote: job.definition.as_ref()?.quote(format!("repeat.completed is {counted}; the stores hold {held}")),
    })
}
