//! The pass rate over rolling calendar days, which looks back before the window.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Days;
use polars::prelude::{DataFrame, PolarsResult, RollingOptionsFixedWindow, SortMultipleOptions};
use polars_time::prelude::SeriesOpsTime;

use super::frame::{DAY, Groups, JOB, Key, column, keys, share};
use crate::audit::View;
use crate::checks::Verdict;
use crate::time::{Span, Time};

/// The calendar days that the rolling pass rate spans.
const ROLLING_DAYS: u64 = 7;
/// The days before a window that its trend needs: it compares one rolling span with the one before.
pub const LOOKBACK_DAYS: u64 = 2 * ROLLING_DAYS - 1;

#[derive(Clone, Copy, Default)]
pub struct Trend {
    /// Over the days that end with the row's own, or with the window's last.
    pub rolling: Option<f64>,
    /// Over as many days before those.
    pub previous: Option<f64>,
}

/// One trend for each of `rows`, which either all name a job or none does.
pub fn of(view: &View, rows: &[Key]) -> PolarsResult<Vec<Trend>> {
    let last_day = view.zone.date(Time::from_micros(view.window.to.micros() - 1));
    let ends: Vec<Key> = rows.iter().map(|key| Key { day: key.day.or(Some(last_day)), ..*key }).collect();
    let daily = daily(view, &ends)?;
    let rolling = |name: &str, days: u64| -> PolarsResult<Vec<f64>> {
        let options = RollingOptionsFixedWindow { window_size: days as usize, min_periods: 1, ..Default::default() };
        let sums = daily.column(name)?.as_materialized_series().rolling_sum(options)?;
        Ok(sums.f64()?.iter().map(|sum| sum.unwrap_or(0.0)).collect())
    };
    let (good, bad) = (rolling("good", ROLLING_DAYS)?, rolling("bad", ROLLING_DAYS)?);
    let (good_in_both, bad_in_both) = (rolling("good", 2 * ROLLING_DAYS)?, rolling("bad", 2 * ROLLING_DAYS)?);
    let rate = |good: f64, bad: f64| share(good, good + bad);
    let trend = |row: usize| Trend {
        rolling: rate(good[row], bad[row]),
        previous: rate(good_in_both[row] - good[row], bad_in_both[row] - bad[row]),
    };
    let places: BTreeMap<Key, usize> = keys(&daily)?.into_iter().zip(0..).collect();
    Ok(ends.iter().map(|key| places.get(key).copied().map(trend).unwrap_or_default()).collect())
}

/// Good and bad runs by job and day, in order. Each of `ends` comes after a row for every day that its trend needs,
/// so a window of rows that ends there is one of calendar days, and of one job.
fn daily(view: &View, ends: &[Key]) -> PolarsResult<DataFrame> {
    let by_job = ends.iter().any(|key| key.job.is_some());
    let days_to = |end: &Key| {
        let end = *end;
        (0..=LOOKBACK_DAYS)
            .map(move |back| Key { day: end.day.and_then(|day| day.checked_sub_days(Days::new(back))), ..end })
    };
    let calendar: BTreeSet<Key> = ends.iter().flat_map(days_to).collect();
    let so_far = View { window: Span::new(Time::MIN, view.window.to), ..view.clone() };
    let runs = so_far.runs().map(|judged| {
        let key = Key { job: by_job.then_some(judged.key.job), day: Some(view.zone.date(judged.run.at)) };
        (key, Some(judged.verdict))
    });
    let rows: Vec<(Key, Option<Verdict>)> = calendar.into_iter().map(|key| (key, None)).chain(runs).collect();
    let flag =
        |name, holds: fn(Verdict) -> bool| column(name, rows.iter().map(|(_, run)| f64::from(run.is_some_and(holds))));
    let [jobs, days] = Groups::key_columns(rows.iter().map(|(key, _)| *key));
    let frame =
        DataFrame::new(rows.len(), vec![jobs, days, flag("good", Verdict::is_good), flag("bad", Verdict::is_bad)])?;
    Groups::new(&frame, &[JOB, DAY])?.sums(&["good", "bad"])?.sort([JOB, DAY], SortMultipleOptions::default())
}
