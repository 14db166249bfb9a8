//! The runs that a person should look at: those whose verdict rests on a reading of their words.

use std::cmp::Reverse;

use super::marks::{Author, Mark};
use super::model::{Audit, Judged};
use super::view::View;
use crate::checks::{Confidence, Effect, Finding, KEYWORD_HIT, Need, RunKey, Verdict};
use crate::history::{Evidence, JobId};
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

    /// Of the runs in the window that a person marked: how many had the verdict that the checks give, and how many
    /// there are.
    pub fn agreement(&self) -> (usize, usize) {
        let marked = self.runs().filter_map(|judged| judged.marked()).filter(|marked| !marked.mark.is_by_a_model());
        let agreed = marked.clone().filter(|marked| marked.mark.correction.agrees_with(marked.ours));
        (agreed.count(), marked.count())
    }

    pub fn model_agreement(&self) -> ModelAgreement {
        let mut counts = ModelAgreement::default();
        let read = self.jobs.iter().flat_map(|job| self.audit.runs_marked_by_a_model(*job));
        for (judged, mark) in read.filter(|(judged, _)| self.window.contains(judged.run.at)) {
            counts.marked += 1;
            counts.agreed_with_us += usize::from(mark.correction.agrees_with(judged.our_verdict()));
            if judged.marked().is_some_and(|marked| marked.mark.correction.author == Author::User) {
                counts.also_marked_by_user += 1;
                counts.agreed_with_user += usize::from(mark.correction.agrees_with(judged.verdict));
            }
        }
        counts
    }
}

/// Counts of the runs in a window that have a model's mark.
#[derive(Default, serde::Serialize)]
pub struct ModelAgreement {
    pub marked: usize,
    pub agreed_with_us: usize,
    pub also_marked_by_user: usize,
    pub agreed_with_user: usize,
}

impl Audit {
    /// Each with that mark, whether or not it counts.
    pub fn runs_marked_by_a_model(&self, job: JobId) -> impl Iterator<Item = (Judged<'_>, &Mark)> {
        let its = &self.history.jobs[job];
        let marks = self.marks.iter().filter(move |mark| mark.is_by_a_model() && mark.is_of(its, &self.history));
        marks.filter_map(move |mark| Some((self.run(RunKey { job, run: mark.find_among(&its.runs)? }), mark)))
    }
}

impl Judged<'_> {
    /// Whether a model's mark would count: no structure has decided the verdict.
    pub fn is_open_to_a_model(&self) -> bool {
        Mark::model_can_overrule(self.run, self.judgement)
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
