//! The regression gate: a job's runs before a change, against those after it.
//!
//! A `SettingChange` is a new model or prompt, seen in the job's runs. A `Quality` is one thing that is compared, and a
//! `Measurement` gives its value before and after, with the limit that it must keep. If the pass rate falls from 98% to
//! 80% where 5 points are allowed, that measurement does not hold, and the `GateResult` is `Fail`.

mod measure;
mod shape;

use serde::Serialize;

pub use measure::{Measure, MeasureLimit, Measurement, Quality, percent};

use crate::audit::Judged;
use crate::config::{CompareLimits, Expect};
use crate::history::{SettingChange, setting_changes};
use crate::time::Time;

pub struct Comparison<'a> {
    /// The first run after the change, or the moment that the user gave.
    pub at: Time,
    /// What changed then; empty for a moment that the user gave.
    pub changes: Vec<SettingChange>,
    /// Oldest first, as is `after`.
    pub before: Vec<Judged<'a>>,
    pub after: Vec<Judged<'a>>,
    /// Runs between the two sides that cannot be given to either.
    pub left_out: usize,
    pub min_runs: usize,
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateResult {
    Pass,
    Fail,
    TooFewRuns,
}

impl<'a> Comparison<'a> {
    /// Compares one job's runs around `at`, or else around its latest change. `None` if there is neither.
    pub fn new(
        runs: impl Iterator<Item = Judged<'a>>,
        at: Option<Time>,
        expect: &Expect,
        limits: &CompareLimits,
    ) -> Option<Comparison<'a>> {
        // A run that a gate ended never met the model or the prompt.
        let counts = |judged: &Judged| (judged.verdict.is_good() || judged.verdict.is_bad()) && !judged.run.was_gated();
        let runs: Vec<Judged> = runs.filter(counts).collect();
        let (at, changes, old, first_new) = match at {
            Some(at) => {
                let split = runs.partition_point(|judged| judged.run.at < at);
                (at, Vec::new(), 0..split, split)
            }
            None => {
                let mut earlier = setting_changes(&runs.iter().map(|judged| judged.run).collect::<Vec<_>>());
                let (last_old, first_new) = earlier.last().map(|latest| (latest.last_old, latest.first_new))?;
                let latest = earlier.split_off(earlier.partition_point(|change| change.first_new <= last_old));
                let first_old = earlier.last().map_or(0, |previous| previous.first_new);
                (runs[first_new].run.at, latest, first_old..last_old + 1, first_new)
            }
        };
        let before = runs[old.start.max(old.end.saturating_sub(limits.runs))..old.end].to_vec();
        let after: Vec<Judged> = runs.iter().skip(first_new).take(limits.runs).copied().collect();
        let measures = measure::BeforeAndAfter { before: &before, after: &after, expect, limits }.measure();
        Some(Comparison {
            at,
            changes,
            before,
            after,
            left_out: first_new - old.end,
            min_runs: limits.min_runs,
            measures,
        })
    }

    pub fn failed(&self) -> impl Iterator<Item = &Measure> {
        self.measures.iter().filter(|measure| measure.reading.as_ref().is_ok_and(|reading| !reading.holds()))
    }

    pub fn ruling(&self) -> GateResult {
        match self.failed().next() {
            _ if self.before.len().min(self.after.len()) < self.min_runs => GateResult::TooFewRuns,
            Some(_) => GateResult::Fail,
            None => GateResult::Pass,
        }
    }
}
