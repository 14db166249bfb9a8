//! Joins a home's records into jobs and runs.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{Boot, JobEntry, Payload, Records, RunRecord, When};
use super::{markers, run, slots};
use crate::history::{
    Condition, Event, EventKind, History, Job, JobState, Kind, Origin, Outcome, Profile, Run, Store, StoreKind,
    StoreTable,
};
use crate::source::archive::{Record, keep_one_of_each};
use crate::source::reach::Floors;
use crate::source::scheduler::ROOT_PROFILE;
use crate::source::zones::Fallbacks;
use crate::time::{Span, Time, Zone, ZoneBasis};

/// Everything about one job.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "as `Records` holds them")]
struct JobRecords {
    /// Oldest first, and today's last.
    entries: Vec<JobEntry>,
    runs: Vec<Box<RunRecord>>,
    holes: Vec<Time>,
}

pub fn join(records: Records, stores: Vec<Store>, floors: &Floors, label: &str, fallbacks: Fallbacks) -> History {
    let Records { mut jobs, runs, mut boots, holes } = records;
    jobs.sort_by_key(|entry| (entry.state.is_some(), entry.seen_at));
    let (host, zone, basis) = zones(&jobs, fallbacks);
    let mut by_job: FxHashMap<ArcStr, JobRecords> = FxHashMap::default();
    jobs.into_iter().for_each(|entry| by_job.entry(entry.id.clone()).or_default().entries.push(entry));
    runs.into_iter().for_each(|run| by_job.entry(run.job_id.clone()).or_default().runs.push(run));
    holes.into_iter().for_each(|(job, at)| by_job.entry(job).or_default().holes.push(at));
    by_job.retain(|_, records| !records.entries.is_empty() || !records.runs.is_empty());

    let lists_jobs = stores.iter().any(|store| store.kind == StoreKind::Jobs && store.condition == Condition::Read);
    let build = |(id, records): (ArcStr, JobRecords)| {
        let has_earlier_runs = floors.unread(&id).is_some();
        Job { has_earlier_runs, ..build(id, records, host, lists_jobs) }
    };
    let mut by_job: Vec<_> = by_job.into_iter().collect();
    by_job.sort_by(|a, b| a.0.cmp(&b.0));
    let jobs = by_job.into_par_iter().with_max_len(1).map(build).collect();
    keep_one_of_each::<Boot, _>(&mut boots);
    let mut events: Vec<Event> = boots.iter().flat_map(events_of).collect();
    events.sort_by_key(|event| event.at);
    History { profiles: vec![Profile { stores, events, ..Profile::new(label, ROOT_PROFILE, zone, basis) }], jobs }
}

/// The host's zone, and the one that most jobs are in. OpenClaw's settings hold keys, and are not read.
fn zones(entries: &[JobEntry], fallbacks: Fallbacks) -> (Zone, Zone, ZoneBasis) {
    let (mut named, mut stated) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (entry, state) in entries.iter().filter_map(|entry| Some((entry, entry.state.as_ref()?))) {
        match &entry.schedule {
            When::Cron { zone: Some(zone), .. } => *named.entry(zone).or_default() += 1,
            When::Cron { zone: None, .. } => stated.extend(state.next_run_at.map(|due| (&entry.schedule, due))),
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
    let origin = Origin::row(&boot.file, StoreTable(&"gateway_boot_lifecycle"), boot.row);
    let start = Event { at: boot.started_at, kind: EventKind::Started, quote: origin.quote("gateway boot") };
    let stop = boot.stopped.as_ref().map(|(at, outcome)| Event {
        at: *at,
        kind: EventKind::Stopped,
        quote: origin.quote(outcome),
    });
    std::iter::once(start).chain(stop)
}

fn build(id: ArcStr, records: JobRecords, host: Zone, lists_jobs: bool) -> Job {
    let JobRecords { entries, mut runs, mut holes } = records;
    let entry = entries.last();
    let state = entry.and_then(|entry| entry.state.as_deref());
    // Of the copies of a record the fullest comes first, and of equals the home's own.
    runs.sort_by_key(|run| (run.started_at, run.finished_at, -run.progress()));
    runs.dedup_by_key(|run| (run.started_at, run.finished_at));
    let is_unrecorded = |at: Time, runs: &[Box<RunRecord>]| {
        runs.last().is_none_or(|last| at.since(last.started_at) > 1.0 && at >= last.finished_at)
    };
    if let Some(last) =
        state.and_then(|state| state.last_run.as_ref()).filter(|last| is_unrecorded(last.started_at, &runs))
    {
        runs.push(Box::new(RunRecord { held_from: Some(last.started_at), ..last.clone() }));
    }
    let running_since = state.and_then(|state| state.running_since).filter(|at| is_unrecorded(*at, &runs));

    let mut job = define(id, entry, &runs, host, lists_jobs);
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
    job
}

fn define(id: ArcStr, entry: Option<&JobEntry>, runs: &[Box<RunRecord>], host: Zone, lists_jobs: bool) -> Job {
    let last = runs.last();
    let is_a_command =
        entry.map_or(last.is_some_and(|run| run.is_a_command), |entry| entry.payload == Payload::Command);
    let mut job = Job::new(0, id, if is_a_command { Kind::Script } else { Kind::Agent });
    job.conventions = &markers::CONVENTIONS;
    let sessions = || runs.iter().rev().filter_map(|run| run.session.as_ref());
    let recorded = runs.iter().rev().find_map(|run| run.job_name.as_deref());
    let recorded = recorded.or_else(|| sessions().find_map(|session| session.job_name.as_deref()));
    job.name = entry.and_then(|entry| entry.name.as_deref()).or(recorded).map_or(job.name, str::to_owned);
    // A one-shot that worked states no next run, or its own time.
    let has_finished = last.is_some_and(|run| &*run.status == "ok" && run.next_run_at <= Some(run.started_at));
    job.state = match entry.filter(|entry| entry.state.is_some()) {
        Some(entry) if entry.enabled => JobState::Active,
        Some(entry) if entry.auto_disabled.is_some() => JobState::Suspended,
        Some(entry) if matches!(entry.schedule, When::At(_)) && last.is_some() => JobState::Completed,
        Some(_) => JobState::Paused,
        None if has_finished && runs.len() == 1 => JobState::Completed,
        None if lists_jobs => JobState::Removed,
        None => JobState::Unknown,
    };
    let Some(entry) = entry else {
        job.prompt = sessions().find_map(|session| session.prompt.as_deref()).unwrap_or_default().to_owned();
        job.owes_messages = runs.iter().any(|run| run.sending.status.as_deref() == Some("delivered"));
        return job;
    };
    (job.prompt, job.created_at) = (entry.prompt.clone(), entry.created_at);
    (job.schedule, job.definition) = (slots::schedule(&entry.schedule, host), Some(entry.origin()));
    job.targets = entry.targets.clone();
    job.owes_messages = !job.targets.is_empty() && matches!(entry.payload, Payload::AgentTurn | Payload::Command);
    job.next_run_at =
        entry.state.as_ref().and_then(|state| state.next_run_at).filter(|_| job.state == JobState::Active);
    job.remarks.extend(
        entry.auto_disabled.as_ref().map(|reason| entry.origin().quote(format!("autoDisabled {reason}")).into()),
    );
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
