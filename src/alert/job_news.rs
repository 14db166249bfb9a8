//! The news of the default policy: each state goes on from where the last call left it.

use std::collections::{BTreeMap, BTreeSet};

use super::notice::{About, News};
use super::policy::{AlertState, Step, StepKind, Timeline, still_news};
use super::told::{JobKey, Told, Undo};
use crate::audit::alert_rule::machine::NoticeKind;
use crate::audit::{BadEvent, BadPeriod, View};
use crate::checks::Verdict;
use crate::config::{Config, Metric};
use crate::history::JobId;
use crate::time::{DAY, Time};

pub fn of_jobs(view: &View, config: &Config, told: &mut Told, undo: &mut Undo) -> Vec<News> {
    let mut periods = view.audit.bad_periods();
    let mut news = Vec::new();
    for job in view.jobs.iter().copied() {
        let periods = left_by_the_rules(view, config, std::mem::take(&mut periods[job]));
        let timeline = Timeline::of_job(view.audit, job, periods, config.tolerance_of(view.job(job)));
        let key = JobKey::of(view, job);
        let state = told.jobs.entry(key.clone()).or_insert_with(|| first_state(&timeline, told.calls.last_call));
        let before = state.clone();
        let steps = steps_to_tell(state, &timeline);
        if !steps.is_empty() {
            undo.jobs.push((key, before));
            news.extend(steps.iter().map(|step| notice(view, *step, &steps, Some(job))));
        }
    }
    share_notices(view, news)
}

pub fn of_the_scheduler(view: &View, config: &Config, told: &mut Told, undo: &mut Undo) -> Vec<News> {
    let jobs: Vec<JobId> = view.jobs.iter().copied().filter(|job| !has_a_rule(view, config, *job, None)).collect();
    let timeline = Timeline::of_scheduler(view.audit, &jobs, config.tolerance());
    let state = told.calls.scheduler.get_or_insert_with(|| AlertState::at_first_sight(&timeline));
    let before = state.clone();
    let steps = steps_to_tell(state, &timeline);
    if !steps.is_empty() {
        undo.scheduler = Some(before);
    }
    let mut news: Vec<News> = steps.iter().map(|step| notice(view, *step, &steps, None)).collect();
    for one in &mut news {
        one.jobs = jobs_held_up(view, &timeline, one.since);
    }
    news
}

/// Forgets the jobs that are no longer on record.
pub fn forget_absent_jobs(view: &View, told: &mut Told) {
    let present: BTreeSet<JobKey> = view.audit.history.job_ids().map(|job| JobKey::of(view, job)).collect();
    told.jobs.retain(|key, _| present.contains(key));
}

fn first_state(timeline: &Timeline, last_call: Option<Time>) -> AlertState {
    let at_first_sight = AlertState::at_first_sight(timeline);
    match last_call {
        // A job that is new to us may have failed and recovered since the last call, or shortly before it.
        Some(last_call) => at_first_sight.or_after(last_call.minus(DAY)),
        None => at_first_sight,
    }
}

fn steps_to_tell(state: &mut AlertState, timeline: &Timeline) -> Vec<Step> {
    let all = state.follow(timeline);
    let mut steps = still_news(&all);
    // A job that its owner has stopped needs nobody, whatever it did before.
    if timeline.is_stopped() && all.first().is_some_and(|first| first.notice_kind == NoticeKind::Open) {
        steps.clear();
    }
    if let [step] = steps.as_mut_slice()
        && step.notice_kind != NoticeKind::Recover
    {
        state.note_told(step, timeline.audit.now);
        // The reader needs the error that it has now.
        step.event = timeline.periods.last().and_then(|period| period.event_by(Time::MAX)).or(step.event);
    }
    steps
}

/// Takes out the events that a rule of the config counts, and the periods that have no other.
fn left_by_the_rules(view: &View, config: &Config, mut periods: Vec<BadPeriod>) -> Vec<BadPeriod> {
    let verdict_of = |event: &BadEvent| event.run.map(|run| view.audit.run(run).verdict);
    for period in &mut periods {
        period.events.retain(|event| !has_a_rule(view, config, event.job, verdict_of(event)));
    }
    periods.retain(|period| !period.events.is_empty());
    periods
}

/// Whether a rule counts a job's runs of a bad verdict or, for `None`, its missed slots.
fn has_a_rule(view: &View, config: &Config, job: JobId, verdict: Option<Verdict>) -> bool {
    let counts_it = |metric: Metric| match metric {
        Metric::Failed => verdict == Some(Verdict::Failed),
        Metric::Bad | Metric::PassRate => verdict.is_some(),
        Metric::Missed => verdict.is_none(),
        _ => false,
    };
    config.alert.iter().any(|rule| counts_it(rule.metric) && rule.watches(view.job(job)))
}

/// For one of the `steps` that a call tells of a job or, with `None`, of the scheduler.
fn notice(view: &View, step: Step, steps: &[Step], job: Option<JobId>) -> News {
    let whole_span = match steps {
        [start, end] => Some((start.since, end.at)),
        _ => None,
    };
    let cause = step.event.map(|event| &view.audit.incidents[event.incident].cause);
    News {
        kind: step.notice_kind,
        at: step.at,
        since: step.since,
        jobs: job.into_iter().collect(),
        cause_id: cause.map(|cause| cause.id.clone()),
        run: step.event.and_then(|event| event.run).or(step.good_run),
        interrupts: step.notice_kind == NoticeKind::Open && whole_span.is_none(),
        about: About::Trouble { step, is_of_the_scheduler: job.is_none(), whole_span },
    }
}

fn jobs_held_up(view: &View, timeline: &Timeline, since: Time) -> Vec<JobId> {
    let outages = timeline.periods.iter().filter(|period| period.last_at() >= since);
    let incidents =
        outages.filter_map(|period| period.events.first()).map(|event| &view.audit.incidents[event.incident]);
    let jobs: BTreeSet<JobId> = incidents.flat_map(|incident| incident.jobs.iter().copied()).collect();
    jobs.into_iter().filter(|job| view.shows_any(&[*job])).collect()
}

/// What two jobs' notices must have in common to become one. The profile is part of it, because the notice quotes one
/// job's error for all.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    step: StepKind,
    is_an_opening: bool,
    keeps_failing: bool,
    is_over: bool,
    cause_id: Option<String>,
    profile: Option<usize>,
}

fn share_notices(view: &View, news: Vec<News>) -> Vec<News> {
    let mut shared: BTreeMap<Likeness, News> = BTreeMap::new();
    for one in news {
        let About::Trouble { step, whole_span, .. } = one.about else { continue };
        let likeness = Likeness {
            step: step.kind,
            is_an_opening: one.kind == NoticeKind::Open,
            keeps_failing: step.keeps_failing,
            is_over: whole_span.is_some(),
            cause_id: one.cause_id.clone(),
            profile: one.jobs.first().map(|job| view.job(*job).profile),
        };
        match shared.get_mut(&likeness) {
            Some(first) => join(first, one),
            None => drop(shared.insert(likeness, one)),
        }
    }
    shared.into_values().collect()
}

fn join(first: &mut News, other: News) {
    first.jobs.extend(other.jobs);
    first.since = first.since.min(other.since);
    first.at = if first.kind == NoticeKind::Recover { first.at.max(other.at) } else { first.at.min(other.at) };
    if let About::Trouble { whole_span: Some(span), .. } = &mut first.about
        && let About::Trouble { whole_span: Some((from, to)), .. } = other.about
    {
        *span = (span.0.min(from), span.1.max(to));
    }
}
