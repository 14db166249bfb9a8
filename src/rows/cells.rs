//! How times and numbers are written in a row.

use schemars::JsonSchema;
use serde::Serialize;

use crate::audit::View;
use crate::time::Time;

/// An RFC 3339 time.
#[derive(Serialize, JsonSchema)]
#[schemars(inline, extend("format" = "date-time"))]
pub struct Stamp(String);

impl Stamp {
    pub fn new(view: &View, at: Time) -> Stamp {
        Stamp(view.stamp(at))
    }

    pub fn of(view: &View, at: Option<Time>) -> Option<Stamp> {
        at.map(|at| Stamp::new(view, at))
    }
}

/// To so many decimal places, which hides the noise of arithmetic.
pub fn rounded(number: f64, places: i32) -> f64 {
    let scale = 10_f64.powi(places);
    if number.abs() < 1e9 { (number * scale).round() / scale } else { number }
}

/// To the millisecond.
pub fn seconds(seconds: f64) -> f64 {
    rounded(seconds, 3)
}
