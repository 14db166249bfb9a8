//! Whether a finding is still open, and whether it is acknowledged. `problem.rs` is built on these answers.

use super::model::Audit;
use super::problem::End;
use crate::checks::{Confidence, Effect, Finding, RunKey, Scope};
use crate::history::{Job, JobId};
use crate::time::Time;

impl Audit {
    /// A job's first good run that was not over before `moment`.
    pub fn first_good_run(&self, job: JobId, moment: Time) -> Option<RunKey> {
        let runs = &self.history.jobs[job].runs;
        let mut first = runs.partition_point(|run| run.at < moment);
        while first > 0 && runs[first - 1].last_seen() >= moment {
            first -= 1;
        }
        let run = (first..runs.len()).find(|run| self.judgements[job][*run].is_a_recovery())?;
        Some(RunKey { job, run })
    }

    /// A job's last good run that began before `moment`.
    pub fn last_good_run(&self, job: JobId, moment: Time) -> Option<RunKey> {
        let earlier = self.history.jobs[job].runs.partition_point(|run| run.at < moment);
        let run = (0..earlier).rfind(|run| self.judgements[job][*run].is_a_recovery())?;
        Some(RunKey { job, run })
    }

    /// The findings on a bad run stay open until a good run. Those on a degraded run wait for a healthy one.
    pub(super) fn settle_run_findings(&mut self) {
        for (job, judgements) in self.history.jobs.iter().zip(&mut self.judgements) {
            let mut good_run_follows = job.needs_nobody_by(self.now);
            let mut healthy_run_follows = good_run_follows;
            for judgement in judgements.iter_mut().rev() {
                let is_over = if judgement.verdict.is_bad() { good_run_follows } else { healthy_run_follows };
                // Acknowledging what decided a run's verdict covers the rest that was found on it.
                let run_is_acknowledged = judgement.cause().is_some_and(|cause| self.acks.cover(cause));
                for finding in &mut judgement.findings {
                    finding.open = !is_over && !is_a_doubt_about_an_ended_job(finding, job, self.now);
                    finding.acknowledged = run_is_acknowledged || self.acks.cover(&finding.cause);
                }
                good_run_follows |= judgement.is_a_recovery();
                healthy_run_follows |= judgement.verdict.is_healthy();
            }
        }
    }

    /// Adds findings on history or on alerts.
    pub(super) fn add_findings(&mut self, findings: Vec<Finding>) {
        for mut finding in findings {
            if finding.from > self.now {
                continue;
            }
            finding.open = self.end_of(&finding).is_none();
            finding.acknowledged = self.acks.cover(&finding.cause);
            let all_ignore_it = finding.jobs.iter().all(|job| self.rules[*job].ignores(finding.check.code));
            if all_ignore_it && !finding.jobs.is_empty() {
                self.ignored.push(finding);
            } else {
                self.findings.push(finding);
            }
        }
    }

    /// What ended a finding on history or on alerts. `None` while it is open.
    pub(super) fn end_of(&self, finding: &Finding) -> Option<End> {
        let to = finding.to?;
        // One job is enough: it shows that the scheduler is back, and a weekly job need not be waited for.
        if finding.jobs.iter().any(|job| self.first_good_run(*job, to).is_some()) {
            return Some(End::Recovered);
        }
        if finding.jobs.iter().any(|job| self.has_gone_wrong_since(*job, to, finding)) {
            return Some(End::Superseded);
        }
        if finding.check.scope == Scope::Alerts || finding.jobs.is_empty() {
            return Some(End::Lifted);
        }
        if finding.jobs.iter().any(|job| will_not_run_again(&self.history.jobs[*job], self.now)) {
            return Some(End::Stopped);
        }
        None
    }

    /// A job that fails after a fault in its history has ended has another problem now.
    fn has_gone_wrong_since(&self, job: JobId, end: Time, finding: &Finding) -> bool {
        if finding.check.scope != Scope::History {
            return false;
        }
        self.runs_of(job).rev().take_while(|judged| judged.run.at > end).any(|judged| judged.verdict.is_bad())
    }
}

/// Nothing is left to change in such a job, and nothing proves that its work is undone. `review` lists the run.
pub(super) fn is_a_doubt_about_an_ended_job(finding: &Finding, job: &Job, now: Time) -> bool {
    finding.effect == Effect::Degraded && finding.confidence == Confidence::Likely && job.has_ended_by(now)
}

/// A one-shot that never fired is still owed its run.
fn will_not_run_again(job: &Job, now: Time) -> bool {
    job.was_retired_by(now) && job.stranded.is_none()
}
