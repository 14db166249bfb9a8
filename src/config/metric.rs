//! What an alert rule can watch.

use std::str::FromStr;

use strum::{VariantArray, VariantNames};

use crate::text::{did_you_mean, excerpt};
use crate::time::show_duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    /// The time without a good run. A rule on it is the default policy, with its threshold as the tolerance.
    Trouble,
    Failed,
    Bad,
    Keyword,
    PassRate,
    ManualRate,
    Duration,
    Lateness,
    Silence,
    Missed,
    Tokens,
    Cost,
    Length,
    ToolErrors,
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// 0 or 1.
    Flag,
    /// A share of the runs in the window.
    Rate,
    Seconds,
    Count,
    Number,
}

impl Metric {
    pub fn unit(self) -> Unit {
        match self {
            Metric::Failed | Metric::Bad | Metric::Keyword => Unit::Flag,
            Metric::PassRate | Metric::ManualRate => Unit::Rate,
            Metric::Trouble | Metric::Duration | Metric::Lateness | Metric::Silence => Unit::Seconds,
            Metric::Missed | Metric::Tokens | Metric::Length | Metric::ToolErrors => Unit::Count,
            Metric::Cost | Metric::Value => Unit::Number,
        }
    }

    /// It is about runs or messages that did not come, so no run's end can prompt the notice.
    pub fn fires_by_the_clock(self) -> bool {
        matches!(self, Metric::Silence | Metric::Missed)
    }

    /// It watches what the audit's own incidents are made of.
    pub fn is_a_verdict(self) -> bool {
        matches!(self, Metric::Trouble | Metric::Failed | Metric::Bad | Metric::PassRate | Metric::Missed)
    }

    /// One of its values, for people.
    pub fn show(self, value: f64) -> String {
        match self.unit() {
            Unit::Seconds => show_duration(value),
            Unit::Rate => format!("{}%", (value * 1e3).round() / 10.0),
            _ if value.abs() >= 1e3 => value.round().to_string(),
            _ => ((value * 1e4).round() / 1e4).to_string(),
        }
    }
}

impl Unit {
    pub fn in_words(self) -> &'static str {
        match self {
            Unit::Flag => "0 or 1",
            Unit::Rate => "a share, from 0% to 100%",
            Unit::Seconds => "a duration",
            Unit::Count => "a count",
            Unit::Number => "a plain number",
        }
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Metric, String> {
        let names = <Metric as VariantNames>::VARIANTS;
        let mut metrics = names.iter().zip(<Metric as VariantArray>::VARIANTS);
        metrics.find(|(name, _)| **name == text.trim()).map(|(_, metric)| *metric).ok_or_else(|| {
            let hint = did_you_mean(text, names.iter().copied());
            format!("there is no metric `{}`; there are {}{hint}", excerpt(text, 60), names.join(", "))
        })
    }
}
