//! The significant incidents that rules are scored against: the user's labels, or the audit's longer incidents.

use std::collections::BTreeMap;

use crate::audit::{Audit, JobSpan, Problem, ProblemKind};
use crate::config::Metric;
use crate::history::{JobId, Label, Run};
use crate::time::{MINUTE, Span, Time};

/// How long an incident may last before it deserves an alert, unless the config says otherwise.
pub const TOLERANCE: f64 = 90.0 * MINUTE;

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

#[derive(Clone)]
pub struct Significant<'a> {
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
    pub incidents: Vec<Significant<'a>>,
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
        let incidents: Vec<Significant> = match self {
            Basis::Labels(labels) => labels.iter().filter_map(|label| labelled(label, watched)).collect(),
            Basis::Derived { .. } if !metric.is_a_verdict() => return None,
            Basis::Derived { tolerance } => {
                audit.incidents.iter().filter_map(|incident| derived(audit, incident, jobs, *tolerance)).collect()
            }
        };
        Some(Truth::new(incidents, audit.history.jobs.len()))
    }
}

fn labelled(label: &Label, watched: impl Fn(&JobId) -> bool) -> Option<Significant<'_>> {
    let parts =
        label.jobs.iter().copied().filter(watched).map(|job| TroubledTime { job, from: label.from, to: label.to });
    Significant::new(TruthSource::Label(label), parts.collect())
}

/// An incident in the watched jobs, if it lasted longer than `tolerance` seconds.
fn derived<'a>(audit: &Audit, incident: &'a Problem, watched: &[JobId], tolerance: f64) -> Option<Significant<'a>> {
    let mut last_spans: BTreeMap<JobId, (Time, &JobSpan)> = BTreeMap::new();
    for span in incident.spans.iter().filter(|span| watched.binary_search(&span.job).is_ok()) {
        last_spans.entry(span.job).or_insert((span.from, span)).1 = span;
    }
    let mut parts = Vec::new();
    let mut lasted_until = Time::MIN;
    for (from, span) in last_spans.into_values() {
        let job = &audit.history.jobs[span.job];
        let mut to = None;
        if let Some(next) = run_after(audit, incident, span) {
            to = Some(next.last_seen());
            lasted_until = lasted_until.max(next.at);
        } else {
            if job.is_retired() {
                to = incident.to;
            }
            let known_until = audit.history.profile_of(job).seen_until(audit.now);
            lasted_until = lasted_until.max(to.unwrap_or(known_until).min(audit.now));
        }
        parts.push(TroubledTime { job: span.job, from, to });
    }
    Significant::new(TruthSource::Incident(incident), parts).filter(|found| lasted_until.since(found.from) > tolerance)
}

/// The run at which an alert could recover: the next good one or, after missed slots, any.
fn run_after<'a>(audit: &'a Audit, incident: &Problem, span: &JobSpan) -> Option<&'a Run> {
    if incident.kind == ProblemKind::BadRuns {
        return Some(audit.run(span.next_good?).run);
    }
    let to = incident.to?;
    let last_slot = audit.timetable.missed(span.job).filter(|slot| *slot <= to).fold(incident.from, Time::max);
    let runs = &audit.history.jobs[span.job].runs;
    runs.get(runs.partition_point(|run| run.at < last_slot))
}

impl<'a> Significant<'a> {
    pub fn new(subject: TruthSource<'a>, parts: Vec<TroubledTime>) -> Option<Significant<'a>> {
        let from = parts.iter().map(|part| part.from).min()?;
        let to = parts.iter().try_fold(from, |latest, part| Some(latest.max(part.to?)));
        Some(Significant { subject, from, to, parts })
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
    pub fn new(mut incidents: Vec<Significant<'a>>, jobs: usize) -> Truth<'a> {
        incidents.sort_by_key(|incident| incident.from);
        let mut parts: Vec<TroubledTime> =
            incidents.iter().flat_map(|incident| incident.parts.iter().copied()).collect();
        parts.sort_by_key(|part| part.from);
        let mut troubled: Vec<Vec<Span>> = vec![Vec::new(); jobs];
        for part in parts {
            match troubled[part.job].last_mut().filter(|last| part.from <= last.to) {
                Some(last) => last.to = last.to.max(part.span().to),
                None => troubled[part.job].push(part.span()),
            }
        }
        Truth { incidents, troubled }
    }

    /// Whether a job was in trouble at any time from `from` through `to`.
    pub fn overlaps(&self, job: JobId, from: Time, to: Time) -> bool {
        let spans = &self.troubled[job];
        spans.get(spans.partition_point(|span| span.to <= from)).is_some_and(|span| span.from <= to)
    }

    pub fn touching(&self, window: Span) -> Vec<&Significant<'a>> {
        self.incidents.iter().filter(|incident| window.overlaps(incident.from, incident.to)).collect()
    }

    pub fn beginning_in(&self, window: Span) -> Vec<&Significant<'a>> {
        self.incidents.iter().filter(|incident| window.contains(incident.from)).collect()
    }
}
