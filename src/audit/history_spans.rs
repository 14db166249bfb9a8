//! The spans of a finding on history, for incidents and warnings alike.

use super::model::Audit;
use super::problem::{FindingId, JobSpan};

/// A span for each job of a finding on history, given its place in `Audit::findings`.
pub(super) fn spans_of_finding(audit: &Audit, place: usize) -> Vec<JobSpan> {
    let finding = &audit.findings[place];
    let end = audit.end_of(finding);
    let mut spans = Vec::new();
    for job in finding.jobs.iter().copied() {
        spans.push(JobSpan {
            job,
            latest: FindingId::OnHistory(place),
            runs: Vec::new(),
            from: finding.from,
            to: finding.to,
            bad_since: finding.from,
            streak: 0..0,
            last_good: audit.last_good_run(job, finding.from),
            next_good: finding.to.and_then(|to| audit.first_good_run(job, to)),
            end,
            acknowledged: finding.acknowledged,
        });
    }
    spans
}
