//! Makes a job from its records: its definition, its runs, and what is known of the gaps between them.

use super::delivery::DeliveryQueue;
use super::job_facts::JobFacts;
use super::matched_run::MatchedRun;
use super::matching::MatchedRuns;
use super::owners::{JobRecords, RunRecords};
use super::profile_facts::ProfileFacts;
use super::{claims, definition, misses, proof, run, tables};
use crate::history::{Job, Origin};
use crate::say::say;
use crate::source::reach::Floors;

/// `None` for a job of which nothing but a stray line is left.
pub fn build(mut records: JobRecords, profile: &ProfileFacts, queue: &DeliveryQueue, floors: &Floors) -> Option<Job> {
    let mut of_runs = std::mem::take(&mut records.of_runs);
    let mut matched = match_runs(&mut of_runs, &records, profile);
    // Below the floor a run may be only half read.
    let floor = floors.of(&records.id);
    matched.retain(|run| run.from >= floor);
    let unread = floors.unread(&records.id);

    let mut job = definition::define(&records, &matched, profile);
    job.has_earlier_runs = unread.is_some();
    let may_have_a_gate = records.entries.last().is_none_or(|entry| entry.has_script);
    job.complete_from = matched.iter().find(|run| is_in_a_complete_store(run, may_have_a_gate)).map(|run| run.from);
    add_runs(&mut job, matched, &records, profile, queue);
    claims::excuse_duplicates(&mut job);
    misses::add(&mut job, &records, profile.zone);
    add_remarks(&mut job, &records);
    if let Some(entry) = records.current_entry() {
        definition::add_present_state(&mut job, entry);
    }
    proof::limit_to_what_is_proven(&mut job, &records.entries, profile);
    if let Some(entry) = records.current_entry() {
        proof::add_tally(&mut job, entry, profile, unread);
    }

    if records.entries.is_empty() && job.runs.is_empty() && job.stranded.is_none() {
        return None;
    }
    Some(job)
}

fn match_runs<'a>(of_runs: &'a mut RunRecords, records: &'a JobRecords, profile: &ProfileFacts) -> Vec<MatchedRun<'a>> {
    let mut matched = MatchedRuns::new(of_runs, profile);
    // The logs, the usage file and the job list only add to runs, unless they are all that the profile has.
    let makes_runs = !profile.records_runs && matched.runs.is_empty();
    if makes_runs {
        matched.add_logged_runs(&records.lines);
    }
    matched.add_usage(&records.usage, makes_runs);
    matched.add_log_lines(&records.lines);
    matched.add_job_entries(&records.entries, makes_runs);
    matched.runs
}

/// Whether the run is in a store that, from then on, holds a record of every run of its job.
fn is_in_a_complete_store(run: &MatchedRun, may_have_a_gate: bool) -> bool {
    // A row in flight is never pruned, so it says nothing of its neighbours.
    let is_in_the_ledger = run.execution.is_some_and(|row| row.finished_at.is_some() && !row.from_snapshot);
    let is_in_the_sessions = run.session.as_ref().is_some_and(|session| !session.from_snapshot && !session.from_file);
    // A script that finds nothing to do closes the gate, and then there is no session.
    is_in_the_ledger || run.output.is_some() || (is_in_the_sessions && !may_have_a_gate)
}

fn add_runs(
    job: &mut Job,
    matched: Vec<MatchedRun>,
    records: &JobRecords,
    profile: &ProfileFacts,
    queue: &DeliveryQueue,
) {
    let facts = JobFacts {
        kind: job.kind,
        has_targets: records.entries.last().map(|entry| !entry.targets.is_empty()),
        incidents: &records.incidents,
        ledger_end: profile.ledger_end,
    };
    job.runs.reserve_exact(matched.len());
    for of_run in matched {
        let queued = of_run.execution_id().and_then(|id| queue.get(id));
        let Some(mut run) = run::build(of_run, queued, &facts) else { continue };
        if run.id.is_empty() {
            run.id = format!("{}@{}", job.id, run.at.utc().format("%Y%m%dT%H%M%SZ")).into();
        }
        job.runs.push(run);
    }
    // Sorting takes memory, even where there is nothing to do.
    if !job.runs.is_sorted_by_key(|run| run.at) {
        job.runs.sort_by_key(|run| run.at);
    }
    job.share_wording();
}

fn add_remarks(job: &mut Job, records: &JobRecords) {
    for incident in records.incidents.iter().filter(|incident| incident.state != "resolved") {
        let text = say!(
            en: "Hermes has an incident in state {state}: {error}",
            zh: "Hermes 记有一起状态为 {state} 的故障：{error}",
            state = incident.state.clone(),
            error = incident.error.clone(),
        );
        job.remarks.push(Origin::keyed(&incident.file, tables::CRON_INCIDENTS, &incident.id).note(text));
    }
    if let Some(origin) = &job.definition
        && let Some(reason) = records.entries.last().and_then(|entry| entry.paused_reason.clone())
    {
        job.remarks.push(origin.note(say!(en: "Paused: {reason}", zh: "已暂停：{reason}")));
    }
}
