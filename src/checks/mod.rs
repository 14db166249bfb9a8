//! The checks. Each is one file that declares itself with `declare!`, and one `mod` line in `run/` or `history/`.

mod cause;
pub mod error_text;
mod finding;
mod history;
mod keywords;
mod needs;
mod remedy;
mod run;
mod scene;
pub mod signature;
mod timetable;
mod tool_failure;
mod verdict;
mod words;

use std::str::FromStr;
use std::sync::LazyLock;

use crate::say::Words;

pub use cause::{Cause, Fault};
pub use finding::{Class, Effect, Finding, Hit, RunKey, Severity};
pub use history::{MISSED_RUN, RECURRING, RECURRING_WITHIN, SCHEDULER_OUTAGE, SILENT_GAP};
pub use keywords::{KeywordScan, Keywords};
pub use needs::Need;
pub use remedy::Remedy;
pub use run::unmet;
pub use scene::{BASELINE_RUNS, Habit, JobView, RunView, Scene};
pub use timetable::{LATE, Timetable};
pub use verdict::{Confidence, Judgement, Verdict};
pub use words::Doubt;

/// Adds a check to the catalogue, as the constant `CHECK`.
macro_rules! declare {
    ($check:expr) => {
        pub static CHECK: $crate::checks::Check = $check;
        inventory::submit!($crate::checks::Declared(&CHECK));
    };
}
pub(crate) use declare;

pub struct Declared(pub &'static Check);
inventory::collect!(Declared);

#[derive(Debug)]
pub struct Check {
    pub code: &'static str,
    /// What happened, in a few words.
    pub title: Words,
    /// When it fires, and which look-alike it lets pass.
    pub help: Words,
    pub gives: &'static [Gives],
    pub next_step: Words,
    pub needs: Need,
    pub rule: Rule,
}

/// The verdict that a finding leads to or, where it changes none, its severity.
#[derive(Clone, Copy, Debug, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Gives {
    Failed,
    Interrupted,
    SilentSuccess,
    Undelivered,
    Degraded,
    Note,
    Warning,
    Error,
}

/// The stages, in the order in which they run.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// Judges any run that is over, by itself.
    AnyRun(fn(&RunView) -> Option<Hit>),
    /// Judges a run that was recorded as a success, by itself.
    Success(fn(&RunView) -> Option<Hit>),
    /// Judges such a run against the job's earlier ones.
    Habit(fn(&RunView, &Habit) -> Option<Hit>),
    History(fn(&Scene) -> Vec<Finding>),
    /// Judges what was sent. It needs the incidents, so `replay` runs it.
    Alerts,
}

impl Check {
    /// Every check: those on a run, on history, then on alerts, each group by code.
    pub fn all() -> &'static [&'static Check] {
        static ALL: LazyLock<Vec<&Check>> = LazyLock::new(|| {
            let mut all: Vec<&Check> = inventory::iter::<Declared>().map(|declared| declared.0).collect();
            all.sort_by_key(|check| (!check.is_on_a_run(), matches!(check.rule, Rule::Alerts), check.code));
            all
        });
        &ALL
    }

    /// Whether each of its findings is an incident.
    pub fn is_about_missed_slots(&self) -> bool {
        [&MISSED_RUN, &SCHEDULER_OUTAGE].contains(&self)
    }

    pub fn is_on_a_run(&self) -> bool {
        !matches!(self.rule, Rule::History(_) | Rule::Alerts)
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Check) -> bool {
        self.code == other.code
    }
}

impl FromStr for &'static Check {
    type Err = String;

    fn from_str(code: &str) -> Result<Self, String> {
        Check::all().iter().find(|check| check.code == code).copied().ok_or_else(|| {
            let hint = crate::text::did_you_mean(code, Check::all().iter().map(|check| check.code));
            format!("`{code}` is not a check{hint}")
        })
    }
}
