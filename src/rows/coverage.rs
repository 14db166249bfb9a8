//! What an answer covers: its window, the stores, and the checks that lacked their evidence.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use crate::audit::View;
use crate::checks::Need;
use crate::history::{Condition, Profile, Store, StoreKind};
use crate::time::{Time, ZoneBasis};

/// The time that a report covers.
#[derive(Serialize, JsonSchema)]
pub struct WindowRow {
    /// The audit's present.
    now: Stamp,
    /// The start of the window. Null for all history.
    since: Option<Stamp>,
    /// The end of the window.
    until: Stamp,
}

impl WindowRow {
    pub fn new(view: &View) -> WindowRow {
        WindowRow {
            now: Stamp::new(view, view.audit.now),
            since: Stamp::of(view, Some(view.window.from).filter(|from| *from > Time::MIN)),
            until: Stamp::new(view, view.window.to.min(view.audit.now)),
        }
    }
}

#[derive(Serialize)]
pub struct CoverageJson<'a> {
    pub coverage: Vec<StoreRow<'a>>,
    pub not_checked: Vec<NotCheckedRow<'a>>,
    /// How often each ignored check fired.
    pub ignored: BTreeMap<&'static str, usize>,
    pub warnings: Vec<String>,
}

/// A file or folder that was read, or looked for.
#[derive(Serialize, JsonSchema)]
pub struct StoreRow<'a> {
    /// The source that it belongs to.
    home: &'a str,
    /// Its profile.
    profile: &'a str,
    /// What it holds.
    store: StoreKind,
    /// Its path within the source.
    path: &'a str,
    /// Whether it could be read.
    state: Condition,
    /// How many records were read.
    records: usize,
    /// How many could not be read.
    skipped: usize,
    /// The time of its oldest record.
    from: Option<Stamp>,
    /// The time of its newest record.
    to: Option<Stamp>,
    /// For a database, whether a `-wal` file lay beside it.
    wal: Option<bool>,
    /// The zone in which the profile's schedules are read.
    zone: String,
    /// Where that zone comes from: the scheduler's settings, the records, `source_timezone` or this machine.
    zone_basis: ZoneBasis,
    /// What is wrong with it.
    problems: Vec<String>,
}

impl<'a> StoreRow<'a> {
    pub fn new(view: &View, profile: &'a Profile, store: &'a Store) -> StoreRow<'a> {
        StoreRow {
            home: &profile.home,
            profile: &profile.name,
            store: store.kind,
            path: &store.path,
            state: store.condition,
            records: store.records,
            skipped: store.skipped,
            from: Stamp::of(view, store.oldest),
            to: Stamp::of(view, store.newest),
            wal: store.wal,
            zone: profile.zone.to_string(),
            zone_basis: profile.zone_basis,
            problems: store.problems.iter().map(|problem| view.say(problem)).collect(),
        }
    }
}

/// A check that lacked its evidence.
#[derive(Serialize, JsonSchema)]
pub struct NotCheckedRow<'a> {
    /// The check.
    pub code: &'a str,
    /// The evidence that it lacked.
    pub needs: Need,
    /// How many runs lacked it. 0 if whole jobs did.
    pub runs: usize,
    /// The jobs that were not checked in full.
    pub job_ids: Vec<&'a str>,
}
