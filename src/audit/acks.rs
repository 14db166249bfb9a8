//! Trouble that the user knows of: a cause, by the config's `[[ack]]`, or a job, by the command `ack`.

use super::marks::Author;
use crate::checks::Cause;
use crate::config::Config;
use crate::history::{History, JobId};
use crate::time::{Time, Zone};

/// What is acknowledged at present.
pub struct Acks {
    causes: Vec<String>,
    pub(super) jobs: Vec<JobAck>,
}

#[derive(Clone, Copy, Debug)]
pub struct JobAck {
    pub job: JobId,
    pub at: Time,
    pub until: Time,
    /// The job kept failing, so a good run does not end its present trouble.
    pub covers_relapses: bool,
    pub author: Author,
}

impl Acks {
    pub fn new(config: &Config, history: &History, now: Time) -> Acks {
        let today = history.profiles.first().map_or(Zone::UTC, |profile| profile.zone).date(now);
        let causes = config.ack.iter().filter(|ack| today <= ack.until).map(|ack| ack.cause.clone()).collect();
        Acks { causes, jobs: Vec::new() }
    }

    pub fn cover(&self, cause: &Cause) -> bool {
        self.causes.contains(&cause.id)
    }
}
