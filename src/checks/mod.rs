//! The checks. Each is one file that declares itself with `declare!`, and one `mod` line in `run/` or `history/`.
//!
//! A `Check` is an entry of the catalogue, and its `Rule` the function that finds it. On a run, that gets a *view* (all
//! that it may look at) and returns a `Hit`. The audit makes the hit a `Finding` by adding its job, times and cause. A
//! run's findings decide its `Verdict`: `no-answer` hits a blank reply with the effect `WorkLost`, so the run is a
//! `silent_success`.

mod calls;
mod catalogue;
mod check;
mod common_ground;
pub mod errors;
mod finding;
mod history;
mod keywords;
mod known_answers;
mod needs;
mod run;
mod timetable;
mod too_quick;
mod verdict;
mod views;
mod words;

pub(crate) use catalogue::declare;
pub use catalogue::{Declared, Rule};
pub use check::{Check, Gives, Scope};
pub use errors::{Cause, Class, Fault, Remedy, signature};
pub use finding::{Confidence, Effect, Finding, Hit, RunKey, Severity};
pub use history::{
    BAD_JOB, CANCELLED_RUNS, EXPORT_ENDED, JOBS_VANISHED, MISSED_RUN, RECURRING, RECURRING_WITHIN,
    RUNS_BEFORE_A_SILENCE, SCHEDULER_OUTAGE, SILENT_GAP, keeps_coming_back, may_stay_mute,
};
pub use keywords::{KeywordScan, Keywords};
pub use known_answers::KnownAnswers;
pub use needs::Need;
pub use run::{KEYWORD_HIT, unmet};
pub use timetable::{LATE, Timetable};
pub use verdict::{Doubt, Judgement, Verdict};
pub use views::{BASELINE_RUNS, Habit, HistoryView, JobView, RunView};

impl Check {
    /// Whether each of its findings is an incident.
    pub fn is_about_missed_slots(&self) -> bool {
        [&MISSED_RUN, &SCHEDULER_OUTAGE].contains(&self)
    }
}
