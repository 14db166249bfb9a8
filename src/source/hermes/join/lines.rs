//! Dates a profile's log lines, and hands each to its job or to the scheduler's own timeline.
//!
//! A log names no zone. Its zone is the one in which its lines fall on the runs that they are about.

use std::collections::HashMap;

use chrono::MappedLocalTime;
use rayon::prelude::*;

use super::matched_run::DatedLine;
use super::matching::MatchedRuns;
use super::owners::{JobRecords, RunRecords};
use super::profile_facts::ProfileFacts;
use crate::history::{Event, EventKind, Origin};
use crate::source::hermes::records::{LogEvent, LogLine};
use crate::source::zones::{self, Fallbacks, LogLineTime};
use crate::time::{MINUTE, Time, Zone};

/// What a profile's log says of the scheduler itself.
pub struct SchedulerLog {
    /// Oldest first.
    pub events: Vec<Event>,
    pub zone: Zone,
}

impl SchedulerLog {
    fn empty(profile: &ProfileFacts) -> SchedulerLog {
        SchedulerLog { events: Vec::new(), zone: profile.zone }
    }
}

/// `logs` has the lines of each profile, and so has the result.
pub fn distribute(
    logs: Vec<Vec<LogLine>>,
    jobs: &mut [JobRecords],
    profiles: &[ProfileFacts],
    fallbacks: Fallbacks,
) -> Vec<SchedulerLog> {
    if logs.iter().all(Vec::is_empty) {
        return profiles.iter().map(SchedulerLog::empty).collect();
    }
    // The runs are matched here only to date the lines. Keeping every job's matches for later would cost more memory
    // than matching again costs time.
    let mut of_runs: Vec<RunRecords> = jobs.iter_mut().map(|job| std::mem::take(&mut job.of_runs)).collect();
    let with_their_jobs = of_runs.par_iter_mut().zip(&*jobs);
    let runs: Vec<MatchedRuns> =
        with_their_jobs.map(|(records, job)| MatchedRuns::new(records, &profiles[job.profile])).collect();
    let mut scheduler_logs = Vec::new();
    for (lines, profile) in logs.into_iter().zip(profiles) {
        scheduler_logs.push(distribute_one_log(lines, jobs, &runs, profile, fallbacks));
    }
    for (job, records) in jobs.iter_mut().zip(of_runs) {
        job.of_runs = records;
        job.lines.sort_by_key(|dated| dated.at);
    }
    scheduler_logs
}

/// `runs` has the runs of each of `jobs`.
fn distribute_one_log(
    lines: Vec<LogLine>,
    jobs: &mut [JobRecords],
    runs: &[MatchedRuns],
    profile: &ProfileFacts,
    fallbacks: Fallbacks,
) -> SchedulerLog {
    if lines.is_empty() {
        return SchedulerLog::empty(profile);
    }
    let owners = owners(&lines, jobs, profile);
    let zone = infer_zone(&lines, &owners, runs, [profile.zone, fallbacks.system, Zone::UTC]);
    let mut events = Vec::new();
    let mut previous = Time::MIN;
    for (line, owner) in lines.into_iter().zip(owners) {
        let at = date(&line, zone, previous, owner.map(|owner| &runs[owner]));
        previous = at;
        if let Some(kind) = scheduler_event(line.event) {
            events.push(Event { at, kind, quote: Origin::line(&line.file, line.line).quote(line.text) });
        } else if let Some(owner) = owner {
            jobs[owner].lines.push(DatedLine { at, line });
        }
    }
    events.sort_by_key(|event| event.at);
    SchedulerLog { events: without_repeated_starts(events), zone }
}

/// `None` for a line that is about a job.
fn scheduler_event(event: LogEvent) -> Option<EventKind> {
    match event {
        LogEvent::SchedulerStarted => Some(EventKind::Started),
        LogEvent::SchedulerStopped => Some(EventKind::Stopped),
        LogEvent::SchedulerPaused => Some(EventKind::Paused),
        LogEvent::Error => Some(EventKind::Error { crashed: false }),
        LogEvent::Crash => Some(EventKind::Error { crashed: true }),
        LogEvent::TurnServed => Some(EventKind::Served),
        _ => None,
    }
}

/// The gateway and its ticker each announce one start.
fn without_repeated_starts(events: Vec<Event>) -> Vec<Event> {
    let mut kept = Vec::new();
    let mut last_start = Time::MIN;
    for event in events {
        let is_repeated = matches!(event.kind, EventKind::Started) && event.at.since(last_start) <= MINUTE;
        match event.kind {
            EventKind::Started => last_start = event.at,
            EventKind::Stopped => last_start = Time::MIN,
            _ => {}
        }
        if !is_repeated {
            kept.push(event);
        }
    }
    kept
}

/// In the repeated hour of autumn, the job's runs tell which pass a line is from; else the line before it does.
fn date(line: &LogLine, zone: Zone, previous: Time, runs: Option<&MatchedRuns>) -> Time {
    /// Several processes append, so lines can be out of order by so many seconds.
    const DISORDER: f64 = 5.0;
    let MappedLocalTime::Ambiguous(first, second) = zone.instants(line.wall) else { return zone.instant(line.wall) };
    if let Some(runs) = runs {
        match (runs.has_one_under_way(first), runs.has_one_under_way(second)) {
            (true, false) => return first,
            (false, true) => return second,
            _ => {}
        }
    }
    let is_past_the_first = previous.since(first) > DISORDER;
    if is_past_the_first && second.plus(DISORDER) > previous { second } else { first }
}

/// For each line, its job's place in `jobs`.
fn owners(lines: &[LogLine], jobs: &[JobRecords], profile: &ProfileFacts) -> Vec<Option<usize>> {
    // The profile's own job comes before another's with the same id.
    let mut by_id: HashMap<&str, usize> = HashMap::new();
    for (place, job) in jobs.iter().enumerate() {
        if job.profile == profile.index || !by_id.contains_key(job.id.as_str()) {
            by_id.insert(&job.id, place);
        }
    }

    let mut by_name = JobsByName::default();
    for (place, job) in jobs.iter().enumerate().filter(|(_, job)| job.profile == profile.index) {
        for name in job.entries.iter().filter_map(|entry| entry.name.as_deref()) {
            by_name.add(name, place);
        }
    }
    for line in lines {
        if let Some(name) = &line.job_name
            && let Some(place) = line.job_id.as_deref().and_then(|id| by_id.get(id))
        {
            by_name.add(name, *place);
        }
    }
    lines.iter().map(|line| owner(line, &by_id, &by_name)).collect()
}

/// A job's place by its name. A name that two jobs share stands for neither.
#[derive(Default)]
struct JobsByName<'a>(HashMap<&'a str, Option<usize>>);

impl<'a> JobsByName<'a> {
    fn add(&mut self, name: &'a str, place: usize) {
        let known = self.0.entry(name).or_insert(Some(place));
        if *known != Some(place) {
            *known = None;
        }
    }
}

fn owner(line: &LogLine, by_id: &HashMap<&str, usize>, by_name: &JobsByName) -> Option<usize> {
    if let Some(id) = &line.job_id {
        return by_id.get(id.as_str()).copied();
    }
    let name = line.job_name.as_deref()?;
    match by_name.0.get(name) {
        Some(place) => *place,
        // A job with no name is logged by its id.
        None => by_id.get(name).copied(),
    }
}

fn infer_zone(lines: &[LogLine], owners: &[Option<usize>], runs: &[MatchedRuns], likely: [Zone; 3]) -> Zone {
    let instants: Vec<Vec<Time>> = runs.iter().map(starts_and_ends).collect();
    let mut anchored = Vec::new();
    for (line, owner) in lines.iter().zip(owners) {
        let is_about_a_run = !matches!(line.event, LogEvent::SlotMissed | LogEvent::SlotDropped);
        if is_about_a_run && let Some(owner) = owner {
            anchored.push(LogLineTime { wall: line.wall.and_utc().into(), instants: &instants[*owner] });
        }
    }
    zones::log_zone(&anchored, likely)
}

/// In order, the moments at which a job's runs write to the log.
fn starts_and_ends(matched: &MatchedRuns) -> Vec<Time> {
    let mut instants = Vec::new();
    for run in &matched.runs {
        instants.push(run.from);
        instants.extend(run.end);
        instants.extend(run.session.as_ref().map(|session| session.started_at));
    }
    instants.sort_unstable();
    instants
}
