//! A job's incidents, joined into the periods between its good runs.
//!
//! The runs `ok, timeout, 401, ok` are two incidents and one bad period. Alerts are about periods, since the owner of a
//! job first wants to know whether it works.

use std::collections::BTreeMap;

use super::model::Audit;
use super::problem::{End, FindingId, JobSpan, Problem, ProblemKind};
use crate::checks::RunKey;
use crate::history::JobId;
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct BadPeriod {
    pub from: Time,
    /// In the order in which they became known. Never empty.
    pub events: Vec<BadEvent>,
    /// `None` while it lasts.
    pub end: Option<PeriodEnd>,
    /// Whether its latest event is acknowledged.
    pub acknowledged: bool,
}

/// A bad run, or a slot that had no run.
#[derive(Clone, Copy, Debug)]
pub struct BadEvent {
    pub job: JobId,
    pub began: Time,
    /// The run's end, or the slot.
    pub at: Time,
    pub run: Option<RunKey>,
    /// Its place in `Audit::incidents`.
    pub incident: usize,
    pub finding: FindingId,
}

#[derive(Clone, Copy, Debug)]
pub struct PeriodEnd {
    /// When the good run began.
    pub began: Time,
    pub at: Time,
    /// An outage ends with no run of its own.
    pub run: Option<RunKey>,
    /// The job's owner stopped it, so it has not recovered.
    pub is_a_stop: bool,
}

impl PeriodEnd {
    pub fn recovery_at(at: Time) -> PeriodEnd {
        PeriodEnd { began: at, at, run: None, is_a_stop: false }
    }

    pub fn stop_at(at: Time) -> PeriodEnd {
        PeriodEnd { is_a_stop: true, ..PeriodEnd::recovery_at(at) }
    }
}

impl BadPeriod {
    /// When its latest event became known.
    pub fn last_at(&self) -> Time {
        self.events.last().map_or(self.from, |event| event.at)
    }

    /// Its latest event by a moment, else its first.
    pub fn event_by(&self, moment: Time) -> Option<BadEvent> {
        let known = self.events.partition_point(|event| event.at <= moment);
        self.events.get(known.saturating_sub(1)).copied()
    }
}

/// A span, with its incident's place in `Audit::incidents`.
type PlacedSpan<'a> = (usize, &'a JobSpan);

impl Audit {
    /// By job, oldest first. The slots that an outage cost belong to the scheduler.
    pub fn bad_periods(&self) -> Vec<Vec<BadPeriod>> {
        // The spans of a job that one good run ended make one period. `usize::MAX` stands for no such run.
        let mut groups: BTreeMap<(JobId, usize), Vec<PlacedSpan>> = BTreeMap::new();
        for (place, incident) in self.incidents.iter().enumerate() {
            if incident.kind == ProblemKind::Outage {
                continue;
            }
            for span in &incident.spans {
                let next_good = span.next_good.map_or(usize::MAX, |good| good.run);
                groups.entry((span.job, next_good)).or_default().push((place, span));
            }
        }
        let mut periods = vec![Vec::new(); self.history.jobs.len()];
        for ((job, _), spans) in groups {
            periods[job].extend(self.period_of_job(&spans));
        }
        periods
    }

    /// The outages that held up any of these jobs, oldest first. `jobs` ascend.
    pub fn outage_periods(&self, jobs: &[JobId]) -> Vec<BadPeriod> {
        let mut periods = Vec::new();
        for (place, outage) in self.incidents.iter().enumerate() {
            if outage.kind == ProblemKind::Outage {
                periods.extend(self.period_of_outage(place, outage, jobs));
            }
        }
        periods
    }

    /// The end that a good run brings, once that run is over.
    pub fn end_by(&self, good: RunKey) -> Option<PeriodEnd> {
        let run = self.run(good).run;
        if run.last_seen() > self.now {
            return None;
        }
        Some(PeriodEnd { began: run.at, at: run.last_seen(), run: Some(good), is_a_stop: false })
    }

    /// The slots of a span that had no run. Those under an outage belong to the outage alone.
    pub(super) fn missed_slots_of(&self, kind: ProblemKind, span: &JobSpan) -> Vec<Time> {
        let profile = self.history.jobs[span.job].profile;
        let mut slots = Vec::new();
        for slot in self.timetable.missed(span.job) {
            let is_within = span.from <= slot && span.to.is_none_or(|to| slot <= to);
            if is_within && (kind == ProblemKind::Outage || !self.timetable.absorbs(profile, slot)) {
                slots.push(slot);
            }
        }
        slots
    }

    fn period_of_job(&self, spans: &[PlacedSpan]) -> Option<BadPeriod> {
        let events = self.events_of(spans);
        let latest = *events.last()?;
        let (_, first_span) = spans.iter().min_by_key(|(_, span)| span.bad_since)?;
        let job = &self.history.jobs[latest.job];
        // A one-shot that is old news to the audit may not have been told by `alert` yet.
        let was_stopped = !job.is_old_news_by(self.now)
            && spans.iter().any(|(_, span)| span.end == Some(End::Stopped))
            && !spans.iter().any(|(_, span)| span.is_open());
        let end = match first_span.next_good {
            Some(good) => self.end_by(good),
            None if was_stopped => {
                let stopped_at = job.stopped_at.unwrap_or(latest.at);
                Some(PeriodEnd::stop_at(stopped_at.min(self.now).max(latest.at)))
            }
            None => None,
        };
        let acknowledged = spans.iter().any(|(place, span)| *place == latest.incident && span.acknowledged);
        Some(BadPeriod { from: first_span.bad_since, events, end, acknowledged })
    }

    fn period_of_outage(&self, place: usize, outage: &Problem, jobs: &[JobId]) -> Option<BadPeriod> {
        let spans = outage.spans.iter().filter(|span| jobs.binary_search(&span.job).is_ok());
        let spans: Vec<PlacedSpan> = spans.map(|span| (place, span)).collect();
        let mut events = self.events_of(&spans);
        // Runs that caught up have left no missed slot.
        if events.is_empty() {
            let (_, span) = spans.first()?;
            events.push(slot_event(place, span, span.from));
        }
        let end = outage.to.filter(|to| *to <= self.now).map(PeriodEnd::recovery_at);
        Some(BadPeriod { from: outage.from, events, end, acknowledged: outage.acknowledged })
    }

    fn events_of(&self, spans: &[PlacedSpan]) -> Vec<BadEvent> {
        let mut events = Vec::new();
        for (incident, span) in spans.iter().copied() {
            let kind = self.incidents[incident].kind;
            if kind != ProblemKind::BadRuns {
                events
                    .extend(self.missed_slots_of(kind, span).into_iter().map(|slot| slot_event(incident, span, slot)));
                continue;
            }
            for key in span.runs.iter().copied() {
                let run = self.run(key).run;
                let finding = FindingId::decisive(key);
                events.push(BadEvent {
                    job: key.job,
                    began: run.at,
                    at: run.last_seen(),
                    run: Some(key),
                    incident,
                    finding,
                });
            }
        }
        events.retain(|event| event.at <= self.now);
        events.sort_by_key(|event| event.at);
        events
    }
}

fn slot_event(incident: usize, span: &JobSpan, slot: Time) -> BadEvent {
    BadEvent { job: span.job, began: slot, at: slot, run: None, incident, finding: span.latest }
}
