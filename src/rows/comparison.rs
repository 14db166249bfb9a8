//! The measures of `compare`, and the runs on either side of a change.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::{Stamp, rounded};
use crate::audit::{Judged, View};
use crate::compare::{Measure, MeasureLimit, Quality};

#[derive(Serialize, JsonSchema)]
pub struct MeasureRow {
    #[schemars(with = "String")]
    measure: Quality,
    result: &'static str,
    before: Option<f64>,
    after: Option<f64>,
    at_least: Option<f64>,
    at_most: Option<f64>,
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

#[derive(Serialize, JsonSchema)]
pub struct SideRow<'a> {
    runs: usize,
    from: Option<Stamp>,
    to: Option<Stamp>,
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
