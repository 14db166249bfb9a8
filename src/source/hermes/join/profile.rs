//! Makes a profile from the records that are about the scheduler itself.

use super::lines::SchedulerLog;
use super::profile_facts::ProfileFacts;
use crate::history::{Event, Origin, Profile, Quote, Store, StoreKind};
use crate::say::{Message, say};
use crate::source::hermes::records::{Heartbeat, ProfileRecords};
use crate::time::{Time, Zone, ZoneBasis};

pub fn build(read: ProfileRecords, facts: &ProfileFacts, log: SchedulerLog, label: &str) -> Profile {
    let ProfileRecords { name, mut stores, records, .. } = read;
    for store in &mut stores {
        move_into_its_zone(store, facts.zone, log.zone);
    }
    let heartbeat = records.heartbeats.iter().max_by_key(|heartbeat| heartbeat.at);
    Profile {
        stores,
        obstacles: tick_errors(&log.events, heartbeat),
        events: log.events,
        heartbeat: heartbeat.map(|heartbeat| (heartbeat.at, Origin::file(&heartbeat.file))),
        left_zone: facts.left_zone,
        caveats: caveats(facts, heartbeat),
        ..Profile::new(label, &name, facts.zone, facts.zone_basis)
    }
}

fn caveats(facts: &ProfileFacts, heartbeat: Option<&Heartbeat>) -> Vec<Message> {
    let mut caveats = Vec::new();
    if facts.zone_basis == ZoneBasis::Assumed && facts.records_runs {
        let zone = facts.zone;
        caveats.push(say!(
            en: "No record names a zone, so times are read in {zone}; set source_timezone if that is wrong.",
            zh: "记录中没有时区信息，时间按 {zone} 解读；如不正确，请设置 source_timezone。"
        ));
    }
    if let Some(error) = heartbeat.and_then(|heartbeat| heartbeat.error.clone()) {
        caveats.push(
            say!(en: "The scheduler's last tick raised an error: {error}", zh: "调度器最近一次轮询出错：{error}"),
        );
    }
    caveats
}

/// The errors that kept the scheduler from starting any job.
fn tick_errors(events: &[Event], heartbeat: Option<&Heartbeat>) -> Vec<(Time, Quote)> {
    let logged = events.iter().filter(|event| event.quote.text.starts_with("Cron tick error"));
    let mut errors: Vec<(Time, Quote)> = logged.map(|event| (event.at, event.quote.clone())).collect();
    if let Some(heartbeat) = heartbeat
        && let Some(error) = &heartbeat.error
    {
        errors.push((heartbeat.at, Origin::file(&heartbeat.file).quote(error)));
    }
    errors
}

/// File names and log lines carry no zone, so these stores were dated as if they were in UTC.
fn move_into_its_zone(store: &mut Store, home_zone: Zone, log_zone: Zone) {
    let zone = match store.kind {
        StoreKind::Outputs | StoreKind::Transcripts => home_zone,
        StoreKind::Logs => log_zone,
        _ => return,
    };
    store.oldest = store.oldest.map(|at| zone.instant(at.utc().naive_utc()));
    store.newest = store.newest.map(|at| zone.instant(at.utc().naive_utc()));
}
