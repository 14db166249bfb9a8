//! Marks, and the runs that `review` offers for one.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::finding::QuoteRow;
use super::job::JobRef;
use super::run::RunRow;
use crate::ask::{AskOutcome, AskedCase};
use crate::audit::{Mark, Offer, View};
use crate::checks::Verdict;

/// A verdict that you, an agent or a model gave to a run.
#[derive(Serialize, JsonSchema)]
pub struct MarkRow<'a> {
    /// The run's present id or, once it is no longer on record, the one that it had.
    run_id: &'a str,
    #[serde(flatten)]
    job: JobRef<'a>,
    /// When the run began.
    at: Stamp,
    /// The verdict of the mark.
    verdict: Verdict,
    /// What the checks give. Null if the run is no longer on record.
    our_verdict: Option<Verdict>,
    /// The note. For a model's mark, the words that it quoted.
    note: Option<&'a str>,
    /// Who made it: `user`, `agent` or `model`.
    by: String,
    /// When the mark was made.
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

/// A run that `review` offers. Its `reason` says why.
#[derive(Serialize, JsonSchema)]
pub struct ReviewRow<'a> {
    #[serde(flatten)]
    run: RunRow<'a>,
    /// The run's answer.
    answer: Option<&'a str>,
    /// The words that raised the doubt.
    evidence: Option<QuoteRow>,
    /// The runs just before it that are unsure for the same reason.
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

/// A run that `review --ask` asked about, as it was judged before the reply.
#[derive(Serialize, JsonSchema)]
pub struct QuestionRow<'a> {
    #[serde(flatten)]
    run: RunRow<'a>,
    /// The run's answer.
    answer: Option<&'a str>,
    /// The earlier runs that gave the same answer.
    like_run_ids: Vec<&'a str>,
    /// The text for the model. Only in a dry run.
    question: Option<String>,
    /// The model's verdict.
    model_verdict: Option<Verdict>,
    /// The words that the model quoted for it.
    model_quote: Option<&'a str>,
    /// Why there is no verdict.
    ask_error: Option<String>,
}

impl<'a> QuestionRow<'a> {
    pub fn new(view: &View<'a>, asked: &'a AskedCase<'a>) -> QuestionRow<'a> {
        let AskedCase { case, outcome } = asked;
        QuestionRow {
            run: RunRow::new(view, case.latest),
            answer: case.latest.run.text(),
            like_run_ids: case.runs().skip(1).map(|judged| &*judged.run.id).collect(),
            question: matches!(outcome, AskOutcome::NotSent).then(|| case.question(view).text),
            model_verdict: outcome.reply().map(|reply| reply.verdict),
            model_quote: outcome.reply().and_then(|reply| reply.quote.as_deref()),
            ask_error: outcome.error().map(|error| view.say(error)),
        }
    }
}
