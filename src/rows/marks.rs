//! Marks, and the runs that `review` offers for one.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::finding::QuoteRow;
use super::job::JobRef;
use super::run::RunRow;
use crate::audit::{Mark, Offer, View};
use crate::checks::Verdict;

#[derive(Serialize, JsonSchema)]
pub struct MarkRow<'a> {
    /// The run's present id or, once it is no longer on record, the one that it had.
    run_id: &'a str,
    #[serde(flatten)]
    job: JobRef<'a>,
    /// When the run began.
    at: Stamp,
    #[schemars(with = "String")]
    verdict: Verdict,
    /// What the checks give. Null if the run is no longer on record.
    #[schemars(with = "Option<String>")]
    our_verdict: Option<Verdict>,
    note: Option<&'a str>,
    /// `user` or `agent`.
    by: String,
    marked_at: Stamp,
}

impl<'a> MarkRow<'a> {
    pub fn new(view: &View<'a>, mark: &'a Mark) -> MarkRow<'a> {
        let Mark { home, profile, job_id, job_name, span, ids, correction, .. } = mark;
        let judged = mark.find_in(&view.audit.history).map(|key| view.audit.run(key));
        MarkRow {
            run_id: judged.map_or(&ids.run, |judged| &judged.run.id),
            job: judged.map_or(JobRef { home, profile, job_id, job_name }, |judged| JobRef::new(view, judged.key.job)),
            at: Stamp::new(view, span.from),
            verdict: correction.verdict,
            our_verdict: judged.map(|judged| judged.our_verdict()),
            note: correction.note.as_deref(),
            by: correction.author.to_string(),
            marked_at: Stamp::new(view, correction.at),
        }
    }
}

/// A run, with `reason` saying why it is offered.
#[derive(Serialize, JsonSchema)]
pub struct ReviewRow<'a> {
    #[serde(flatten)]
    run: RunRow<'a>,
    answer: Option<&'a str>,
    evidence: Option<QuoteRow>,
    /// The earlier runs of its stretch, which are unsure for the same reason.
    like_run_ids: Vec<&'a str>,
}

impl<'a> ReviewRow<'a> {
    pub fn new(view: &View<'a>, offer: &Offer<'a>) -> ReviewRow<'a> {
        let mut run = RunRow::new(view, offer.latest);
        run.reason = Some(view.say(offer.reason));
        let earlier = offer.runs.iter().filter(|judged| judged.key != offer.latest.key);
        ReviewRow {
            run,
            answer: offer.latest.run.text(),
            evidence: offer.evidence.map(|evidence| QuoteRow::new(view, evidence)),
            like_run_ids: earlier.map(|judged| &*judged.run.id).collect(),
        }
    }
}
