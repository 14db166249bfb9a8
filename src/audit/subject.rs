//! What `why` is asked about.

use super::model::Audit;
use super::problem::{Problem, ProblemKind};
use crate::checks::RunKey;
use crate::history::JobId;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Job(JobId),
    Run(RunKey),
    /// An index into the audit's incidents.
    Incident(usize),
}

/// How many of a job's past incidents a report lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PastIncidents {
    /// The last `PastIncidents::LATEST`, each as this job had it.
    Latest,
    /// All, each with every job that it hit.
    All,
}

impl PastIncidents {
    pub const LATEST: usize = 8;
}

impl Subject {
    pub fn jobs(self, audit: &Audit) -> Vec<JobId> {
        match self {
            Subject::Job(job) | Subject::Run(RunKey { job, .. }) => vec![job],
            Subject::Incident(index) => audit.incidents[index].jobs.clone(),
        }
    }

    /// From when on the other jobs' runs must be known. They tell who shares an incident, and a miss from an outage.
    pub fn needs_other_jobs_from(self, audit: &Audit, past: PastIncidents) -> Time {
        let problems = match self {
            Subject::Incident(index) => vec![&audit.incidents[index]],
            Subject::Run(key) => audit.incidents.iter().filter(|incident| incident.runs.contains(&key)).collect(),
            Subject::Job(job) => problems_told_in_full(audit, job, past),
        };
        problems.iter().map(|problem| problem.from).min().unwrap_or(Time::MAX)
    }
}

fn problems_told_in_full(audit: &Audit, job: JobId, past: PastIncidents) -> Vec<&Problem> {
    let incidents = audit.incidents.iter().filter(|incident| incident.jobs.contains(&job));
    if past == PastIncidents::All {
        return incidents.collect();
    }
    let last_finished = audit.runs_of(job).rfind(|judged| judged.verdict.is_good() || judged.verdict.is_bad());
    let mut problems = Vec::new();
    for incident in incidents.rev().take(PastIncidents::LATEST) {
        let holds_the_last_run = last_finished.is_some_and(|last| incident.runs.contains(&last.key));
        if incident.kind != ProblemKind::BadRuns || incident.is_open_in(job) || holds_the_last_run {
            problems.push(incident);
        }
    }
    problems
}
