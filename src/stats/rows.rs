//! A group's public row: its keys, a count for each verdict, the measures, and a count for each class.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray;

use super::{CLASSES, Group, Stats};
use crate::checks::{Class, Verdict};
use crate::rows::{Column, ColumnKind, JobRef, merged, rounded, seconds, value};

#[derive(Serialize, JsonSchema)]
struct Measures {
    missed_slots: u64,
    pass_rate: Option<f64>,
    pass_rate_7d: Option<f64>,
    previous_pass_rate_7d: Option<f64>,
    target: f64,
    meets_target: Option<bool>,
    manual_runs: Option<u64>,
    manual_rate: Option<f64>,
    duration_median: Option<f64>,
    duration_p95: Option<f64>,
    lateness_median: Option<f64>,
    lateness_p95: Option<f64>,
    tokens: Option<u64>,
    tokens_median: Option<f64>,
    tokens_p95: Option<f64>,
    token_budget: Option<u64>,
    budget_used: Option<f64>,
    runs_over_budget: Option<u64>,
    cost: Option<f64>,
}

fn failures(class: &Class) -> String {
    format!("failures_{class}")
}

impl Stats<'_> {
    pub fn columns(by_job: bool, by_day: bool) -> Vec<Column> {
        let count = |name: String| Column::new(name, ColumnKind::Count);
        let mut columns = if by_job { Column::all_of::<JobRef>() } else { Vec::new() };
        columns.extend(by_day.then(|| Column::new("day", ColumnKind::Date)));
        columns.push(count("runs".into()));
        columns.extend(Verdict::VARIANTS.iter().rev().map(Verdict::to_string).map(count));
        columns.extend(Column::all_of::<Measures>());
        columns.extend(CLASSES.iter().map(failures).map(count));
        columns
    }

    pub fn row(&self, group: &Group) -> Value {
        let Group { key, figures, .. } = group;
        let parts = [
            value(key.job.map(|job| JobRef::new(self.view, job))),
            key.day.map(|day| json!({"day": day})).unwrap_or_default(),
            json!({"runs": figures.runs()}),
            figures.verdicts.iter().rev().map(|(verdict, runs)| (verdict.to_string(), *runs)).collect(),
            value(self.measures(group)),
            CLASSES.iter().map(failures).zip(figures.failures).collect(),
        ];
        parts.into_iter().fold(json!({}), merged)
    }

    fn measures(&self, group: &Group) -> Measures {
        let Group { key, figures, trend } = group;
        let short = |number: Option<f64>| number.map(|number| rounded(number, 6));
        Measures {
            missed_slots: figures.missed,
            pass_rate: short(figures.pass_rate()),
            pass_rate_7d: short(trend.rolling),
            previous_pass_rate_7d: short(trend.previous),
            target: self.target,
            meets_target: self.meets_target(group),
            manual_runs: figures.manual,
            manual_rate: short(figures.manual_rate),
            duration_median: figures.duration.map(|spread| seconds(spread.median)),
            duration_p95: figures.duration.map(|spread| seconds(spread.p95)),
            lateness_median: figures.lateness.map(|spread| seconds(spread.median)),
            lateness_p95: figures.lateness.map(|spread| seconds(spread.p95)),
            tokens: figures.tokens,
            tokens_median: short(figures.tokens_per_run.map(|spread| spread.median)),
            tokens_p95: short(figures.tokens_per_run.map(|spread| spread.p95)),
            token_budget: key.job.and_then(|job| self.view.audit.rules[job].expect.max_tokens),
            budget_used: short(figures.budget_used),
            runs_over_budget: figures.over_budget,
            cost: short(figures.cost),
        }
    }
}
