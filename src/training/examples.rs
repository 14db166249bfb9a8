//! Joins answers with their labels.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::homes;
use super::labels::{LabelRow, WorkLabel};
use crate::audit::Audit;
use crate::checks::{Confidence, Effect, Finding, JobView, Verdict};
use crate::history::Job;
use crate::prose::{self, Conclusion};

/// The checks whose `likely` findings come from the reading of an answer, and so from the score.
const CHECKS_ON_WORDS: [&str; 4] = ["admitted-failure", "partial-work", "no-answer", "error-as-answer"];

/// Who wrote an answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Writer {
    Job {
        owner: usize,
        id: String,
    },
    /// By its line in the file.
    Invented(usize),
}

/// What the model learns from.
pub struct Example {
    pub answer: String,
    pub label: WorkLabel,
    pub writer: Writer,
}

/// A labelled run, with all that decides its verdict beside the score.
pub struct RealRun {
    /// The place of its owner's folder among the others, by name.
    pub owner: usize,
    pub job_id: String,
    pub row: LabelRow,
    /// `None` if the job wrote no answer of its own.
    pub example: Option<Example>,
    pub by_rules: Conclusion,
    /// What the score may make of that.
    pub allowed: RangeInclusive<Conclusion>,
    /// A check flags it whatever its words say.
    pub is_flagged_otherwise: bool,
}

pub fn invented(path: &Path) -> Result<Vec<Example>> {
    #[derive(Deserialize)]
    struct InventedAnswer {
        answer: String,
        label: WorkLabel,
    }
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut examples = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let InventedAnswer { answer, label } =
            serde_json::from_str(line).with_context(|| format!("line {} of {}", index + 1, path.display()))?;
        examples.push(Example { answer, label, writer: Writer::Invented(index) });
    }
    Ok(examples)
}

/// The labelled runs in the order of their digests, each once, however many copies of its home there are.
pub fn real(owners: &Path, labels: &HashMap<String, LabelRow>) -> Result<Vec<RealRun>> {
    let mut by_digest = BTreeMap::new();
    for (owner, folder) in homes::folders_in(owners)?.iter().enumerate() {
        for home in homes::homes_of(folder)? {
            let audit = homes::audit(&home, labels).with_context(|| format!("cannot read {}", home.display()))?;
            for (job_index, job) in audit.history.jobs.iter().enumerate() {
                for (row, run_index) in labelled_runs(job, labels) {
                    let entry = by_digest.entry(row.digest.clone());
                    entry.or_insert_with(|| real_run(&audit, job_index, run_index, owner, row));
                }
            }
        }
    }
    Ok(by_digest.into_values().collect())
}

/// Each label of a job, with the index of its run. Of runs that gave the same answer, the middle one stands for all.
fn labelled_runs<'a>(job: &Job, labels: &'a HashMap<String, LabelRow>) -> Vec<(&'a LabelRow, usize)> {
    let mut by_digest: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, run) in job.runs.iter().enumerate() {
        if let Some(row) = homes::label_of(job, run, labels) {
            by_digest.entry(&row.digest).or_default().push(index);
        }
    }
    by_digest.into_iter().map(|(digest, runs)| (&labels[digest], runs[runs.len() / 2])).collect()
}

fn real_run(audit: &Audit, job_index: usize, run_index: usize, owner: usize, row: &LabelRow) -> RealRun {
    let job = &audit.history.jobs[job_index];
    let mut run = RealRun {
        owner,
        job_id: job.id.to_string(),
        row: row.clone(),
        example: None,
        by_rules: Conclusion::Nothing,
        allowed: Conclusion::Nothing..=Conclusion::Nothing,
        is_flagged_otherwise: audit.judgements[job_index][run_index].findings.iter().any(flags_without_words),
    };
    let known = Default::default();
    let view =
        JobView::new(job, &audit.rules[job_index], &audit.phrases, &known, audit.now).run(run_index, Verdict::Ok);
    view.with_answer(|answer| {
        let impression = prose::FirstImpression::of(answer.text, &audit.phrases);
        let assessment = prose::read_by_rules(answer, impression, &audit.phrases);
        let writer = Writer::Job { owner, id: run.job_id.clone() };
        run.example = Some(Example { answer: answer.text.to_owned(), label: row.label, writer });
        run.by_rules = assessment.conclusion();
        run.allowed = prose::score::allowed_conclusions(&assessment, answer, &audit.phrases);
    });
    run
}

fn flags_without_words(finding: &Finding) -> bool {
    let is_on_words = CHECKS_ON_WORDS.contains(&finding.check.code) && finding.confidence == Confidence::Likely;
    matches!(finding.effect, Effect::WorkLost | Effect::Degraded) && !is_on_words
}
