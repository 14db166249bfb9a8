//! Finds the incidents. One cause is one incident, however many runs and jobs it hits.

use std::collections::{BTreeMap, HashMap};

use super::incident_id::id_of;
use super::model::{Audit, Judged};
use super::problem::{End, FindingId, JobSpan, Problem, ProblemKind};
use super::standing::was_stopped_by_its_owner;
use super::warnings::spans_of_finding;
use crate::checks::{Cause, MISSED_RUN, RunKey, SCHEDULER_OUTAGE};
use crate::history::{JobId, JobState};
use crate::time::Time;

/// A job whose error is new at every run must not take quadratic time.
const CAUSES_REMEMBERED: usize = 20;

/// Oldest first.
pub fn find(audit: &Audit) -> Vec<Problem> {
    let mut candidates: BTreeMap<(&str, &str), Vec<Candidate>> = BTreeMap::new();
    for candidate in of_bad_runs(audit).into_iter().chain(of_missed_slots(audit)) {
        let Some(first) = candidate.spans.first() else { continue };
        let home = &audit.history.profile_of(&audit.history.jobs[first.job]).home;
        candidates.entry((home, &candidate.cause.id)).or_default().push(candidate);
    }
    let joined = candidates.into_values().flat_map(join_overlapping);
    let mut incidents: Vec<Problem> = joined.filter_map(|candidate| finish(audit, candidate)).collect();
    number_twins(&mut incidents);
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
        let recent = spans.len().saturating_sub(CAUSES_REMEMBERED)..spans.len();
        let known = recent.into_iter().find(|known| *spans[*known].0 == finding.cause);
        let (from, mut runs) = match known {
            Some(known) => (spans[known].1.from, std::mem::take(&mut spans[known].1.runs)),
            None => (bad.run.at, Vec::new()),
        };
        runs.push(bad.key);
        let (end, to) = end_after(now, *bad, streak.get(place + 1).copied(), next_good);
        let span = JobSpan {
            job: bad.key.job,
            latest: FindingId::OnRun(bad.key, 0),
            runs,
            from,
            to: to.map(|to| to.max(from)),
            bad_since: first.run.at,
            streak: first.key.run..bad.key.run + 1,
            last_good,
            next_good: next_good.map(|good| good.key),
            end,
            acknowledged: finding.acknowledged,
        };
        match known {
            Some(known) => spans[known].1 = span,
            None => spans.push((&finding.cause, span)),
        }
    }
    spans
}

/// How and when a cause ended, if `bad` was its last run.
fn end_after(
    now: Time,
    bad: Judged,
    next_bad: Option<Judged>,
    next_good: Option<Judged>,
) -> (Option<End>, Option<Time>) {
    if let Some(next) = next_bad {
        return (Some(End::Superseded), Some(next.run.last_seen()));
    }
    if let Some(next) = next_good {
        return (Some(End::Recovered), Some(next.run.last_seen()));
    }
    if was_stopped_by_its_owner(bad.job, now) {
        return (Some(End::Stopped), Some(bad.run.last_seen()));
    }
    // No good run will come to a one-shot. It stays open, and its end lets it age out of the window.
    if bad.job.is_retired() && bad.job.state != JobState::Suspended {
        return (None, Some(bad.run.last_seen()));
    }
    (None, None)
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
    // An open incident quotes a job that still fails.
    let quoted = incident.spans.iter().filter(|span| span.is_open() || !incident.open);
    incident.lead = audit.latest_finding(quoted)?;
    incident.cause = audit.finding(incident.lead).cause.clone();
    Some(incident)
}

/// Two sources can hold the same history, and the home stays out of an id so that it can be moved.
fn number_twins(incidents: &mut [Problem]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for incident in incidents {
        let count = seen.entry(incident.id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            incident.id += &format!("-{count}");
        }
    }
}
