//! Finds the problems that are no incidents: degraded runs, and what the checks on history and on alerts warn of.

use super::history_spans::spans_of_finding;
use super::model::{Audit, Judged};
use super::problem::{End, FindingId, JobSpan, Problem, ProblemKind};
use super::standing::is_a_doubt_about_an_ended_job;
use crate::checks::{Cause, Class, Fault, Finding, SCHEDULER_OUTAGE, Severity};
use crate::history::JobId;

/// Oldest first.
pub fn find(audit: &Audit) -> Vec<Problem> {
    let mut warnings: Vec<Problem> = audit.history.job_ids().flat_map(|job| on_runs(audit, job)).collect();
    for (place, finding) in audit.findings.iter().enumerate() {
        if finding.severity > Severity::Note && !finding.check.is_about_missed_slots() {
            warnings.push(on_history(audit, place));
        }
    }
    for warning in &mut warnings {
        if let Some(job) = warning.jobs.first() {
            warning.id = audit.history.jobs[*job].id.to_string();
        }
    }
    warnings.sort_by_key(|warning| warning.from);
    warnings
}

/// One warning for each check that fired between two healthy runs.
fn on_runs(audit: &Audit, job: JobId) -> Vec<Problem> {
    let mut spans: Vec<JobSpan> = Vec::new();
    // The spans from this place on have seen no healthy run.
    let mut first_open = 0;
    for judged in audit.runs_of(job) {
        if judged.verdict.is_healthy() {
            for span in &mut spans[first_open..] {
                span.end = Some(End::Recovered);
                span.next_good = Some(judged.key);
            }
            first_open = spans.len();
        }
        // What was found on a bad run belongs to its incident.
        if judged.verdict.is_bad() {
            continue;
        }
        for (place, finding) in judged.judgement.findings.iter().enumerate() {
            if finding.severity == Severity::Note {
                continue;
            }
            let id = FindingId::OnRun(judged.key, place);
            match spans[first_open..].iter_mut().find(|span| audit.finding(span.latest).check == finding.check) {
                Some(span) => add_run(span, judged, id, finding),
                None => spans.push(span_of_run(audit, judged, id)),
            }
        }
    }
    let of_job = &audit.history.jobs[job];
    for span in &mut spans[first_open..] {
        let is_moot = is_a_doubt_about_an_ended_job(audit.finding(span.latest), of_job, audit.now);
        if is_moot || of_job.needs_nobody_by(audit.now) {
            span.end = Some(End::Stopped);
        }
    }
    spans.into_iter().filter_map(|span| warning_of(audit, span)).collect()
}

fn span_of_run(audit: &Audit, judged: Judged, finding: FindingId) -> JobSpan {
    JobSpan {
        job: judged.key.job,
        latest: finding,
        runs: vec![judged.key],
        from: judged.run.at,
        to: Some(judged.run.last_seen()),
        bad_since: judged.run.at,
        streak: 0..0,
        last_good: audit.last_good_run(judged.key.job, judged.run.at),
        next_good: None,
        end: None,
        acknowledged: audit.finding(finding).acknowledged,
    }
}

fn add_run(span: &mut JobSpan, judged: Judged, id: FindingId, finding: &Finding) {
    span.latest = id;
    span.runs.push(judged.key);
    span.to = Some(judged.run.last_seen());
    span.acknowledged = finding.acknowledged;
}

fn warning_of(audit: &Audit, span: JobSpan) -> Option<Problem> {
    Problem::of_spans(ProblemKind::Warning, audit.finding(span.latest).cause.clone(), vec![span])
}

fn on_history(audit: &Audit, place: usize) -> Problem {
    let finding = &audit.findings[place];
    let mut jobs = finding.jobs.clone();
    jobs.sort_unstable();
    Problem {
        kind: if is_of_the_scheduler(audit, finding) { ProblemKind::SchedulerWarning } else { ProblemKind::Warning },
        id: String::new(),
        cause: finding.cause.clone(),
        lead: FindingId::OnHistory(place),
        spans: spans_of_finding(audit, place),
        jobs,
        runs: Vec::new(),
        from: finding.from,
        to: finding.to,
        open: finding.open,
        acknowledged: finding.acknowledged,
    }
}

/// It names no job, or has the cause that all outages have.
fn is_of_the_scheduler(audit: &Audit, finding: &Finding) -> bool {
    let Some(job) = finding.jobs.first() else { return true };
    finding.cause == Cause::of(&Fault::Shared(Class::Scheduler), &SCHEDULER_OUTAGE, &audit.history.jobs[*job])
}
