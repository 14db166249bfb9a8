//! What advice may draw on.

use regex::Regex;

use crate::checks::errors::ErrorSource;
use crate::history::{Job, Outcome, Run};
use crate::text::is_a_plain_name;
use crate::time::Time;

pub struct FailedRun<'a> {
    pub job: &'a Job,
    pub run: &'a Run,
    /// The job's runs before it, oldest first, as far back as a baseline goes.
    pub earlier: &'a [Run],
    /// Empty if there is no text.
    pub error: &'a str,
    pub source: ErrorSource,
    pub now: Time,
}

impl<'a> FailedRun<'a> {
    /// What the first group of a pattern that takes part in a match finds in the error.
    pub fn in_error(&self, pattern: &Regex) -> Option<&'a str> {
        let found = pattern.captures(self.error)?;
        Some(found.iter().skip(1).flatten().next()?.as_str())
    }

    /// The same, if it is safe to print among our own words and in a command.
    pub fn name_in_error(&self, pattern: &Regex) -> Option<String> {
        let name = self.in_error(pattern)?;
        is_a_plain_name(name).then(|| name.to_owned())
    }

    /// Whether the job has set to work and finished since.
    pub fn is_followed_by_a_success(&self) -> bool {
        let later = &self.job.runs[self.job.runs.partition_point(|run| run.at <= self.run.at)..];
        later.iter().take(LATER_RUNS).any(did_its_work)
    }
}

/// Bounds the work for a job that has failed thousands of times in a row.
const LATER_RUNS: usize = 200;

/// A provider's notice can be recorded as a success, so its answer must be the job's own.
pub fn did_its_work(run: &Run) -> bool {
    let has_a_defect = run.response.as_ref().is_some_and(|response| response.defect.is_some());
    run.outcome == Outcome::Success && !run.was_gated() && !has_a_defect
}
