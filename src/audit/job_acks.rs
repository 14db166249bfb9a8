//! What the command `ack` covers: the trouble that a job had at that time.

use std::collections::BTreeMap;

use super::acks::JobAck;
use super::model::Audit;
use super::problem::{FindingId, JobSpan, Problem};
use crate::history::JobId;
use crate::time::Time;

impl Audit {
    /// Those that hold at present.
    pub fn job_acks(&self) -> &[JobAck] {
        &self.acks.jobs
    }

    /// Acknowledges the trouble that each of some jobs had when it was acknowledged.
    pub fn acknowledge(&mut self, mut acks: Vec<JobAck>) {
        acks.retain(|ack| ack.at <= self.now && self.now < ack.until);
        if acks.is_empty() {
            return;
        }
        let ends: BTreeMap<JobId, Time> = acks.iter().map(|ack| (ack.job, self.end_of_cover(ack))).collect();
        let mut covered: Vec<JobSpan> = Vec::new();
        for problem in self.incidents.iter_mut().chain(&mut self.warnings) {
            if !problem.kind.is_of_the_scheduler() {
                covered.extend(acknowledge_spans(problem, &ends));
            }
        }
        for span in &covered {
            self.acknowledge_findings(span);
        }
        self.acks.jobs = acks;
    }

    /// Trouble that begins after this time is new.
    fn end_of_cover(&self, ack: &JobAck) -> Time {
        match self.first_good_run(ack.job, ack.at) {
            Some(good) if !ack.covers_relapses => self.run(good).run.last_seen(),
            _ => ack.until,
        }
    }

    fn acknowledge_findings(&mut self, span: &JobSpan) {
        for key in &span.runs {
            for finding in &mut self.judgements[key.job][key.run].findings {
                finding.acknowledged = true;
            }
        }
        if let FindingId::OnHistory(place) = span.latest
            && self.findings[place].jobs == [span.job]
        {
            self.findings[place].acknowledged = true;
        }
    }
}

/// Returns the spans that it has acknowledged.
fn acknowledge_spans(problem: &mut Problem, ends: &BTreeMap<JobId, Time>) -> Vec<JobSpan> {
    let mut covered = Vec::new();
    for span in &mut problem.spans {
        if ends.get(&span.job).is_some_and(|end| span.from <= *end) {
            span.acknowledged = true;
            covered.push(span.clone());
        }
    }
    if !covered.is_empty() {
        problem.acknowledged = problem.spans.iter().all(|span| span.acknowledged || (problem.open && !span.is_open()));
    }
    covered
}
