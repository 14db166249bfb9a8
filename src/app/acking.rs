//! Keeps the acknowledgement of a job in its home's state file.

use super::audited::Audited;
use super::error::{AppError, Result};
use super::find;
use super::state::StateFile;
use crate::alert::JobKey;
use crate::audit::{Author, JobAck};
use crate::checks::RECURRING;
use crate::history::JobId;
use crate::time::DAY;

/// The seconds for which an acknowledgement holds, unless the user says.
pub const USUAL_ACK: f64 = 7.0 * DAY;

impl Audited {
    /// Acknowledges those of the named jobs that are in trouble. It would be unsafe to quiet one that is well.
    ///
    /// This audit does not show the change; the next one does.
    pub fn ack(&self, name: &str, seconds: f64, author: Author) -> Result<Vec<JobAck>> {
        if seconds <= 0.0 {
            return Err(AppError::usage("an acknowledgement needs some time to last; --clear takes one back"));
        }
        let at = self.audit.now;
        let mut acks = Vec::new();
        for job in find::subject(&self.view(), name)?.jobs(&self.audit) {
            let covers_relapses = self.keeps_failing(job)?;
            let is_in_trouble =
                self.audit.problems().any(|problem| !problem.kind.is_of_the_scheduler() && problem.is_open_in(job));
            if covers_relapses || is_in_trouble {
                let ack = JobAck { job, at, until: at.plus(seconds), covers_relapses, author };
                let writing = self.state_of_job(job)?.lock()?;
                writing.store_ack(&JobKey::of(&self.view(), job), &ack)?;
                writing.commit()?;
                acks.push(ack);
            }
        }
        Ok(acks)
    }

    /// Returns the acknowledgements that it has taken back.
    pub fn clear_ack(&self, name: &str) -> Result<Vec<JobAck>> {
        let jobs = find::subject(&self.view(), name)?.jobs(&self.audit);
        let mut cleared = Vec::new();
        for ack in self.audit.job_acks().iter().filter(|ack| jobs.contains(&ack.job)) {
            let file = self.state_of_job(ack.job)?;
            let writing = file.lock()?;
            writing.clear_ack(ack.job, &self.audit.history)?;
            writing.commit()?;
            cleared.push(*ack);
        }
        Ok(cleared)
    }

    /// By the audit's finding, or by what `alert` has said.
    fn keeps_failing(&self, job: JobId) -> Result<bool> {
        let mut findings = self.audit.findings.iter().filter(|finding| finding.open && finding.jobs == [job]);
        if findings.any(|finding| *finding.check == RECURRING) {
            return Ok(true);
        }
        let told = self.state_of_job(job)?.told("")?;
        Ok(told.jobs.get(&JobKey::of(&self.view(), job)).is_some_and(|state| state.keeps_failing()))
    }

    fn state_of_job(&self, job: JobId) -> Result<&StateFile> {
        let history = &self.audit.history;
        self.state_of(&history.profile_of(&history.jobs[job]).home)
    }
}
