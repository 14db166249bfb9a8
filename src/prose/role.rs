//! What a job is for, by its name and its prompt.

use super::phrases::{Phrases, fold};
use crate::config::{JobRole, PhraseKind};
use crate::history::Job;
use crate::text::head;

/// A prompt says what it wants first; the rest is detail.
const ASKING: usize = 60;

impl Phrases {
    pub fn role_of(&self, job: &Job) -> JobRole {
        // Most prompts ask for something to be checked, which makes no monitor.
        let by_prompt = || self.role_in(head(&job.prompt, ASKING)).filter(|role| *role != JobRole::Monitor);
        let awaits_an_outage = || self.holds(PhraseKind::Outage, head(&job.prompt, ASKING)).then_some(JobRole::Monitor);
        self.role_in(&job.name.replace('_', " "))
            .or_else(awaits_an_outage)
            .or_else(by_prompt)
            .unwrap_or(JobRole::Report)
    }

    /// A name ends in what it is: "Docker backup" acts, and "Backup health" watches.
    fn role_in(&self, text: &str) -> Option<JobRole> {
        let found = self.find(&fold(text));
        let holds = |kind| found.iter().any(|found| found.kind == kind);
        if holds(PhraseKind::Reminder) {
            return Some(JobRole::Reminder);
        }
        if holds(PhraseKind::Monitor) {
            return Some(JobRole::Monitor);
        }
        // "Backup research" makes no backup. What fails in it is a finding.
        if ["research", "研究", "调研"].iter().any(|study| fold(text).ends_with(study)) {
            return Some(JobRole::Report);
        }
        found.iter().rev().find_map(|found| match found.kind {
            PhraseKind::Watcher => Some(JobRole::Monitor),
            PhraseKind::Action => Some(JobRole::Action),
            _ => None,
        })
    }

    /// Whether a job says that it reports on the faults of other systems, and not on prices or the weather.
    pub fn is_a_watcher(&self, job: &Job) -> bool {
        let name = job.name.replace('_', " ");
        // "Sync status" does not say whose, and its prompt may.
        let is_asked_to =
            || self.holds(PhraseKind::Monitor, &name) && self.holds(PhraseKind::Watcher, head(&job.prompt, ASKING));
        self.holds(PhraseKind::Watcher, &name) || is_asked_to()
    }
}
