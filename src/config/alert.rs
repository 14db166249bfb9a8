//! `[[alert]]`: the keys of a rule as they were given, and the rule once they are known to make sense.

use std::fmt::Display;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::as_written;
use super::{Amount, JobPattern, Metric, Pattern, Repeat, Threshold, Unit, Window};
use crate::history::Job;
use crate::text::excerpt;
use crate::time::MINUTE;

/// A baseline or a rate of fewer runs says nothing.
pub const FEWEST_RUNS: usize = 5;
const USUAL_WINDOW: Window = Window::Runs(20);

/// From the config, from flags or from a sweep.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AlertKeys {
    pub name: Option<String>,
    pub jobs: Option<Vec<JobPattern>>,
    #[serde(deserialize_with = "spelled")]
    pub metric: Option<Metric>,
    pub extract: Option<Pattern>,
    #[serde(deserialize_with = "spelled")]
    pub above: Option<Threshold>,
    #[serde(deserialize_with = "spelled")]
    pub below: Option<Threshold>,
    #[serde(deserialize_with = "spelled")]
    pub floor: Option<Amount>,
    #[serde(deserialize_with = "spelled")]
    pub window: Option<Window>,
    #[serde(rename = "for", deserialize_with = "spelled")]
    pub open_after: Option<InARow>,
    #[serde(deserialize_with = "spelled")]
    pub recover: Option<InARow>,
    #[serde(deserialize_with = "spelled")]
    pub repeat: Option<Repeat>,
    #[serde(deserialize_with = "spelled")]
    pub group_by: Option<GroupBy>,
}

#[derive(Clone, Debug)]
pub struct Alert {
    pub name: String,
    pub metric: Metric,
    pub condition: Condition,
    pub pacing: Pacing,
    /// What it was made from.
    pub keys: AlertKeys,
}

/// Which values are breaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    pub side: Side,
    pub threshold: Threshold,
    /// How far from the median a breach must also lie.
    pub floor: Option<Amount>,
    pub window: Window,
}

/// Which breaches become notices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pacing {
    pub open_after: u32,
    pub recover: u32,
    pub repeat: Repeat,
    pub group_by: GroupBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Above,
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum GroupBy {
    Job,
    Cause,
}

/// A number of runs, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InARow(pub u32);

impl FromStr for GroupBy {
    type Err = String;

    fn from_str(text: &str) -> Result<GroupBy, String> {
        match text.trim() {
            "job" => Ok(GroupBy::Job),
            "cause" => Ok(GroupBy::Cause),
            other => Err(format!("alerts are grouped by job or by cause, not by `{}`", excerpt(other, 60))),
        }
    }
}

impl FromStr for InARow {
    type Err = String;

    fn from_str(text: &str) -> Result<InARow, String> {
        let runs = text.trim().parse().ok().filter(|runs| *runs > 0);
        runs.map(InARow).ok_or_else(|| format!("`{}` is not a number of runs in a row, 1 or more", excerpt(text, 60)))
    }
}

/// A value that reads the same with quotes and without.
fn spelled<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Option<T>, D::Error> {
    as_written(from)?.parse().map(Some).map_err(D::Error::custom)
}

impl AlertKeys {
    /// These keys, and those of `base` where these are silent.
    pub fn over(self, base: &AlertKeys) -> AlertKeys {
        let has_threshold = self.above.or(self.below).is_some();
        let (above, below) = if has_threshold { (self.above, self.below) } else { (base.above, base.below) };
        AlertKeys {
            name: self.name.or_else(|| base.name.clone()),
            jobs: self.jobs.or_else(|| base.jobs.clone()),
            metric: self.metric.or(base.metric),
            extract: self.extract.or_else(|| base.extract.clone()),
            above,
            below,
            floor: self.floor.or(base.floor),
            window: self.window.or(base.window),
            open_after: self.open_after.or(base.open_after),
            recover: self.recover.or(base.recover),
            repeat: self.repeat.or(base.repeat),
            group_by: self.group_by.or(base.group_by),
        }
    }

    /// The keys that are set, in the order of the manual.
    pub fn entries(&self) -> Vec<(&'static str, toml::Value)> {
        fn text(value: Option<impl Display>) -> Option<toml::Value> {
            value.map(|value| value.to_string().into())
        }
        fn quantity(value: Option<impl Display>) -> Option<toml::Value> {
            let text = value?.to_string();
            let number = text.parse::<i64>().map(Into::into).or_else(|_| text.parse::<f64>().map(Into::into));
            Some(number.unwrap_or_else(|_| text.into()))
        }
        let jobs = self.jobs.as_ref().map(|jobs| jobs.iter().map(|job| job.text.as_str()).collect::<Vec<_>>().into());
        let entries = [
            ("name", text(self.name.as_ref())),
            ("jobs", jobs),
            ("metric", text(self.metric)),
            ("extract", text(self.extract.as_ref().map(|pattern| pattern.0.as_str()))),
            ("above", quantity(self.above)),
            ("below", quantity(self.below)),
            ("floor", quantity(self.floor)),
            ("window", text(self.window)),
            ("for", self.open_after.map(|runs| runs.0.into())),
            ("recover", self.recover.map(|runs| runs.0.into())),
            ("repeat", text(self.repeat)),
            ("group_by", text(self.group_by)),
        ];
        entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

impl TryFrom<AlertKeys> for Alert {
    type Error = String;

    fn try_from(keys: AlertKeys) -> Result<Alert, String> {
        let called = keys.name.as_ref().map_or("the rule".to_owned(), |name| format!("rule `{}`", excerpt(name, 60)));
        Alert::checked(keys).map_err(|fault| format!("{called} {fault}"))
    }
}

/// Checks the rule while its table is being read, so that a fault is given that table's line.
impl<'de> Deserialize<'de> for Alert {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Alert, D::Error> {
        struct AlertVisitor;
        impl<'de> Visitor<'de> for AlertVisitor {
            type Value = Alert;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an [[alert]] table")
            }

            fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<Alert, M::Error> {
                AlertKeys::deserialize(MapAccessDeserializer::new(table))?.try_into().map_err(M::Error::custom)
            }
        }
        from.deserialize_map(AlertVisitor)
    }
}

impl Alert {
    fn checked(keys: AlertKeys) -> Result<Alert, String> {
        let metric = keys.metric.ok_or("has no `metric`")?;
        let (side, threshold) = match (keys.above, keys.below) {
            (Some(threshold), None) => (Side::Above, threshold),
            (None, Some(threshold)) => (Side::Below, threshold),
            (None, None) => return Err("has no threshold: give it `above` or `below`".into()),
            _ => return Err("has both `above` and `below`: make it two rules".into()),
        };
        let condition = Condition { side, threshold, floor: keys.floor, window: keys.window.unwrap_or(USUAL_WINDOW) };
        let pacing = Pacing {
            open_after: keys.open_after.map_or(1, |runs| runs.0),
            recover: keys.recover.map_or(1, |runs| runs.0),
            repeat: keys.repeat.unwrap_or(Repeat::Never),
            group_by: keys.group_by.unwrap_or(GroupBy::Job),
        };
        let name = keys.name.clone().unwrap_or_else(|| metric.to_string());
        let alert = Alert { name, metric, condition, pacing, keys };
        alert.fault_in_keys().or_else(|| condition.fault(metric)).map_or(Ok(alert), Err)
    }

    fn fault_in_keys(&self) -> Option<String> {
        let Alert { metric, keys, .. } = self;
        let by_clock = metric.fires_by_the_clock();
        Some(match &keys.extract {
            None if *metric == Metric::Value => "needs `extract`, a regular expression that finds the value".into(),
            Some(_) if *metric != Metric::Value => format!("has `extract`, which is for `value`, not for `{metric}`"),
            _ if keys.jobs.as_ref().is_some_and(Vec::is_empty) => "has an empty `jobs`: leave it out for all".into(),
            _ if *metric == Metric::Trouble && !self.has_only_a_tolerance() => {
                "takes only `above`, with a duration such as \"3h\": the default policy paces `trouble` itself".into()
            }
            _ if by_clock && keys.open_after.is_some() => format!("takes no `for`: `{metric}` fires by the clock"),
            _ if by_clock && keys.below.is_some() => format!("needs `above`: `{metric}` fires when a limit passes"),
            _ if by_clock && matches!(keys.repeat, Some(Repeat::After(seconds)) if seconds < MINUTE) => {
                format!("needs a `repeat` of 1m or more: `{metric}` repeats by the clock")
            }
            _ => return None,
        })
    }

    fn has_only_a_tolerance(&self) -> bool {
        let is_allowed = |key: &str| matches!(key, "name" | "jobs" | "metric" | "above");
        self.tolerance().is_some() && self.keys.entries().iter().all(|(key, _)| is_allowed(key))
    }

    /// For a rule on `trouble`: the seconds that a blip may last.
    pub fn tolerance(&self) -> Option<f64> {
        match (self.metric, self.condition.threshold) {
            (Metric::Trouble, Threshold::Fixed(amount)) => Some(amount.value()),
            _ => None,
        }
    }

    /// Whether its `window` matters.
    pub fn looks_back(&self) -> bool {
        self.condition.needs_a_baseline() || self.metric.unit() == Unit::Rate
    }

    pub fn watches(&self, job: &Job) -> bool {
        self.keys.jobs.as_ref().is_none_or(|patterns| patterns.iter().any(|pattern| pattern.matches(job)))
    }

    /// As it would stand in the config.
    pub fn to_toml(&self) -> String {
        let keys = AlertKeys { name: Some(self.name.clone()), ..self.keys.clone() };
        keys.entries().iter().fold("[[alert]]\n".to_owned(), |text, (key, value)| format!("{text}{key} = {value}\n"))
    }
}

impl Condition {
    pub fn needs_a_baseline(self) -> bool {
        self.floor.is_some() || !matches!(self.threshold, Threshold::Fixed(_))
    }

    fn fault(self, metric: Metric) -> Option<String> {
        let (unit, Condition { side, threshold, .. }) = (metric.unit(), self);
        let is = format!("`{metric}` is {}", unit.in_words());
        let fixed = if let Threshold::Fixed(amount) = threshold { Some(amount) } else { None };
        for amount in fixed.into_iter().chain(self.floor) {
            match amount {
                Amount::Seconds(_) if unit != Unit::Seconds => {
                    return Some(format!("has the duration {amount}, but {is}"));
                }
                Amount::Percent(_) if unit != Unit::Rate => {
                    return Some(format!("has the percentage {amount}, but {is}"));
                }
                _ => {}
            }
        }
        let least = if metric == Metric::Value { f64::NEG_INFINITY } else { 0.0 };
        let most = if matches!(unit, Unit::Flag | Unit::Rate) { 1.0 } else { f64::INFINITY };
        let (never, always) = fixed.map(Amount::value).map_or((false, false), |limit| match side {
            Side::Above => (limit >= most, limit < least),
            Side::Below => (limit <= least, limit > most),
        });
        Some(match self.window {
            _ if never => format!("can never fire: {is}, and {side} {threshold} is strict"),
            _ if always => format!("would always fire: {is}, which is always {side} {threshold}"),
            _ if self.floor.is_some_and(|floor| floor.value() < 0.0) => "has a negative `floor`".into(),
            _ if self.needs_a_baseline() && (unit == Unit::Flag || metric == Metric::Missed) => {
                format!("needs a plain threshold such as `above = 0`: `{metric}` has no useful median")
            }
            Window::Runs(runs) if runs < FEWEST_RUNS && self.needs_a_baseline() => {
                format!("has a `window` of {}, and a baseline needs {FEWEST_RUNS}", self.window)
            }
            _ => return None,
        })
    }
}

/// Reports and `--against` go by a rule's name.
pub(super) fn distinct<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Alert>, D::Error> {
    let alerts = Vec::<Alert>::deserialize(from)?;
    let mut names = std::collections::HashSet::new();
    match alerts.iter().find(|alert| !names.insert(&alert.name)) {
        Some(twin) => Err(D::Error::custom(format!("two rules are called `{}`: give each its own `name`", twin.name))),
        None => Ok(alerts),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Config;

    fn parse(keys: &str) -> Result<Alert, String> {
        let config = Config::parse(&format!("[[alert]]\n{}", keys.replace("; ", "\n")), "rules.toml");
        config.map(|mut config| config.alert.remove(0)).map_err(|error| error.to_string())
    }

    #[test]
    fn a_rule_that_makes_no_sense_is_told_why() {
        for (keys, reason) in [
            ("metric = 'failed'", "no threshold"),
            ("above = 0", "no `metric`"),
            ("metric = 'duraton'; above = 1", "did you mean `duration`?"),
            ("metric = 'tokens'; above = '5m'", "has the duration 5m, but `tokens` is a count"),
            ("metric = 'cost'; above = '2x median'; floor = '5%'", "percentage"),
            ("metric = 'failed'; above = 1", "can never fire"),
            ("metric = 'pass_rate'; below = 92", "would always fire"),
            ("metric = 'bad'; above = 'p95'", "no useful median"),
            ("metric = 'length'; above = 9; below = 1", "both"),
            ("metric = 'silence'; above = '1d'; for = 2", "takes no `for`"),
            ("metric = 'trouble'; above = '3h'; for = 2", "takes only `above`"),
            ("metric = 'value'; above = 1", "needs `extract`"),
            ("metric = 'duration'; above = 'p95'; window = '4 runs'", "a baseline needs 5"),
            ("metric = 'bad'; above = 0; for = 0", "line 4: `0` is not a number of runs"),
            ("metric = 'bad'; above = 0; recovr = 2", "did you mean `recover`?"),
            ("metric = 'bad'; above = 0; [[alert]]; metric = 'bad'; above = 0", "two rules are called `bad`"),
            ("metric = 'bad'; above = 0; [[alert]]; metric = 'cost'", "line 4"),
        ] {
            let error = parse(keys).unwrap_err();
            assert!(error.contains(reason), "{keys}: {error}");
        }
    }

    const QUANTITY: &str = "(-?[0-9]{1,3}(\\.[0-9]{1,2})?|1e[0-9]{1,3}|nan|inf)(|%|s|m|h|d| runs|x median)|p[0-9]{1,3}";

    proptest! {
        #![proptest_config(crate::text::seeded_cases(400))]

        #[test]
        fn any_rule_is_refused_or_reads_back_from_its_toml(
            metric in proptest::sample::select(<Metric as strum::VariantNames>::VARIANTS),
            side in "above|below",
            threshold in QUANTITY,
            other in proptest::option::of(("floor|window|for|recover|repeat|group_by|extract|name", QUANTITY)),
        ) {
            let other = other.map(|(key, value)| format!("{key} = '{value}'")).unwrap_or_default();
            match parse(&format!("metric = '{metric}'; {side} = '{threshold}'; {other}")) {
                Ok(alert) => {
                    let again = Config::parse(&alert.to_toml(), "").unwrap().alert.remove(0);
                    prop_assert_eq!((again.name, again.condition, again.pacing), (alert.name, alert.condition, alert.pacing));
                }
                Err(error) => prop_assert!(error.starts_with("rules.toml, line "), "{}", error),
            }
        }

        #[test]
        fn any_text_is_a_value_or_refused(key in "above|floor|window|for|repeat|group_by|extract", text in "\\PC{0,12}") {
            let parsed = parse(&format!("metric = 'length'; {key} = {}", toml::Value::from(text)));
            prop_assert!(parsed.map_or_else(|error| error.starts_with("rules.toml"), |_| key == "above"));
        }
    }
}
