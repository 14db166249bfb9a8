//! Tokens and cost, against the days before.

use crate::audit::{Judged, View};
use crate::history::{JobId, median};
use crate::say::{Voice, Words, show_dollars, show_tokens, tell};
use crate::time::{Period, Span};

/// Fewer earlier days than this say nothing about what is usual.
const FEWEST_DAYS: usize = 3;
/// What lies within this factor of the usual is usual.
const LEEWAY: f64 = 1.5;
/// Spending of so many times the usual is a change.
const NEWSWORTHY: f64 = 2.0;
const FEW_TOKENS: f64 = 100_000.0;

pub struct Spending {
    pub tokens: Option<Amount>,
    /// US dollars.
    pub cost: Option<Amount>,
    /// The job that used most tokens and its share of them, if several used any.
    pub top: Option<(JobId, f64)>,
    /// The day before, or two earlier days, used nearly as much. Weekends and days of failure pull the median down.
    has_precedent: bool,
}

#[derive(Clone, Copy)]
pub struct Amount {
    pub spent: f64,
    /// For a period as long.
    pub usual: Option<f64>,
}

type Meter = fn(Judged) -> Option<f64>;

pub fn tokens(judged: Judged) -> Option<f64> {
    judged.run.usage.tokens().map(|tokens| tokens as f64)
}

pub fn cost(judged: Judged) -> Option<f64> {
    judged.run.usage.cost()
}

/// `None` if no run records any.
pub fn total<'a>(runs: impl Iterator<Item = Judged<'a>>, meter: Meter) -> Option<f64> {
    runs.filter_map(meter).reduce(|sum, more| sum + more)
}

impl Spending {
    pub fn of(view: &View, period: Period) -> Option<Spending> {
        let amount = |meter: Meter| {
            let spent = total(view.runs(), meter).filter(|spent| *spent > 0.0)?;
            Some(Amount { spent, usual: usual(view, period, meter) })
        };
        let by_job = view.jobs.iter().filter_map(|job| Some((*job, total(view.runs_of(*job), tokens)?)));
        let by_job: Vec<(JobId, f64)> = by_job.filter(|(_, used)| *used > 0.0).collect();
        let (tokens, cost) = (amount(tokens), amount(cost));
        let most = by_job.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| by_job.len() > 1);
        let top = most.zip(tokens).map(|((job, used), all)| (*job, used / all.spent));
        let has_precedent = tokens.is_some_and(|tokens| has_precedent(tokens.spent, view, period));
        tokens.or(cost).map(|_| Spending { tokens, cost, top, has_precedent })
    }

    /// Against the days before, if they have figures.
    fn ratio(&self) -> Option<f64> {
        let amount = self.tokens.or(self.cost)?;
        Some(amount.spent / amount.usual?)
    }

    /// Spending less is no news: the runs that did not come are. Nor is a multiple of next to nothing.
    pub fn is_unusual(&self) -> bool {
        let is_slight = self.cost.is_none() && self.tokens.is_some_and(|tokens| tokens.spent < FEW_TOKENS);
        !is_slight && !self.has_precedent && self.ratio().is_some_and(|ratio| ratio >= NEWSWORTHY)
    }

    /// `Tokens 310k, $0.42, as usual.`
    pub fn sentence(&self, view: &View) -> String {
        let voice = view.voice();
        let tokens = self.tokens.map(|tokens| show_tokens(tokens.spent));
        let cost = self.cost.map(|cost| show_dollars(cost.spent));
        let ratio = self.ratio();
        let top = self.top.filter(|(_, share)| *share > 0.5 && ratio > Some(LEEWAY));
        let parts = [
            tokens.map(|tokens| tell!(voice, en: "Tokens {tokens}", zh: "Token 用量 {tokens}")),
            cost,
            ratio.map(|ratio| against_the_usual(voice, ratio)),
            top.map(|(job, _)| tell!(voice, en: "mostly {name}", zh: "大多来自 {name}", name = view.name(job))),
        ];
        voice.join(parts.into_iter().flatten(), Words::COMMA) + voice.pick(".", "。")
    }
}

fn has_precedent(spent: f64, view: &View, period: Period) -> bool {
    let spent_a_day = spent / period.days() as f64;
    let used_in = |window: Span| total(View { window, ..view.clone() }.runs(), tokens).unwrap_or(0.0);
    let alike: Vec<Span> = period.days_before().filter(|day| NEWSWORTHY * used_in(*day) > spent_a_day).collect();
    alike.len() >= 2 || alike.iter().any(|day| day.to == view.window.from)
}

fn against_the_usual(voice: Voice, ratio: f64) -> String {
    if ratio > LEEWAY {
        tell!(voice, en: "{ratio:.1} times the usual", zh: "是平时的 {ratio:.1} 倍")
    } else if ratio < 1.0 / LEEWAY {
        let percent = (100.0 * ratio).ceil();
        tell!(voice, en: "{percent}% of the usual", zh: "为平时的 {percent}%")
    } else {
        tell!(voice, en: "as usual", zh: "与平时相当")
    }
}

/// The median day for each whole day, and for a day that is not over, the median up to that hour.
fn usual(view: &View, period: Period, meter: Meter) -> Option<f64> {
    let spent = |window: Span| total(View { window, ..view.clone() }.runs(), meter);
    let days: Vec<Span> = period.days_before().filter(|day| spent(*day).is_some()).collect();
    let median_of = |part: &dyn Fn(Span) -> Span| {
        median(&mut days.iter().map(|day| spent(part(*day)).unwrap_or(0.0)).collect::<Vec<_>>())
    };
    let whole_day = median_of(&|day| day).filter(|_| days.len() >= FEWEST_DAYS)?;
    let last_day = match period.cut_at.map(|now| now.since(view.zone.midnight(period.last))) {
        Some(elapsed) => median_of(&|day| Span::new(day.from, day.from.plus(elapsed).min(day.to)))?,
        None => whole_day,
    };
    Some(whole_day * (period.days() - 1) as f64 + last_day).filter(|usual| *usual > 0.0)
}
