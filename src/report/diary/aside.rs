//! What has happened since the period ended. It changes the page, and no verdict or JSON field.

use super::attention::Entry;
use crate::audit::{Outlook, View};
use crate::checks::Finding;
use crate::history::JobId;
use crate::time::Time;

#[derive(Clone, Copy)]
pub struct Aside<'a> {
    /// As of the period's end.
    pub then: &'a View<'a>,
    /// Its window is the time since.
    pub now: &'a View<'a>,
}

/// What has become of something that was open.
#[derive(Clone, Copy)]
pub enum Mended {
    /// By the good run of this time.
    At(Time),
    /// The warning no longer holds.
    Lifted,
}

impl<'a> Aside<'a> {
    /// Jobs that were created since have moved the indexes.
    fn job_now(self, job: JobId) -> Option<JobId> {
        let job = self.then.job(job);
        self.now
            .audit
            .history
            .jobs
            .iter()
            .position(|other| other.profile == job.profile && other.id == job.id)
            .map(JobId)
    }

    pub fn mended(self, entry: &Entry) -> Option<Mended> {
        let jobs: Vec<JobId> = entry.jobs.iter().map(|job| self.job_now(*job)).collect::<Option<_>>()?;
        let audit = self.now.audit;
        if entry.incidents.is_empty() {
            let on_runs = jobs.iter().flat_map(|job| audit.runs_of(*job)).flat_map(|judged| &judged.judgement.findings);
            let still_holds = |finding: &Finding| {
                finding.open
                    && finding.check == entry.finding.check
                    && (jobs.is_empty() || finding.jobs.iter().any(|job| jobs.contains(job)))
            };
            return (!audit.findings.iter().chain(on_runs).any(still_holds)).then_some(Mended::Lifted);
        }
        let mut same_cause = audit.incidents.iter().filter(|incident| incident.cause.id == entry.finding.cause.id);
        if same_cause.any(|incident| jobs.iter().any(|job| incident.is_open_in(*job))) {
            return None;
        }
        let first_good = |job: &JobId| self.now.runs_of(*job).find(|judged| judged.verdict.is_good());
        let times = jobs.iter().map(|job| first_good(job).map(|judged| judged.run.at));
        // One job that runs shows that the scheduler is back.
        let at = if entry.is_of_the_scheduler {
            times.flatten().min()
        } else {
            times.collect::<Option<Vec<_>>>()?.into_iter().max()
        };
        at.map(Mended::At)
    }

    /// What needs somebody now, apart from the causes that the page already tells of in these jobs.
    pub fn fresh(self, told: &[&Entry]) -> Vec<Outlook<'a>> {
        let is_told = |outlook: &Outlook, job: JobId| {
            let alike = told.iter().filter(|entry| entry.finding.cause.id == outlook.incident.cause.id);
            alike.flat_map(|entry| &entry.jobs).any(|other| self.job_now(*other) == Some(job))
        };
        let mut fresh: Vec<Outlook> = self.now.outlooks().filter(Outlook::needs_attention).collect();
        for outlook in &mut fresh {
            let began_since = |job: JobId| {
                let mut parts = outlook.incident.parts.iter();
                parts.any(|part| part.job == job && part.open && part.from >= self.now.window.from)
            };
            outlook.jobs =
                outlook.jobs.iter().copied().filter(|job| began_since(*job) && !is_told(outlook, *job)).collect();
        }
        fresh.retain(|outlook| !outlook.jobs.is_empty());
        fresh
    }
}
