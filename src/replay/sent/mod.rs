//! The checks on the alerts that were really sent.

mod masked_incident;
mod noise;
mod noisy_alert;
mod told;

use rayon::prelude::*;

pub use masked_incident::CHECK as MASKED_INCIDENT;
pub use noisy_alert::CHECK as NOISY_ALERT;

use self::noise::{Noise, noises};
use crate::audit::Audit;
use crate::checks::Finding;
use crate::history::JobId;

pub fn findings(audit: &Audit) -> Vec<Finding> {
    let noises: Vec<Noise> =
        (0..audit.history.jobs.len()).into_par_iter().map(JobId).flat_map_iter(|job| noises(audit, job)).collect();
    noises
        .iter()
        .flat_map(|noise| noisy_alert::finding(audit, noise).into_iter().chain(masked_incident::findings(audit, noise)))
        .collect()
}
