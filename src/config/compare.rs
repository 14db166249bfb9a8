//! `[compare]`: how much worse a changed job may get.

use serde::Deserialize;
use serde::de::{Deserializer, Error};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompareLimits {
    /// The most runs taken from each side.
    #[serde(deserialize_with = "several")]
    pub runs: usize,
    /// The fewest that each side needs.
    #[serde(deserialize_with = "several")]
    pub min_runs: usize,
    #[serde(deserialize_with = "share")]
    pub max_pass_rate_drop: f64,
    #[serde(deserialize_with = "share")]
    pub min_expect_held: f64,
    #[serde(deserialize_with = "share")]
    pub min_length_in_range: f64,
    #[serde(deserialize_with = "ratio")]
    pub max_token_ratio: f64,
    #[serde(deserialize_with = "share")]
    pub max_shape_drift: f64,
}

impl Default for CompareLimits {
    fn default() -> CompareLimits {
        CompareLimits {
            runs: 50,
            min_runs: 5,
            max_pass_rate_drop: 0.05,
            min_expect_held: 0.98,
            min_length_in_range: 0.9,
            max_token_ratio: 1.2,
            max_shape_drift: 0.15,
        }
    }
}

fn several<'de, D: Deserializer<'de>>(from: D) -> Result<usize, D::Error> {
    let most = crate::limits::COMPARED_RUNS;
    let runs = Some(usize::deserialize(from)?).filter(|runs| (2..=most).contains(runs));
    runs.ok_or_else(|| D::Error::custom(format!("expected from 2 to {most} runs")))
}

fn share<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let share = Some(f64::deserialize(from)?).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| D::Error::custom("expected a share from 0 to 1, such as 0.98 for 98%"))
}

fn ratio<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let ratio = Some(f64::deserialize(from)?).filter(|ratio| ratio.is_finite() && *ratio > 0.0);
    ratio.ok_or_else(|| D::Error::custom("expected a ratio above 0, such as 1.2 for 120%"))
}
