//! Findings, incidents, and the evidence that they quote.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::job::{JobRef, JobRefs};
use crate::audit::{Problem, View};
use crate::checks::{Class, Confidence, Finding, Severity};
use crate::history::{Evidence, JobId};

/// One thing that a check found.
#[derive(Serialize, JsonSchema)]
pub struct FindingRow<'a> {
    /// The check. `cronaudit checks CODE` explains it.
    code: &'a str,
    /// How grave it is.
    severity: Severity,
    /// How sure it is.
    confidence: Confidence,
    /// The source of its jobs.
    home: Option<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    /// The run, if it is about one.
    run_id: Option<&'a str>,
    /// When it began.
    from: Stamp,
    /// When it ended. Null while it lasts.
    to: Option<Stamp>,
    /// It is not over yet.
    open: bool,
    /// You have acknowledged it.
    acknowledged: bool,
    /// The id of its cause, for an `[[ack]]`.
    cause_id: &'a str,
    /// What was found.
    message: String,
    /// The advice. Null if there is none.
    next_step: Option<String>,
    /// The records that show it.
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

/// Bad runs or missed runs with one cause.
#[derive(Serialize, JsonSchema)]
pub struct IncidentRow<'a> {
    /// What `why` takes. It changes once its first runs are pruned.
    id: &'a str,
    /// The id of its cause, for an `[[ack]]`. Pruning does not change it.
    cause_id: &'a str,
    /// What kind of cause it has.
    class: Class,
    /// The check that found it.
    code: &'a str,
    /// The source of its jobs.
    home: Option<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    /// How many runs it holds.
    run_count: usize,
    /// Their ids, oldest first.
    run_ids: Vec<&'a str>,
    /// When it began.
    from: Stamp,
    /// When it ended. Null while it lasts.
    to: Option<Stamp>,
    /// At least one of its jobs still has it.
    open: bool,
    /// You have acknowledged it.
    acknowledged: bool,
    /// The last good run before it.
    last_good_run_id: Option<&'a str>,
    /// When that run began.
    last_good_at: Option<Stamp>,
    /// What went wrong.
    message: String,
    /// The advice. Null if there is none.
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

/// A piece of evidence, with the place where it stands.
#[derive(Serialize, JsonSchema)]
pub struct QuoteRow {
    /// Relative to the source. It starts with `archive:` if it came from the archive.
    file: String,
    /// The line, in a text file.
    line: Option<u64>,
    /// The table, in a database.
    table: Option<String>,
    /// The row's key in that table.
    row: Option<String>,
    /// What it says.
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
