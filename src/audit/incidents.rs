//! Finds the incidents. One cause is one incident, however many runs and jobs it hits.

use std::collections::{BTreeMap, HashMap};

use super::history_spans::spans_of_finding;
use super::incident_id::id_of;
use super::model::{Audit, Judged};
use super::problem::{End, FindingId, JobSpan, Problem, ProblemKind};
use crate::checks::{Cause, MISSED_RUN, RunKey, SCHEDULER_OUTAGE};
use crate::history::JobId;
use crate::time::Time;

/// A run's cause is compared with only so many of the latest causes in its streak. A job whose error is new at every
/// run would otherwise take quadratic time.
const CAUSES_REMEMBERED: usize = 20;

/// Oldest first.
pub fn find(audit: &Audit) -> Vec<Problem> {
    // By source and cause: no incident spans two sources.
    let mut candidates: BTreeMap<(&str, &str), Vec<Candidate>> = BTreeMap::new();
    for candidate in of_bad_runs(audit).into_iter().chain(of_missed_slots(audit)) {
        let Some(first) = candidate.spans.first() else { continue };
        let home = &audit.history.profile_of(&audit.history.jobs[first.job]).home;
        candidates.entry((home, &candidate.cause.id)).or_default().push(candidate);
    }
    let joined = candidates.into_values().flat_map(join_overlapping);
    let mut incidents: Vec<Problem> = joined.filter_map(|candidate| finish(audit, candidate)).collect();
    suffix_duplicate_ids(&mut incidents);
    incidents.sort_unstable_by(|a, b| (a.from, &a.id).cmp(&(b.from, &b.id)));
    incidents
}

/// An incident, unless it turns out to overlap another of the same cause.
struct Candidate<'a> {
    kind: ProblemKind,
    cause: &'a Cause,
    from: Time,
    /// `Time::MAX` while it goes on.
    to: Time,
    spans: Vec<JobSpan>,
}

fn of_bad_runs(audit: &Audit) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    for job in audit.history.job_ids() {
        for (cause, span) in spans_of_bad_runs(audit, job) {
            let to = span.to.unwrap_or(Time::MAX);
            candidates.push(Candidate { kind: ProblemKind::BadRuns, cause, from: span.from, to, spans: vec![span] });
        }
    }
    candidates
}

fn of_missed_slots(audit: &Audit) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    for (place, finding) in audit.findings.iter().enumerate() {
        let kind = if *finding.check == MISSED_RUN {
            ProblemKind::MissedSlots
        } else if *finding.check == SCHEDULER_OUTAGE {
            ProblemKind::Outage
        } else {
            continue;
        };
        let to = finding.to.unwrap_or(Time::MAX);
        let spans = spans_of_finding(audit, place);
        candidates.push(Candidate { kind, cause: &finding.cause, from: finding.from, to, spans });
    }
    candidates
}

/// One job's bad runs. Between two good runs, each cause has one span.
fn spans_of_bad_runs(audit: &Audit, job: JobId) -> Vec<(&Cause, JobSpan)> {
    let mut spans = Vec::new();
    let mut streak: Vec<Judged> = Vec::new();
    let mut last_good = None;
    for judged in audit.runs_of(job) {
        if judged.judgement.is_a_recovery() {
            spans.extend(spans_of_streak(audit.now, &streak, last_good, Some(judged)));
            streak.clear();
            last_good = Some(judged.key);
        } else if judged.judgement.cause().is_some() {
            streak.push(judged);
        }
    }
    spans.extend(spans_of_streak(audit.now, &streak, last_good, None));
    spans
}

/// Splits bad runs in a row by their cause.
fn spans_of_streak<'a>(
    now: Time,
    streak: &[Judged<'a>],
    last_good: Option<RunKey>,
    next_good: Option<Judged>,
) -> Vec<(&'a Cause, JobSpan)> {
    let mut spans: Vec<(&Cause, JobSpan)> = Vec::new();
    let Some(first) = streak.first() else { return spans };
    for (place, bad) in streak.iter().enumerate() {
        let Some(finding) = bad.judgement.decisive() else { continue };
        let mut recent = spans.len().saturating_sub(CAUSES_REMEMBERED)..spans.len();
        let of_its_cause = recent.find(|earlier| *spans[*earlier].0 == finding.cause).unwrap_or(spans.len());
        if of_its_cause == spans.len() {
            spans.push((&finding.cause, empty_span(*bad, *first, last_good, next_good)));
        }
        let (_, span) = &mut spans[of_its_cause];
        span.runs.push(bad.key);
        span.latest = FindingId::decisive(bad.key);
        span.streak.end = bad.key.run + 1;
        span.acknowledged = finding.acknowledged;
        end_span(span, *bad, streak.get(place + 1).copied(), next_good, now);
    }
    spans
}

/// The span of a cause that begins with the run `bad`, before any run is added.
fn empty_span(bad: Judged, first_of_streak: Judged, last_good: Option<RunKey>, next_good: Option<Judged>) -> JobSpan {
    JobSpan {
        job: bad.key.job,
        latest: FindingId::decisive(bad.key),
        runs: Vec::new(),
        from: bad.run.at,
        to: None,
        bad_since: first_of_streak.run.at,
        streak: first_of_streak.key.run..bad.key.run,
        last_good,
        next_good: next_good.map(|good| good.key),
        end: None,
        acknowledged: false,
    }
}

/// Sets how and when a span ended, as if `bad` were its last run.
fn end_span(span: &mut JobSpan, bad: Judged, next_bad: Option<Judged>, next_good: Option<Judged>, now: Time) {
    span.end = None;
    span.to = None;
    if let Some(next) = next_bad.or(next_good) {
        span.end = Some(if next_bad.is_some() { End::Superseded } else { End::Recovered });
        span.to = Some(next.run.last_seen().max(span.from));
    } else if bad.job.needs_nobody_by(now) {
        span.end = Some(End::Stopped);
        span.to = Some(bad.run.last_seen());
    } else if bad.job.has_ended_by(now) {
        // No good run will come to a one-shot. It stays open for some days, and has a last moment.
        span.to = Some(bad.run.last_seen());
    }
}

/// Joins the candidates of one cause and one home where they overlap in time.
fn join_overlapping(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by_key(|candidate| candidate.from);
    let mut joined: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        match joined.last_mut() {
            Some(last) if candidate.from < last.to => {
                last.to = last.to.max(candidate.to);
                last.spans.extend(candidate.spans);
            }
            _ => joined.push(candidate),
        }
    }
    joined
}

fn finish(audit: &Audit, candidate: Candidate) -> Option<Problem> {
    let first_job = candidate.spans.first()?.job;
    let mut incident = Problem::of_spans(candidate.kind, candidate.cause.clone(), candidate.spans)?;
    incident.id = id_of(audit, &incident.cause, first_job, incident.from);
    incident.runs.sort_by_key(|key| audit.run(*key).run.at);
    incident.lead = if incident.open {
        // It quotes a job that still fails.
        audit.latest_finding(incident.spans.iter().filter(|span| span.is_open()))?
    } else {
        audit.latest_finding(incident.spans.iter())?
    };
    incident.cause = audit.finding(incident.lead).cause.clone();
    Some(incident)
}

/// Appends `-2`, `-3` and so on. An id leaves out its source, so that a home can be moved, and two sources can hold the
/// same history.
fn suffix_duplicate_ids(incidents: &mut [Problem]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for incident in incidents {
        let count = seen.entry(incident.id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            incident.id += &format!("-{count}");
        }
    }
}
