//! The runs that a person should look at: those whose verdict rests on a reading of their words.

use std::cmp::Reverse;

use super::model::Judged;
use super::view::View;
use crate::checks::{Confidence, Effect, Finding, KEYWORD_HIT, Need, Verdict};
use crate::history::Evidence;
use crate::say::Message;

/// A stretch of like runs, of which the latest is shown.
pub struct Offer<'a> {
    pub latest: Judged<'a>,
    /// Oldest first, with the latest.
    pub runs: Vec<Judged<'a>>,
    pub reason: &'a Message,
    pub evidence: Option<&'a Evidence>,
}

/// Why a verdict is unsure. Like runs are unsure for the same reason.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unsure {
    Doubtful,
    Degraded(&'static str),
    Lost(&'static str),
}

fn rests_on_words(finding: &Finding) -> bool {
    *finding.check == KEYWORD_HIT || (finding.check.needs == Need::Response && finding.confidence == Confidence::Likely)
}

fn unsure(judged: Judged) -> Option<Unsure> {
    let Some(decisive) = judged.judgement.decisive() else {
        return judged.judgement.doubt.is_some().then_some(Unsure::Doubtful);
    };
    let mut as_weighty = judged.judgement.findings.iter().filter(|finding| finding.effect == decisive.effect);
    if decisive.effect == Effect::Recorded || !as_weighty.all(rests_on_words) || !judged.can_be_marked() {
        return None;
    }
    let code = decisive.check.code;
    Some(if judged.verdict == Verdict::Degraded { Unsure::Degraded(code) } else { Unsure::Lost(code) })
}

impl<'a> View<'a> {
    /// The least sure first, and among equals the latest.
    pub fn offers(&self) -> Vec<Offer<'a>> {
        let mut offers = Vec::new();
        for job in &self.jobs {
            let unmarked = self.runs_of(*job).filter(|judged| judged.marked().is_none());
            let runs: Vec<_> = unmarked.map(|judged| (unsure(judged), judged)).collect();
            let stretches = runs.chunk_by(|a, b| a.0 == b.0).filter(|stretch| stretch[0].0.is_some());
            offers.extend(stretches.filter_map(|stretch| Offer::of(stretch.iter().map(|(_, run)| *run).collect())));
        }
        let rank = |offer: &Offer| (offer.latest.verdict.is_bad(), !offer.latest.verdict.is_healthy());
        offers.sort_by_key(|offer| (rank(offer), Reverse(offer.latest.run.at)));
        offers
    }

    /// Of the marked runs in the window: how many had the verdict that the checks give, and how many there are.
    pub fn agreement(&self) -> (usize, usize) {
        let marked = self.runs().filter_map(|judged| judged.marked());
        (marked.clone().filter(|marked| marked.agrees()).count(), marked.count())
    }
}

impl<'a> Offer<'a> {
    fn of(runs: Vec<Judged<'a>>) -> Option<Offer<'a>> {
        let latest = *runs.last()?;
        let (reason, evidence) = match latest.judgement.decisive() {
            Some(finding) => (&finding.message, finding.evidence.first()),
            None => latest.judgement.doubt.as_deref().map(|doubt| (&doubt.reason, Some(&doubt.evidence)))?,
        };
        Some(Offer { latest, runs, reason, evidence })
    }
}
