//! Limits on a rule's results, for CI. A gate that cannot be evaluated does not pass.

use super::Replayed;
use crate::config::Metric;
use crate::say::{Count, Message, Words, say};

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
    pub reason: Message,
}

impl Gate {
    pub fn apply(self, replayed: &Replayed) -> Ruling {
        let (passed, reason) = self
            .measure(replayed)
            .unwrap_or_else(|lack| (false, say!(en: "cannot be evaluated: {lack}", zh: "无法评估：{lack}", lack)));
        Ruling { rule: replayed.rule.name.clone(), gate: format!("--{}", <&str>::from(self)), passed, reason }
    }

    fn measure(self, replayed: &Replayed) -> Result<(bool, Message), Message> {
        let metric = replayed.rule.metric;
        let volume = &replayed.volume;
        if replayed.evaluated == 0 && volume.notices == 0 {
            return Err(say!(
                en: "no run in the window could be judged on `{metric}`",
                zh: "这段时间内没有可按 `{metric}` 评判的运行",
            ));
        }
        let score = replayed.score.ok_or(say!(
            en: "a rule on `{metric}` is scored only with --labels",
            zh: "基于 `{metric}` 的规则须有 --labels 才能评分",
        ));
        match self {
            Gate::MaxNoticesPerDay(most) => {
                let notices = volume.per_day;
                Ok(at_most(notices, most, say!(en: "{notices:.2} notices a day", zh: "每天 {notices:.2} 条通知")))
            }
            Gate::MaxFiringDays(most) => {
                let fired =
                    say!(en: "fired on {days}", zh: "有 {days}发出告警", days = Count::days(volume.days_firing));
                Ok(at_most(volume.days_firing as f64, most as f64, fired))
            }
            Gate::MaxDaysInARow(most) => {
                let days = Count::days(volume.days_in_a_row);
                let fired = say!(en: "fired {days} in a row", zh: "连续 {days}发出告警", days);
                Ok(at_most(volume.days_in_a_row as f64, most as f64, fired))
            }
            Gate::MinRecall(least) => {
                let score = score?;
                let recall = score
                    .recall()
                    .ok_or(say!(en: "the window has no significant incident", zh: "这段时间内没有重要故障"))?;
                let caught = score.caught;
                let all = Count::incidents(score.incidents);
                let counts = say!(en: "caught {caught} of {all}", zh: "{all}中捕获 {caught} 起", all);
                Ok(at_least(recall, least, Words { en: "recall", zh: "召回率" }, counts))
            }
            Gate::MinPrecision(least) => {
                let score = score?;
                let precision =
                    score.precision().ok_or(say!(en: "the rule opened no alert", zh: "该规则没有触发过告警"))?;
                let right = score.true_alerts;
                let all = Count::of(score.alerts, "alert", "条告警");
                let counts = say!(en: "{right} of {all}", zh: "{all}中 {right} 条属实", all);
                Ok(at_least(precision, least, Words { en: "precision", zh: "精确率" }, counts))
            }
            Gate::NoMasked => {
                let score = score?;
                let masked = score.masked;
                let all = Count::incidents(score.incidents);
                Ok((masked == 0, say!(en: "masked {masked} of {all}", zh: "{all}中有 {masked} 起被掩盖", all)))
            }
        }
    }
}

fn at_most(value: f64, most: f64, measured: Message) -> (bool, Message) {
    (value <= most, say!(en: "{measured}; the limit is {most}", zh: "{measured}；上限为 {most}", measured))
}

fn at_least(share: f64, least: f64, name: Words, counts: Message) -> (bool, Message) {
    let passed = share >= least;
    let [share, least] = [share, least].map(|share| Metric::PassRate.show(share));
    (
        passed,
        say!(
            en: "{name} {share} ({counts}); the least is {least}",
            zh: "{name} {share}（{counts}）；下限为 {least}",
            name,
            counts
        ),
    )
}
