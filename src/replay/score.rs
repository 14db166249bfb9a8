//! How well a rule's notices match the significant incidents.

use super::truth::{ScoredIncident, TroubledTime, Truth, TruthSource};
use crate::audit::ProblemKind;
use crate::audit::alert_rule::machine::{Notice, NoticeKind, Sent};
use crate::config::GroupBy;
use crate::history::{JobId, median};
use crate::time::{Span, Time};

/// What became of one significant incident.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IncidentResult {
    /// When its first notice went out, and the seconds from its end to that alert's `recover`.
    Caught {
        at: Time,
        reset: Option<f64>,
    },
    /// It began under an alert for something else, which had opened at this time.
    Masked {
        under: Time,
    },
    /// It began under an alert that its own cause had opened at this time, and no reminder came.
    StillOpen {
        since: Time,
    },
    Missed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub alerts: usize,
    /// Alerts that overlap a significant incident.
    pub true_alerts: usize,
    pub incidents: usize,
    pub caught: usize,
    pub masked: usize,
    /// Medians, in seconds.
    pub detection_time: Option<f64>,
    pub reset_time: Option<f64>,
}

impl Score {
    pub fn precision(&self) -> Option<f64> {
        share(self.true_alerts, self.alerts)
    }

    pub fn recall(&self) -> Option<f64> {
        share(self.caught, self.incidents)
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    if whole == 0 { None } else { Some(part as f64 / whole as f64) }
}

/// A stretch of history to be scored. Nothing that was sent after it counts.
pub struct ScoredPeriod<'t, 'a> {
    pub truth: &'t Truth<'a>,
    pub period: Span,
    pub incidents: Vec<&'t ScoredIncident<'a>>,
}

impl ScoredPeriod<'_, '_> {
    /// The score, and each incident's result. `sent` ascends by job, and each job may have a rule of its own.
    pub fn score(&self, sent: &[Sent], group_by: &dyn Fn(JobId) -> GroupBy) -> (Score, Vec<IncidentResult>) {
        let mut score = Score { incidents: self.incidents.len(), ..Score::default() };
        for Sent { job, episodes, .. } in sent {
            for episode in episodes.iter().filter(|episode| self.period.contains(episode.opened.at)) {
                let until = episode.closed.unwrap_or(Time::MAX).min(self.period.to).minus(1e-3);
                score.alerts += 1;
                score.true_alerts +=
                    usize::from(self.truth.overlaps(*job, episode.opened.began, until.max(episode.opened.at)));
            }
        }
        let results: Vec<IncidentResult> =
            self.incidents.iter().map(|incident| self.result(incident, sent, group_by)).collect();
        let mut detections = Vec::new();
        let mut resets = Vec::new();
        for (incident, result) in self.incidents.iter().zip(&results) {
            if let IncidentResult::Caught { at, reset } = result {
                detections.push(at.since(incident.from));
                resets.extend(reset);
            }
            score.masked += usize::from(matches!(result, IncidentResult::Masked { .. }));
        }
        score.caught = detections.len();
        score.detection_time = median(&mut detections);
        score.reset_time = median(&mut resets);
        (score, results)
    }

    /// One notice in any of its jobs is enough.
    fn result(&self, incident: &ScoredIncident, sent: &[Sent], group_by: &dyn Fn(JobId) -> GroupBy) -> IncidentResult {
        let mut results = Vec::new();
        for part in incident.parts.iter().copied() {
            let Ok(place) = sent.binary_search_by_key(&part.job, |sent| sent.job) else { continue };
            let caught = self.caught(incident.subject, part, &sent[place]);
            results.push(caught.unwrap_or_else(|| miss(incident.subject, part, &sent[place], group_by(part.job))));
        }
        results.into_iter().min_by_key(rank).unwrap_or(IncidentResult::Missed)
    }

    fn caught(&self, subject: TruthSource, part: TroubledTime, sent: &Sent) -> Option<IncidentResult> {
        let later = sent.notices.iter().skip(sent.notices.partition_point(|notice| notice.point.at < part.from));
        let mut during =
            later.take_while(|notice| notice.point.began < part.span().to && notice.point.at < self.period.to);
        let notice = during.find(|notice| is_its_own(notice, subject, sent))?;
        let closed = sent.episodes[notice.episode].closed.filter(|closed| *closed < self.period.to);
        let reset = closed.zip(part.to).map(|(closed, end)| closed.since(end).max(0.0));
        Some(IncidentResult::Caught { at: notice.point.at, reset })
    }
}

/// The better result comes first.
fn rank(result: &IncidentResult) -> (u8, Time) {
    match *result {
        IncidentResult::Caught { at, .. } => (0, at),
        IncidentResult::Masked { under } => (1, under),
        IncidentResult::StillOpen { since } => (2, since),
        IncidentResult::Missed => (3, Time::MIN),
    }
}

/// An incident's own notice is an `open` that it prompted, or a reminder of an alert for its own cause.
fn is_its_own(notice: &Notice, subject: TruthSource, sent: &Sent) -> bool {
    match (notice.kind, subject) {
        (NoticeKind::Open, TruthSource::Label(_)) => true,
        (NoticeKind::Open, _) => subject.has_cause(notice.point.cause),
        (NoticeKind::Repeat, _) => {
            subject.has_cause(notice.point.cause) && subject.has_cause(sent.episodes[notice.episode].opened.cause)
        }
        (NoticeKind::Recover, _) => false,
    }
}

fn miss(subject: TruthSource, part: TroubledTime, sent: &Sent, group_by: GroupBy) -> IncidentResult {
    let earlier = sent.episodes.iter().take(sent.episodes.partition_point(|episode| episode.opened.at <= part.from));
    // A job's alerts close together, so those that are open are the latest.
    let mut open = earlier.rev().take_while(|episode| episode.closed.is_none_or(|closed| closed > part.from));
    let would_have_its_own = group_by == GroupBy::Cause && matches!(subject, TruthSource::Incident(_));
    match (open.clone().find(|episode| subject.has_cause(episode.opened.cause)), open.next()) {
        (Some(own), _) => IncidentResult::StillOpen { since: own.opened.at },
        (None, Some(other)) if !would_have_its_own => IncidentResult::Masked { under: other.opened.at },
        _ => IncidentResult::Missed,
    }
}

impl TruthSource<'_> {
    /// A missed slot has no run to name a cause, and a label names none.
    fn has_cause(self, cause: Option<&str>) -> bool {
        match self {
            TruthSource::Incident(incident) if incident.kind != ProblemKind::BadRuns => cause.is_none(),
            TruthSource::Incident(incident) => cause == Some(&incident.cause.id),
            TruthSource::Label(_) => false,
        }
    }
}
