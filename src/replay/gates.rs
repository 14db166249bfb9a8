//! Limits on a rule's results, for CI. A gate that cannot be evaluated does not pass.

use super::Replayed;
use crate::config::Metric;
use crate::text::count;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Gate {
    MaxNoticesPerDay(f64),
    MaxFiringDays(usize),
    MaxDaysInARow(usize),
    MinRecall(f64),
    MinPrecision(f64),
    NoMasked,
}

/// One gate, held against one rule.
pub struct Ruling {
    pub rule: String,
    /// The gate's flag.
    pub gate: String,
    pub passed: bool,
    pub reason: String,
}

impl Gate {
    pub fn apply(self, replayed: &Replayed) -> Ruling {
        let (passed, reason) =
            self.measure(replayed).unwrap_or_else(|lack| (false, format!("cannot be evaluated: {lack}")));
        Ruling { rule: replayed.rule.name.clone(), gate: format!("--{}", <&str>::from(self)), passed, reason }
    }

    fn measure(self, replayed: &Replayed) -> Result<(bool, String), String> {
        let Replayed { rule, volume, .. } = replayed;
        if replayed.evaluated == 0 && volume.notices == 0 {
            return Err(format!("no run in the window could be judged on `{}`", rule.metric));
        }
        let score =
            || replayed.score.ok_or_else(|| format!("a rule on `{}` is scored only with --labels", rule.metric));
        let percent = |share| Metric::PassRate.show(share);
        Ok(match self {
            Gate::MaxNoticesPerDay(most) => {
                (volume.per_day <= most, format!("{:.2} notices a day; the limit is {most}", volume.per_day))
            }
            Gate::MaxFiringDays(most) => (
                volume.days_firing <= most,
                format!("fired on {}; the limit is {most}", count(volume.days_firing, "day")),
            ),
            Gate::MaxDaysInARow(most) => (
                volume.days_in_a_row <= most,
                format!("fired {} in a row; the limit is {most}", count(volume.days_in_a_row, "day")),
            ),
            Gate::MinRecall(least) => {
                let score = score()?;
                let recall = score.recall().ok_or("the window has no significant incident")?;
                let counts = format!("caught {} of {}", score.caught, count(score.incidents, "incident"));
                (recall >= least, format!("recall {} ({counts}); the least is {}", percent(recall), percent(least)))
            }
            Gate::MinPrecision(least) => {
                let score = score()?;
                let precision = score.precision().ok_or("the rule opened no alert")?;
                let counts = format!("{} of {}", score.true_alerts, count(score.alerts, "alert"));
                (
                    precision >= least,
                    format!("precision {} ({counts}); the least is {}", percent(precision), percent(least)),
                )
            }
            Gate::NoMasked => {
                let score = score()?;
                (score.masked == 0, format!("masked {} of {}", score.masked, count(score.incidents, "incident")))
            }
        })
    }
}
