//! A scheduler's habits, as data: no check asks which scheduler it is.

use super::{Control, Outcome, Run, TimeLimit};
use crate::say::Words;

#[derive(Debug)]
pub struct Conventions {
    /// What a job writes to ask for silence, the longest first.
    pub silence_markers: &'static [&'static str],
    /// The silence marker that also says "I have looked, and all is well".
    pub all_clear_marker: Option<&'static str>,
    /// What a job writes to declare that it failed.
    pub failure_markers: &'static [&'static str],
    /// The first slot after the clocks change may come an hour early or late.
    pub slips_at_clock_change: bool,
    /// Each run says when the next is due, in `Run::next_due`; with none, none is.
    pub states_next_slot: bool,
    /// The name of the preset that stands for its own alerts.
    pub alert_policy: Option<&'static str>,
    /// `None` if it is not known to tell a job's target of failures.
    pub failure_notices: Option<FailureNotices>,
    /// In lower case, what a skipped run's status holds if the run was cancelled.
    pub cancelled_words: &'static [&'static str],
    /// What to do about a failure with no known remedy, where a job is no script that one could run by hand.
    pub failure_advice: Option<Words>,
    /// The arguments that make its program do something, with `<job>` for the job's id and the like.
    pub command: fn(Control) -> Option<&'static str>,
    /// The name of the setting that holds a time limit.
    pub time_limit_setting: fn(TimeLimit) -> Option<&'static str>,
}

/// When a scheduler tells a job's target that a run failed.
#[derive(Clone, Copy, Debug)]
pub struct FailureNotices {
    /// The failures in a row that it waits for.
    pub after: usize,
    /// The seconds before it tells of the same cause again, unless a success came between.
    pub repeat: f64,
    /// Words that mark the errors which it keeps to itself.
    pub untold: &'static [&'static str],
}

impl Conventions {
    /// Those of a scheduler of which nothing is known.
    pub const UNKNOWN: Conventions = Conventions {
        silence_markers: &[],
        all_clear_marker: None,
        failure_markers: &[],
        slips_at_clock_change: true,
        states_next_slot: false,
        alert_policy: None,
        failure_notices: None,
        cancelled_words: &[],
        failure_advice: None,
        command: |_| None,
        time_limit_setting: |_| None,
    };

    pub fn was_cancelled(&self, run: &Run) -> bool {
        if run.outcome != Outcome::Skipped {
            return false;
        }
        let status = run.wording.status.as_deref().unwrap_or_default().to_lowercase();
        self.cancelled_words.iter().any(|word| status.contains(word))
    }

    pub fn without_silence_markers(&self, text: &str) -> String {
        without(self.silence_markers, text)
    }

    pub fn without_failure_markers(&self, text: &str) -> String {
        without(self.failure_markers, text)
    }
}

fn without(markers: &[&str], text: &str) -> String {
    markers.iter().fold(text.to_owned(), |text, marker| text.replace(marker, ""))
}
