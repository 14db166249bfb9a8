//! What an answer covers: its window, the stores, and the checks that lacked their evidence.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use crate::audit::View;
use crate::checks::Need;
use crate::history::{Condition, Profile, Store, StoreKind};
use crate::time::{Time, ZoneBasis};

#[derive(Serialize, JsonSchema)]
pub struct WindowRow {
    now: Stamp,
    since: Option<Stamp>,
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

#[derive(Serialize, JsonSchema)]
pub struct StoreRow<'a> {
    home: &'a str,
    profile: &'a str,
    #[schemars(with = "String")]
    store: StoreKind,
    path: &'a str,
    #[schemars(with = "String")]
    state: Condition,
    records: usize,
    skipped: usize,
    from: Option<Stamp>,
    to: Option<Stamp>,
    wal: Option<bool>,
    zone: String,
    #[schemars(with = "String")]
    zone_basis: ZoneBasis,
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

#[derive(Serialize, JsonSchema)]
pub struct NotCheckedRow<'a> {
    pub code: &'a str,
    #[schemars(with = "String")]
    pub needs: Need,
    /// 0 if it is whole jobs that lack the evidence.
    pub runs: usize,
    pub job_ids: Vec<&'a str>,
}
