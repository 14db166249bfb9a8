//! Dates a profile's log lines, and hands each to its job or to the scheduler's own timeline.

use std::collections::HashMap;

use chrono::MappedLocalTime;
use rayon::prelude::*;

use super::draft::Drafts;
use super::owners::JobRecords;
use super::site::Site;
use crate::history::{Event, EventKind, Origin};
use crate::source::hermes::records::{LogEvent, LogLine};
use crate::source::zones::{self, Anchored, Fallbacks};
use crate::time::{MINUTE, Time, Zone};

/// Takes each profile's lines, and returns for each the scheduler's events and the zone of the log.
pub fn distribute(
    logs: Vec<Vec<LogLine>>,
    jobs: &mut [JobRecords],
    sites: &[Site],
    fallbacks: Fallbacks,
) -> Vec<(Vec<Event>, Zone)> {
    if logs.iter().all(Vec::is_empty) {
        return sites.iter().map(|site| (Vec::new(), site.zone)).collect();
    }
    // Lines are dated by the runs around them. Those are matched again later, so that only a few jobs' drafts stand
    // beside the finished runs.
    let mut of_runs: Vec<_> = jobs.iter_mut().map(|job| (job.profile, std::mem::take(&mut job.of_runs))).collect();
    let drafts: Vec<Drafts> =
        of_runs.par_iter_mut().map(|(profile, records)| Drafts::match_up(records, &sites[*profile])).collect();
    let timelines = logs.into_iter().zip(sites).map(|(lines, site)| of_profile(lines, jobs, &drafts, site, fallbacks));
    let timelines = timelines.collect();
    jobs.iter_mut().zip(of_runs).for_each(|(job, (_, records))| job.of_runs = records);
    timelines
}

fn of_profile(
    lines: Vec<LogLine>,
    jobs: &mut [JobRecords],
    drafts: &[Drafts],
    site: &Site,
    fallbacks: Fallbacks,
) -> (Vec<Event>, Zone) {
    if lines.is_empty() {
        return (Vec::new(), site.zone);
    }
    let owners = owners(&lines, jobs, site);
    let zone = infer_zone(&lines, &owners, drafts, [site.zone, fallbacks.system, Zone::UTC]);
    let mut events: Vec<Event> = Vec::new();
    let mut previous = Time::MIN;
    for (line, owner) in lines.into_iter().zip(owners) {
        let at = date(&line, zone, previous, owner.map(|owner| &drafts[owner]));
        previous = at;
        let kind = match line.event {
            LogEvent::SchedulerStarted => Some(EventKind::Started),
            LogEvent::SchedulerStopped => Some(EventKind::Stopped),
            LogEvent::Error => Some(EventKind::Error { crashed: false }),
            LogEvent::Crash => Some(EventKind::Error { crashed: true }),
            LogEvent::TurnServed => Some(EventKind::Served),
            _ => None,
        };
        match (kind, owner) {
            (Some(kind), _) => {
                events.push(Event { at, kind, quote: Origin::line(&line.file, line.line).quote(line.text) })
            }
            (None, Some(owner)) => jobs[owner].lines.push((at, line)),
            (None, None) => {}
        }
    }
    jobs.iter_mut().for_each(|records| records.lines.sort_by_key(|(at, _)| *at));
    events.sort_by_key(|event| event.at);
    // The gateway and its ticker each announce one start.
    let mut last_start = Time::MIN;
    events.retain(|event| match event.kind {
        EventKind::Started => event.at.since(std::mem::replace(&mut last_start, event.at)) > MINUTE,
        EventKind::Stopped => {
            last_start = Time::MIN;
            true
        }
        _ => true,
    });
    (events, zone)
}

/// In the repeated hour of autumn, the job's runs tell which pass a line is from; else the line before it does.
fn date(line: &LogLine, zone: Zone, previous: Time, runs: Option<&Drafts>) -> Time {
    /// Several processes append, so lines are only about in order.
    const DISORDER: f64 = 5.0;
    let MappedLocalTime::Ambiguous(first, second) = zone.instants(line.wall) else { return zone.instant(line.wall) };
    let is_second = match runs.map(|runs| (runs.has_one_under_way(first), runs.has_one_under_way(second))) {
        Some((at_first, at_second)) if at_first != at_second => at_second,
        _ => previous.since(first) > DISORDER && second.plus(DISORDER) > previous,
    };
    if is_second { second } else { first }
}

/// For each line, its job's place in `jobs`. A name that two jobs share names neither.
fn owners(lines: &[LogLine], jobs: &[JobRecords], site: &Site) -> Vec<Option<usize>> {
    let mut by_id: HashMap<&str, usize> = HashMap::new();
    for (place, records) in jobs.iter().enumerate() {
        if records.profile == site.index || !by_id.contains_key(&*records.id) {
            by_id.insert(&records.id, place);
        }
    }
    let listed =
        jobs.iter().enumerate().filter(|(_, records)| records.profile == site.index).flat_map(|(place, records)| {
            records.entries.iter().filter_map(move |entry| Some((entry.name.as_deref()?, place)))
        });
    let logged =
        lines.iter().filter_map(|line| Some((line.job_name.as_deref()?, *by_id.get(line.job_id.as_deref()?)?)));
    let mut by_name: HashMap<&str, Option<usize>> = HashMap::new();
    for (name, place) in listed.chain(logged) {
        by_name.entry(name).and_modify(|known| *known = known.filter(|known| *known == place)).or_insert(Some(place));
    }
    let owner = |line: &LogLine| match (line.job_id.as_deref(), line.job_name.as_deref()) {
        (Some(id), _) => by_id.get(id).copied(),
        (None, Some(name)) => by_name.get(name).copied().unwrap_or_else(|| by_id.get(name).copied()),
        (None, None) => None,
    };
    lines.iter().map(owner).collect()
}

fn infer_zone(lines: &[LogLine], owners: &[Option<usize>], jobs: &[Drafts], likely: [Zone; 3]) -> Zone {
    let instants = |drafts: &Drafts| {
        let of_drafts = drafts
            .0
            .iter()
            .flat_map(|draft| [Some(draft.from), draft.end, draft.session.as_ref().map(|s| s.started_at)]);
        let mut instants: Vec<Time> = of_drafts.flatten().collect();
        instants.sort_unstable();
        instants
    };
    let instants: Vec<Vec<Time>> = jobs.iter().map(instants).collect();
    let timed = lines
        .iter()
        .zip(owners)
        .filter(|(line, _)| !matches!(line.event, LogEvent::SlotMissed | LogEvent::SlotDropped));
    let anchored = timed.filter_map(|(line, owner)| {
        Some(Anchored { wall: line.wall.and_utc().into(), instants: &instants[(*owner)?] })
    });
    zones::log_zone(&anchored.collect::<Vec<_>>(), likely)
}
