//! An alert rule, with its score and its notices.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::cells::{Stamp, rounded, seconds};
use super::job::{JobRef, JobRefs};
use super::list::value;
use crate::audit::View;
use crate::config::Alert;
use crate::history::JobId;
use crate::replay::{Basis, IncidentResult, Notice, Opened, Replayed, Score, ScoredIncident, TruthSource};

/// What rules are scored against.
#[derive(Serialize, JsonSchema)]
pub struct BasisRow {
    truth: &'static str,
    tolerance: Option<f64>,
}

impl BasisRow {
    pub fn new(basis: &Basis) -> BasisRow {
        let tolerance = if let Basis::Derived { tolerance } = basis { Some(*tolerance) } else { None };
        BasisRow { truth: basis.name(), tolerance }
    }
}

/// Every key as the config spells it, with the defaults filled in.
#[derive(Serialize, JsonSchema)]
pub struct RuleKeys<'a> {
    name: &'a str,
    #[schemars(with = "Option<Vec<String>>")]
    jobs: Value,
    metric: String,
    #[schemars(with = "Option<String>")]
    extract: Value,
    above: Option<String>,
    below: Option<String>,
    floor: Option<String>,
    window: String,
    r#for: Option<u32>,
    recover: u32,
    repeat: String,
    group_by: String,
}

impl<'a> RuleKeys<'a> {
    pub fn new(Alert { name, metric, condition, pacing, keys }: &'a Alert) -> RuleKeys<'a> {
        let given = keys.entries();
        let given = |key: &str| value(given.iter().find(|(name, _)| *name == key).map(|(_, value)| value));
        RuleKeys {
            name,
            jobs: given("jobs"),
            metric: metric.to_string(),
            extract: given("extract"),
            above: keys.above.map(|above| above.to_string()),
            below: keys.below.map(|below| below.to_string()),
            floor: keys.floor.map(|floor| floor.to_string()),
            window: condition.window.to_string(),
            r#for: (!metric.fires_by_the_clock()).then_some(pacing.open_after),
            recover: pacing.recover,
            repeat: pacing.repeat.to_string(),
            group_by: pacing.group_by.to_string(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ScoreRow {
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub true_alert_count: Option<usize>,
    pub incident_count: Option<usize>,
    pub caught_count: Option<usize>,
    pub masked_count: Option<usize>,
    pub detection_time: Option<f64>,
    pub reset_time: Option<f64>,
}

impl ScoreRow {
    pub fn new(score: Option<Score>) -> ScoreRow {
        ScoreRow {
            precision: score.and_then(|score| score.precision()),
            recall: score.and_then(|score| score.recall()),
            true_alert_count: score.map(|score| score.true_alerts),
            incident_count: score.map(|score| score.incidents),
            caught_count: score.map(|score| score.caught),
            masked_count: score.map(|score| score.masked),
            detection_time: score.and_then(|score| score.detection_time).map(seconds),
            reset_time: score.and_then(|score| score.reset_time).map(seconds),
        }
    }
}

/// A rule with its figures, and none of its lists.
#[derive(Serialize, JsonSchema)]
pub struct RuleSummary<'a> {
    #[serde(flatten)]
    keys: RuleKeys<'a>,
    evaluated: usize,
    notice_count: usize,
    open_count: usize,
    repeat_count: usize,
    recover_count: usize,
    notices_per_day: f64,
    days_firing: usize,
    days_in_a_row: usize,
    flaps: usize,
    #[serde(flatten)]
    score: ScoreRow,
}

impl<'a> RuleSummary<'a> {
    pub fn new(Replayed { rule, evaluated, volume, score, .. }: &'a Replayed) -> RuleSummary<'a> {
        RuleSummary {
            keys: RuleKeys::new(rule),
            evaluated: *evaluated,
            notice_count: volume.notices,
            open_count: volume.opens,
            repeat_count: volume.repeats,
            recover_count: volume.recovers,
            notices_per_day: rounded(volume.per_day, 3),
            days_firing: volume.days_firing,
            days_in_a_row: volume.days_in_a_row,
            flaps: volume.flaps,
            score: ScoreRow::new(*score),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RuleRow<'a> {
    #[serde(flatten)]
    summary: RuleSummary<'a>,
    truth: &'static str,
    by_job: Vec<JobVolume<'a>>,
    by_day: Vec<DayVolume>,
    caught: Vec<ResultRow<'a>>,
    masked: Vec<ResultRow<'a>>,
    missed: Vec<ResultRow<'a>>,
    notices: Vec<NoticeRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct JobVolume<'a> {
    #[serde(flatten)]
    job: JobRef<'a>,
    notice_count: usize,
}

#[derive(Serialize, JsonSchema)]
struct DayVolume {
    #[schemars(with = "String", extend("format" = "date"))]
    day: NaiveDate,
    notice_count: usize,
}

impl<'a> RuleRow<'a> {
    pub fn new(view: &View<'a>, basis: &Basis, replayed: &'a Replayed) -> RuleRow<'a> {
        let incidents = |fits: fn(&IncidentResult) -> bool| {
            let results = replayed.results.iter().filter(|(_, result)| fits(result));
            results.map(|(significant, result)| ResultRow::new(view, significant, *result)).collect()
        };
        let (by_job, by_day) = (replayed.volume.by_job.iter(), replayed.volume.by_day.iter());
        RuleRow {
            summary: RuleSummary::new(replayed),
            truth: basis.name(),
            by_job: by_job.map(|(job, sent)| JobVolume { job: JobRef::new(view, *job), notice_count: *sent }).collect(),
            by_day: by_day.map(|(day, sent)| DayVolume { day: *day, notice_count: *sent }).collect(),
            caught: incidents(|result| matches!(result, IncidentResult::Caught { .. })),
            masked: incidents(|result| matches!(result, IncidentResult::Masked { .. })),
            missed: incidents(|result| matches!(result, IncidentResult::Missed | IncidentResult::StillOpen { .. })),
            notices: replayed.notices().into_iter().map(|(job, notice)| NoticeRow::new(view, job, notice)).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct NoticeRow<'a> {
    at: Stamp,
    kind: String,
    run_id: Option<&'a str>,
    value: f64,
    threshold: f64,
    cause_id: Option<&'a str>,
    #[serde(flatten)]
    job: JobRef<'a>,
}

impl<'a> NoticeRow<'a> {
    fn new(view: &View<'a>, job: JobId, Notice { kind, point, threshold, .. }: &Notice<'a>) -> NoticeRow<'a> {
        NoticeRow {
            at: Stamp::new(view, point.at),
            kind: kind.to_string(),
            run_id: point.run.map(|run| &*view.job(job).runs[run].id),
            value: rounded(point.value, 6),
            threshold: rounded(*threshold, 6),
            cause_id: point.cause,
            job: JobRef::new(view, job),
        }
    }
}

/// A significant incident, and what a rule made of it.
#[derive(Serialize, JsonSchema)]
struct ResultRow<'a> {
    id: Option<&'a str>,
    cause_id: Option<&'a str>,
    message: Option<String>,
    label_line: Option<u64>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    from: Stamp,
    to: Option<Stamp>,
    noticed_at: Option<Stamp>,
    alert_open_since: Option<Stamp>,
}

impl<'a> ResultRow<'a> {
    fn new(view: &View<'a>, significant: &ScoredIncident<'a>, result: IncidentResult) -> ResultRow<'a> {
        let (incident, label) = match significant.subject {
            TruthSource::Incident(incident) => (Some(incident), None),
            TruthSource::Label(label) => (None, Some(label)),
        };
        let (noticed, open_since) = match result {
            IncidentResult::Caught { at, .. } => (Some(at), None),
            IncidentResult::Masked { under: since } | IncidentResult::StillOpen { since } => (None, Some(since)),
            IncidentResult::Missed => (None, None),
        };
        let finding = incident.map(|incident| view.audit.finding(incident.lead));
        ResultRow {
            id: incident.map(|incident| &*incident.id),
            cause_id: incident.map(|incident| &*incident.cause.id),
            message: finding.map(|finding| view.say(&finding.message)),
            label_line: label.map(|label| label.line),
            jobs: JobRefs::new(view, &significant.jobs()),
            from: Stamp::new(view, significant.from),
            to: Stamp::of(view, significant.to),
            noticed_at: Stamp::of(view, noticed),
            alert_open_since: Stamp::of(view, open_since),
        }
    }
}

/// An alert that a change of config adds, loses or moves.
#[derive(Serialize, JsonSchema)]
pub struct OpenedRow<'a> {
    rule: &'a str,
    at: Stamp,
    closed_at: Option<Stamp>,
    run_id: Option<&'a str>,
    #[serde(flatten)]
    job: JobRef<'a>,
}

impl<'a> OpenedRow<'a> {
    pub fn new(view: &View<'a>, alert: &Opened<'a>) -> OpenedRow<'a> {
        OpenedRow {
            rule: alert.rule,
            at: Stamp::new(view, alert.at),
            closed_at: Stamp::of(view, alert.closed),
            run_id: alert.run_id,
            job: JobRef::new(view, alert.job),
        }
    }
}
