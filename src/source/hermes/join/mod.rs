//! Joins a home's records into jobs and runs. Outside the unified runtime they share only a job id and a time.

mod claims;
mod delivery;
mod draft;
mod job;
mod lines;
mod misses;
mod outcome;
mod owners;
mod proof;
mod run;
mod site;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use arcstr::ArcStr;
use rayon::prelude::*;

use super::records::Sending;
use super::records::{HomeRecords, ProfileRecords};
use crate::history::{Condition, History, Origin, Profile, Store, StoreKind};
use crate::say::say;
use crate::source::hermes::records::{Records, SessionFile};
use crate::source::zones::Fallbacks;
use crate::time::{Zone, ZoneBasis};

pub fn join(home: HomeRecords, label: &str, fallbacks: Fallbacks) -> History {
    let HomeRecords { profiles: mut read, floors } = home;
    read.iter_mut().filter(|profile| profile.has_copies).for_each(|profile| profile.records.keep_one_of_each());
    let (sites, bases) = site::sites(&read, fallbacks);
    read.iter_mut().zip(&sites).for_each(|(profile, site)| adopt_session_files(&mut profile.records, site.zone));
    let all_sends = read.iter_mut().flat_map(|profile| std::mem::take(&mut profile.records.sends));
    let sends: HashMap<ArcStr, Sending> = all_sends.map(|send| (send.execution_id.clone(), send)).collect();

    let mut jobs = owners::sort_by_job(&mut read);
    let logs = read.iter_mut().map(|profile| std::mem::take(&mut profile.records.lines));
    let logs = lines::distribute(logs.collect(), &mut jobs, &sites, fallbacks);
    let mut profiles = Vec::new();
    for (((profile, site), zone_basis), (events, log_zone)) in read.into_iter().zip(&sites).zip(bases).zip(logs) {
        let ProfileRecords { name, borrowed, mut stores, records, .. } = profile;
        for store in &mut stores {
            leave_the_wall_clock(store, site.zone, log_zone);
        }
        let heartbeat = records.heartbeats.into_iter().max_by_key(|heartbeat| heartbeat.at);
        let mut caveats = Vec::new();
        if zone_basis == ZoneBasis::Assumed && site.records_runs {
            let zone = site.zone;
            caveats.push(say!(
                en: "No record names a zone, so times are read in {zone}; set source_timezone if that is wrong.",
                zh: "记录中没有时区信息，时间按 {zone} 解读；如不正确，请设置 source_timezone。"
            ));
        }
        if let Some(error) = heartbeat.as_ref().and_then(|heartbeat| heartbeat.error.as_ref()) {
            caveats.push(say!(
                en: "The scheduler's last tick raised an error: {error}",
                zh: "调度器最近一次轮询出错：{error}",
                error = error.to_string()
            ));
        }
        let tick_errors = events.iter().filter(|event| event.quote.text.starts_with("Cron tick error"));
        let mut obstacles: Vec<_> = tick_errors.map(|event| (event.at, event.quote.clone())).collect();
        obstacles.extend(
            heartbeat.as_ref().and_then(|beat| Some((beat.at, Origin::file(&beat.file).quote(beat.error.as_ref()?)))),
        );
        let heartbeat = heartbeat.map(|heartbeat| (heartbeat.at, Origin::file(&heartbeat.file)));
        let profile = Profile {
            stores,
            events,
            heartbeat,
            obstacles,
            left_zone: site.left_zone,
            caveats,
            ..Profile::new(label, &name, site.zone, zone_basis)
        };
        profiles.push((borrowed, profile));
    }
    jobs.retain(|records| !profiles[records.profile].0);
    // One at a time, as one job may have a hundred times the runs of the next.
    let jobs = jobs.into_par_iter().with_max_len(1).filter_map(|records| {
        let site = &sites[records.profile];
        job::build(records, site, &sends, &floors)
    });
    let mut history = History { profiles: Vec::new(), jobs: jobs.collect() };
    // A borrowed root is no profile of the report; its stores count as the first profile's.
    let mut places = Vec::new();
    for (borrowed, profile) in profiles {
        places.push(history.profiles.len());
        match history.profiles.first_mut().filter(|_| borrowed) {
            Some(first) => first.stores.extend(profile.stores.into_iter().filter(|s| s.condition != Condition::Absent)),
            None => history.profiles.push(profile),
        }
    }
    history.jobs.iter_mut().for_each(|job| job.profile = places[job.profile]);
    history
}

/// Dates the sessions that only a file holds.
fn adopt_session_files(records: &mut Records, zone: Zone) {
    if records.session_files.is_empty() {
        return;
    }
    let in_database: HashSet<ArcStr> = records.sessions.iter().map(|session| session.id.clone()).collect();
    for SessionFile(mut session) in std::mem::take(&mut records.session_files) {
        let shift = zone.instant(session.started_at.utc().naive_utc()).since(session.started_at);
        let times = [Some(&mut session.started_at), session.ended_at.as_mut(), session.last_message_at.as_mut()];
        times.into_iter().flatten().for_each(|time| *time = time.plus(shift));
        if !in_database.contains(&session.id) {
            records.sessions.push(session);
        }
    }
}

/// File names and log lines were dated as if they were in UTC.
fn leave_the_wall_clock(store: &mut Store, home: Zone, logs: Zone) {
    let zone = match store.kind {
        StoreKind::Outputs | StoreKind::Transcripts => home,
        StoreKind::Logs => logs,
        _ => return,
    };
    for time in [&mut store.oldest, &mut store.newest].into_iter().flatten() {
        *time = zone.instant(time.utc().naive_utc());
    }
}
