//! `diary`: a day, or a few, as it stood when it ended.

mod attention;
mod blind_spots;
mod formats;
mod notation;
mod page;
mod period;
mod spending;
mod words;
mod work;

pub use self::period::Period;

use self::attention::Entry;
use self::blind_spots::BlindSpot;
use self::spending::Spending;
use self::work::Work;
use crate::audit::{Judged, View};
use crate::checks::{Confidence, Verdict};

pub struct Diary<'a> {
    /// Its audit's present is the end of the period.
    view: &'a View<'a>,
    period: Period,

    entries: Vec<Entry<'a>>,
    /// By job, in order of name.
    work: Vec<Work<'a>>,
    spending: Option<Spending>,
    blind_spots: Vec<BlindSpot<'a>>,
}

/// What the headline says. The first that fits wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    NeedsYou,
    NoEvidence,
    /// Nothing is known to be wrong, and too little is known to call it healthy.
    Unverified,
    /// Something went wrong, and it is over or acknowledged.
    Settled,
    Healthy,
}

impl<'a> Diary<'a> {
    pub fn new(view: &'a View<'a>, period: Period) -> Diary<'a> {
        let (entries, work) = (attention::entries(view), work::by_job(view));
        let (spending, blind_spots) = (Spending::of(view, period), blind_spots::find(view));
        Diary { view, period, entries, work, spending, blind_spots }
    }

    /// The jobs that need somebody at the end of the period, ascending.
    fn needy_jobs(&self) -> Vec<usize> {
        let needy = self.entries.iter().filter(|entry| entry.needs_somebody()).flat_map(|entry| &entry.jobs);
        attention::ascending(needy.copied())
    }

    fn state(&self) -> State {
        let is_known = |judged: Judged| {
            judged.verdict != Verdict::Skipped && judged.judgement.confidence != Confidence::Unverified
        };
        match () {
            _ if self.entries.iter().any(Entry::needs_somebody) => State::NeedsYou,
            _ if self.view.runs().next().is_none() => State::NoEvidence,
            _ if self.blind_spots.iter().any(BlindSpot::may_hide_a_failure) => State::Unverified,
            _ if !self.view.runs().any(is_known) => State::Unverified,
            _ if !self.entries.is_empty() || self.work.iter().any(Work::had_trouble) => State::Settled,
            _ => State::Healthy,
        }
    }
}
