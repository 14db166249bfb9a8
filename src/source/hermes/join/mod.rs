//! Joins a home's records into jobs and runs.
//!
//! Hermes writes each run into several stores, and as a rule their records share only a job id and a time. Say that
//! the ledger has a row from 09:00:00 to 09:01:10, a session starts at 09:00:02, and an output file is named
//! 09:01:05. The session and the file fall within the row, so the three are one run.
//!
//! | Step | File | Gives |
//! |---|---|---|
//! | Find each profile's zone, and which stores it has | `profile_facts` | `ProfileFacts` |
//! | Sort the records by job | `owners` | `JobRecords` |
//! | Date the log lines, and hand them to their jobs | `lines` | `SchedulerLog` |
//! | Match a job's records by time | `matching` | a `MatchedRun` for each run |
//! | Decide what each run's records add up to | `run`, `outcome`, `delivery`, `silence` | `Run` |
//! | Add the job's definition, and what is known of its gaps | `job`, `definition`, `no_origin`, `claims`, `misses`, `proof` | `Job` |
//! | Excuse the slots that `hermes pause` held | `pauses` | `Pause` |

mod claims;
mod definition;
mod delivery;
mod job;
mod job_facts;
mod lines;
mod matched_run;
mod matching;
mod misses;
mod no_origin;
mod outcome;
mod owners;
mod pauses;
mod profile;
mod profile_facts;
mod proof;
mod run;
mod silence;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use arcstr::ArcStr;
use rayon::prelude::*;

use self::delivery::DeliveryQueue;
use super::records::{HomeRecords, ProfileRecords, Records, SessionFile};
use crate::history::{Condition, History, Job, Profile};
use crate::source::zones::Fallbacks;
use crate::time::Zone;

pub fn join(home: HomeRecords, label: &str, fallbacks: Fallbacks) -> History {
    let HomeRecords { mut profiles, floors } = home;
    for profile in profiles.iter_mut().filter(|profile| profile.has_copies) {
        profile.records.keep_one_of_each();
    }
    let facts = profile_facts::of_each(&profiles, fallbacks);
    for (profile, facts) in profiles.iter_mut().zip(&facts) {
        adopt_session_files(&mut profile.records, facts.zone);
    }
    let queue = take_delivery_queue(&mut profiles);
    let pause_files = pauses::file_of_each(&profiles);

    let mut jobs = owners::sort_by_job(&mut profiles);
    let log_lines = profiles.iter_mut().map(|profile| std::mem::take(&mut profile.records.lines)).collect();
    let logs = lines::distribute(log_lines, &mut jobs, &facts, fallbacks);
    jobs.retain(|job| !profiles[job.profile].borrowed);

    let mut history = History { profiles: Vec::new(), jobs: Vec::new() };
    // For each profile that was read, its place in the history.
    let mut places = Vec::new();
    for ((records, facts), log) in profiles.into_iter().zip(&facts).zip(logs) {
        places.push(history.profiles.len());
        let is_borrowed = records.borrowed;
        add_profile(&mut history.profiles, profile::build(records, facts, log, label), is_borrowed);
    }

    // One job to a task, as one may have a hundred times the runs of the next.
    let jobs = jobs.into_par_iter().with_max_len(1).filter_map(|records| {
        let facts = &facts[records.profile];
        job::build(records, facts, &queue, &floors)
    });
    history.jobs = jobs.map(|job| Job { profile: places[job.profile], ..job }).collect();
    pauses::add(&mut history, pause_files);
    history
}

fn take_delivery_queue(profiles: &mut [ProfileRecords]) -> DeliveryQueue {
    let rows = profiles.iter_mut().flat_map(|profile| std::mem::take(&mut profile.records.sends));
    rows.map(|row| (row.execution_id.clone(), row)).collect()
}

/// A root that was read only for a profile's strays is no profile of the report. Its stores count as the first one's.
fn add_profile(profiles: &mut Vec<Profile>, profile: Profile, is_borrowed: bool) {
    match profiles.first_mut() {
        Some(first) if is_borrowed => {
            first.stores.extend(profile.stores.into_iter().filter(|store| store.condition != Condition::Absent));
        }
        _ => profiles.push(profile),
    }
}

/// Adds the sessions that only a file holds. Their times were read as if the home's clock showed UTC.
fn adopt_session_files(records: &mut Records, zone: Zone) {
    if records.session_files.is_empty() {
        return;
    }
    let in_database: HashSet<ArcStr> = records.sessions.iter().map(|session| session.id.clone()).collect();
    for SessionFile(mut session) in std::mem::take(&mut records.session_files) {
        if in_database.contains(&session.id) {
            continue;
        }
        let shift = zone.instant(session.started_at.utc().naive_utc()).since(session.started_at);
        session.started_at = session.started_at.plus(shift);
        session.ended_at = session.ended_at.map(|at| at.plus(shift));
        session.last_message_at = session.last_message_at.map(|at| at.plus(shift));
        records.sessions.push(session);
    }
}
