//! The settings that a sweep tries: every combination of the values of a few keys.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use strum::VariantNames;

use crate::config::{Alert, AlertKeys, Amount, Metric, Side, Threshold, Unit};
use crate::limits::SETTINGS_PER_SWEEP;
use crate::text::{built_in, did_you_mean, excerpt};
use crate::time::HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Key {
    Above,
    Below,
    Floor,
    Window,
    For,
    Recover,
    Repeat,
    GroupBy,
}

/// One key, and the values to try for it, as the config would spell them.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub key: Key,
    pub values: Vec<String>,
}

impl Key {
    fn set(self, text: &str, keys: &mut AlertKeys) -> Result<(), String> {
        match self {
            Key::Above => (keys.above, keys.below) = (Some(text.parse()?), None),
            Key::Below => (keys.above, keys.below) = (None, Some(text.parse()?)),
            Key::Floor => keys.floor = Some(text.parse()?),
            Key::Window => keys.window = Some(text.parse()?),
            Key::For => keys.open_after = Some(text.parse()?),
            Key::Recover => keys.recover = Some(text.parse()?),
            Key::Repeat => keys.repeat = Some(text.parse()?),
            Key::GroupBy => keys.group_by = Some(text.parse()?),
        }
        Ok(())
    }

    /// Its value in a rule, given or by default.
    pub fn of(self, Alert { condition, pacing, .. }: &Alert) -> String {
        match self {
            Key::Above | Key::Below => condition.threshold.to_string(),
            Key::Floor => condition.floor.map_or("none".to_owned(), |floor| floor.to_string()),
            Key::Window => condition.window.to_string(),
            Key::For => pacing.open_after.to_string(),
            Key::Recover => pacing.recover.to_string(),
            Key::Repeat => pacing.repeat.to_string(),
            Key::GroupBy => pacing.group_by.to_string(),
        }
    }
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Axis, String> {
        let (name, list) = text.split_once('=').ok_or("expected KEY=A..B or KEY=A,B,C, such as for=1..5")?;
        let key: Key = name.trim().replace('-', "_").parse().map_err(|_| {
            let hint = did_you_mean(name, Key::VARIANTS.iter().copied());
            format!("`{}` is not among {}{hint}", excerpt(name, 60), Key::VARIANTS.join(", "))
        })?;
        let mut values = Vec::new();
        for item in list.split(',').map(str::trim) {
            values.extend(if item.contains("..") { range(item)? } else { vec![item.to_owned()] });
            if values.len() > SETTINGS_PER_SWEEP {
                return Err(too_many());
            }
        }
        values.iter().try_for_each(|value| key.set(value, &mut AlertKeys::default()))?;
        Ok(Axis { key, values })
    }
}

fn too_many() -> String {
    format!("a sweep tries at most {SETTINGS_PER_SWEEP} settings; vary fewer keys, or take larger steps (A..B:STEP)")
}

/// `1..5`, `2x..4x:0.5`, `p90..p99` or `10..30 runs`: both ends included, by default in steps of the last digit shown.
fn range(text: &str) -> Result<Vec<String>, String> {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"[0-9]{1,12}(?:\.[0-9]{1,6})?";
        built_in(&format!(r"^(p?)(-?{number})([^.:]*)\.\. *p?(-?{number})([^.:]*):?((?:{number})?)$"))
    });
    let refusal = || format!("`{}` is not a rising range in one unit, such as 1..5 or 2x..4x:0.5", excerpt(text, 60));
    let (_, [prefix, first, first_unit, last, unit, step]) = RANGE.captures(text).ok_or_else(refusal)?.extract();
    let decimals = [first, last, step].iter().filter_map(|number| Some(number.split_once('.')?.1.len())).max();
    let scale = 10f64.powi(decimals.unwrap_or(0) as i32);
    let scaled = |number: &str| number.parse::<f64>().map_or(1, |number| (number * scale).round() as i64);
    let [first, last, step] = [first, last, step].map(scaled);
    if first > last || step == 0 || !unit.trim().starts_with(first_unit.trim()) || (first_unit, unit) == ("m", "ms") {
        return Err(refusal());
    }
    if (last - first) / step >= SETTINGS_PER_SWEEP as i64 {
        return Err(too_many());
    }
    Ok((first..=last).step_by(step as usize).map(|value| format!("{prefix}{}{unit}", value as f64 / scale)).collect())
}

/// So that a key that is varied need not also be given.
pub fn first_values(axes: &[Axis]) -> AlertKeys {
    let mut keys = AlertKeys::default();
    for (key, value) in axes.iter().filter_map(|axis| Some((axis.key, axis.values.first()?))) {
        // An axis is checked when it is parsed.
        let _ = key.set(value, &mut keys);
    }
    keys
}

/// What is worth trying when the user names nothing. The rule's own values are among them.
pub fn usual_axes(rule: &Alert) -> Vec<Axis> {
    let side = if rule.condition.side == Side::Above { Key::Above } else { Key::Below };
    let mut axes = vec![axis_with_own_value(rule, side, &usual_thresholds(rule))];
    // The default policy has no other setting than its tolerance.
    if rule.metric != Metric::Trouble {
        if !rule.metric.fires_by_the_clock() {
            axes.push(axis_with_own_value(rule, Key::For, &[1, 2, 3, 4, 5]));
        }
        axes.push(axis_with_own_value(rule, Key::Recover, &[1, 2, 3, 5]));
        axes.push(axis_with_own_value(rule, Key::Repeat, &["never"]));
    }
    if matches!(rule.metric, Metric::Failed | Metric::Bad) {
        axes.push(axis_with_own_value(rule, Key::GroupBy, &["job", "cause"]));
    }
    axes.retain(|axis| axis.values.len() > 1);
    axes
}

fn axis_with_own_value(rule: &Alert, key: Key, usual: &[impl ToString]) -> Axis {
    let mut values: Vec<String> = usual.iter().map(ToString::to_string).collect();
    let own = key.of(rule);
    if !values.contains(&own) {
        values.push(own);
    }
    Axis { key, values }
}

fn usual_thresholds(rule: &Alert) -> Vec<Threshold> {
    let is_above = rule.condition.side == Side::Above;
    let by_side = |above: &[f64], below: &[f64], make: &dyn Fn(f64) -> Threshold| {
        (if is_above { above } else { below }).iter().copied().map(make).collect()
    };
    match (rule.condition.threshold, rule.metric.unit()) {
        (_, Unit::Flag) => Vec::new(),
        (Threshold::Median(_), _) => {
            by_side(&[1.5, 2.0, 2.5, 3.0, 4.0, 5.0], &[0.1, 0.25, 0.5, 0.75], &Threshold::Median)
        }
        (Threshold::Percentile(_), _) => {
            by_side(&[75.0, 90.0, 95.0, 99.0], &[1.0, 5.0, 10.0, 25.0], &Threshold::Percentile)
        }
        (_, Unit::Rate) => by_side(&[5.0, 10.0, 20.0, 30.0, 50.0], &[50.0, 70.0, 80.0, 90.0, 95.0], &|percent| {
            Threshold::Fixed(Amount::Percent(percent))
        }),
        (Threshold::Fixed(own), unit) => {
            let values = match unit {
                _ if rule.metric == Metric::Trouble => [0.5, 1.0, 1.5, 3.0, 6.0].map(|hours| hours * HOUR).to_vec(),
                Unit::Count if own.value() < 5.0 => vec![1.0, 2.0, 3.0, 5.0],
                Unit::Seconds if own.value() == 0.0 => vec![60.0, 300.0, 900.0, 3600.0],
                _ if own.value() == 0.0 => Vec::new(),
                _ => [0.5, 0.75, 1.0, 1.5, 2.0, 3.0].map(|factor| (own.value() * factor * 1e9).round() / 1e9).to_vec(),
            };
            let amount = if unit == Unit::Seconds { Amount::Seconds } else { Amount::Number };
            values.into_iter().map(|value| Threshold::Fixed(amount(value))).collect()
        }
    }
}

/// The rule with every combination of the axes' values.
pub fn settings(rule: &Alert, axes: &[Axis]) -> Result<Vec<Alert>, String> {
    let is_a_threshold = |axis: &Axis| matches!(axis.key, Key::Above | Key::Below);
    let mut grid = vec![rule.keys.clone()];
    for (index, axis) in axes.iter().enumerate() {
        if axes.iter().take(index).any(|other| other.key == axis.key || is_a_threshold(other) && is_a_threshold(axis)) {
            return Err(format!("`{}` is varied twice; list its values once, with commas", axis.key));
        }
        if grid.len().saturating_mul(axis.values.len()) > SETTINGS_PER_SWEEP {
            return Err(too_many());
        }
        let with = |mut keys: AlertKeys, value: &String| axis.key.set(value, &mut keys).map(|()| keys);
        let wider = grid.iter().flat_map(|keys| axis.values.iter().map(|value| with(keys.clone(), value)));
        grid = wider.collect::<Result<_, _>>()?;
    }
    grid.into_iter().map(Alert::try_from).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ranges_keep_their_unit_and_both_ends() {
        for (text, values) in [
            ("for=1..3,8", "1;2;3;8"),
            ("above=2x..3x median:0.5", "2x median;2.5x median;3x median"),
            ("above=p97..p99", "p97;p98;p99"),
            ("below=0.88..0.9", "0.88;0.89;0.9"),
            ("window=10..30 runs:10", "10 runs;20 runs;30 runs"),
            ("group-by=job, cause", "job;cause"),
        ] {
            assert_eq!(text.parse::<Axis>().unwrap().values.join(";"), values);
        }
        for text in
            ["for", "for=", "for=5..1", "for=0..2", "for=1..3:0", "repeat=30m..2h", "metric=bad", "for=1..999999"]
        {
            assert!(text.parse::<Axis>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_text_is_an_axis_or_refused(text in "(for|above|window|\\PC{0,3})=?([-p]?[0-9]{0,3}(\\.[0-9])?[xsh%]?(\\.\\.|,|:)?){0,4}") {
            if let Ok(axis) = text.parse::<Axis>() {
                prop_assert!((1..=SETTINGS_PER_SWEEP).contains(&axis.values.len()));
            }
        }
    }
}
