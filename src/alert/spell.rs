//! An incident as the default rule sees it: when it stops being a blip, and when its jobs are well again.

use crate::audit::{Audit, Judged, Problem, View};
use crate::checks::{RunKey, Verdict};
use crate::history::{Job, JobId, JobState};
use crate::time::Time;

pub struct Spell<'a> {
    audit: &'a Audit,
    /// Its place among the audit's incidents.
    pub index: usize,
    pub incident: &'a Problem,
    /// Those of its jobs that are in view.
    pub jobs: Vec<JobId>,
    /// `None` while it lasts. A failure of another cause is no end.
    pub end: Option<End>,
}

#[derive(Clone, Copy)]
pub struct End {
    pub at: Time,
    /// The run that brought it. Without one, the job was stopped.
    pub run: Option<RunKey>,
}

impl End {
    fn by(judged: Judged) -> End {
        End { at: judged.run.last_seen(), run: Some(judged.key) }
    }

    /// When the last of some jobs got well, or was stopped, after `since` in each. `None` if one has not.
    pub fn of_all(audit: &Audit, jobs: &[JobId], since: impl Fn(JobId) -> Time) -> Option<End> {
        let of_one = |job: &JobId| match first_good(audit, *job, since(*job)) {
            Some(good) => Some(End::by(good)),
            None => {
                let job = &audit.history.jobs[*job];
                let at = job.runs.last().map_or(Time::MIN, |run| run.last_seen());
                is_stopped(job).then_some(End { at, run: None })
            }
        };
        jobs.iter().map(of_one).collect::<Option<Vec<End>>>()?.into_iter().max_by_key(|end| end.at)
    }
}

/// A job that the scheduler itself suspended still needs somebody.
fn is_stopped(job: &Job) -> bool {
    job.is_retired() && job.state != JobState::Suspended
}

pub fn first_good(audit: &Audit, job: JobId, since: Time) -> Option<Judged<'_>> {
    first_over(audit, job, since, Verdict::is_good)
}

/// The first run with such a verdict that began at `since` or later, and is over.
fn first_over(audit: &Audit, job: JobId, since: Time, fits: fn(Verdict) -> bool) -> Option<Judged<'_>> {
    let runs = &audit.history.jobs[job].runs;
    let later = (runs.partition_point(|run| run.at < since)..runs.len()).map(|run| audit.run(RunKey { job, run }));
    later.filter(|judged| fits(judged.verdict)).find(|judged| judged.run.last_seen() <= audit.now)
}

impl<'a> Spell<'a> {
    /// Oldest first.
    pub fn all(view: &View<'a>) -> Vec<Spell<'a>> {
        let in_view = view.audit.incidents.iter().enumerate().filter(|(_, incident)| view.shows_any(&incident.jobs));
        in_view.map(|(index, incident)| Spell::new(view, index, incident)).collect()
    }

    fn new(view: &View<'a>, index: usize, incident: &'a Problem) -> Spell<'a> {
        let audit = view.audit;
        let jobs: Vec<JobId> = incident.jobs.iter().copied().filter(|job| view.shows_any(&[*job])).collect();
        let end = if incident.runs.is_empty() {
            // Any run of any of its jobs shows that the scheduler is back; a weekly job need not be waited for.
            incident.to.and_then(|to| {
                let has_run = |verdict: Verdict| verdict.is_good() || verdict.is_bad();
                let first = jobs
                    .iter()
                    .filter_map(|job| first_over(audit, *job, to, has_run))
                    .map(End::by)
                    .min_by_key(|end| end.at);
                first.or((!incident.open).then_some(End { at: to, run: None }))
            })
        } else {
            let last_bad = |job| incident.runs.iter().rfind(|key| key.job == job).map(|key| audit.run(*key).run.at);
            End::of_all(audit, &jobs, |job| last_bad(job).unwrap_or(incident.from))
        };
        Spell { audit, index, incident, jobs, end }
    }

    /// When it deserves a notice, if it does by now. The tolerance counts from `start`.
    pub fn due(&self, start: Time, tolerance: f64) -> Option<Time> {
        let (audit, incident) = (self.audit, self.incident);
        let limit = start.plus(tolerance);
        let bad_runs = || incident.runs.iter().map(|key| audit.run(*key));
        let known_from = bad_runs().next().map_or(incident.from, |first| first.run.last_seen());
        let hopeless = bad_runs().find(|bad| self.has_no_chance_by(*bad, limit)).map(|bad| bad.run.last_seen());
        let due = hopeless.unwrap_or(limit).min(limit).max(known_from);
        let lasted_until = match self.end {
            Some(End { run: Some(good), .. }) => audit.run(good).run.at,
            Some(stopped) => stopped.at,
            None => Time::MAX,
        };
        let is_superseded = !incident.runs.is_empty() && !incident.open && incident.to.is_some_and(|to| to < due);
        (due <= audit.now.min(lasted_until) && !is_superseded && !self.may_be_mending(due)).then_some(due)
    }

    /// Whether no run is due that could mend it in time, as after the failure of a daily job.
    fn has_no_chance_by(&self, bad: Judged, limit: Time) -> bool {
        let zone = self.audit.history.profile_of(bad.job).zone;
        match bad.job.schedule.next_after(bad.run.at, zone) {
            Some(slot) => slot > limit,
            None => self.incident.open && bad.job.is_retired(),
        }
    }

    /// A run that began in time is still going.
    fn may_be_mending(&self, due: Time) -> bool {
        let is_going = |judged: Judged| judged.verdict == Verdict::Running && judged.run.at < due;
        self.end.is_none() && self.jobs.iter().any(|job| self.audit.runs_of(*job).next_back().is_some_and(is_going))
    }

    /// When its first job began to fail, for whatever cause. A job whose error keeps changing is in trouble too.
    pub fn streak_start(&self) -> Time {
        self.incident.spans.first().map_or(self.incident.from, |span| span.bad_since)
    }

    /// The latest of its bad runs by then.
    pub fn run_by(&self, at: Time) -> Option<RunKey> {
        let runs = &self.incident.runs;
        runs.iter().rfind(|key| self.audit.run(**key).run.last_seen() <= at).or(runs.first()).copied()
    }
}
