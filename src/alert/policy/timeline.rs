//! The bad periods of a job or of the scheduler, and when each of them stops being a blip.

use crate::audit::{Audit, BadEvent, BadPeriod, PeriodEnd};
use crate::checks::{RunKey, Verdict, keeps_coming_back};
use crate::history::JobId;
use crate::time::{DAY, Time};

pub struct Timeline<'a> {
    pub audit: &'a Audit,
    /// One job, or all that the scheduler runs.
    jobs: Vec<JobId>,
    is_of_the_scheduler: bool,
    /// Oldest first.
    pub periods: Vec<BadPeriod>,
    /// The seconds that a blip may last.
    tolerance: f64,
}

/// The moment at which a bad period deserves a notice.
pub struct Onset {
    pub at: Time,
    /// For a blip that keeps coming back: when the first of them began.
    pub recurs_since: Option<Time>,
}

impl<'a> Timeline<'a> {
    pub fn of_job(audit: &'a Audit, job: JobId, periods: Vec<BadPeriod>, tolerance: f64) -> Timeline<'a> {
        Timeline { audit, jobs: vec![job], is_of_the_scheduler: false, periods, tolerance }
    }

    /// `jobs` ascend.
    pub fn of_scheduler(audit: &'a Audit, jobs: &[JobId], tolerance: f64) -> Timeline<'a> {
        let periods = audit.outage_periods(jobs);
        Timeline { audit, jobs: jobs.to_vec(), is_of_the_scheduler: true, periods, tolerance }
    }

    /// When the period at a place became trouble, if it has. It began at `since`, which pruning may have hidden.
    pub(super) fn onset(&self, place: usize, since: Time) -> Option<Onset> {
        let period = &self.periods[place];
        if let Some(first) = self.first_of_recurring(place) {
            return Some(Onset { at: period.events.first()?.at, recurs_since: Some(first) });
        }
        let at = self.outlasts_a_blip_at(period, since.plus(self.tolerance))?;
        Some(Onset { at, recurs_since: None })
    }

    fn outlasts_a_blip_at(&self, period: &BadPeriod, limit: Time) -> Option<Time> {
        if let Some(end) = period.end
            && end.began <= limit
        {
            // A short outage matters if a slow job has lost its run to it.
            let lost_a_run = |event: &BadEvent| self.is_a_lost_slot(event) && self.has_no_chance_by(event, limit);
            if self.is_of_the_scheduler && period.events.iter().any(lost_a_run) {
                return Some(end.at);
            }
            return None;
        }
        // A slot may still be served late, so only a run can show early that the period will last.
        let mut early_runs =
            period.events.iter().take_while(|event| event.at < limit).filter(|event| event.run.is_some());
        let due = early_runs.find(|event| self.has_no_chance_by(event, limit)).map_or(limit, |event| event.at);
        let due = due.max(period.events.first()?.at);
        if due > self.audit.now || self.may_be_mending(period, due) {
            return None;
        }
        Some(due)
    }

    fn is_a_lost_slot(&self, event: &BadEvent) -> bool {
        self.audit.timetable.missed(event.job).any(|slot| slot == event.at)
    }

    /// Whether no run is due that could mend it in time, as after the failure of a daily job.
    fn has_no_chance_by(&self, event: &BadEvent, limit: Time) -> bool {
        let job = &self.audit.history.jobs[event.job];
        // The scheduler may have planned a retry.
        let planned = event.run.and_then(|run| self.audit.run(run).run.next_due);
        match planned.or_else(|| job.slot_after(event.began, self.audit.history.profile_of(job).zone)) {
            Some(next) => next > limit,
            None => job.is_retired(),
        }
    }

    /// Whether a run that began before `moment` is still going, and so may end the period.
    pub(super) fn may_be_mending(&self, period: &BadPeriod, moment: Time) -> bool {
        let Some(job) = self.job() else { return false };
        let Some(last) = self.audit.runs_of(job).next_back() else { return false };
        let is_going = last.verdict == Verdict::Running || last.run.last_seen() > self.audit.now;
        period.end.is_none() && is_going && last.run.at < moment
    }

    /// If the day up to a period holds so many bad ones that they are trouble together: when the first began.
    fn first_of_recurring(&self, place: usize) -> Option<Time> {
        let job = self.job()?;
        let until = self.periods[place].events.first()?.began;
        let from = until.minus(DAY);
        let earlier = &self.periods[..place];
        let recent = &earlier[earlier.partition_point(|period| period.from < from)..];
        let counted = recent.iter().filter(|period| !period.acknowledged);
        let first = counted.clone().next()?;
        let bad_runs = counted.clone().flat_map(|period| &period.events).filter(|event| event.run.is_some()).count();
        let runs = self.finished_runs(job, from, until);
        // The period itself counts with its first run.
        if keeps_coming_back(counted.count() + 1, bad_runs + 1, runs + 1) { Some(first.from) } else { None }
    }

    fn finished_runs(&self, job: JobId, from: Time, until: Time) -> usize {
        let runs = &self.audit.history.jobs[job].runs;
        let places = runs.partition_point(|run| run.at < from)..runs.partition_point(|run| run.at < until);
        let verdicts = self.audit.judgements[job][places].iter().map(|judgement| judgement.verdict);
        verdicts.filter(|verdict| verdict.is_good() || verdict.is_bad()).count()
    }

    /// What ended trouble that we last saw at `moment`. Pruning or a mark may since have taken its period away.
    pub(super) fn end_after(&self, moment: Time) -> Option<PeriodEnd> {
        let Some(job) = self.job() else {
            return self
                .jobs
                .iter()
                .filter_map(|job| self.first_start_after(*job, moment))
                .min()
                .map(PeriodEnd::recovery_at);
        };
        match self.audit.first_good_run(job, moment) {
            Some(good) => self.audit.end_by(good),
            None if self.is_stopped() => Some(PeriodEnd::stop_at(self.audit.now)),
            None => None,
        }
    }

    fn first_start_after(&self, job: JobId, moment: Time) -> Option<Time> {
        let runs = &self.audit.history.jobs[job].runs;
        runs.get(runs.partition_point(|run| run.at <= moment)).map(|run| run.at)
    }

    /// Whether the job will not run again, and needs nobody. One that the scheduler suspended does.
    pub fn is_stopped(&self) -> bool {
        let Some(job) = self.job().map(|job| &self.audit.history.jobs[job]) else { return false };
        job.has_ended_by(self.audit.now) && self.open_period().is_none()
    }

    /// Whether a period is of a job that finished over a week ago.
    pub(super) fn is_history(&self, period: &BadPeriod) -> bool {
        let Some(job) = self.job().map(|job| &self.audit.history.jobs[job]) else { return false };
        job.has_ended_by(self.audit.now) && self.audit.now.since(period.last_at()) > 7.0 * DAY
    }

    pub fn open_period(&self) -> Option<&BadPeriod> {
        self.periods.last().filter(|period| period.end.is_none())
    }

    /// When the newest run on record began. Later ones may have happened, and not be written or exported yet.
    pub(super) fn newest_run(&self) -> Option<Time> {
        self.jobs.iter().filter_map(|job| self.audit.history.jobs[*job].runs.last()).map(|run| run.at).max()
    }

    pub(super) fn last_good_run(&self, moment: Time) -> Option<RunKey> {
        self.audit.last_good_run(self.job()?, moment)
    }

    fn job(&self) -> Option<JobId> {
        if self.is_of_the_scheduler { None } else { self.jobs.first().copied() }
    }
}
