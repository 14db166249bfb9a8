//! One setting that `tune` tried.

use schemars::JsonSchema;
use serde::Serialize;

use super::rule::{RuleKeys, ScoreRow};
use crate::replay::tune::Trial;

/// Its figures on the history that it was chosen on, then on the later.
#[derive(Serialize, JsonSchema)]
pub struct TrialRow<'a> {
    #[serde(flatten)]
    keys: RuleKeys<'a>,
    notice_count: usize,
    #[serde(flatten)]
    score: ScoreRow,
    later_notice_count: Option<usize>,
    later_precision: Option<f64>,
    later_recall: Option<f64>,
    later_true_alert_count: Option<usize>,
    later_incident_count: Option<usize>,
    later_caught_count: Option<usize>,
    later_masked_count: Option<usize>,
    later_detection_time: Option<f64>,
    later_reset_time: Option<f64>,
    /// Over the earlier and the later history.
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

#[derive(Serialize, JsonSchema)]
pub struct SettingRow<'a> {
    #[serde(flatten)]
    pub trial: TrialRow<'a>,
    pub on_frontier: bool,
    pub best: bool,
}
