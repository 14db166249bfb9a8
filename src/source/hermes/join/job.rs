//! Turns one job's entries and drafts into a job: its definition, its runs, and where a gap proves something.

use std::collections::HashMap;

use arcstr::ArcStr;

use super::draft::{Draft, Drafts};
use super::outcome::Setting;
use super::owners::JobRecords;
use super::site::Site;
use super::tables;
use super::{claims, misses};
use super::{proof, run};
use crate::history::*;
use crate::say::say;
use crate::source::hermes::flaws;
use crate::source::hermes::records::*;
use crate::source::hermes::{croniter, markers};
use crate::source::reach::Floors;
use crate::time::{MINUTE, Span, Time};

/// `None` for a job of which nothing but a stray line is left.
pub fn build(mut records: JobRecords, site: &Site, sends: &HashMap<ArcStr, Sending>, floors: &Floors) -> Option<Job> {
    let mut of_runs = std::mem::take(&mut records.of_runs);
    let mut drafts = Drafts::match_up(&mut of_runs, site);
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
    job.share_wording();
    job.has_earlier_runs = unread.is_some();
    claims::excuse_duplicates(&mut job);
    misses::add(&mut job, &records, site.zone);
    add_remarks(&mut job, &records);
    if let Some(entry) = entry.filter(|entry| entry.is_current) {
        (job.last_run_at, job.held_until, job.script) = (entry.last_run_at, entry.held_until, script_of(entry));
        job.flaws = flaws::of(entry, &job);
    }
    proof::bound(&mut job, &records.entries, site);
    job.tally = entry.filter(|entry| entry.is_current).and_then(|entry| proof::tally(&job, entry, site, unread));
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

fn shows_a_recent_release(draft: &Draft) -> bool {
    let document = draft.output.as_ref().map(|(output, _)| &output.document);
    draft.usage.is_some()
        || draft.execution.as_ref().is_some_and(|row| row.delivery_outcome.is_some())
        || document.is_some_and(|document| document.framed || document.prompt.offers_failure)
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
    let is_recent = !records.incidents.is_empty() || drafts.iter().any(shows_a_recent_release);
    job.conventions = if is_recent { &markers::RECENT_CONVENTIONS } else { &markers::CONVENTIONS };
    let titled = || drafts.iter().rev().find_map(|draft| Some(draft.session.as_ref()?.job_name.as_deref()?.to_owned()));
    let logged = || records.lines.iter().rev().find_map(|(_, line)| line.job_name.clone());
    let name = entry.and_then(|entry| entry.name.clone()).or(document.and_then(|document| document.job_name.clone()));
    job.name = name.or_else(titled).or_else(logged).unwrap_or(job.name);
    let once =
        document.and_then(|document| document.schedule.as_ref()).is_some_and(|schedule| schedule.starts_with("once"));
    let has_outputs = drafts.iter().any(|draft| draft.output.as_ref().is_some_and(|(output, _)| !output.is_archived));
    job.state = match entry {
        Some(entry) if entry.is_current => entry.job_state(),
        _ if !site.lists_jobs => JobState::Unknown,
        Some(entry) if matches!(entry.schedule, When::Once(_)) || entry.times.is_some() => JobState::Completed,
        _ if once => JobState::Completed,
        // Removing a job deletes its output folder.
        _ if site.keeps_outputs && !has_outputs => JobState::Removed,
        Some(entry) if entry.job_state() != JobState::Active => JobState::Removed,
        _ => JobState::Gone,
    };
    if let Some(entry) = entry {
        job.prompt = entry.prompt.clone();
        job.schedule = schedule(entry);
        job.definition = Some(Origin::keyed(&entry.file, tables::JOBS, &entry.id));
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

/// Hermes picks the interpreter by the name's ending alone.
fn script_of(entry: &JobEntry) -> Option<Script> {
    let name = entry.script.clone()?;
    let interpreter = if name.ends_with(".sh") || name.ends_with(".bash") { "bash" } else { "python3" };
    let profile = entry.file.strip_suffix("cron/jobs.json")?;
    Some(Script { folder: format!("{profile}scripts"), interpreter, name })
}

fn add_remarks(job: &mut Job, records: &JobRecords) {
    for incident in records.incidents.iter().filter(|incident| incident.state != "resolved") {
        let (state, error) = (incident.state.clone(), incident.error.clone());
        let text = say!(
            en: "Hermes has an incident in state {state}: {error}",
            zh: "Hermes 记有一起状态为 {state} 的故障：{error}"
        );
        job.remarks.push(Origin::keyed(&incident.file, tables::CRON_INCIDENTS, &incident.id).note(text));
    }
    if let Some((origin, reason)) =
        job.definition.as_ref().zip(records.entries.last().and_then(|entry| entry.paused_reason.as_ref()))
    {
        job.remarks.push(origin.note(say!(en: "Paused: {reason}", zh: "已暂停：{reason}", reason = reason.clone())));
    }
}
