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

/// The keys of an alert rule, as the config spells them, with the defaults filled in.
#[derive(Serialize, JsonSchema)]
pub struct RuleKeys<'a> {
    /// The rule's name.
    name: &'a str,
    /// The jobs that it watches. Null for all.
    #[schemars(with = "Option<Vec<String>>")]
    jobs: Value,
    /// The number that it watches.
    metric: String,
    /// The regular expression that finds a `value`.
    #[schemars(with = "Option<String>")]
    extract: Value,
    /// A value over this is a breach.
    above: Option<String>,
    /// A value under this is a breach.
    below: Option<String>,
    /// How far from the median a breach must lie.
    floor: Option<String>,
    /// What rates and medians look back over.
    window: String,
    /// How many breaches in a row open an alert.
    r#for: Option<u32>,
    /// How many clean runs in a row close it.
    recover: u32,
    /// How often it reminds.
    repeat: String,
    /// `job` or `cause`.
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

/// How well a rule did. A figure that cannot be worked out is null.
#[derive(Serialize, JsonSchema)]
pub struct ScoreRow {
    /// The share of its alerts that overlap a significant incident.
    pub precision: Option<f64>,
    /// The share of significant incidents that got a notice of their own.
    pub recall: Option<f64>,
    /// How many alerts overlap a significant incident.
    pub true_alert_count: Option<usize>,
    /// How many significant incidents there were.
    pub incident_count: Option<usize>,
    /// How many of them got a notice.
    pub caught_count: Option<usize>,
    /// How many began while an alert was open for another cause.
    pub masked_count: Option<usize>,
    /// The median time from an incident's start to its notice.
    pub detection_time: Option<f64>,
    /// The median time from an incident's end to the `recover` notice.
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

/// A rule with its figures.
#[derive(Serialize, JsonSchema)]
pub struct RuleSummary<'a> {
    #[serde(flatten)]
    keys: RuleKeys<'a>,
    /// How many times the rule was checked.
    evaluated: usize,
    /// How many notices it sent.
    notice_count: usize,
    /// How many of them opened an alert.
    open_count: usize,
    /// How many were reminders.
    repeat_count: usize,
    /// How many closed an alert.
    recover_count: usize,
    /// The mean number of notices a day.
    notices_per_day: f64,
    /// How many days had an `open` or a `repeat`.
    days_firing: usize,
    /// The most such days in a row.
    days_in_a_row: usize,
    /// How many alerts opened again soon after a recovery.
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

/// A rule that was replayed.
#[derive(Serialize, JsonSchema)]
pub struct RuleRow<'a> {
    #[serde(flatten)]
    summary: RuleSummary<'a>,
    /// What it was scored against: your `labels`, or incidents `derived` from the verdicts.
    truth: &'static str,
    /// Its notices by job, the loudest first.
    by_job: Vec<JobVolume<'a>>,
    /// Its notices by day.
    by_day: Vec<DayVolume>,
    /// The significant incidents that got a notice.
    caught: Vec<ResultRow<'a>>,
    /// Those that began while an alert was open for another cause.
    masked: Vec<ResultRow<'a>>,
    /// The others.
    missed: Vec<ResultRow<'a>>,
    /// Every notice that it would have sent.
    notices: Vec<NoticeRow<'a>>,
}

/// A rule's notices for one job.
#[derive(Serialize, JsonSchema)]
struct JobVolume<'a> {
    #[serde(flatten)]
    job: JobRef<'a>,
    /// How many there were.
    notice_count: usize,
}

/// A rule's notices on one day.
#[derive(Serialize, JsonSchema)]
struct DayVolume {
    /// The date.
    #[schemars(with = "String", extend("format" = "date"))]
    day: NaiveDate,
    /// How many there were.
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

/// A notice that a rule would have sent.
#[derive(Serialize, JsonSchema)]
struct NoticeRow<'a> {
    /// When it would have been sent.
    at: Stamp,
    /// `open`, `repeat` or `recover`.
    kind: String,
    /// The run that set it off.
    run_id: Option<&'a str>,
    /// The value of the metric.
    value: f64,
    /// The limit that the value was held to.
    threshold: f64,
    /// The id of its cause.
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
    /// The incident's id. Null for one from `--labels`.
    id: Option<&'a str>,
    /// The id of its cause.
    cause_id: Option<&'a str>,
    /// What went wrong.
    message: Option<String>,
    /// Its line in the file of `--labels`.
    label_line: Option<u64>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    /// When it began.
    from: Stamp,
    /// When it ended. Null while it lasts.
    to: Option<Stamp>,
    /// When the rule told of it.
    noticed_at: Option<Stamp>,
    /// When the alert that hid it was opened.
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
    /// The rule's name.
    rule: &'a str,
    /// When the alert opened.
    at: Stamp,
    /// When it closed.
    closed_at: Option<Stamp>,
    /// The run that opened it.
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
