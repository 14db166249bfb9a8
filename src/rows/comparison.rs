//! The measures of `compare`, and the runs on either side of a change.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::{Stamp, rounded};
use crate::audit::{Judged, View};
use crate::compare::{Measure, MeasureLimit, Quality};

/// One measure of `compare`.
#[derive(Serialize, JsonSchema)]
pub struct MeasureRow {
    /// What was measured.
    measure: Quality,
    /// `pass`, `fail` or `not_checked`.
    result: &'static str,
    /// Its value before the change.
    before: Option<f64>,
    /// Its value after the change.
    after: Option<f64>,
    /// The lowest value that passes.
    at_least: Option<f64>,
    /// The highest value that passes.
    at_most: Option<f64>,
    /// Where the limit comes from, or why nothing could be measured.
    basis: String,
}

impl MeasureRow {
    pub fn new(view: &View, Measure { quality, reading }: &Measure) -> MeasureRow {
        let taken = reading.as_ref().ok();
        let (at_least, at_most) = match taken.map(|reading| reading.limit) {
            Some(MeasureLimit::AtLeast(least)) => (Some(least), None),
            Some(MeasureLimit::AtMost(most)) => (None, Some(most)),
            None => (None, None),
        };
        let short = |value: Option<f64>| value.map(|value| rounded(value, 4));
        MeasureRow {
            measure: *quality,
            result: taken.map_or("not_checked", |reading| if reading.holds() { "pass" } else { "fail" }),
            before: short(taken.and_then(|reading| reading.before)),
            after: short(taken.map(|reading| reading.after)),
            at_least: short(at_least),
            at_most: short(at_most),
            basis: view.say(reading.as_ref().map_or_else(|lack| lack, |reading| &reading.basis)),
        }
    }
}

/// The runs on one side of a change.
#[derive(Serialize, JsonSchema)]
pub struct SideRow<'a> {
    /// How many there are.
    runs: usize,
    /// When the first began.
    from: Option<Stamp>,
    /// When the last began.
    to: Option<Stamp>,
    /// Their ids.
    run_ids: Vec<&'a str>,
}

impl<'a> SideRow<'a> {
    pub fn new(view: &View, runs: &[Judged<'a>]) -> SideRow<'a> {
        SideRow {
            runs: runs.len(),
            from: Stamp::of(view, runs.first().map(|judged| judged.run.at)),
            to: Stamp::of(view, runs.last().map(|judged| judged.run.at)),
            run_ids: runs.iter().map(|judged| &*judged.run.id).collect(),
        }
    }
}
