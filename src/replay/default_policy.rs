//! The default policy over all history, as if `alert` had been called at every moment.

use std::collections::BTreeMap;

use crate::alert::policy::{AlertState, MessageTiming, Step, Timeline, keep_recent, still_news};
use crate::audit::alert_rule::machine::{Episode, Notice, NoticeKind, Sent};
use crate::audit::alert_rule::series::Point;
use crate::audit::{Audit, ProblemKind};
use crate::history::JobId;
use crate::time::Time;

/// Whose state a step is of. `None` is the scheduler.
type Owner = Option<JobId>;

/// What each of some jobs would have been told of, given its tolerance. `jobs` ascend.
pub fn sent<'a>(
    audit: &'a Audit,
    timing: MessageTiming,
    jobs: &[JobId],
    tolerance_of: impl Fn(JobId) -> f64,
) -> Vec<Sent<'a>> {
    let mut periods = audit.bad_periods();
    let mut timelines: Vec<(Owner, Timeline)> = Vec::new();
    for job in jobs.iter().copied() {
        timelines.push((Some(job), Timeline::of_job(audit, job, std::mem::take(&mut periods[job]), tolerance_of(job))));
    }
    let shortest = jobs.iter().map(|job| tolerance_of(*job)).fold(f64::INFINITY, f64::min);
    timelines.push((None, Timeline::of_scheduler(audit, jobs, shortest)));

    let mut steps: Vec<(Owner, Step)> = Vec::new();
    for (owner, timeline) in &timelines {
        let mut latest = Time::MIN;
        for step in AlertState::after(Time::MIN).follow(timeline) {
            // Runs may overlap, and the sorting must keep one job's steps in their order.
            latest = latest.max(step.at);
            steps.push((*owner, Step { at: latest, ..step }));
        }
    }
    steps.sort_by_key(|(_, step)| step.at);

    let mut log = NoticeLog::new(audit, jobs);
    for (owner, step) in as_told(&steps, timing, audit.now) {
        log.add(owner, step, owner.map_or(shortest, &tolerance_of));
    }
    log.sent
}

/// The steps that are told, each at the time of its message.
fn as_told(steps: &[(Owner, Step)], timing: MessageTiming, now: Time) -> Vec<(Owner, Step)> {
    let mut told = Vec::new();
    let mut messages: Vec<Time> = Vec::new();
    let mut waiting: BTreeMap<Owner, Vec<Step>> = BTreeMap::new();
    let mut has_new_trouble = false;
    for (place, (owner, step)) in steps.iter().enumerate() {
        let own = waiting.entry(*owner).or_default();
        own.push(*step);
        has_new_trouble |= matches!(still_news(own)[..], [Step { notice_kind: NoticeKind::Open, .. }]);
        let at = timing.earliest(step.at, has_new_trouble, &messages);
        let is_overtaken = steps.get(place + 1).is_some_and(|(_, next)| next.at <= at);
        if is_overtaken || at > now {
            continue;
        }
        for (owner, own) in std::mem::take(&mut waiting) {
            told.extend(still_news(&own).into_iter().map(|step| (owner, Step { at, ..step })));
        }
        has_new_trouble = false;
        messages.push(at);
        keep_recent(&mut messages);
    }
    told
}

/// Writes steps down as a rule's notices, so that they are counted and scored alike.
struct NoticeLog<'a> {
    audit: &'a Audit,
    /// Ascending by job.
    sent: Vec<Sent<'a>>,
    /// The alert that is open: its place in `sent`, and its episode there. An outage stands under its first job.
    open: BTreeMap<Owner, (usize, usize)>,
}

impl<'a> NoticeLog<'a> {
    fn new(audit: &'a Audit, jobs: &[JobId]) -> NoticeLog<'a> {
        let sent = jobs.iter().map(|job| Sent { job: *job, notices: Vec::new(), episodes: Vec::new() }).collect();
        NoticeLog { audit, sent, open: BTreeMap::new() }
    }

    fn add(&mut self, owner: Owner, step: Step, tolerance: f64) {
        let point = self.point_of(step);
        if step.notice_kind == NoticeKind::Open
            && let Some(event) = step.event
            && let Ok(place) = self.sent.binary_search_by_key(&event.job, |sent| sent.job)
        {
            let episodes = &mut self.sent[place].episodes;
            self.open.insert(owner, (place, episodes.len()));
            episodes.push(Episode { opened: point, closed: None, flaps: step.keeps_failing });
        }
        let Some((place, episode)) = self.open.get(&owner).copied() else { return };
        let sent = &mut self.sent[place];
        sent.notices.push(Notice { kind: step.notice_kind, point, threshold: tolerance, episode });
        if step.notice_kind == NoticeKind::Recover {
            sent.episodes[episode].closed = Some(step.at);
        }
    }

    fn point_of(&self, step: Step) -> Point<'a> {
        let Some(event) = step.event else {
            return Point { run: step.good_run.map(|good| good.run), ..Point::on_the_clock(step.at, 0.0) };
        };
        let incident = &self.audit.incidents[event.incident];
        Point {
            at: step.at,
            began: event.began,
            run: event.run.map(|key| key.run),
            value: step.at.since(step.since),
            cause: if incident.kind == ProblemKind::BadRuns { Some(&incident.cause.id) } else { None },
        }
    }
}
