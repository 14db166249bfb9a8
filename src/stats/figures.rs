//! A frame with a row for each run, and the figures of its groups.

use std::collections::BTreeMap;

use polars::prelude::{Column, DataFrame, PolarsResult};
use strum::VariantArray;

use super::frame::{Groups, Key, column, keys, share};
use crate::audit::{Judged, View};
use crate::checks::{Class, Verdict};
use crate::history::{JobId, Trigger};
use crate::time::Time;

pub const CLASSES: &[Class] = <Class as strum::VariantArray>::VARIANTS;

#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub p95: f64,
}

/// A figure is `None` where no run records what it needs.
#[derive(Default)]
pub struct Figures {
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Bad runs, as `CLASSES`.
    pub failures: [u64; CLASSES.len()],
    pub missed: u64,
    pub manual: Option<u64>,
    pub manual_rate: Option<f64>,
    pub duration: Option<Spread>,
    pub lateness: Option<Spread>,
    pub tokens: Option<u64>,
    pub tokens_per_run: Option<Spread>,
    /// The tokens of the runs that have a budget, as a share of their budgets.
    pub budget_used: Option<f64>,
    pub over_budget: Option<u64>,
    pub cost: Option<f64>,
}

impl Figures {
    pub fn runs_with(&self, fits: impl Fn(Verdict) -> bool) -> u64 {
        self.verdicts.iter().filter(|(verdict, _)| fits(**verdict)).map(|(_, runs)| runs).sum()
    }

    pub fn runs(&self) -> u64 {
        self.runs_with(|_| true)
    }

    pub fn pass_rate(&self) -> Option<f64> {
        let (good, bad) = (self.runs_with(Verdict::is_good), self.runs_with(Verdict::is_bad));
        share(good as f64, (good + bad) as f64)
    }
}

/// A row of the frame.
#[derive(Clone, Copy)]
enum Fact<'a> {
    Run(Judged<'a>),
    /// The missed slots of a job on one day: the first, and how many.
    Missed(JobId, Time, usize),
    /// It counts for nothing, and keeps a job that has no run in the result.
    Presence(JobId),
}

fn listed<'a>(view: &View<'a>) -> Vec<Fact<'a>> {
    let mut facts: Vec<Fact> = view.runs().map(Fact::Run).collect();
    for job in view.jobs.iter().copied() {
        let missed = view.audit.timetable.missed(job).filter(|slot| view.window.contains(*slot));
        let missed: Vec<Time> = missed.collect();
        let days = missed.chunk_by(|a, b| view.zone.date(*a) == view.zone.date(*b));
        facts.extend(days.map(|slots| Fact::Missed(job, slots[0], slots.len())));
        facts.extend((!view.job(job).is_retired()).then_some(Fact::Presence(job)));
    }
    facts
}

/// Besides its keys, every column is a number that can be summed; null where the run does not tell.
pub fn facts(view: &View) -> PolarsResult<DataFrame> {
    let facts = listed(view);
    let key = |fact: &Fact| match *fact {
        Fact::Run(judged) => Key { job: Some(judged.key.job), day: Some(view.zone.date(judged.run.at)) },
        Fact::Missed(job, slot, _) => Key { job: Some(job), day: Some(view.zone.date(slot)) },
        Fact::Presence(job) => Key { job: Some(job), day: None },
    };
    let measure = |name: &str, of: &dyn Fn(&Judged) -> Option<f64>| {
        column(name, facts.iter().map(|fact| if let Fact::Run(judged) = fact { of(judged) } else { None }))
    };
    let flag = |name: &str, holds: &dyn Fn(&Judged) -> bool| measure(name, &|judged| Some(holds(judged).into()));
    let tokens = |judged: &Judged| judged.run.usage.tokens().map(|tokens| tokens as f64);
    let budgeted = |judged: &Judged| {
        tokens(judged).zip(view.audit.rules[judged.key.job].expect.max_tokens.map(|most| most as f64))
    };
    let mut columns: Vec<Column> = Groups::key_columns(facts.iter().map(key)).into();
    columns.extend(Verdict::VARIANTS.iter().map(|kind| flag(&kind.to_string(), &|judged| judged.verdict == *kind)));
    columns.extend(CLASSES.iter().copied().map(|class| {
        flag(&class.to_string(), &|judged| judged.judgement.cause().is_some_and(|cause| cause.class == class))
    }));
    columns.extend([
        column(
            "missed",
            facts.iter().map(|fact| if let Fact::Missed(_, _, slots) = fact { *slots as f64 } else { 0.0 }),
        ),
        flag("manual", &|judged| judged.run.trigger == Trigger::Manual),
        flag("has_trigger", &|judged| judged.run.trigger != Trigger::Unknown),
        measure("duration", &|judged| judged.run.duration()),
        measure("lateness", &|judged| judged.lateness),
        measure("tokens", &tokens),
        flag("has_budget", &|judged| budgeted(judged).is_some()),
        measure("budget", &|judged| budgeted(judged).map(|(_, budget)| budget)),
        measure("budgeted_tokens", &|judged| budgeted(judged).map(|(tokens, _)| tokens)),
        flag("over_budget", &|judged| budgeted(judged).is_some_and(|(tokens, budget)| tokens > budget)),
        flag("has_cost", &|judged| judged.run.usage.cost().is_some()),
        measure("cost", &|judged| judged.run.usage.cost()),
    ]);
    DataFrame::new(facts.len(), columns)
}

/// The figures for each value of the key columns `by`, ascending.
pub fn grouped(facts: &DataFrame, by: &[&str]) -> PolarsResult<Vec<(Key, Figures)>> {
    let groups = Groups::new(facts, by)?;
    let sums = groups.sums(&facts.columns().iter().skip(2).map(|column| column.name().as_str()).collect::<Vec<_>>())?;
    let spreads = |name: &str| -> PolarsResult<Vec<Option<Spread>>> {
        let pairs = groups.quantiles(name, 0.5)?.into_iter().zip(groups.quantiles(name, 0.95)?);
        Ok(pairs.map(|(median, p95)| Some(Spread { median: median?, p95: p95? })).collect())
    };
    let (duration, lateness, tokens) = (spreads("duration")?, spreads("lateness")?, spreads("tokens")?);
    let figures = |(row, key): (usize, Key)| {
        let sum = |name: &str| -> PolarsResult<f64> { Ok(sums.column(name)?.f64()?.get(row).unwrap_or(0.0)) };
        let count = |name: &str| sum(name).map(|sum| sum as u64);
        let mut figures = Figures {
            missed: count("missed")?,
            manual: (count("has_trigger")? > 0).then_some(count("manual")?),
            manual_rate: share(sum("manual")?, sum("has_trigger")?),
            duration: duration[row],
            lateness: lateness[row],
            tokens: tokens[row].and(Some(count("tokens")?)),
            tokens_per_run: tokens[row],
            budget_used: share(sum("budgeted_tokens")?, sum("budget")?),
            over_budget: (count("has_budget")? > 0).then_some(count("over_budget")?),
            cost: (count("has_cost")? > 0).then_some(sum("cost")?),
            ..Figures::default()
        };
        for verdict in Verdict::VARIANTS {
            figures.verdicts.insert(*verdict, count(&verdict.to_string())?);
        }
        for (runs, class) in figures.failures.iter_mut().zip(CLASSES.iter().copied()) {
            *runs = count(&class.to_string())?;
        }
        Ok((key, figures))
    };
    let mut rows = keys(&sums)?.into_iter().enumerate().map(figures).collect::<PolarsResult<Vec<_>>>()?;
    rows.sort_by_key(|(key, _)| *key);
    Ok(rows)
}
