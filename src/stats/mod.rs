//! Health figures by job and by day. This folder, which also writes Parquet, is the only user of polars.
//!
//! The *frame* has a row for each run, and for each day on which a job missed slots. A `Group` is the rows of a job, a
//! day or both, and its `Figures` are what is worked out from them: 24 good runs of 25 make a pass rate of 96%.

mod figures;
mod frame;
pub mod parquet;
mod rows;
mod trend;

use anyhow::Result;

pub use self::figures::{CLASSES, Figures, Spread};
use self::frame::Key;
pub use self::trend::LOOKBACK_DAYS;
use self::trend::Trend;
use crate::audit::View;

/// The runs of a job, of a day, of both, or all of them.
#[derive(Default)]
pub struct Group {
    pub key: Key,
    pub figures: Figures,
    pub trend: Trend,
}

pub struct Stats<'a> {
    pub view: &'a View<'a>,
    /// The pass rate to reach, from 0 to 1.
    pub target: f64,
    pub total: Group,
    pub jobs: Vec<Group>,
    pub days: Vec<Group>,
    pub job_days: Vec<Group>,
}

impl<'a> Stats<'a> {
    pub fn new(view: &'a View<'a>, target: f64) -> Result<Stats<'a>> {
        let facts = figures::facts(view)?;
        let groups = |by: &[&str]| -> Result<Vec<Group>> {
            let grouped = figures::grouped(&facts, by)?;
            let trends = trend::of(view, &grouped.iter().map(|(key, _)| *key).collect::<Vec<_>>())?;
            Ok(grouped.into_iter().zip(trends).map(|((key, figures), trend)| Group { key, figures, trend }).collect())
        };
        let dated = |by| groups(by).map(|groups| groups.into_iter().filter(|group| group.key.day.is_some()).collect());
        Ok(Stats {
            view,
            target,
            total: groups(&[])?.pop().unwrap_or_default(),
            jobs: groups(&[frame::JOB])?,
            days: dated(&[frame::DAY])?,
            job_days: dated(&[frame::JOB, frame::DAY])?,
        })
    }

    pub fn meets_target(&self, group: &Group) -> Option<bool> {
        group.trend.rolling.map(|rate| rate >= self.target)
    }
}
