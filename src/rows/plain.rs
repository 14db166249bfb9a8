//! Rows that one command fills from results of its own.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::finding::QuoteRow;
use crate::checks::{Gives, Keywords, Need, Verdict};

/// What one pass of `archive` did to one home, in records.
#[derive(Serialize, JsonSchema)]
pub struct ArchiveRow {
    pub home: String,
    pub path: String,
    pub format: i64,
    pub added: usize,
    pub updated: usize,
    pub pruned: usize,
    pub held: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckRow<'a> {
    pub code: &'a str,
    pub on: &'a str,
    #[schemars(with = "Vec<String>")]
    pub gives: &'a [Gives],
    pub title: &'a str,
    #[schemars(with = "String")]
    pub needs: Need,
    pub help: &'a str,
    pub next_step: Option<&'a str>,
}

/// A successful run that holds a keyword, and what each veto policy makes of it.
#[derive(Serialize, JsonSchema)]
pub struct DisagreementRow<'a> {
    pub run_id: &'a str,
    pub job_id: &'a str,
    pub job_name: &'a str,
    pub at: Stamp,
    pub status: Option<&'a str>,
    pub end_reason: Option<&'a str>,
    #[schemars(with = "String")]
    pub verdict: Verdict,
    pub word: &'a str,
    pub excerpt: &'a str,
    #[schemars(with = "String")]
    pub always: Keywords,
    #[schemars(with = "String")]
    pub long: Keywords,
    #[schemars(with = "String")]
    pub never: Keywords,
}

#[derive(Serialize, JsonSchema)]
pub struct NamedQueryRow<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub sql: &'a str,
}

/// One of the four questions of `why`.
#[derive(Serialize, JsonSchema)]
pub struct StepRow {
    pub step: &'static str,
    pub answer: &'static str,
    pub detail: String,
    pub source: Option<String>,
    pub evidence: Option<QuoteRow>,
}
