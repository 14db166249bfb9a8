//! Takes out of a job's gaps whatever has an innocent explanation.

use std::collections::HashMap;

use chrono::{Datelike, Timelike};

use super::gaps::{Gap, JobTimes, LATE, Proof};
use crate::history::{Job, Schedule};
use crate::time::{DAY, HOUR, MINUTE, Time, Zone};

pub fn sift(job: &Job, zone: Zone, served: &[Time], times: &mut JobTimes) {
    let began_near = |slot: Time, from: f64, to: f64| {
        let next = job.runs.partition_point(|run| run.at < slot.plus(from));
        job.runs.get(next).is_some_and(|run| run.at <= slot.plus(to))
    };
    for (_, slots) in &mut times.dropped {
        slots.retain(|slot| !began_near(*slot, -5.0, LATE));
    }
    times.dropped.retain(|(_, slots)| !slots.is_empty());
    if times.gaps.is_empty() {
        return;
    }
    let lost = lost_records(job, zone);
    for gap in &mut times.gaps {
        let was_dropped = |slot: &Time| job.dropped_slots.iter().any(|(at, _)| (0.0..LATE).contains(&at.since(*slot)));
        let is_excused = |slot: &Time| job.excused.iter().any(|span| span.contains(*slot));
        gap.missed.retain(|slot| !was_dropped(slot) && !is_excused(slot));
        gap.late = gap.late.filter(|slot| !is_excused(slot));
        allow_for_clock_changes(gap, job, zone, began_near);
        let Some(first) = gap.missed.first().copied().into_iter().chain(gap.late).min() else { continue };
        let last = gap.missed.last().copied().max(gap.late).unwrap_or(first);
        let admission = job.admitted_misses.iter().find(|(span, _)| span.overlaps(first, Some(last.plus(MINUTE))));
        if let Some((span, quote)) = admission {
            if gap.proof == Proof::None {
                gap.missed.retain(|slot| span.contains(slot.plus(MINUTE)));
                gap.proof = Proof::Proven;
            }
            gap.admitted = Some(quote.clone().into());
        } else if gap.admitted.is_none() && lost > 0 && 2 * lost >= gap.missed.len() as u64 && !gap.missed.is_empty() {
            (gap.missed, gap.late) = (Vec::new(), None);
        } else if gap.proof == Proof::None && looks_like_a_catch_up(gap, job, zone, &times.lateness) {
            gap.proof = Proof::Plausible;
        }
    }
    drop_old_habits(job, zone, served, &mut times.gaps);
    for gap in times.gaps.iter().filter(|gap| gap.late.is_none()) {
        gap.after.iter().for_each(|run| times.lateness[*run] = times.lateness[*run].filter(|seconds| *seconds <= LATE));
    }
    times.gaps.retain(|gap| !gap.missed.is_empty() || gap.late.is_some());
}

/// Runs that the scheduler counted, that no store holds, and that cannot all lie before the oldest record.
fn lost_records(job: &Job, zone: Zone) -> u64 {
    let Some(tally) = &job.tally else { return 0 };
    let Some((created, first_held)) = job.created_at.zip(tally.first_held).filter(|_| !tally.whole_life) else {
        return tally.unheld;
    };
    let most = usize::try_from(tally.unheld).unwrap_or(usize::MAX).min(100 * crate::limits::SLOTS_PER_GAP);
    let pruned = job.schedule.slots_after(created, zone).take(most).take_while(|slot| *slot < first_held).count();
    (most - pruned) as u64
}

/// Some schedulers slip by an hour for the first slot after the clocks change. All differ on slots in the change itself.
fn allow_for_clock_changes(gap: &mut Gap, job: &Job, zone: Zone, began_near: impl Fn(Time, f64, f64) -> bool) {
    if !matches!(job.schedule, Schedule::Cron { .. }) {
        return;
    }
    let changed = |from: Time, to: Time| zone.offset_at(from) != zone.offset_at(to);
    // The slip may have been the run before the gap: an hour early.
    let earlier = gap.before.and_then(|before| job.runs.get(before.saturating_sub(1))).map(|run| run.at);
    let earlier = earlier.filter(|_| job.conventions.slips_at_clock_change);
    let follows_a_change = |slot: Time| earlier.is_some_and(|earlier| changed(earlier, slot.plus(HOUR)));
    let an_hour_late = |slot: Time| began_near(slot, HOUR - MINUTE, HOUR + LATE);
    let slipped = gap
        .late
        .into_iter()
        .chain(gap.missed.first().copied())
        .find(|slot| follows_a_change(*slot) && an_hour_late(*slot));
    if let Some(slot) = slipped.filter(|_| gap.missed.len() + usize::from(gap.late.is_some()) == 1) {
        let in_the_change = changed(slot.minus(2.0 * HOUR), slot.plus(2.0 * HOUR)) && gap.late.is_none();
        (gap.missed, gap.late, gap.clock_slip) = (Vec::new(), Some(slot).filter(|_| !in_the_change), true);
    }
    gap.missed.retain(|slot| {
        let came_early = follows_a_change(*slot) && began_near(*slot, -HOUR - MINUTE, -HOUR + LATE);
        !came_early && !changed(slot.minus(HOUR + MINUTE), slot.plus(HOUR + MINUTE))
    });
}

/// An older schedule repeats its minute of the hour; a catch-up comes whenever the scheduler wakes.
fn looks_like_a_catch_up(gap: &Gap, job: &Job, zone: Zone, lateness: &[Option<f64>]) -> bool {
    let Some(after) = gap.after.filter(|_| gap.late.is_some() && !gap.clock_slip) else { return false };
    let minute = |index: usize| job.runs.get(index).map(|run| i64::from(zone.local(run.at).minute()));
    let was_on_time =
        |index: usize| lateness.get(index).is_some_and(|seconds| seconds.is_some_and(|seconds| seconds <= LATE));
    let mut neighbours = (after.saturating_sub(2)..=after + 2).filter(|index| *index != after && !was_on_time(*index));
    !neighbours.any(|index| minute(index).zip(minute(after)).is_some_and(|(a, b)| (a - b).abs() <= 1))
}

/// A time of the day or week that is missed again and again, and was never served before, was not yet in the schedule.
fn drop_old_habits(job: &Job, zone: Zone, served: &[Time], gaps: &mut [Gap]) {
    if !matches!(job.schedule, Schedule::Cron { .. }) {
        return;
    }
    let places = |slot: Time| {
        let local = zone.local(slot);
        [(None, local.num_seconds_from_midnight()), (Some(local.weekday()), local.num_seconds_from_midnight())]
    };
    let is_in_doubt = |gap: &Gap| {
        gap.admitted.is_none() && job.schedule_seen_at.zip(gap.missed.first()).is_none_or(|(seen, first)| seen > *first)
    };
    let mut first_served = HashMap::new();
    let last_miss = gaps.iter().filter(|gap| is_in_doubt(gap)).filter_map(|gap| gap.missed.last().copied()).max();
    for slot in served.iter().take_while(|slot| Some(**slot) < last_miss) {
        places(*slot).into_iter().for_each(|place| _ = first_served.entry(place).or_insert(*slot));
    }
    let unserved = |slot: Time| {
        places(slot)
            .into_iter()
            .filter(|place| first_served.get(place).is_none_or(|first| *first > slot))
            .collect::<Vec<_>>()
    };
    let mut gaps_missing: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, gap) in gaps.iter().enumerate().filter(|(_, gap)| is_in_doubt(gap)) {
        let first_week = gap.missed.iter().take_while(|slot| slot.since(gap.missed[0]) < 7.0 * DAY - HOUR);
        first_week
            .flat_map(|slot| unserved(*slot))
            .for_each(|place| gaps_missing.entry(place).or_default().push(index));
    }
    for indexes in gaps_missing.values().filter(|indexes| indexes.first() != indexes.last()) {
        indexes.iter().for_each(|index| gaps[*index].proof = Proof::None);
    }
}
