//! What the join needs to know about each profile: its zone, and which stores it has.

use rustc_hash::FxHashMap;

use crate::history::{Condition, Store, StoreKind};
use crate::source::hermes::controls;
use crate::source::hermes::records::{ProfileRecords, Records};
use crate::source::zones::{self, Fallbacks};
use crate::time::{DAY, Span, Time, Zone, ZoneBasis};

pub struct ProfileFacts {
    /// Its place among the profiles that were read.
    pub index: usize,
    /// What its commands begin with.
    pub program: Option<String>,
    pub zone: Zone,
    pub zone_basis: ZoneBasis,
    /// Every offset from UTC that its records were written in.
    pub offsets: Vec<i32>,
    /// The last record that was written in another zone than today's.
    pub moved_at: Option<Time>,
    /// The configured zone, if the records have left it, and when they did.
    pub left_zone: Option<(Zone, Time)>,
    /// `jobs.json` was read, so a job that is not in it is gone.
    pub lists_jobs: bool,
    pub keeps_outputs: bool,
    /// The oldest row of a ledger that has never been pruned.
    pub ledger_start: Option<Time>,
    /// The newest row of the live ledger.
    pub ledger_end: Option<Time>,
    /// The ledger, the sessions or the output files hold runs.
    pub records_runs: bool,
}

/// An instant, and the seconds east of UTC that it was written in.
type OffsetSample = (Time, i32);

pub fn of_each(profiles: &[ProfileRecords], fallbacks: Fallbacks) -> Vec<ProfileFacts> {
    let samples: Vec<Vec<OffsetSample>> = profiles.iter().map(|profile| offset_samples(&profile.records)).collect();
    let of_any_profile = samples.iter().find(|samples| !samples.is_empty());
    let mut facts = Vec::new();
    for (index, (profile, own)) in profiles.iter().zip(&samples).enumerate() {
        // A profile with no sign of a zone most likely shares another's.
        let has_no_sign = own.is_empty() && profile.configured_zone.is_none();
        let samples = if has_no_sign { of_any_profile.unwrap_or(own) } else { own };
        facts.push(of_profile(index, profile, samples, fallbacks));
    }
    facts
}

fn of_profile(index: usize, profile: &ProfileRecords, samples: &[OffsetSample], fallbacks: Fallbacks) -> ProfileFacts {
    let (zone, zone_basis) = zones::home_zone(profile.configured_zone, samples, fallbacks);
    let mut offsets: Vec<i32> = samples.iter().map(|(_, offset)| *offset).collect();
    offsets.sort_unstable();
    offsets.dedup();
    let ledger = live_store(profile, StoreKind::Ledger);
    let unpruned_ledger = ledger.filter(|ledger| ledger.retention.is_none());
    ProfileFacts {
        index,
        program: controls::program(&profile.name),
        zone,
        zone_basis,
        offsets,
        moved_at: samples.iter().rfind(|(at, offset)| zone.offset_at(*at) != *offset).map(|(at, _)| *at),
        left_zone: profile.configured_zone.and_then(|zone| Some((zone, zones::left_at(zone, samples)?))),
        lists_jobs: live_store(profile, StoreKind::Jobs).is_some(),
        keeps_outputs: live_store(profile, StoreKind::Outputs).is_some(),
        ledger_start: unpruned_ledger.and_then(|ledger| ledger.oldest),
        ledger_end: ledger.and_then(|ledger| ledger.newest),
        records_runs: profile.stores.iter().any(holds_runs),
    }
}

/// `None` unless it was read whole. The live store of each kind is listed before its snapshots.
fn live_store(profile: &ProfileRecords, kind: StoreKind) -> Option<&Store> {
    let store = profile.stores.iter().find(|store| store.kind == kind)?;
    (store.condition == Condition::Read && !store.is_snapshot).then_some(store)
}

fn holds_runs(store: &Store) -> bool {
    matches!(store.kind, StoreKind::Ledger | StoreKind::Sessions | StoreKind::Transcripts | StoreKind::Outputs)
        && store.records > 0
}

/// Oldest first, about one a day, and ending in the newest offset.
fn offset_samples(records: &Records) -> Vec<OffsetSample> {
    let executions = records.executions.iter().filter_map(|row| Some((row.claimed_at, row.offset?)));
    let sessions = records.sessions.iter().filter_map(|session| Some((session.started_at, session.offset?)));
    let entries = records.jobs.iter().filter_map(|entry| entry.offset);

    // Only the first and the last of each day and offset are kept, as sorting every record would take long.
    let mut by_day_and_offset: FxHashMap<(i64, i32), Span> = FxHashMap::default();
    for (at, offset) in executions.chain(sessions).chain(entries) {
        let day = (at.since(Time::MIN) / DAY) as i64;
        let span = by_day_and_offset.entry((day, offset)).or_insert(Span::new(at, at));
        span.from = span.from.min(at);
        span.to = span.to.max(at);
    }
    let mut samples = Vec::new();
    for ((_, offset), span) in by_day_and_offset {
        samples.extend([(span.from, offset), (span.to, offset)]);
    }
    samples.sort_unstable();
    samples.dedup_by(|(at, offset), (kept_at, kept_offset)| offset == kept_offset && at.since(*kept_at) < DAY);
    samples
}
