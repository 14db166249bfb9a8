//! Whether a finding still needs somebody: is it open, and has it been acknowledged?

use super::Audit;
use crate::checks::{Finding, Scope};
use crate::history::{Job, JobId, JobState};

/// Whoever deleted a job has dealt with it. A one-shot deletes itself, and may have failed unseen.
pub fn was_deleted(job: &Job) -> bool {
    job.state == JobState::Removed || (job.state == JobState::Gone && job.runs.len() > 1)
}

impl Audit {
    /// A lost run stays open until a good one, and a doubt until a healthy one.
    pub(super) fn settle_run_findings(&mut self) {
        for (job, judgements) in self.history.jobs.iter().zip(&mut self.judgements) {
            let (mut good_since, mut healthy_since) = (was_deleted(job), was_deleted(job));
            for judgement in judgements.iter_mut().rev() {
                for finding in &mut judgement.findings {
                    finding.open = !if judgement.verdict.is_bad() { good_since } else { healthy_since };
                }
                // Acknowledging what decided a run's verdict covers the rest that was found on it.
                let whole_run = judgement.cause().is_some_and(|cause| self.acks.cover(cause));
                judgement
                    .findings
                    .iter_mut()
                    .for_each(|finding| finding.acknowledged = whole_run || self.acks.cover(&finding.cause));
                good_since |= judgement.verdict.is_good();
                healthy_since |= judgement.verdict.is_healthy();
            }
        }
    }

    /// Adds findings on history or on alerts.
    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        for mut finding in findings.into_iter().filter(|finding| finding.from <= self.now) {
            let is_waiting = |job: &JobId| {
                let mut later =
                    self.runs_of(*job).rev().take_while(|judged| Some(judged.run.last_seen()) >= finding.to);
                // A one-shot that never fired was not retired by anybody.
                let job = &self.history.jobs[*job];
                (!job.is_retired() || job.stranded.is_some()) && !later.any(|judged| judged.verdict.is_good())
            };
            let awaits_a_good_run = finding.check.scope != Scope::Alerts && !finding.jobs.is_empty();
            finding.open = finding.to.is_none() || (awaits_a_good_run && finding.jobs.iter().all(is_waiting));
            finding.acknowledged = self.acks.cover(&finding.cause);
            let is_ignored =
                !finding.jobs.is_empty() && finding.jobs.iter().all(|job| self.rules[*job].ignores(finding.check.code));
            if is_ignored { &mut self.ignored } else { &mut self.findings }.push(finding);
        }
    }
}
