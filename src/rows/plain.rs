//! Rows that one command fills from results of its own.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::finding::QuoteRow;
use crate::checks::{Gives, Keywords, Need, Verdict};

/// What one pass of `archive` did for one home.
#[derive(Serialize, JsonSchema)]
pub struct ArchiveRow {
    /// The source.
    pub home: String,
    /// The archive's file.
    pub path: String,
    /// The version of the archive's format.
    pub format: i64,
    /// How many records are new.
    pub added: usize,
    /// How many records changed.
    pub updated: usize,
    /// How many records were removed.
    pub pruned: usize,
    /// How many records it holds now.
    pub held: i64,
}

/// A check.
#[derive(Serialize, JsonSchema)]
pub struct CheckRow<'a> {
    /// Its code, for `ignore`.
    pub code: &'a str,
    /// What it looks at: a `run`, or a job's `history`.
    pub on: &'a str,
    /// The verdicts or severities that it can give.
    pub gives: &'a [Gives],
    /// Its name in reports.
    pub title: &'a str,
    /// The evidence that it needs.
    pub needs: Need,
    /// When it fires.
    pub help: &'a str,
    /// Its general advice.
    pub next_step: Option<&'a str>,
}

/// A successful run that holds a keyword, and what each veto policy makes of it.
#[derive(Serialize, JsonSchema)]
pub struct DisagreementRow<'a> {
    /// The run.
    pub run_id: &'a str,
    /// Its job's id.
    pub job_id: &'a str,
    /// Its job's name.
    pub job_name: &'a str,
    /// When it began.
    pub at: Stamp,
    /// The scheduler's word for it.
    pub status: Option<&'a str>,
    /// How its session ended.
    pub end_reason: Option<&'a str>,
    /// Its verdict.
    pub verdict: Verdict,
    /// The keyword.
    pub word: &'a str,
    /// The text around the keyword.
    pub excerpt: &'a str,
    /// The result with `veto = "always"`.
    pub always: Keywords,
    /// The result with `veto = "long"`.
    pub long: Keywords,
    /// The result with `veto = "never"`.
    pub never: Keywords,
}

/// A query that `query` knows by name.
#[derive(Serialize, JsonSchema)]
pub struct NamedQueryRow<'a> {
    /// Its name.
    pub name: &'a str,
    /// What it answers.
    pub description: &'a str,
    /// Its statement.
    pub sql: &'a str,
}

/// One of the four questions of `why`.
#[derive(Serialize, JsonSchema)]
pub struct StepRow {
    /// `fired`, `finished`, `worked` or `delivered`.
    pub step: &'static str,
    /// Such as `yes`, `no`, `partly` or `unknown`.
    pub answer: &'static str,
    /// The answer in words.
    pub detail: String,
    /// Where its evidence stands, as text.
    pub source: Option<String>,
    /// That evidence.
    pub evidence: Option<QuoteRow>,
}
