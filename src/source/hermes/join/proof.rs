//! Where a gap between a job's runs proves something, and how Hermes's count of them compares with ours.

use super::site::Site;
use crate::history::{Job, JobState, Run, Tally, Trigger};
use crate::say::say;
use crate::source::hermes::croniter;
use crate::source::hermes::records::{JobEntry, When};
use crate::source::reach::Unread;
use crate::time::{DAY, MINUTE, Span, Time};

/// From a run's last record to the time that `jobs.json` gives it.
const BOOKKEEPING: f64 = 10.0 * MINUTE;

/// Narrows `complete_from` to the present schedule, and excuses what the snapshots explain.
pub fn bound(job: &mut Job, entries: &[JobEntry], site: &Site) {
    let Some(present) = entries.last() else { return };
    let ledger_start = site.ledger_start.filter(|_| !job.has_earlier_runs);
    let recorded = |run: &Run| {
        run.wording.schedule.as_deref().zip(present.schedule_display.as_deref()).map(|(then, now)| then == now)
    };
    let edited = entries.iter().rfind(|entry| entry.schedule != present.schedule).map(|entry| entry.seen_at);
    let edited =
        edited.max(job.runs.iter().rfind(|run| recorded(run) == Some(false)).map(|run| run.last_seen().plus(1.0)));
    // A slot or two may pass between the last record in the old zone and the first in the new.
    let changed = edited.max(site.moved_at.map(|at| at.plus(DAY)));
    job.complete_from =
        job.complete_from.into_iter().chain(ledger_start).min().map(|from| from.max(changed.unwrap_or(from)));
    let by_run = job.runs.iter().find(|run| Some(run.at) > changed && recorded(run) == Some(true)).map(|run| run.at);
    let by_snapshot =
        entries.iter().find(|entry| !entry.is_current && Some(entry.seen_at) > changed).map(|entry| entry.seen_at);
    job.schedule_seen_at = by_run.into_iter().chain(by_snapshot).min();

    if let (When::Cron(text), Some(first)) = (&present.schedule, job.runs.first()) {
        let span = Span::new(first.at, job.runs.last().unwrap_or(first).at);
        job.excused.extend(croniter::skipped_days(text, span, job.schedule.zone(site.zone)));
    }
    job.excused.extend(entries.iter().filter_map(|entry| Some(Span::new(entry.last_run_at?, entry.held_until?))));
    for (earlier, later) in entries.iter().zip(entries.iter().skip(1)) {
        if earlier.job_state() != JobState::Active {
            let after = job.runs.partition_point(|run| run.at <= earlier.seen_at);
            let next_run = job.runs.iter().skip(after).find(|run| run.trigger != Trigger::Manual).map(|run| run.at);
            let from = earlier.paused_at.or(earlier.last_run_at).unwrap_or(earlier.seen_at);
            job.excused.push(Span::new(from, next_run.map_or(later.seen_at, |at| at.min(later.seen_at))));
        }
        job.excused.extend(pruned_between(&job.runs, earlier, later));
    }
}

/// The longest gap between two snapshots whose counters show more runs than are held.
fn pruned_between(runs: &[Run], earlier: &JobEntry, later: &JobEntry) -> Option<Span> {
    let (from, to) = (earlier.last_run_at.unwrap_or(earlier.seen_at), later.last_run_at?);
    let begun_by = |at: Time| runs.partition_point(|run| run.at <= at);
    let held = runs.get(begun_by(from)..begun_by(to))?;
    if later.completed?.saturating_sub(earlier.completed?) <= held.len() as u64 {
        return None;
    }
    let times: Vec<Time> = std::iter::once(from).chain(held.iter().map(|run| run.at)).chain([to]).collect();
    times.windows(2).map(|pair| Span::new(pair[0], pair[1])).max_by_key(|gap| gap.to.micros() - gap.from.micros())
}

pub fn tally(job: &Job, entry: &JobEntry, site: &Site, unread: Option<Unread>) -> Option<Tally> {
    let counted = entry.completed?;
    let held = (job.runs.len() + unread.map_or(0, |unread| unread.count)) as u64;
    let last = job.runs.last();
    // A job with no record at all may have last run before the ledger began.
    let should_be_held = |at: Time| {
        site.ledger_start.is_some_and(|start| start <= at) || (last.is_some() && job.complete_from.is_some())
    };
    let is_held =
        |at: Time| last.is_some_and(|run| run.finished_at.is_none() || run.last_seen().plus(BOOKKEEPING) >= at);
    Some(Tally {
        unheld: counted.saturating_sub(held),
        first_held: unread.map(|unread| unread.oldest).or(job.runs.first().map(|run| run.at)),
        whole_life: site.ledger_start.zip(entry.created_at).is_some_and(|(start, created)| start <= created),
        unheld_latest: entry.last_run_at.filter(|at| should_be_held(*at) && !is_held(*at)),
        quote: job.definition.as_ref()?.note(say!(
            en: "repeat.completed is {counted}; the stores hold {held}",
            zh: "repeat.completed 为 {counted}，而记录中只有 {held} 次"
        )),
    })
}
