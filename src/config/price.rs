//! `[[price]]` entries: what a model's tokens cost, for runs whose scheduler records no cost.

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Deserializer, de};

use crate::history::{Run, Usage};

const MILLION: f64 = 1_000_000.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// A name or a glob, in any case. A run that records no model is matched by `*`.
    #[serde(deserialize_with = "glob")]
    model: GlobMatcher,
    /// US dollars for a million tokens, as is `output`.
    #[serde(deserialize_with = "dollars")]
    input: f64,
    #[serde(deserialize_with = "dollars")]
    output: f64,
}

/// Gives a run with tokens and no cost of its own the cost by the last entry that matches its model.
pub fn fill_in_cost(run: &mut Run, prices: &[Price]) {
    if run.usage.tokens().is_none() || run.usage.cost().is_some_and(|cost| cost > 0.0) {
        return;
    }
    let model = run.wording.model.as_deref().unwrap_or_default();
    let Some(price) = prices.iter().rfind(|price| price.model.is_match(model)) else { return };
    let input = run.usage.input_tokens();
    let output = run.usage.output_tokens();
    let cost = f64::from(input.unwrap_or(0)) * price.input + f64::from(output.unwrap_or(0)) * price.output;
    run.usage = Usage::new(input, output, Some(cost / MILLION));
}

fn glob<'de, D: Deserializer<'de>>(from: D) -> Result<GlobMatcher, D::Error> {
    const LONGEST: usize = 200;
    let text = String::deserialize(from)?;
    if text.len() > LONGEST {
        return Err(de::Error::custom(format!("a model's name is limited to {LONGEST} bytes")));
    }
    let glob = GlobBuilder::new(&text).case_insensitive(true).build().map_err(de::Error::custom)?;
    Ok(glob.compile_matcher())
}

fn dollars<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let dollars = f64::deserialize(from)?;
    if !(0.0..=MILLION).contains(&dollars) {
        return Err(de::Error::custom("a price is in dollars for a million tokens, from 0 up, such as 0.27"));
    }
    Ok(dollars)
}
