//! The five things that are measured on each side of a change.

use serde::Serialize;

use super::shape::{self, AnswerShape};
use crate::audit::Judged;
use crate::config::{CompareLimits, Expect};
use crate::history::{Outcome, Run, median, quantile};
use crate::say::{Message, Words, say};

/// With no range in the config, an answer may be this many times shorter or longer than the earlier ones.
const LENGTH_MARGIN: f64 = 1.5;
/// Keeps 49 of 50 from missing 98% by a rounding error.
const ROUNDING: f64 = 1e-9;
const ANSWERS: Words = Words { en: "answers", zh: "条回答" };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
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
    pub reading: Result<Measurement, Message>,
}

pub struct Measurement {
    /// `None` if the earlier runs do not show it, and the limit does not depend on them.
    pub before: Option<f64>,
    pub after: f64,
    /// What `after` must keep to.
    pub limit: MeasureLimit,
    /// Where the limit comes from.
    pub basis: Message,
}

#[derive(Clone, Copy)]
pub enum MeasureLimit {
    AtLeast(f64),
    AtMost(f64),
}

impl Measurement {
    pub fn holds(&self) -> bool {
        match self.limit {
            MeasureLimit::AtLeast(least) => self.after >= least - ROUNDING,
            MeasureLimit::AtMost(most) => self.after <= most + ROUNDING,
        }
    }
}

pub struct BeforeAndAfter<'a> {
    pub before: &'a [Judged<'a>],
    pub after: &'a [Judged<'a>],
    pub expect: &'a Expect,
    pub limits: &'a CompareLimits,
}

impl BeforeAndAfter<'_> {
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
    fn samples<T>(&self, what: Words, take: impl Fn(&Judged) -> Option<T>) -> Result<[Vec<T>; 2], Message> {
        let [before, after] = [self.before, self.after].map(|side| side.iter().filter_map(&take).collect::<Vec<T>>());
        let (least, earlier, later) = (self.limits.min_runs, before.len(), after.len());
        if earlier.min(later) >= least {
            return Ok([before, after]);
        }
        Err(say!(
            en: "needs {least} {what} on each side; has {earlier} and {later}",
            zh: "前后各需 {least} {what}；现有 {earlier} 和 {later}",
            what,
        ))
    }

    fn pass_rate(&self) -> Result<Measurement, Message> {
        let [before, after] =
            self.samples(Words { en: "runs", zh: "次运行" }, |judged| Some(judged.verdict.is_healthy()))?.map(share);
        let drop = self.limits.max_pass_rate_drop;
        let points = percent(drop);
        let basis = say!(en: "may drop by {points} points", zh: "最多可下降 {points} 个百分点");
        Ok(Measurement { before: Some(before), after, limit: MeasureLimit::AtLeast((before - drop).max(0.0)), basis })
    }

    fn expect_held(&self) -> Result<Measurement, Message> {
        if *self.expect == Expect::default() {
            return Err(say!(en: "the config gives this job no expect", zh: "配置中没有为该任务设置 expect"));
        }
        let held =
            |judged: &Judged| answer(judged.run).map(|_| crate::checks::unmet(self.expect, judged.run).is_empty());
        let [before, after] = [self.before, self.after].map(|side| side.iter().filter_map(held).collect::<Vec<_>>());
        let (least, all, kept) = (self.limits.min_runs, after.len(), after.iter().filter(|held| **held).count());
        if all < least {
            return Err(say!(
                en: "needs {least} answers after the change; has {all}",
                zh: "变更后需要 {least} 条回答；现有 {all} 条"
            ));
        }
        Ok(Measurement {
            basis: say!(en: "held in {kept} of {all}", zh: "{all} 次中有 {kept} 次满足"),
            before: (!before.is_empty()).then(|| share(before)),
            after: share(after),
            limit: MeasureLimit::AtLeast(self.limits.min_expect_held),
        })
    }

    fn length_in_range(&self) -> Result<Measurement, Message> {
        // From a job that always spoke, silence is an answer of no length.
        let always_spoke = self.before.iter().all(|judged| judged.run.silence.is_none());
        let length = |Judged { run, .. }: &Judged| match answer(run) {
            Some(text) => Some(text.chars().count() as f64),
            None => (always_spoke && run.silence.is_some() && !run.was_gated()).then_some(0.0),
        };
        let [mut before, after] = self.samples(ANSWERS, length)?;
        let mut usual = |share| quantile(&mut before, share).unwrap_or_default();
        let (range, source) = match (self.expect.min_length, self.expect.max_length) {
            (None, None) => (
                (usual(0.05) / LENGTH_MARGIN).floor()..=(usual(0.95) * LENGTH_MARGIN).ceil(),
                Words { en: "earlier answers", zh: "此前的回答" },
            ),
            (least, most) => (
                least.unwrap_or(0) as f64..=most.map_or(f64::INFINITY, |most| most as f64),
                Words { en: "expect", zh: " expect" },
            ),
        };
        let [before, after] =
            [before, after].map(|side| share(side.iter().map(|length| range.contains(length)).collect()));
        let (least, most) = range.into_inner();
        let basis = if most.is_finite() {
            say!(
                en: "{least} to {most} characters, from {source}",
                zh: "{least} 至 {most} 个字符，依据{source}",
                source
            )
        } else {
            say!(en: "{least} or more characters, from {source}", zh: "至少 {least} 个字符，依据{source}", source)
        };
        Ok(Measurement {
            before: Some(before),
            after,
            limit: MeasureLimit::AtLeast(self.limits.min_length_in_range),
            basis,
        })
    }

    fn tokens(&self) -> Result<Measurement, Message> {
        // A run that broke off early would make its side look cheap.
        let tokens = |Judged { run, .. }: &Judged| {
            run.usage
                .tokens()
                .filter(|tokens| *tokens > 0 && run.outcome == Outcome::Success)
                .map(|tokens| tokens as f64)
        };
        let [before, after] = self
            .samples(Words { en: "token counts", zh: "条 token 用量" }, tokens)?
            .map(|mut side| median(&mut side).unwrap_or_default());
        let ratio = self.limits.max_token_ratio;
        let (share, allowed) = (100.0 * after / before, percent(ratio));
        let basis = say!(
            en: "median is {share:.0}% of before; {allowed}% allowed",
            zh: "中位数为变更前的 {share:.0}%；上限 {allowed}%",
        );
        Ok(Measurement { before: Some(before), after, limit: MeasureLimit::AtMost(before * ratio), basis })
    }

    fn shape(&self) -> Result<Measurement, Message> {
        let [before, after] = self.samples(ANSWERS, |judged| answer(judged.run).map(AnswerShape::of))?;
        let (usual, drift) = (shape::variation(&before), self.limits.max_shape_drift);
        Ok(Measurement {
            before: Some(usual),
            after: shape::separation(&before, &after),
            limit: MeasureLimit::AtMost(usual + drift),
            basis: say!(
                en: "distance from earlier answers; may grow by {drift}",
                zh: "与此前回答的差距；最多可增加 {drift}"
            ),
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
