//! `stats`: health figures by job and by day. This module, which also writes Parquet, is the only user of polars.

mod doc;
mod figures;
mod frame;
pub mod parquet;
mod trend;

use anyhow::Result;
use chrono::NaiveDate;
use serde_json::{Value, json};

use self::figures::{CLASSES, Figures};
use self::trend::Trend;
use super::doc::Doc;
use super::json::{merged, seconds};
use super::{Grouping, Report, RowList};
use crate::audit::View;

/// The calendar days that the rolling pass rate spans.
const ROLLING_DAYS: u64 = 7;
/// The days before a window that its trend needs: it compares one rolling span with the one before.
pub const LOOKBACK_DAYS: u64 = 2 * ROLLING_DAYS - 1;

/// Whose runs a row counts. An absent part means all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    job: Option<usize>,
    day: Option<NaiveDate>,
}

#[derive(Default)]
struct Row {
    key: Key,
    figures: Figures,
    trend: Trend,
}

pub struct Stats<'a> {
    view: &'a View<'a>,
    /// The pass rate to reach, from 0 to 1.
    target: f64,
    by: Option<Grouping>,
    total: Row,
    jobs: Vec<Row>,
    days: Vec<Row>,
    job_days: Vec<Row>,
}

impl<'a> Stats<'a> {
    pub fn new(view: &'a View<'a>, target: f64, by: Option<Grouping>) -> Result<Stats<'a>> {
        let facts = figures::facts(view)?;
        let rows = |by: &[&str]| -> Result<Vec<Row>> {
            let grouped = figures::grouped(&facts, by)?;
            let trends = trend::of(view, &grouped.iter().map(|(key, _)| *key).collect::<Vec<_>>())?;
            Ok(grouped.into_iter().zip(trends).map(|((key, figures), trend)| Row { key, figures, trend }).collect())
        };
        let (total, jobs) = (rows(&[])?.pop().unwrap_or_default(), rows(&[frame::JOB])?);
        let dated = |by| rows(by).map(|rows| rows.into_iter().filter(|row| row.key.day.is_some()).collect());
        Ok(Stats {
            view,
            target,
            by,
            total,
            jobs,
            days: dated(&[frame::DAY])?,
            job_days: dated(&[frame::JOB, frame::DAY])?,
        })
    }

    fn rows(&self, by: Grouping) -> (&'static str, &[Row]) {
        match by {
            Grouping::Job => ("jobs", &self.jobs),
            Grouping::Day => ("days", &self.days),
            Grouping::JobDay => ("job_days", &self.job_days),
        }
    }

    /// The rows of the CSV and of the Parquet.
    fn chosen(&self) -> Grouping {
        self.by.unwrap_or(Grouping::JobDay)
    }

    fn meets_target(&self, row: &Row) -> Option<bool> {
        row.trend.rolling.map(|rate| rate >= self.target)
    }

    fn budget(&self, row: &Row) -> Option<u64> {
        self.view.audit.rules[row.key.job?].expect.max_tokens
    }

    fn row_json(&self, row: &Row) -> Value {
        let job = row.key.job.map(|job| self.view.job(job)).map_or(json!({}), |job| {
            let profile = self.view.audit.history.profile_of(job);
            json!({"home": profile.home, "profile": profile.name, "job_id": job.id, "job_name": job.name})
        });
        let day = row.key.day.map_or(json!({}), |day| json!({"day": day}));
        merged(merged(job, day), self.figures_json(row))
    }

    fn figures_json(&self, row: &Row) -> Value {
        let Row { figures, trend, .. } = row;
        let rounded = |share: Option<f64>| share.map(|share| (share * 1e6).round() / 1e6);
        let verdicts = figures.verdicts.iter().rev().map(|(verdict, runs)| (verdict.to_string(), *runs));
        let classes = CLASSES.iter().zip(figures.failures).map(|(class, runs)| (format!("failures_{class}"), runs));
        let measures = json!({
            "missed_slots": figures.missed,
            "pass_rate": rounded(figures.pass_rate()),
            "pass_rate_7d": rounded(trend.rolling),
            "previous_pass_rate_7d": rounded(trend.previous),
            "target": self.target,
            "meets_target": self.meets_target(row),
            "manual_runs": figures.manual,
            "manual_rate": rounded(figures.manual_rate),
            "duration_median": figures.duration.map(|spread| seconds(spread.median)),
            "duration_p95": figures.duration.map(|spread| seconds(spread.p95)),
            "lateness_median": figures.lateness.map(|spread| seconds(spread.median)),
            "lateness_p95": figures.lateness.map(|spread| seconds(spread.p95)),
            "tokens": figures.tokens,
            "tokens_median": rounded(figures.tokens_per_run.map(|spread| spread.median)),
            "tokens_p95": rounded(figures.tokens_per_run.map(|spread| spread.p95)),
            "token_budget": self.budget(row),
            "budget_used": rounded(figures.budget_used),
            "runs_over_budget": figures.over_budget,
            "cost": rounded(figures.cost),
        });
        [json!({"runs": figures.runs()}), verdicts.collect(), measures, classes.collect()]
            .into_iter()
            .fold(json!({}), merged)
    }
}

impl Report for Stats<'_> {
    fn doc(&self) -> Doc {
        doc::of(self)
    }

    fn records(&self) -> RowList<'_> {
        let keys = match self.chosen() {
            Grouping::Job => "home profile job_id job_name",
            Grouping::Day => "day",
            Grouping::JobDay => "home profile job_id job_name day",
        };
        let (name, rows) = self.rows(self.chosen());
        let mut records = RowList::new(name, keys, rows.iter().map(|row| self.row_json(row)));
        records
            .columns
            .extend(self.figures_json(&self.total).as_object().into_iter().flat_map(|row| row.keys().cloned()));
        records
    }

    fn fields(&self) -> Value {
        let others = [Grouping::Job, Grouping::Day, Grouping::JobDay].into_iter().filter(|by| *by != self.chosen());
        let list =
            |(name, rows): (&'static str, &[Row])| (name, rows.iter().map(|row| self.row_json(row)).collect::<Value>());
        let own = json!({"zone": self.view.zone.to_string(), "total": self.row_json(&self.total)});
        merged(merged(self.view.window_json(), own), others.map(|by| list(self.rows(by))).collect())
    }
}
