//! Which of a job's failures its target was told of.

use std::collections::HashMap;

use crate::audit::model::{Audit, Judged};
use crate::checks::Verdict;
use crate::history::{Delivery, FailureNotices, JobId, Outcome};
use crate::time::Time;

/// Oldest first: those whose notice a store shows and, before any store records the job's sends, those that the
/// scheduler's policy would have sent.
pub fn failures(audit: &Audit, job: JobId) -> Vec<Judged<'_>> {
    let definition = &audit.history.jobs[job];
    let policy = definition.conventions.failure_notices.filter(|_| !definition.targets.is_empty());
    let mut policy_state = policy.map(NoticePolicy::new);
    let mut told = Vec::new();
    for judged in audit.runs_of(job) {
        if judged.run.delivery == Delivery::Delivered {
            policy_state = None;
        }
        let is_told = match &mut policy_state {
            Some(policy_state) => policy_state.tells_of(judged) && judged.run.delivery == Delivery::Unknown,
            None => judged.run.delivery == Delivery::Delivered,
        };
        if is_told && judged.verdict == Verdict::Failed {
            told.push(judged);
        }
    }
    told
}

/// A scheduler's policy, followed run by run.
struct NoticePolicy<'a> {
    policy: FailureNotices,
    failures_in_a_row: usize,
    /// By cause, since the last success.
    last_told: HashMap<&'a str, Time>,
}

impl<'a> NoticePolicy<'a> {
    fn new(policy: FailureNotices) -> NoticePolicy<'a> {
        NoticePolicy { policy, failures_in_a_row: 0, last_told: HashMap::new() }
    }

    fn tells_of(&mut self, Judged { run, judgement, verdict, .. }: Judged<'a>) -> bool {
        if run.outcome == Outcome::Success {
            self.failures_in_a_row = 0;
            self.last_told.clear();
        }
        let Some(cause) = judgement.cause().filter(|_| verdict == Verdict::Failed) else { return false };
        self.failures_in_a_row += 1;
        let error = run.error().map_or("", |error| &error.text);
        let is_due = self.failures_in_a_row >= self.policy.after
            && !self.policy.untold.iter().any(|words| error.contains(words))
            && self.last_told.get(&*cause.id).is_none_or(|last| run.at.since(*last) >= self.policy.repeat);
        if is_due {
            self.last_told.insert(&cause.id, run.at);
        }
        is_due
    }
}
