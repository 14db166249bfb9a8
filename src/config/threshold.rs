//! The values that alert rules are made of. Each reads back from the text that it is shown as.

use std::fmt;
use std::str::FromStr;

use crate::text::excerpt;
use crate::time::{DAY, HOUR, MINUTE, parse_duration};

/// A quantity as it was written, so that it can be checked against the metric's unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Number(f64),
    Seconds(f64),
    Percent(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    Fixed(Amount),
    /// This many times the median of earlier runs.
    Median(f64),
    /// Of earlier runs, from 0 to 100.
    Percentile(f64),
}

/// What rates and baselines look back over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Window {
    Runs(usize),
    Seconds(f64),
}

/// When an open alert speaks again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    Never,
    Always,
    After(f64),
}

impl Amount {
    /// In the metric's own unit: a rate is a share of 1.
    pub fn value(self) -> f64 {
        match self {
            Amount::Number(value) | Amount::Seconds(value) => value,
            Amount::Percent(percent) => percent / 100.0,
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Unlike `show_duration`, this loses nothing.
fn exact_duration(seconds: f64) -> String {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds > 0.0 && seconds % size == 0.0).unwrap_or((1.0, "s"));
    format!("{}{unit}", seconds / size)
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Amount, String> {
        number(text)
            .map(Amount::Number)
            .or_else(|| number(text.trim().strip_suffix('%')?).map(Amount::Percent))
            .or_else(|| parse_duration(text).ok().map(Amount::Seconds))
            .ok_or_else(|| format!("`{}` is not a number, a percentage or a duration such as 60s", excerpt(text, 60)))
    }
}

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Threshold, String> {
        let lower = text.trim().to_lowercase();
        let factor = || match lower.strip_suffix("median").unwrap_or(&lower).trim_end() {
            "" if !lower.is_empty() => Some(1.0),
            times => number(times.strip_suffix(['x', '×', '*'])?).filter(|factor| *factor > 0.0),
        };
        let percentile = || number(lower.strip_prefix('p')?).filter(|rank| (0.0..=100.0).contains(rank));
        factor()
            .map(Threshold::Median)
            .or_else(|| percentile().map(Threshold::Percentile))
            .or_else(|| text.parse().ok().map(Threshold::Fixed))
            .ok_or_else(|| format!("`{}` is not a threshold such as 0, 92%, 90s, 3x median or p95", excerpt(text, 60)))
    }
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Window, String> {
        let lower = text.trim().to_lowercase();
        let runs = || lower.strip_suffix("runs").or(lower.strip_suffix("run"))?.trim().parse().ok();
        runs()
            .filter(|runs| *runs > 0)
            .map(Window::Runs)
            .or_else(|| parse_duration(text).ok().filter(|seconds| *seconds > 0.0).map(Window::Seconds))
            .ok_or_else(|| format!("`{}` is not a window such as \"20 runs\" or \"7d\"", excerpt(text, 60)))
    }
}

impl FromStr for Repeat {
    type Err = String;

    fn from_str(text: &str) -> Result<Repeat, String> {
        match (text.trim().to_lowercase().as_str(), parse_duration(text)) {
            ("never", _) => Ok(Repeat::Never),
            ("always", _) | (_, Ok(0.0)) => Ok(Repeat::Always),
            (_, Ok(seconds)) => Ok(Repeat::After(seconds)),
            _ => Err(format!("`{}` is not never, always or a duration such as 6h", excerpt(text, 60))),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Amount::Number(number) => write!(f, "{number}"),
            Amount::Seconds(seconds) => f.write_str(&exact_duration(seconds)),
            Amount::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Threshold::Fixed(amount) => amount.fmt(f),
            Threshold::Median(factor) => write!(f, "{factor}x median"),
            Threshold::Percentile(rank) => write!(f, "p{rank}"),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Window::Runs(runs) => f.write_str(&crate::text::count(runs, "run")),
            Window::Seconds(seconds) => f.write_str(&exact_duration(seconds)),
        }
    }
}

impl fmt::Display for Repeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Repeat::Never => f.write_str("never"),
            Repeat::Always => f.write_str("always"),
            Repeat::After(seconds) => f.write_str(&exact_duration(seconds)),
        }
    }
}
