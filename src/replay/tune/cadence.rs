//! Groups jobs by how often they run: one failure is a blip of a 5-minute job, and a lost day of a daily one.

use std::collections::BTreeMap;

use crate::audit::Audit;
use crate::config::{Alert, AlertKeys, JobPattern};
use crate::history::{Job, JobId, JobState, Trigger, median};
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
    let pattern = |job: &Job| {
        let by_name = JobPattern::from(job.name.clone());
        let is_unique = by_name.matches(job) && all.iter().filter(|other| by_name.matches(other)).count() == 1;
        if is_unique { by_name } else { JobPattern::from(job.id.to_string()) }
    };
    let jobs: Vec<JobPattern> =
        peers.jobs.iter().map(|job| &all[*job]).filter(|job| !is_over(job)).map(pattern).collect();
    let name = format!("{}-{}", setting.name, peers.cadence);
    // An empty list of jobs is no rule.
    Alert::try_from(AlertKeys { name: Some(name), jobs: Some(jobs), ..setting.keys.clone() }).ok()
}
