//! Joins a home's records into jobs and runs.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{Boot, FolderRecords, JobDefinition, Payload, RunRecord, ScheduleSetting};
use super::{controls, markers, run, slots, unserved};
use crate::history::{
    Condition, Event, EventKind, Flaw, FlawKind, History, Job, JobState, Kind, Origin, Outcome, Profile, Run, Store,
    StoreKind, StoreTable,
};
use crate::source::archive::{Record, keep_one_of_each};
use crate::source::reach::Floors;
use crate::source::scheduler::ROOT_PROFILE;
use crate::source::zones::Fallbacks;
use crate::time::{Span, Time, Zone, ZoneBasis};

/// Everything about one job.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "as `FolderRecords` holds them")]
struct RecordsOfJob {
    /// Oldest first, and today's last.
    entries: Vec<JobDefinition>,
    runs: Vec<Box<RunRecord>>,
    holes: Vec<Time>,
    quiet_checks: Vec<Time>,
    queued_at: Option<Time>,
}

pub fn join(records: FolderRecords, stores: Vec<Store>, floors: &Floors, label: &str, fallbacks: Fallbacks) -> History {
    let FolderRecords { mut jobs, runs, mut boots, holes, quiet_checks, queued } = records;
    jobs.sort_by_key(|entry| (entry.state.is_some(), entry.seen_at));
    let (host, zone, basis) = zones(&jobs, fallbacks);
    let mut by_job: FxHashMap<ArcStr, RecordsOfJob> = FxHashMap::default();
    jobs.into_iter().for_each(|entry| by_job.entry(entry.id.clone()).or_default().entries.push(entry));
    runs.into_iter().for_each(|run| by_job.entry(run.job_id.clone()).or_default().runs.push(run));
    holes.into_iter().for_each(|(job, at)| by_job.entry(job).or_default().holes.push(at));
    quiet_checks.into_iter().for_each(|(job, at)| by_job.entry(job).or_default().quiet_checks.push(at));
    queued.into_iter().for_each(|(job, at)| by_job.entry(job).or_default().queued_at = Some(at));
    by_job.retain(|_, records| !records.entries.is_empty() || !records.runs.is_empty());

    let list = match stores.iter().find(|store| store.kind == StoreKind::Jobs && store.condition == Condition::Read) {
        None => JobList::Unread,
        Some(store) if store.records == 0 => JobList::Empty,
        Some(_) => JobList::HoldsOthers,
    };
    let build = |(id, records): (ArcStr, RecordsOfJob)| {
        let has_earlier_runs = floors.unread(&id).is_some();
        build(id, records, host, list, has_earlier_runs)
    };
    let mut by_job: Vec<_> = by_job.into_iter().collect();
    by_job.sort_by(|a, b| a.0.cmp(&b.0));
    let mut jobs: Vec<Job> = by_job.into_par_iter().with_max_len(1).map(build).collect();
    unserved::add_jobs_with_no_next_run(&mut jobs);
    keep_one_of_each::<Boot, _>(&mut boots);
    let mut events: Vec<Event> = boots.iter().flat_map(events_of).collect();
    events.sort_by_key(|event| event.at);
    History { profiles: vec![Profile { stores, events, ..Profile::new(label, ROOT_PROFILE, zone, basis) }], jobs }
}

/// The host's zone, and the one that most jobs are in. OpenClaw's settings hold keys, and are not read.
fn zones(entries: &[JobDefinition], fallbacks: Fallbacks) -> (Zone, Zone, ZoneBasis) {
    let (mut named, mut stated) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (entry, state) in entries.iter().filter_map(|entry| Some((entry, entry.state.as_ref()?))) {
        match &entry.schedule {
            ScheduleSetting::Cron { zone: Some(zone), .. } => *named.entry(zone).or_default() += 1,
            ScheduleSetting::Cron { zone: None, .. } => {
                stated.extend(state.next_run_at.map(|due| (&entry.schedule, due)))
            }
            _ => {}
        }
    }
    let commonest = named.iter().max_by_key(|(_, count)| **count).and_then(|(zone, _)| zone.parse::<Zone>().ok());
    let likely: Vec<Zone> = [fallbacks.stated, commonest, Some(fallbacks.system)].into_iter().flatten().collect();
    let host = slots::host_zone(&stated, &likely);
    let (zone, basis) = commonest.or(host).map_or(fallbacks.zone(), |zone| (zone, ZoneBasis::Inferred));
    (host.unwrap_or(fallbacks.zone().0), zone, basis)
}

fn events_of(boot: &Boot) -> impl Iterator<Item = Event> {
    let origin = Origin::row(&boot.file, StoreTable("gateway_boot_lifecycle"), boot.row);
    let start = Event { at: boot.started_at, kind: EventKind::Started, quote: origin.quote("gateway boot") };
    let stop = boot.stopped.as_ref().map(|(at, outcome)| Event {
        at: *at,
        kind: EventKind::Stopped,
        quote: origin.quote(outcome),
    });
    std::iter::once(start).chain(stop)
}

fn build(id: ArcStr, records: RecordsOfJob, host: Zone, list: JobList, has_earlier_runs: bool) -> Job {
    let RecordsOfJob { entries, mut runs, mut holes, quiet_checks, queued_at } = records;
    let entry = entries.last();
    let state = entry.and_then(|entry| entry.state.as_deref());
    // Of the copies of a record the fullest comes first, and of equals the home's own.
    runs.sort_by_key(|run| (run.started_at, run.finished_at, -run.progress()));
    runs.dedup_by_key(|run| (run.started_at, run.finished_at));
    drop_repeated_tasks(&mut runs);
    let is_unrecorded = |at: Time, runs: &[Box<RunRecord>]| {
        runs.last().is_none_or(|last| at.since(last.started_at) > 1.0 && at >= last.finished_at)
    };
    if let Some(last) =
        state.and_then(|state| state.last_run.as_ref()).filter(|last| is_unrecorded(last.started_at, &runs))
    {
        runs.push(Box::new(RunRecord { held_from: Some(last.started_at), ..last.clone() }));
    }
    let running_since = state.and_then(|state| state.running_since).filter(|at| is_unrecorded(*at, &runs));

    let mut job = Job { has_earlier_runs, ..define(id, entry, &runs, host, list) };
    holes.extend(entries.iter().filter(|entry| !entry.enabled && entry.state.is_none()).map(|entry| entry.seen_at));
    job.excused = excused(&runs, &holes);
    let repeats: Vec<bool> = runs.windows(2).map(|pair| pair[0].summary == pair[1].summary).collect();
    let is_repeated = |place: usize| {
        [place.checked_sub(1), Some(place)].into_iter().flatten().any(|pair| repeats.get(pair) == Some(&true))
    };
    job.runs =
        runs.into_iter().enumerate().map(|(place, record)| run::build(*record, entry, is_repeated(place))).collect();
    job.share_wording();
    set_ids_apart(&mut job);
    if let Some((at, origin)) = running_since.zip(job.definition.clone()) {
        let run = Run::new(run::made_up_id(&job.id, at), origin, job.kind, at, Outcome::InFlight);
        job.runs.push(Run { started_at: Some(at), ..run });
    }
    slots::trace(&mut job, entry.map(|entry| &entry.schedule));
    if let Some(state) = state {
        job.task_digest = Some(state.task_digest);
        job.queued_at = state.queued_at.or(queued_at).filter(|at| job.runs.last().is_none_or(|run| run.at < *at));
        job.last_checked_at = quiet_checks.iter().copied().max().max(state.last_checked_at);
    }
    slots::excuse_checked_slots(&mut job, quiet_checks);
    if let Some(entry) = entry {
        unserved::add_if_it_never_fired(&mut job, entry);
    }
    job
}

/// An upgraded database may hold a run twice: as a record, and as a task with no details whose times differ a little.
#[expect(clippy::vec_box, reason = "as `FolderRecords` holds them")]
fn drop_repeated_tasks(runs: &mut Vec<Box<RunRecord>>) {
    runs.dedup_by(|later, earlier| {
        let is_later_bare = markers::is_a_failed_task(&later.status);
        let is_earlier_bare = markers::is_a_failed_task(&earlier.status);
        let overlap = later.started_at <= earlier.finished_at.max(earlier.started_at.plus(1.0));
        if !overlap || is_later_bare == is_earlier_bare {
            return false;
        }
        // `later` is the one that goes.
        if is_earlier_bare {
            std::mem::swap(later, earlier);
        }
        true
    });
}

/// What the home's list of jobs says about a job that is not in it.
#[derive(Clone, Copy, PartialEq)]
enum JobList {
    Unread,
    Empty,
    HoldsOthers,
}

/// Deleting a job leaves its records, just as losing it does. So a job is only called gone if it is known to have
/// been active, or if the whole list is empty.
fn state_of(entry: Option<&JobDefinition>, runs: &[Box<RunRecord>], list: JobList) -> JobState {
    let last = runs.last();
    if let Some(entry) = entry.filter(|entry| entry.state.is_some()) {
        return match entry.schedule {
            _ if entry.enabled => JobState::Active,
            _ if entry.auto_disabled.is_some() => JobState::Suspended,
            ScheduleSetting::At(_) if last.is_some() => JobState::Completed,
            _ => JobState::Paused,
        };
    }
    // A one-shot that worked states no next run, or its own time.
    let was_due_again = last.is_some_and(|run| run.next_run_at > Some(run.started_at));
    // One that failed stays in the list, so its absence from a list that we have read means that it was deleted.
    let has_run_its_course = list == JobList::Unread || last.is_some_and(|run| &*run.status == "ok");
    if runs.len() == 1 && !was_due_again && has_run_its_course {
        return JobState::Completed;
    }
    let was_active = match entry {
        Some(archived) => archived.enabled && !matches!(archived.schedule, ScheduleSetting::At(_)),
        None => list == JobList::Empty && was_due_again,
    };
    match list {
        JobList::Unread => JobState::Unknown,
        _ if was_active => JobState::Gone,
        _ => JobState::Removed,
    }
}

fn define(id: ArcStr, entry: Option<&JobDefinition>, runs: &[Box<RunRecord>], host: Zone, list: JobList) -> Job {
    let last = runs.last();
    let is_a_command =
        entry.map_or(last.is_some_and(|run| run.is_a_command), |entry| entry.payload == Payload::Command);
    let mut job = Job::new(0, id, if is_a_command { Kind::Script } else { Kind::Agent });
    job.conventions = &markers::CONVENTIONS;
    let sessions = || runs.iter().rev().filter_map(|run| run.session.as_ref());
    let recorded = runs.iter().rev().find_map(|run| run.job_name.as_deref());
    let recorded = recorded.or_else(|| sessions().find_map(|session| session.job_name.as_deref()));
    job.name = entry.and_then(|entry| entry.name.as_deref()).or(recorded).map_or(job.name, str::to_owned);
    job.state = state_of(entry, runs, list);
    let Some(entry) = entry else {
        job.prompt = sessions().find_map(|session| session.prompt.as_deref()).unwrap_or_default().to_owned();
        job.owes_messages = runs.iter().any(|run| run.sending.status.as_deref() == Some("delivered"));
        return job;
    };
    (job.prompt, job.created_at) = (entry.prompt.clone(), entry.created_at);
    (job.schedule, job.definition) = (slots::schedule(&entry.schedule, host), Some(entry.origin()));
    job.targets = entry.targets.clone();
    if let Some(state) = &entry.state {
        job.program = Some(controls::PROGRAM.to_owned());
        job.time_limit = state.time_limit;
        job.failures_in_a_row = state.failures_in_a_row;
        // A run would show it by its error.
        if state.has_a_prompt_for_the_main_session && runs.is_empty() {
            let quote = entry.origin().quote("sessionTarget main, payload.kind agentTurn".to_owned());
            job.flaws.push(Flaw { kind: FlawKind::PromptInMainSession, quote });
        }
    }
    if matches!(entry.payload, Payload::SystemEvent | Payload::Heartbeat) {
        job.conventions = &markers::MAIN_SESSION_CONVENTIONS;
    }
    job.owes_messages = !job.targets.is_empty() && matches!(entry.payload, Payload::AgentTurn | Payload::Command);
    job.next_run_at =
        entry.state.as_ref().and_then(|state| state.next_run_at).filter(|_| job.state == JobState::Active);
    if let Some(reason) = &entry.auto_disabled {
        let quote = entry.origin().quote(format!("autoDisabled {reason}"));
        job.remarks.push(quote.clone().into());
        // Failed runs speak for themselves. An error in the schedule leaves none.
        let has_failed = last.is_some_and(|run| &*run.status == "error");
        if job.state == JobState::Suspended && !has_failed {
            job.flaws.push(Flaw { kind: FlawKind::Disabled, quote });
        }
    }
    job
}

/// The gaps between runs that prove nothing: records in them were pruned or cannot be read, or the job was paused.
fn excused(runs: &[Box<RunRecord>], holes: &[Time]) -> Vec<Span> {
    let start = |place: Option<usize>| place.and_then(|place| runs.get(place)).map(|run| run.started_at);
    let around = |hole: &Time| {
        let next = runs.partition_point(|run| run.started_at < *hole);
        Span::new(start(next.checked_sub(1)).unwrap_or(Time::MIN), start(Some(next)).unwrap_or(Time::MAX))
    };
    let pruned = runs.windows(2).filter_map(|pair| Some(Span::new(pair[0].started_at, pair[1].held_from?)));
    holes.iter().map(around).chain(pruned).collect()
}

/// Two runs of a job can share their start, or a session that was meant for one.
fn set_ids_apart(job: &mut Job) {
    let mut seen = FxHashSet::with_capacity_and_hasher(job.runs.len(), Default::default());
    // By start and end: how many ids have been tried, so that none is tried again.
    let mut tried: FxHashMap<[i64; 2], i64> = FxHashMap::default();
    for run in &mut job.runs {
        while !seen.insert(run.id.clone()) {
            let [start, end] = [run.at, run.last_seen()].map(|at| at.micros() / 1_000);
            let (id, tried) = (run::made_up_id(&job.id, run.at), tried.entry([start, end]).or_default());
            run.id = if *tried == 0 { id } else { format!("{id}-{}", end + *tried - 1).into() };
            *tried += 1;
        }
    }
}
