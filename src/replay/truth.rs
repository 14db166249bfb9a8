//! The significant incidents that rules are scored against: the user's labels, or the audit's longer incidents.

use std::collections::BTreeMap;

use crate::audit::{Audit, Problem};
use crate::config::Metric;
use crate::history::{JobId, Label};
use crate::time::{Span, Time};

#[derive(Debug)]
pub enum Basis {
    Labels(Vec<Label>),
    Derived { tolerance: f64 },
}

#[derive(Clone, Copy)]
pub enum TruthSource<'a> {
    Incident(&'a Problem),
    Label(&'a Label),
}

/// An incident or a label that deserved an alert. Its times are the audit's or the user's.
#[derive(Clone)]
pub struct ScoredIncident<'a> {
    pub subject: TruthSource<'a>,
    pub from: Time,
    pub to: Option<Time>,
    /// One for each job that it hit.
    pub parts: Vec<TroubledTime>,
}

#[derive(Clone, Copy)]
pub struct TroubledTime {
    pub job: JobId,
    pub from: Time,
    /// The end of the next good run, or of the label. `None` while it lasts.
    pub to: Option<Time>,
}

/// What happened to the jobs that one rule watches.
pub struct Truth<'a> {
    /// Oldest first.
    pub incidents: Vec<ScoredIncident<'a>>,
    /// By job: the stretches that incidents cover, in order and apart.
    troubled: Vec<Vec<Span>>,
}

impl Basis {
    pub fn name(&self) -> &'static str {
        match self {
            Basis::Labels(_) => "labels",
            Basis::Derived { .. } => "derived",
        }
    }

    /// `None` where the audit's incidents can say nothing about the metric. `jobs` ascend.
    pub fn truth<'a>(&'a self, audit: &'a Audit, metric: Metric, jobs: &[JobId]) -> Option<Truth<'a>> {
        let watched = |job: &JobId| jobs.binary_search(job).is_ok();
        let incidents: Vec<ScoredIncident> = match self {
            Basis::Labels(labels) => labels.iter().filter_map(|label| labelled(label, watched)).collect(),
            Basis::Derived { .. } if !metric.is_a_verdict() => return None,
            Basis::Derived { tolerance } => {
                audit.incidents.iter().filter_map(|incident| derived(audit, incident, jobs, *tolerance)).collect()
            }
        };
        Some(Truth::new(incidents, audit.history.jobs.len()))
    }
}

fn labelled(label: &Label, watched: impl Fn(&JobId) -> bool) -> Option<ScoredIncident<'_>> {
    let parts =
        label.jobs.iter().copied().filter(watched).map(|job| TroubledTime { job, from: label.from, to: label.to });
    ScoredIncident::new(TruthSource::Label(label), parts.collect())
}

/// An incident in the watched jobs, if it lasted longer than `tolerance` seconds.
fn derived<'a>(audit: &Audit, incident: &'a Problem, watched: &[JobId], tolerance: f64) -> Option<ScoredIncident<'a>> {
    let mut parts: BTreeMap<JobId, TroubledTime> = BTreeMap::new();
    let mut lasted_until = Time::MIN;
    for span in incident.spans.iter().filter(|span| watched.binary_search(&span.job).is_ok()) {
        let job = &audit.history.jobs[span.job];
        let next_good = span.next_good.map(|key| audit.run(key).run);
        let to = match next_good {
            Some(good) => Some(good.last_seen()),
            None if job.was_retired_by(audit.now) => span.to,
            None => None,
        };
        let known_until = audit.history.profile_of(job).seen_until(audit.now);
        lasted_until = lasted_until.max(next_good.map(|good| good.at).or(to).unwrap_or(known_until));
        // A job that was hit twice is in trouble from its first span to the end of its last.
        parts.entry(span.job).or_insert(TroubledTime { job: span.job, from: span.from, to }).to = to;
    }
    let scored = ScoredIncident::new(TruthSource::Incident(incident), parts.into_values().collect())?;
    if lasted_until.since(scored.from) > tolerance { Some(scored) } else { None }
}

impl<'a> ScoredIncident<'a> {
    pub fn new(subject: TruthSource<'a>, parts: Vec<TroubledTime>) -> Option<ScoredIncident<'a>> {
        let from = parts.iter().map(|part| part.from).min()?;
        let to = parts.iter().try_fold(from, |latest, part| Some(latest.max(part.to?)));
        Some(ScoredIncident { subject, from, to, parts })
    }

    pub fn jobs(&self) -> Vec<JobId> {
        self.parts.iter().map(|part| part.job).collect()
    }
}

impl TroubledTime {
    /// Never empty, so that a label of one instant can be hit.
    pub fn span(self) -> Span {
        Span::new(self.from, self.to.unwrap_or(Time::MAX).max(self.from.plus(1e-3)))
    }
}

impl<'a> Truth<'a> {
    pub fn new(mut incidents: Vec<ScoredIncident<'a>>, jobs: usize) -> Truth<'a> {
        incidents.sort_by_key(|incident| incident.from);
        let mut parts: Vec<TroubledTime> =
            incidents.iter().flat_map(|incident| incident.parts.iter().copied()).collect();
        parts.sort_by_key(|part| part.from);
        let mut troubled: Vec<Vec<Span>> = vec![Vec::new(); jobs];
        for part in parts {
            match troubled[part.job].last_mut() {
                Some(last) if part.from <= last.to => last.to = last.to.max(part.span().to),
                _ => troubled[part.job].push(part.span()),
            }
        }
        Truth { incidents, troubled }
    }

    /// Whether a job was in trouble at any time from `from` through `to`.
    pub fn overlaps(&self, job: JobId, from: Time, to: Time) -> bool {
        let spans = &self.troubled[job];
        spans.get(spans.partition_point(|span| span.to <= from)).is_some_and(|span| span.from <= to)
    }

    pub fn touching(&self, window: Span) -> Vec<&ScoredIncident<'a>> {
        self.incidents.iter().filter(|incident| window.overlaps(incident.from, incident.to)).collect()
    }

    pub fn beginning_in(&self, window: Span) -> Vec<&ScoredIncident<'a>> {
        self.incidents.iter().filter(|incident| window.contains(incident.from)).collect()
    }
}
