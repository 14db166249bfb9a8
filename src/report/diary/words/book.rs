//! What each language must be able to say.

use chrono::Weekday;

use crate::checks::Need;
use crate::report::diary::attention::Standing;
use crate::say::Words;

/// Runs, as the headline counts them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tally {
    Reported,
    Quiet,
    /// Recorded as a success, and nothing else survives.
    StatusOnly,
    InDoubt,
    WentWrong,
    Running,
    Skipped,
    Unrecognised,
}

/// Arguments of type `&str` are times, amounts and lists that are already written out. Backticks mark what to type.
pub struct Phrasebook {
    /// This language's half of a check's words.
    pub pick: fn(Words) -> &'static str,

    pub colon: &'static str,
    /// Between the parts of a sentence.
    pub comma: &'static str,
    /// Between names.
    pub list_comma: &'static str,
    pub full_stop: &'static str,
    /// Between sentences.
    pub space: &'static str,
    pub quoted: fn(&str) -> String,
    pub aside: fn(&str) -> String,
    pub and_more: fn(&str, usize) -> String,
    pub scheduler: &'static str,

    pub title: fn(&str) -> String,
    pub weekday: fn(Weekday) -> &'static str,
    pub range: fn(&str, &str) -> String,
    pub until: fn(&str) -> String,
    pub day_length: fn(f64) -> String,

    pub jobs_need_you: fn(usize) -> String,
    pub scheduler_needs_you: &'static str,
    pub no_evidence: &'static str,
    pub unverified: &'static str,
    pub settled: &'static str,
    pub healthy: &'static str,
    pub runs_on_record: fn(usize) -> String,
    pub tally: fn(Tally, usize) -> String,

    pub needs_you: &'static str,
    pub no_action: &'static str,
    pub standing: fn(Standing) -> &'static str,
    pub since: fn(&str) -> String,
    pub runs_hit: fn(usize) -> String,
    pub spells: fn(usize) -> String,
    pub back_to_normal: &'static str,
    pub more_open: fn(usize) -> String,
    pub more_settled: fn(usize) -> String,

    pub produced: &'static str,
    pub latest_of: fn(usize) -> String,
    pub not_delivered: &'static str,
    pub in_doubt: &'static str,
    pub text_not_kept: &'static str,
    /// Jobs, and their reports.
    pub more_produced: fn(usize, usize) -> String,

    pub quiet: &'static str,
    /// Runs, and the time of the last.
    pub alive: fn(usize, &str) -> String,
    pub last_spoke: fn(&str) -> String,
    /// Jobs, and their runs.
    pub more_quiet: fn(usize, usize) -> String,

    pub absent: &'static str,
    /// Slots, and when.
    pub missed: fn(usize, &str) -> String,
    /// Jobs, and their slots.
    pub more_absent: fn(usize, usize) -> String,

    pub spending: &'static str,
    pub tokens: &'static str,
    pub cost: &'static str,
    /// A percentage, and the usual amount.
    pub of_usual: fn(f64, &str) -> String,
    pub no_usual: &'static str,
    /// A job, and its percentage.
    pub top_spender: fn(&str, f64) -> String,

    pub unseen: &'static str,
    pub last_record: fn(&str) -> String,
    pub damaged: &'static str,
    pub skipped: fn(usize) -> String,
    pub unrecognised: fn(usize) -> String,
    pub unaccounted: &'static str,
    pub lacking: &'static str,
    /// The evidence, and the runs that lack it.
    pub need: fn(Need, usize) -> String,
    pub unproven: &'static str,
    pub ignored: &'static str,
}
