//! The significant incidents that rules are scored against: the user's labels, or the audit's longer incidents.

use crate::audit::{Audit, Incident};
use crate::config::Metric;
use crate::history::{JobId, Label};
use crate::time::{MINUTE, Span, Time};

/// How long an incident may last before it deserves an alert, unless the config says otherwise.
pub const TOLERANCE: f64 = 90.0 * MINUTE;

#[derive(Debug)]
pub enum Basis {
    Labels(Vec<Label>),
    Derived { tolerance: f64 },
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Incident(&'a Incident),
    Label(&'a Label),
}

#[derive(Clone)]
pub struct Significant<'a> {
    pub subject: Subject<'a>,
    pub from: Time,
    pub to: Option<Time>,
    /// One for each job that it hit.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy)]
pub struct Part {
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
                let good_runs = |job| audit.runs_of(job).filter(|judged| judged.verdict.is_good());
                let good = audit.history.job_ids().map(|job| good_runs(job).map(|good| good.key.run).collect());
                let deriving = Deriving { audit, good_runs: good.collect(), tolerance: *tolerance };
                audit.incidents.iter().filter_map(|incident| deriving.significant(incident, watched)).collect()
            }
        };
        Some(Truth::new(incidents, audit.history.jobs.len()))
    }
}

fn labelled(label: &Label, watched: impl Fn(&JobId) -> bool) -> Option<Significant<'_>> {
    let parts = label.jobs.iter().copied().filter(watched).map(|job| Part { job, from: label.from, to: label.to });
    Significant::new(Subject::Label(label), parts.collect())
}

struct Deriving<'a> {
    audit: &'a Audit,
    /// By job: the indexes of its good runs.
    good_runs: Vec<Vec<usize>>,
    tolerance: f64,
}

impl<'a> Deriving<'a> {
    fn significant(&self, incident: &'a Incident, watched: impl Fn(&JobId) -> bool) -> Option<Significant<'a>> {
        let hit = incident.jobs.iter().copied().filter(watched);
        let (parts, ends): (Vec<Part>, Vec<Time>) = hit.map(|job| self.part(incident, job)).unzip();
        let end = ends.into_iter().max()?;
        Significant::new(Subject::Incident(incident), parts).filter(|found| end.since(found.from) > self.tolerance)
    }

    /// Also says until when it lasted: the start of the next good run or, after missed slots, of any run.
    fn part(&self, incident: &Incident, job: JobId) -> (Part, Time) {
        let (definition, good_runs) = (&self.audit.history.jobs[job], &self.good_runs[job]);
        let (runs, from) = (&definition.runs, incident.start_in(job, self.audit));
        let next = match incident.runs.iter().rfind(|key| key.job == job) {
            Some(last_bad) => good_runs.get(good_runs.partition_point(|good| *good < last_bad.run)).copied(),
            None => incident.to.map(|to| {
                let last_slot = self.audit.timetable.missed(job).filter(|slot| *slot <= to).fold(from, Time::max);
                runs.partition_point(|run| run.at < last_slot)
            }),
        };
        match next.and_then(|next| runs.get(next)) {
            Some(next) => (Part { job, from, to: Some(next.last_seen()) }, next.at),
            None => {
                let to = incident.to.filter(|_| definition.is_retired());
                let known_until = self.audit.history.profile_of(definition).covered_until.unwrap_or(Time::MAX);
                (Part { job, from, to }, to.unwrap_or(known_until).min(self.audit.now))
            }
        }
    }
}

impl<'a> Significant<'a> {
    pub fn new(subject: Subject<'a>, parts: Vec<Part>) -> Option<Significant<'a>> {
        let from = parts.iter().map(|part| part.from).min()?;
        let to = parts.iter().try_fold(from, |latest, part| Some(latest.max(part.to?)));
        Some(Significant { subject, from, to, parts })
    }

    pub fn jobs(&self) -> Vec<JobId> {
        self.parts.iter().map(|part| part.job).collect()
    }
}

impl Part {
    /// Never empty, so that a label of one instant can be hit.
    pub fn span(self) -> Span {
        Span::new(self.from, self.to.unwrap_or(Time::MAX).max(self.from.plus(1e-3)))
    }
}

impl<'a> Truth<'a> {
    pub fn new(mut incidents: Vec<Significant<'a>>, jobs: usize) -> Truth<'a> {
        incidents.sort_by_key(|incident| incident.from);
        let mut parts: Vec<Part> = incidents.iter().flat_map(|incident| incident.parts.iter().copied()).collect();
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
