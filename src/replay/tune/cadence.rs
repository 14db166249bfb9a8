//! Groups jobs by how often they run: one failure is a blip of a 5-minute job, and a lost day of a daily one.

use std::collections::BTreeMap;

use crate::audit::Audit;
use crate::config::{Alert, AlertKeys, JobPattern};
use crate::history::{Job, JobId, JobState, Trigger, median};
use crate::replay::ReplayScope;
use crate::time::{MINUTE, Time};

/// The slots or runs by which a job's pace is told.
const SAMPLED: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Cadence {
    /// Every 15 minutes or more often.
    Frequent,
    /// Up to every 90 minutes.
    Hourly,
    Sparse,
}

/// The jobs of one cadence.
pub struct Peers {
    pub cadence: Cadence,
    /// Ascending.
    pub jobs: Vec<JobId>,
    /// The usual seconds between two runs of the slowest.
    pub longest_gap: f64,
}

/// The most frequent first. `jobs` ascend.
pub fn peers(audit: &Audit, jobs: &[JobId]) -> Vec<Peers> {
    let mut by_cadence: BTreeMap<Cadence, Peers> = BTreeMap::new();
    for job in jobs {
        let gap = usual_gap(audit, &audit.history.jobs[*job]).unwrap_or(f64::INFINITY);
        let cadence = if gap <= 15.0 * MINUTE {
            Cadence::Frequent
        } else if gap <= 90.0 * MINUTE {
            Cadence::Hourly
        } else {
            Cadence::Sparse
        };
        let peers = by_cadence.entry(cadence).or_insert(Peers { cadence, jobs: Vec::new(), longest_gap: gap });
        peers.jobs.push(*job);
        peers.longest_gap = peers.longest_gap.max(gap);
    }
    by_cadence.into_values().collect()
}

/// By its schedule, which the rule will meet; else by its latest runs, to the minute.
fn usual_gap(audit: &Audit, job: &Job) -> Option<f64> {
    let typical = |times: Vec<Time>| {
        let mut gaps: Vec<f64> = times.windows(2).map(|pair| pair[1].since(pair[0]).abs()).collect();
        median(&mut gaps).map(|gap| (gap / MINUTE).round().max(1.0) * MINUTE)
    };
    let slots = job.schedule.slots_after(audit.now, audit.history.profile_of(job).zone);
    let runs = job.runs.iter().rev().filter(|run| run.trigger != Trigger::Manual).map(|run| run.at);
    typical(slots.take(SAMPLED).collect()).or_else(|| typical(runs.take(SAMPLED).collect()))
}

/// A setting, named after the cadence and narrowed to those of its jobs that may run again. `None` if none may.
pub fn rule_for(audit: &Audit, peers: &Peers, setting: &Alert) -> Option<Alert> {
    let all = &audit.history.jobs;
    let is_over = |job: &&Job| matches!(job.state, JobState::Completed | JobState::Removed | JobState::Gone);
    let jobs = peers.jobs.iter().map(|job| &all[*job]).filter(|job| !is_over(job));
    let jobs: Vec<JobPattern> = jobs.map(|job| pattern_of(job, all)).collect();
    let name = format!("{}-{}", setting.name, peers.cadence);
    // An empty list of jobs is no rule.
    Alert::try_from(AlertKeys { name: Some(name), jobs: Some(jobs), ..setting.keys.clone() }).ok()
}

/// A rule for the jobs in view alone, so that what `tune --job` prints changes nothing for the others.
///
/// `asked` are the patterns that chose those jobs. The rule gets a name of its own, to stand beside the old one.
pub fn narrowed(scope: &ReplayScope, rule: &Alert, asked: Option<Vec<JobPattern>>) -> Alert {
    let all = &scope.audit.history.jobs;
    let in_view = scope.jobs_of(rule);
    let watched = all.iter().filter(|job| rule.watches(job)).count();
    let is_exact = |patterns: &[JobPattern]| {
        all.iter().filter(|job| patterns.iter().any(|pattern| pattern.matches(job))).count() == in_view.len()
    };
    let jobs = match asked {
        Some(patterns) if rule.keys.jobs.is_none() && is_exact(&patterns) => patterns,
        _ if in_view.len() < watched => in_view.iter().map(|job| pattern_of(&all[*job], all)).collect(),
        _ => return rule.clone(),
    };
    let name = format!("{}-{}", rule.name, jobs.first().map_or("", |first| &first.text));
    let keys = AlertKeys { name: Some(name), jobs: Some(jobs), ..rule.keys.clone() };
    Alert::try_from(keys).unwrap_or_else(|_| rule.clone())
}

/// Its name, unless that would match another job too.
fn pattern_of(job: &Job, all: &[Job]) -> JobPattern {
    let by_name = JobPattern::from(job.name.clone());
    let is_unique = by_name.matches(job) && all.iter().filter(|other| by_name.matches(other)).count() == 1;
    if is_unique { by_name } else { JobPattern::from(job.id.to_string()) }
}
