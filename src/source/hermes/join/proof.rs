//! Where a gap between a job's runs proves a miss, and how Hermes's count of the runs compares with ours.
//!
//! A gap proves nothing if the job had another schedule then, was paused or held, or if its records were pruned.

use super::profile_facts::ProfileFacts;
use crate::history::{Job, JobState, Run, Tally, Trigger};
use crate::say::say;
use crate::source::hermes::croniter;
use crate::source::hermes::records::{JobEntry, WrittenSchedule};
use crate::source::reach::Unread;
use crate::time::{DAY, MINUTE, Span, Time};

/// From a run's last record to the time that `jobs.json` gives it.
const BOOKKEEPING: f64 = 10.0 * MINUTE;

/// Narrows `complete_from` to the present schedule, and excuses the gaps that the job's entries explain.
pub fn limit_to_what_is_proven(job: &mut Job, entries: &[JobEntry], profile: &ProfileFacts) {
    let Some(present) = entries.last() else { return };
    let changed_at = last_change_of_schedule(job, entries, present, profile);
    let ledger_start = if job.has_earlier_runs { None } else { profile.ledger_start };
    let complete_from = earliest(job.complete_from, ledger_start);
    job.complete_from = complete_from.map(|from| from.max(changed_at.unwrap_or(from)));

    let run = job.runs.iter().find(|run| Some(run.at) > changed_at && ran_on_schedule_of(run, present) == Some(true));
    let snapshot = entries.iter().find(|entry| !entry.is_current && Some(entry.seen_at) > changed_at);
    job.schedule_seen_at = earliest(run.map(|run| run.at), snapshot.map(|entry| entry.seen_at));

    excuse_gaps(job, entries, present, profile);
}

fn earliest(one: Option<Time>, other: Option<Time>) -> Option<Time> {
    one.into_iter().chain(other).min()
}

/// `None` if the run did not record its schedule.
fn ran_on_schedule_of(run: &Run, entry: &JobEntry) -> Option<bool> {
    Some(run.wording.schedule.as_deref()? == entry.schedule_display.as_deref()?)
}

/// The last time at which the job had another schedule, or its home another zone.
fn last_change_of_schedule(
    job: &Job,
    entries: &[JobEntry],
    present: &JobEntry,
    profile: &ProfileFacts,
) -> Option<Time> {
    let by_entry = entries.iter().rfind(|entry| entry.schedule != present.schedule).map(|entry| entry.seen_at);
    let last_other_run = job.runs.iter().rfind(|run| ran_on_schedule_of(run, present) == Some(false));
    let by_run = last_other_run.map(|run| run.last_seen().plus(1.0));
    // A slot or two may pass between the last record in the old zone and the first in the new.
    let by_zone = profile.moved_at.map(|at| at.plus(DAY));
    by_entry.max(by_run).max(by_zone)
}

fn excuse_gaps(job: &mut Job, entries: &[JobEntry], present: &JobEntry, profile: &ProfileFacts) {
    if let WrittenSchedule::Cron(expression) = &present.schedule
        && let Some(first) = job.runs.first()
        && let Some(last) = job.runs.last()
    {
        let zone = job.schedule.zone(profile.zone);
        job.excused.extend(croniter::skipped_days(expression, Span::new(first.at, last.at), zone));
    }
    let quota_holds = entries.iter().filter_map(|entry| Some(Span::new(entry.last_run_at?, entry.held_until?)));
    job.excused.extend(quota_holds);
    for (earlier, later) in entries.iter().zip(entries.iter().skip(1)) {
        job.excused.extend(pause_between(&job.runs, earlier, later));
        job.excused.extend(pruned_between(&job.runs, earlier, later));
    }
}

/// A pause lasts until the job runs by itself again, or until the next copy of its entry.
fn pause_between(runs: &[Run], earlier: &JobEntry, later: &JobEntry) -> Option<Span> {
    if earlier.job_state() == JobState::Active {
        return None;
    }
    let from = earlier.paused_at.or(earlier.last_run_at).unwrap_or(earlier.seen_at);
    let next_run = runs.iter().skip(begun_by(runs, earlier.seen_at)).find(|run| run.trigger != Trigger::Manual);
    let to = next_run.map_or(later.seen_at, |run| run.at.min(later.seen_at));
    Some(Span::new(from, to))
}

/// The longest gap between two copies of an entry whose counters show more runs than are held.
fn pruned_between(runs: &[Run], earlier: &JobEntry, later: &JobEntry) -> Option<Span> {
    let from = earlier.last_run_at.unwrap_or(earlier.seen_at);
    let to = later.last_run_at?;
    let held = runs.get(begun_by(runs, from)..begun_by(runs, to))?;
    let counted = later.completed?.saturating_sub(earlier.completed?);
    if counted <= held.len() as u64 {
        return None;
    }
    let mut times = vec![from];
    times.extend(held.iter().map(|run| run.at));
    times.push(to);
    let gaps = times.windows(2).map(|pair| Span::new(pair[0], pair[1]));
    gaps.max_by_key(|gap| gap.to.micros() - gap.from.micros())
}

/// How many of the runs had begun at a moment.
fn begun_by(runs: &[Run], at: Time) -> usize {
    runs.partition_point(|run| run.at <= at)
}

/// Compares the entry's count of runs with the runs that the stores hold.
pub fn add_tally(job: &mut Job, entry: &JobEntry, profile: &ProfileFacts, unread: Option<Unread>) {
    let Some(counted) = entry.completed else { return };
    let Some(definition) = &job.definition else { return };
    let runs = held_runs(job, entry);
    let held = (runs.len() + unread.map_or(0, |unread| unread.count)) as u64;
    let unheld_latest = entry.last_run_at.filter(|at| should_be_held(job, profile, *at) && !is_held(runs, *at));
    let last_held = runs.last().map_or(Time::MIN, |run| run.at);
    job.tally = Some(Tally {
        unheld: counted.saturating_sub(held),
        first_held: unread.map(|unread| unread.oldest).or(job.runs.first().map(|run| run.at)),
        whole_life: profile.ledger_start.zip(entry.created_at).is_some_and(|(start, created)| start <= created),
        unheld_latest,
        quote: definition.note(say!(
            en: "repeat.completed is {counted}; the stores hold {held}",
            zh: "repeat.completed 为 {counted}，而记录中只有 {held} 次"
        )),
    });
    // The job did run after the last run that is held, so the slots up to then were not missed.
    if let Some(latest) = unheld_latest {
        job.excused.push(Span::new(last_held, latest));
    }
}

/// A job with no record at all may have last run before the ledger began.
fn should_be_held(job: &Job, profile: &ProfileFacts, ran_at: Time) -> bool {
    let is_within_the_ledger = profile.ledger_start.is_some_and(|start| start <= ran_at);
    is_within_the_ledger || (!job.runs.is_empty() && job.complete_from.is_some())
}

/// Without a last run that only the entry tells of, after others that a store holds.
fn held_runs<'a>(job: &'a Job, entry: &JobEntry) -> &'a [Run] {
    match job.runs.split_last() {
        Some((last, earlier)) if last.origin.file == entry.file && !earlier.is_empty() => earlier,
        _ => &job.runs,
    }
}

fn is_held(runs: &[Run], ran_at: Time) -> bool {
    runs.last().is_some_and(|run| run.finished_at.is_none() || run.last_seen().plus(BOOKKEEPING) >= ran_at)
}
