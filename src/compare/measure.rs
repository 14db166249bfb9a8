//! The five things that are measured on each side of a change.

use serde::Serialize;

use super::shape::{self, Shape};
use crate::audit::Judged;
use crate::config::{CompareLimits, Expect};
use crate::history::{Outcome, Run, median, quantile};

/// With no range in the config, an answer may be this many times shorter or longer than the earlier ones.
const LENGTH_MARGIN: f64 = 1.5;
/// Keeps 49 of 50 from missing 98% by a rounding error.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    PassRate,
    ExpectHeld,
    LengthInRange,
    Tokens,
    Shape,
}

pub struct Measure {
    pub quality: Quality,
    /// The error says what it lacks.
    pub reading: Result<Measurement, String>,
}

pub struct Measurement {
    /// `None` if the earlier runs do not show it, and the limit does not depend on them.
    pub before: Option<f64>,
    pub after: f64,
    /// What `after` must keep to.
    pub limit: Limit,
    /// Where the limit comes from.
    pub basis: String,
}

#[derive(Clone, Copy)]
pub enum Limit {
    AtLeast(f64),
    AtMost(f64),
}

impl Measurement {
    pub fn holds(&self) -> bool {
        match self.limit {
            Limit::AtLeast(least) => self.after >= least - ROUNDING,
            Limit::AtMost(most) => self.after <= most + ROUNDING,
        }
    }
}

pub struct Sides<'a> {
    pub before: &'a [Judged<'a>],
    pub after: &'a [Judged<'a>],
    pub expect: &'a Expect,
    pub limits: &'a CompareLimits,
}

impl Sides<'_> {
    pub fn measure(&self) -> Vec<Measure> {
        let readings = [
            (Quality::PassRate, self.pass_rate()),
            (Quality::ExpectHeld, self.expect_held()),
            (Quality::LengthInRange, self.length_in_range()),
            (Quality::Tokens, self.tokens()),
            (Quality::Shape, self.shape()),
        ];
        readings.into_iter().map(|(quality, reading)| Measure { quality, reading }).collect()
    }

    /// What each side's runs show, if enough of them do.
    fn samples<T>(&self, what: &str, take: impl Fn(&Judged) -> Option<T>) -> Result<[Vec<T>; 2], String> {
        let [before, after] = [self.before, self.after].map(|side| side.iter().filter_map(&take).collect::<Vec<T>>());
        match self.limits.min_runs {
            least if before.len().min(after.len()) >= least => Ok([before, after]),
            least => Err(format!("needs {least} {what} on each side; has {} and {}", before.len(), after.len())),
        }
    }

    fn pass_rate(&self) -> Result<Measurement, String> {
        let [before, after] = self.samples("runs", |judged| Some(judged.verdict.is_healthy()))?.map(share);
        let drop = self.limits.max_pass_rate_drop;
        let basis = format!("may drop by {} points", percent(drop));
        Ok(Measurement { before: Some(before), after, limit: Limit::AtLeast((before - drop).max(0.0)), basis })
    }

    fn expect_held(&self) -> Result<Measurement, String> {
        if *self.expect == Expect::default() {
            return Err("the config gives this job no expect".to_owned());
        }
        let held =
            |judged: &Judged| answer(judged.run).map(|_| crate::checks::unmet(self.expect, judged.run).is_empty());
        let [before, after] = [self.before, self.after].map(|side| side.iter().filter_map(held).collect::<Vec<_>>());
        if after.len() < self.limits.min_runs {
            return Err(format!("needs {} answers after the change; has {}", self.limits.min_runs, after.len()));
        }
        Ok(Measurement {
            basis: format!("held in {} of {}", after.iter().filter(|held| **held).count(), after.len()),
            before: (!before.is_empty()).then(|| share(before)),
            after: share(after),
            limit: Limit::AtLeast(self.limits.min_expect_held),
        })
    }

    fn length_in_range(&self) -> Result<Measurement, String> {
        // From a job that always spoke, silence is an answer of no length.
        let always_spoke = self.before.iter().all(|judged| judged.run.silence.is_none());
        let length = |Judged { run, .. }: &Judged| match answer(run) {
            Some(text) => Some(text.chars().count() as f64),
            None => (always_spoke && run.silence.is_some() && !run.was_gated()).then_some(0.0),
        };
        let [mut before, after] = self.samples("answers", length)?;
        let mut usual = |share| quantile(&mut before, share).unwrap_or_default();
        let (range, source) = match (self.expect.min_length, self.expect.max_length) {
            (None, None) => {
                ((usual(0.05) / LENGTH_MARGIN).floor()..=(usual(0.95) * LENGTH_MARGIN).ceil(), "earlier answers")
            }
            (least, most) => (least.unwrap_or(0) as f64..=most.map_or(f64::INFINITY, |most| most as f64), "expect"),
        };
        let [before, after] =
            [before, after].map(|side| share(side.iter().map(|length| range.contains(length)).collect()));
        let end = if range.end().is_finite() { format!("to {}", range.end()) } else { "or more".to_owned() };
        let basis = format!("{} {end} characters, from {source}", range.start());
        Ok(Measurement { before: Some(before), after, limit: Limit::AtLeast(self.limits.min_length_in_range), basis })
    }

    fn tokens(&self) -> Result<Measurement, String> {
        // A run that broke off early would make its side look cheap.
        let tokens = |Judged { run, .. }: &Judged| {
            run.usage
                .tokens()
                .filter(|tokens| *tokens > 0 && run.outcome == Outcome::Success)
                .map(|tokens| tokens as f64)
        };
        let [before, after] =
            self.samples("token counts", tokens)?.map(|mut side| median(&mut side).unwrap_or_default());
        let ratio = self.limits.max_token_ratio;
        let basis = format!("median is {:.0}% of before; {}% allowed", 100.0 * after / before, percent(ratio));
        Ok(Measurement { before: Some(before), after, limit: Limit::AtMost(before * ratio), basis })
    }

    fn shape(&self) -> Result<Measurement, String> {
        let [before, after] = self.samples("answers", |judged| answer(judged.run).map(Shape::of))?;
        let (usual, drift) = (shape::variation(&before), self.limits.max_shape_drift);
        Ok(Measurement {
            before: Some(usual),
            after: shape::separation(&before, &after),
            limit: Limit::AtMost(usual + drift),
            basis: format!("distance from earlier answers; may grow by {drift}"),
        })
    }
}

/// What a run said, if it succeeded and spoke.
fn answer(run: &Run) -> Option<&str> {
    run.text().filter(|_| run.outcome == Outcome::Success && run.silence.is_none())
}

fn share(facts: Vec<bool>) -> f64 {
    facts.iter().filter(|fact| **fact).count() as f64 / facts.len().max(1) as f64
}

/// To one decimal.
pub fn percent(share: f64) -> f64 {
    (share * 1e3).round() / 10.0
}
