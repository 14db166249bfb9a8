//! One setting that `tune` tried.

use schemars::JsonSchema;
use serde::Serialize;

use super::rule::{RuleKeys, ScoreRow};
use crate::replay::tune::Trial;

/// A setting that `tune` tried. Its scores are for the earlier history, on which settings are chosen.
#[derive(Serialize, JsonSchema)]
pub struct TrialRow<'a> {
    #[serde(flatten)]
    keys: RuleKeys<'a>,
    /// How many notices it sent in the earlier history.
    notice_count: usize,
    #[serde(flatten)]
    score: ScoreRow,
    /// `notice_count` in the later history.
    later_notice_count: Option<usize>,
    /// `precision` in the later history.
    later_precision: Option<f64>,
    /// `recall` in the later history.
    later_recall: Option<f64>,
    /// `true_alert_count` in the later history.
    later_true_alert_count: Option<usize>,
    /// `incident_count` in the later history.
    later_incident_count: Option<usize>,
    /// `caught_count` in the later history.
    later_caught_count: Option<usize>,
    /// `masked_count` in the later history.
    later_masked_count: Option<usize>,
    /// `detection_time` in the later history.
    later_detection_time: Option<f64>,
    /// `reset_time` in the later history.
    later_reset_time: Option<f64>,
    /// The mean number of notices a day, over both.
    notices_per_day: f64,
}

impl<'a> TrialRow<'a> {
    pub fn new(trial: &'a Trial) -> TrialRow<'a> {
        let later = ScoreRow::new(trial.later.and_then(|later| later.score));
        TrialRow {
            keys: RuleKeys::new(&trial.rule),
            notice_count: trial.earlier.notices,
            score: ScoreRow::new(trial.earlier.score),
            later_notice_count: trial.later.map(|later| later.notices),
            later_precision: later.precision,
            later_recall: later.recall,
            later_true_alert_count: later.true_alert_count,
            later_incident_count: later.incident_count,
            later_caught_count: later.caught_count,
            later_masked_count: later.masked_count,
            later_detection_time: later.detection_time,
            later_reset_time: later.reset_time,
            notices_per_day: trial.per_day,
        }
    }
}

/// A setting, with its place among the others.
#[derive(Serialize, JsonSchema)]
pub struct SettingRow<'a> {
    #[serde(flatten)]
    pub trial: TrialRow<'a>,
    /// It is one of the best trade-offs between notices and incidents caught.
    pub on_frontier: bool,
    /// It is the one that `tune` advises.
    pub best: bool,
}
