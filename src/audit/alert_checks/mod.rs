//! The checks on alerts: those that the scheduler really sent, and the config's own rules.
//!
//! They run after the other checks, because they need the incidents. A *noise* is one job's notices for one cause,
//! repeated until nobody would read them: the same "disk full" in the chat on seven days in a row.

mod alert_open;
mod masked_incident;
mod noise;
mod noisy_alert;
mod sent_notices;

use rayon::prelude::*;

pub use alert_open::breach_in_words;
pub use masked_incident::CHECK as MASKED_INCIDENT;
pub use noisy_alert::CHECK as NOISY_ALERT;

use super::model::Audit;
use crate::checks::Finding;
use crate::config::Alert;
use crate::history::JobId;

pub fn findings(audit: &Audit, rules: &[Alert]) -> Vec<Finding> {
    let jobs: Vec<JobId> = audit.history.job_ids().collect();
    let mut findings: Vec<Finding> = jobs.par_iter().flat_map_iter(|job| of_sent_notices(audit, *job)).collect();
    findings.par_extend(jobs.par_iter().flat_map_iter(|job| alert_open::findings(audit, rules, *job)));
    findings
}

fn of_sent_notices(audit: &Audit, job: JobId) -> Vec<Finding> {
    let mut findings = Vec::new();
    for noise in noise::noises(audit, job) {
        findings.extend(noisy_alert::finding(audit, &noise));
        findings.extend(masked_incident::findings(audit, &noise));
    }
    findings
}
