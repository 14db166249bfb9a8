//! How well a rule's notices match the significant incidents.

use super::truth::{Significant, TroubledTime, Truth, TruthSource};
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
        (self.alerts > 0).then(|| self.true_alerts as f64 / self.alerts as f64)
    }

    pub fn recall(&self) -> Option<f64> {
        (self.incidents > 0).then(|| self.caught as f64 / self.incidents as f64)
    }
}

/// A stretch of history to be scored. Nothing that was sent after it counts.
pub struct ScoredPeriod<'t, 'a> {
    pub truth: &'t Truth<'a>,
    pub period: Span,
    pub incidents: Vec<&'t Significant<'a>>,
}

impl ScoredPeriod<'_, '_> {
    /// The score, and each incident's fate. `sent` ascends by job, and each job may have a rule of its own.
    pub fn mark(&self, sent: &[Sent], group_by: &dyn Fn(JobId) -> GroupBy) -> (Score, Vec<IncidentResult>) {
        let mut score = Score { incidents: self.incidents.len(), ..Score::default() };
        for Sent { job, episodes, .. } in sent {
            for episode in episodes.iter().filter(|episode| self.period.contains(episode.opened.at)) {
                let until = episode.closed.unwrap_or(Time::MAX).min(self.period.to).minus(1e-3);
                score.alerts += 1;
                score.true_alerts +=
                    usize::from(self.truth.overlaps(*job, episode.opened.began, until.max(episode.opened.at)));
            }
        }
        let fates: Vec<IncidentResult> =
            self.incidents.iter().map(|incident| self.fate(incident, sent, group_by)).collect();
        let (mut detections, mut resets) = (Vec::new(), Vec::new());
        for (incident, fate) in self.incidents.iter().zip(&fates) {
            if let IncidentResult::Caught { at, reset } = fate {
                detections.push(at.since(incident.from));
                resets.extend(reset);
            }
            score.masked += usize::from(matches!(fate, IncidentResult::Masked { .. }));
        }
        let (detection_time, reset_time) = (median(&mut detections), median(&mut resets));
        (Score { caught: detections.len(), detection_time, reset_time, ..score }, fates)
    }

    /// One notice in any of its jobs is enough.
    fn fate(&self, incident: &Significant, sent: &[Sent], group_by: &dyn Fn(JobId) -> GroupBy) -> IncidentResult {
        let in_job = |part: &TroubledTime| {
            let sent = &sent[sent.binary_search_by_key(&part.job, |sent| sent.job).ok()?];
            Some(
                self.caught(incident.subject, *part, sent)
                    .unwrap_or_else(|| miss(incident.subject, *part, sent, group_by(part.job))),
            )
        };
        let rank = |fate: &IncidentResult| match *fate {
            IncidentResult::Caught { at, .. } => (0, at),
            IncidentResult::Masked { under } => (1, under),
            IncidentResult::StillOpen { since } => (2, since),
            IncidentResult::Missed => (3, Time::MIN),
        };
        incident.parts.iter().filter_map(in_job).min_by_key(rank).unwrap_or(IncidentResult::Missed)
    }

    /// A notice of its own is an `open` that it prompted, or a reminder of an alert for its own cause.
    fn caught(&self, subject: TruthSource, part: TroubledTime, sent: &Sent) -> Option<IncidentResult> {
        let is_its_own = |notice: &&Notice| match (notice.kind, subject) {
            (NoticeKind::Open, TruthSource::Label(_)) => true,
            (NoticeKind::Open, _) => subject.has_cause(notice.point.cause),
            (NoticeKind::Repeat, _) => {
                subject.has_cause(notice.point.cause) && subject.has_cause(sent.episodes[notice.episode].opened.cause)
            }
            (NoticeKind::Recover, _) => false,
        };
        let later = sent.notices.iter().skip(sent.notices.partition_point(|notice| notice.point.at < part.from));
        let mut during =
            later.take_while(|notice| notice.point.began < part.span().to && notice.point.at < self.period.to);
        let notice = during.find(is_its_own)?;
        let closed = sent.episodes[notice.episode].closed.filter(|closed| *closed < self.period.to);
        let reset = closed.zip(part.to).map(|(closed, end)| closed.since(end).max(0.0));
        Some(IncidentResult::Caught { at: notice.point.at, reset })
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
