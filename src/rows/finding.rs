//! Findings, incidents, and the evidence that they quote.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::job::{JobRef, JobRefs};
use crate::audit::{Problem, View};
use crate::checks::{Class, Confidence, Finding, Severity};
use crate::history::{Evidence, JobId};

#[derive(Serialize, JsonSchema)]
pub struct FindingRow<'a> {
    code: &'a str,
    #[schemars(with = "String")]
    severity: Severity,
    #[schemars(with = "String")]
    confidence: Confidence,
    home: Option<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    run_id: Option<&'a str>,
    from: Stamp,
    to: Option<Stamp>,
    open: bool,
    acknowledged: bool,
    cause_id: &'a str,
    message: String,
    next_step: Option<String>,
    evidence: Vec<QuoteRow>,
}

impl<'a> FindingRow<'a> {
    pub fn new(view: &View<'a>, finding: &'a Finding) -> FindingRow<'a> {
        FindingRow {
            code: finding.check.code,
            severity: finding.severity,
            confidence: finding.confidence,
            home: home_of(view, &finding.jobs),
            jobs: JobRefs::new(view, &finding.jobs),
            run_id: finding.run.map(|key| &*view.audit.run(key).run.id),
            from: Stamp::new(view, finding.from),
            to: Stamp::of(view, finding.to),
            open: finding.open,
            acknowledged: finding.acknowledged,
            cause_id: &finding.cause.id,
            message: view.say(&finding.message),
            next_step: view.advice(finding),
            evidence: QuoteRow::evidence_of(view, finding),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct IncidentRow<'a> {
    id: &'a str,
    cause_id: &'a str,
    #[schemars(with = "String")]
    class: Class,
    code: &'a str,
    home: Option<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    run_count: usize,
    run_ids: Vec<&'a str>,
    from: Stamp,
    to: Option<Stamp>,
    open: bool,
    acknowledged: bool,
    last_good_run_id: Option<&'a str>,
    last_good_at: Option<Stamp>,
    message: String,
    next_step: Option<String>,
}

impl<'a> IncidentRow<'a> {
    pub fn new(view: &View<'a>, incident: &'a Problem) -> IncidentRow<'a> {
        let audit = view.audit;
        let finding = audit.finding(incident.lead);
        // That of the job that it hit first. An outage hits all its jobs at once.
        let first_hit = incident.spans.iter().take_while(|span| span.from == incident.from);
        let good_runs = first_hit.filter_map(|span| span.last_good).map(|key| audit.run(key).run);
        let last_good = good_runs.max_by_key(|run| run.at);
        IncidentRow {
            id: &incident.id,
            cause_id: &incident.cause.id,
            class: incident.cause.class,
            code: finding.check.code,
            home: home_of(view, &incident.jobs),
            jobs: JobRefs::new(view, &incident.jobs),
            run_count: incident.runs.len(),
            run_ids: incident.runs.iter().map(|key| &*audit.run(*key).run.id).collect(),
            from: Stamp::new(view, incident.from),
            to: Stamp::of(view, incident.to),
            open: incident.open,
            acknowledged: incident.acknowledged,
            last_good_run_id: last_good.map(|run| &*run.id),
            last_good_at: Stamp::of(view, last_good.map(|run| run.at)),
            message: view.say(&finding.message),
            next_step: view.advice(finding),
        }
    }
}

fn home_of<'a>(view: &View<'a>, jobs: &[JobId]) -> Option<&'a str> {
    jobs.first().map(|job| JobRef::new(view, *job).home)
}

/// A text, and the line or the row that it rests on.
#[derive(Serialize, JsonSchema)]
pub struct QuoteRow {
    file: String,
    line: Option<u64>,
    table: Option<String>,
    row: Option<String>,
    text: String,
}

impl QuoteRow {
    pub fn new(view: &View, Evidence { text, origin }: &Evidence) -> QuoteRow {
        let (table, row) = origin.row_id().map(|(table, row)| (table.to_string(), row)).unzip();
        QuoteRow { file: origin.file.to_string(), line: origin.line_number(), table, row, text: view.say(text) }
    }

    pub fn evidence_of(view: &View, finding: &Finding) -> Vec<QuoteRow> {
        finding.evidence.iter().map(|evidence| QuoteRow::new(view, evidence)).collect()
    }
}
