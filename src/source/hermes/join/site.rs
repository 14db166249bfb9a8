//! What the join needs to know about each profile.

use rustc_hash::FxHashMap;

use crate::history::{Condition, Store, StoreKind};
use crate::source::hermes::records::{ProfileRecords, Records};
use crate::source::zones::{self, Fallbacks};
use crate::time::{DAY, Time, Zone, ZoneBasis};

pub struct Site {
    pub index: usize,
    pub zone: Zone,
    /// Every offset from UTC that its records were written in.
    pub offsets: Vec<i32>,
    /// The last record that was written in another zone than today's.
    pub moved_at: Option<Time>,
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

pub fn sites(profiles: &[ProfileRecords], fallbacks: Fallbacks) -> (Vec<Site>, Vec<ZoneBasis>) {
    let samples: Vec<_> = profiles.iter().map(|profile| offset_samples(&profile.records)).collect();
    let site = |(index, profile): (usize, &ProfileRecords)| {
        // A profile with no offset of its own most likely shares another's.
        let shared =
            || samples.iter().find(|samples| !samples.is_empty()).filter(|_| profile.configured_zone.is_none());
        let samples = if samples[index].is_empty() { shared().unwrap_or(&samples[index]) } else { &samples[index] };
        let (zone, basis) = zones::home_zone(profile.configured_zone, samples, fallbacks);
        let mut offsets: Vec<i32> = samples.iter().map(|(_, offset)| *offset).collect();
        offsets.sort_unstable();
        offsets.dedup();
        // The live store of each kind comes before its snapshots.
        let live = |kind| {
            let store = profile.stores.iter().find(|store| store.kind == kind);
            store.filter(|store| store.condition == Condition::Read && !store.is_snapshot)
        };
        let holds_runs = |store: &Store| {
            matches!(store.kind, StoreKind::Ledger | StoreKind::Sessions | StoreKind::Transcripts | StoreKind::Outputs)
                && store.records > 0
        };
        let site = Site {
            index,
            zone,
            offsets,
            moved_at: samples.iter().rfind(|(at, offset)| zone.offset_at(*at) != *offset).map(|(at, _)| *at),
            left_zone: profile.configured_zone.and_then(|zone| Some((zone, zones::left_at(zone, samples)?))),
            lists_jobs: live(StoreKind::Jobs).is_some(),
            keeps_outputs: live(StoreKind::Outputs).is_some(),
            ledger_start: live(StoreKind::Ledger)
                .filter(|ledger| ledger.retention.is_none())
                .and_then(|ledger| ledger.oldest),
            ledger_end: live(StoreKind::Ledger).and_then(|ledger| ledger.newest),
            records_runs: profile.stores.iter().any(holds_runs),
        };
        (site, basis)
    };
    profiles.iter().enumerate().map(site).unzip()
}

/// Instants with the offset that they were written in: oldest first, about one a day, and ending in the newest offset.
fn offset_samples(records: &Records) -> Vec<(Time, i32)> {
    let executions = records.executions.iter().filter_map(|row| Some((row.claimed_at, row.offset?)));
    let sessions = records.sessions.iter().filter_map(|session| Some((session.started_at, session.offset?)));
    // The first and the last of each day and offset, as sorting every record would take long.
    let mut ends: FxHashMap<(i64, i32), [Time; 2]> = FxHashMap::default();
    for (at, offset) in executions.chain(sessions).chain(records.jobs.iter().filter_map(|entry| entry.offset)) {
        let [first, last] = ends.entry(((at.since(Time::MIN) / DAY) as i64, offset)).or_insert([at, at]);
        (*first, *last) = (at.min(*first), at.max(*last));
    }
    let mut samples: Vec<_> = ends.into_iter().flat_map(|((_, offset), ends)| ends.map(|at| (at, offset))).collect();
    samples.sort_unstable();
    samples.dedup_by(|later, kept| later.1 == kept.1 && later.0.since(kept.0) < DAY);
    samples
}
