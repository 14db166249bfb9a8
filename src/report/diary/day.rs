//! All that a diary tells, before it takes a format.

use super::aside::Aside;
use super::blind_spots::{self, BlindSpot};
use super::by_cause::{self, CauseGroup};
use super::changes::{self, JobChanges};
use super::notation::Notation;
use super::reports::Reports;
use super::spending::Spending;
use super::work::{self, Work};
use crate::audit::{Judged, PeriodViews, View};
use crate::checks::{Confidence, Verdict};
use crate::time::Period;

pub struct Diary<'a> {
    /// Its audit's present is the end of the period.
    pub(super) view: &'a View<'a>,
    pub(super) period: Period,
    pub(super) groups: Vec<CauseGroup<'a>>,
    /// By job, in order of name.
    pub(super) work: Vec<Work<'a>>,
    pub(super) reports: Reports<'a>,
    pub(super) changes: JobChanges,
    uses_own_zones: bool,
    pub(super) spending: Option<Spending>,
    pub(super) blind_spots: Vec<BlindSpot<'a>>,
    /// As the last diary saw things.
    pub(super) before: Option<&'a View<'a>>,
    pub(super) aside: Option<Aside<'a>>,
}

/// How the period ended. The first that fits wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    NeedsYou,
    NoEvidence,
    /// Nothing is known to be wrong, and too little is known to call it healthy.
    Unverified,
    /// Something went wrong, and it is over or acknowledged.
    Settled,
    Healthy,
}

impl<'a> Diary<'a> {
    pub fn new(views: &'a PeriodViews<'a>) -> Diary<'a> {
        let view = &views.during;
        let period = views.period;
        let work = work::by_job(view);
        Diary {
            view,
            period,
            groups: by_cause::groups(view),
            reports: Reports::of(view, period, &work),
            work,
            changes: changes::find(view),
            uses_own_zones: views.uses_own_zones,
            spending: Spending::of(view, period),
            blind_spots: blind_spots::find(view),
            before: views.before.as_ref(),
            aside: views.after.as_ref().map(|now| Aside { then: view, now }),
        }
    }

    pub(super) fn notation(&self) -> Notation<'a> {
        Notation { view: self.view, period: self.period, voice: self.view.voice(), uses_own_zones: self.uses_own_zones }
    }

    pub(super) fn is_unverified(&self) -> bool {
        self.blind_spots.iter().any(BlindSpot::may_hide_a_failure) || !self.has_a_verified_run()
    }

    pub(super) fn has_a_verified_run(&self) -> bool {
        let is_known = |judged: Judged| {
            judged.verdict != Verdict::Skipped && judged.judgement.confidence != Confidence::Unverified
        };
        self.view.runs().any(is_known)
    }

    pub(super) fn state(&self) -> State {
        if self.groups.iter().any(|group| group.standing.needs_somebody()) {
            State::NeedsYou
        } else if self.view.runs().next().is_none() {
            State::NoEvidence
        } else if self.is_unverified() {
            State::Unverified
        } else if !self.groups.is_empty() || self.work.iter().any(Work::had_trouble) {
            State::Settled
        } else {
            State::Healthy
        }
    }
}
