//! Audits for one job, run or incident, or for the marks. Each reads the last days first, and more only if it must.

use super::audited::Audited;
use super::error::Result;
use super::find;
use super::moment::Moment;
use super::session::Session;
use crate::audit::{PastIncidents, Subject, View};
use crate::checks::RunKey;
use crate::source::Depth;
use crate::time::{DAY, Span, Time};

/// Most questions are about a run of today or yesterday.
const FIRST_LOOK: f64 = 2.0 * DAY;
/// An id that is not among those is looked for this far back, and then everywhere.
const SECOND_LOOK: f64 = 30.0 * DAY;

/// An audit that can be made again, from more records.
struct DeepeningAudit<'a> {
    session: &'a Session<'a>,
    now: Time,
    window: Span,
    depth: Depth,
    audited: Audited,
}

impl Session<'_> {
    /// The audit for `why`, narrowed to the jobs of what `name` means.
    pub fn audit_of_subject(&self, name: &str, past: PastIncidents) -> Result<(Audited, Subject)> {
        let mut audit = DeepeningAudit::start(self, Some(name))?;
        loop {
            let subject = audit.find(name, find::subject)?;
            let needed_from = subject.needs_other_jobs_from(&audit.audited.audit, past);
            if !audit.read_more_for(subject, needed_from)? {
                audit.audited.jobs = subject.jobs(&audit.audited.audit);
                return Ok((audit.finish(), subject));
            }
        }
    }

    /// An audit in which the run that `name` means has its full baseline.
    pub fn audit_of_run(&self, name: &str) -> Result<(Audited, RunKey)> {
        let mut audit = DeepeningAudit::start(self, None)?;
        loop {
            let run = audit.find(name, find::run)?;
            if !audit.read_more_for(Subject::Run(run), Time::MAX)? {
                return Ok((audit.finish(), run));
            }
        }
    }

    /// An audit that holds every marked run that is still on record.
    pub fn audit_of_marks(&self) -> Result<Audited> {
        let mut audit = DeepeningAudit::start(self, None)?;
        let oldest = audit.audited.audit.marks.iter().map(|mark| mark.span.from).min();
        audit.read_from(oldest.unwrap_or(Time::MAX))?;
        Ok(audit.finish())
    }
}

impl<'a> DeepeningAudit<'a> {
    /// A job whose id or name is `whole_job` is read whole at once, which saves a second reading.
    fn start(session: &'a Session<'a>, whole_job: Option<&str>) -> Result<DeepeningAudit<'a>> {
        let (now, window) = session.window(Moment::All)?;
        let mut depth = session.depth(window.to.min(now).minus(FIRST_LOOK));
        if let Some(job) = whole_job {
            depth.reach_back(job, Time::MIN);
        }
        let audited = session.audit_to(depth.clone(), now, window)?;
        Ok(DeepeningAudit { session, now, window, depth, audited })
    }

    fn find<T>(&mut self, name: &str, search: fn(&View, &str) -> Result<T>) -> Result<T> {
        // Every job is known from the start, so only an id can be found further back.
        let may_be_an_id = name.contains(|c: char| c.is_ascii_digit()) || name.chars().all(|c| c.is_ascii_hexdigit());
        for further in [self.now.minus(SECOND_LOOK), Time::MIN] {
            match search(&self.audited.view(), name) {
                Err(_) if may_be_an_id => self.read_from(further)?,
                found => return found,
            };
        }
        search(&self.audited.view(), name)
    }

    /// Returns whether it read more, in which case jobs and runs have new numbers.
    fn read_more_for(&mut self, subject: Subject, other_jobs_from: Time) -> Result<bool> {
        let audit = &self.audited.audit;
        let job = match subject {
            Subject::Job(job) => Some(&audit.history.jobs[job]),
            Subject::Run(key) if audit.run(key).run.at < self.depth.since => Some(&audit.history.jobs[key.job]),
            Subject::Run(_) | Subject::Incident(_) => None,
        };
        if let Some(job) = job
            && job.has_earlier_runs
            && self.depth.reach_back(&job.id, Time::MIN)
        {
            self.audited = self.session.audit_to(self.depth.clone(), self.now, self.window)?;
            return Ok(true);
        }
        self.read_from(other_jobs_from)
    }

    /// Returns whether it read more.
    fn read_from(&mut self, since: Time) -> Result<bool> {
        let since = self.session.depth(since.max(self.window.from)).since;
        if since >= self.audited.audit.all_read_from {
            return Ok(false);
        }
        self.depth.since = since;
        self.audited = self.session.audit_to(self.depth.clone(), self.now, self.window)?;
        Ok(true)
    }

    fn finish(self) -> Audited {
        self.session.warn_of_sources(&self.audited.audit.history);
        self.audited
    }
}
