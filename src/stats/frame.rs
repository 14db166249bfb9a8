//! Between our types and polars' columns.

#![expect(deprecated, reason = "the advised lazy aggregations would link a network stack")]

use crate::history::JobId;
use chrono::NaiveDate;
use polars::prelude::*;

pub const JOB: &str = "job";
pub const DAY: &str = "day";

/// Whose runs a row counts. An absent part means all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub job: Option<JobId>,
    pub day: Option<NaiveDate>,
}

pub fn column<T>(name: &str, values: impl Iterator<Item = T>) -> Column
where
    Series: NamedFrom<Vec<T>, [T]>,
{
    Column::new::<_, [T]>(name.into(), values.collect::<Vec<T>>())
}

/// The rows of a frame, grouped by some of `JOB` and `DAY`. Groups are in the order of their first rows.
pub struct Groups<'a>(GroupBy<'a>);

impl<'a> Groups<'a> {
    /// The key columns for a frame's rows.
    pub fn key_columns(keys: impl Iterator<Item = Key> + Clone) -> [Column; 2] {
        [
            column(JOB, keys.clone().map(|key| key.job.map(|job| job.0 as u64))),
            column(DAY, keys.map(|key| key.day.map(|day| day.to_epoch_days()))),
        ]
    }

    /// A key column that is not in `by` counts as absent in every row.
    pub fn new(frame: &'a DataFrame, by: &[&str]) -> PolarsResult<Groups<'a>> {
        let key = |name: &str| {
            let column = frame.column(name)?;
            Ok(if by.contains(&name) {
                column.clone()
            } else {
                Column::full_null(name.into(), column.len(), column.dtype())
            })
        };
        let keys = [JOB, DAY].into_iter().map(key).collect::<PolarsResult<_>>()?;
        frame.group_by_with_series(keys, true, true).map(Groups)
    }

    /// The key columns, then the sum of each named column.
    pub fn sums(&self, names: &[&str]) -> PolarsResult<DataFrame> {
        let mut sums = self.0.clone().select(names.iter().copied()).sum()?;
        sums.set_column_names(&[&[JOB, DAY], names].concat())?;
        Ok(sums)
    }

    /// Interpolated. `None` for a group with no value.
    pub fn quantiles(&self, name: &str, share: f64) -> PolarsResult<Vec<Option<f64>>> {
        let quantiles = self.0.clone().select([name]).quantile(share, QuantileMethod::Linear)?;
        Ok(quantiles.columns().last().map(Column::f64).transpose()?.into_iter().flat_map(|all| all.iter()).collect())
    }
}

pub fn keys(frame: &DataFrame) -> PolarsResult<Vec<Key>> {
    let key = |(job, day): (Option<u64>, Option<i32>)| Key {
        job: job.map(|job| JobId(job as usize)),
        day: day.and_then(NaiveDate::from_epoch_days),
    };
    Ok(frame.column(JOB)?.u64()?.iter().zip(frame.column(DAY)?.i32()?.iter()).map(key).collect())
}

/// `None` for a share of nothing.
pub fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
