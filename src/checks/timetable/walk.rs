//! Walks one job's runs as its scheduler would: after each run, which slot is due next?

use super::gaps::{Gap, JobTimes, LATE, Proof};
use super::proof;
use crate::history::{Job, JobState, Outcome, Profile, Run, Schedule, Trigger};
use crate::limits;
use crate::say::say;
use crate::time::{HOUR, MINUTE, Time, Zone};

/// Clocks differ by this much.
const EARLY: f64 = 5.0;
/// How long a slot may wait for its run before the present counts it as missed.
const OVERDUE: f64 = 15.0 * MINUTE;

struct SlotMatcher<'a> {
    job: &'a Job,
    zone: Zone,
    times: JobTimes,
    /// The next slot, if the records since the last run are complete.
    due: Option<Time>,
    /// The gap that the next scheduled run will close.
    gap: Gap,
    /// The last scheduled run kept to the present schedule, or the job has just been created.
    in_step: bool,
    /// From here on the job is known to have run on its present schedule.
    proven_from: Option<Time>,
    /// Slots that were served on time.
    served: Vec<Time>,
    /// What is left of the share.
    room: usize,
}

/// `share` is how many slots without a run it may list in full.
pub fn walk(job: &Job, profile: &Profile, now: Time, share: usize) -> JobTimes {
    let times = JobTimes { lateness: vec![None; job.runs.len()], ..JobTimes::default() };
    let born_in_sight = job.created_at.zip(job.complete_from).is_some_and(|(created, from)| created >= from);
    let mut walk = SlotMatcher {
        job,
        zone: job.schedule.zone(profile.zone),
        times,
        due: None,
        gap: Gap::default(),
        in_step: born_in_sight,
        // A schedule that is first seen after the present says nothing about the slots before it.
        proven_from: job.schedule_seen_at.filter(|seen| *seen <= now),
        served: Vec::new(),
        room: share,
    };
    if born_in_sight {
        walk.due = job.created_at.and_then(|created| walk.next_after(created));
    }
    for (index, run) in job.runs.iter().enumerate() {
        walk.pass(index, run);
    }
    walk.finish(profile.seen_until(now));
    let SlotMatcher { mut times, zone, served, proven_from, .. } = walk;
    let is_readable = !matches!(job.schedule, Schedule::Unreadable(_) | Schedule::Unknown);
    times.is_checked = is_readable && (proven_from.is_some() || job.next_run_at.is_some() && job.runs.is_empty());
    proof::sift(job, zone, &served, &mut times);
    times
}

impl SlotMatcher<'_> {
    fn next_after(&self, moment: Time) -> Option<Time> {
        self.job.slot_after(moment, self.zone)
    }

    fn slots(&self, first: Option<Time>, until: Time) -> impl Iterator<Item = Time> {
        let is_before = move |slot: &Time| *slot < until;
        let next = move |slot: &Time| self.next_after(*slot).filter(is_before);
        std::iter::successors(first.filter(is_before), next).take(limits::SLOTS_PER_GAP)
    }

    /// Slots that had no run, and whether there are more than these.
    fn unserved(&mut self, first: Option<Time>, until: Time) -> (Vec<Time>, bool) {
        let most = self.room.clamp(limits::SLOTS_PAST_THE_SHARE, limits::SLOTS_PER_GAP);
        let slots: Vec<Time> = self.slots(first, until).take(most).collect();
        self.room = self.room.saturating_sub(slots.len());
        let is_cut = slots.len() == most;
        (slots, is_cut)
    }

    /// The slot just before a moment, for a schedule with a fixed grid.
    fn on_the_grid(&self, at: Time, within: f64) -> Option<Time> {
        let first = matches!(self.job.schedule, Schedule::Cron { .. }).then(|| self.next_after(at.minus(within)))?;
        self.slots(first, at.plus(EARLY)).last()
    }

    fn pass(&mut self, index: usize, run: &Run) {
        let repeats_a_slot = run.scheduled_at.is_some()
            && index.checked_sub(1).is_some_and(|last| self.job.runs[last].scheduled_at == run.scheduled_at);
        if matches!(run.trigger, Trigger::Retry | Trigger::Event) || (repeats_a_slot && run.trigger != Trigger::Manual)
        {
            return;
        }
        let start = run.began_at().unwrap_or(run.at);
        if run.trigger == Trigger::Manual {
            let (missed, is_cut) = self.unserved(self.due, start.minus(LATE));
            self.gap.is_cut |= is_cut;
            self.gap.missed.extend(missed);
        } else {
            self.serve(index, run, start);
        }
        if self.job.complete_from.is_some_and(|from| run.last_seen().plus(LATE) >= from) {
            self.advance(index, run, start);
        }
    }

    /// Decides which slot a scheduled run served, and closes the gap before it.
    fn serve(&mut self, index: usize, run: &Run, start: Time) {
        let is_timed = run.began_at().is_some();
        // A run known only by its end may have begun an hour before.
        let allowed = if is_timed { LATE } else { HOUR };
        let due = self.due.filter(|due| *due <= start.plus(EARLY));
        let is_interval = matches!(self.job.schedule, Schedule::Interval { .. });
        let slot = run.scheduled_at.or_else(|| match due {
            Some(due) if start.since(due) <= allowed => Some(due),
            Some(_) if is_interval || !is_timed || self.job.conventions.states_next_slot => {
                self.slots(due, start.plus(EARLY)).last()
            }
            _ => self.on_the_grid(start, allowed).or(due),
        });
        let mut gap = std::mem::take(&mut self.gap);
        let (unserved, is_cut) = self.unserved(due, start.minus(allowed));
        gap.missed.extend(unserved.into_iter().filter(|due| slot.is_none_or(|slot| slot.since(*due).abs() > MINUTE)));
        gap.is_cut |= is_cut;
        let lateness = slot.map(|slot| start.since(slot).max(0.0));
        // Where an interval job lost slots, its phase is lost with them.
        let is_exact = is_timed && (run.scheduled_at.is_some() || !is_interval || gap.missed.is_empty());
        self.times.lateness[index] = lateness.filter(|_| is_exact);
        gap.late = slot.filter(|_| is_exact && lateness > Some(LATE));

        let is_the_due_slot = slot.zip(due).is_some_and(|(slot, due)| slot.since(due).abs() <= MINUTE);
        let fits = is_the_due_slot
            || run.scheduled_at.is_none_or(|slot| is_interval || self.on_the_grid(slot, MINUTE).is_some());
        let on_time = fits && lateness.is_some_and(|lateness| run.scheduled_at.is_some() || lateness <= allowed);
        if on_time && is_the_due_slot && (self.in_step || is_interval) {
            self.proven_from = self.proven_from.into_iter().chain([start]).min();
        }
        self.served.extend(slot.filter(|_| on_time));
        self.in_step = on_time;

        let mut proven = self
            .proven_from
            .is_some_and(|from| gap.missed.first().or(gap.late.as_ref()).is_some_and(|first| from <= *first));
        if run.scheduled_at.is_some() && (!proven || !fits) {
            // The record proves its own lateness, and nothing about other slots.
            gap.missed.retain(|missed| fits && Some(*missed) > run.scheduled_at);
            proven = true;
        }
        gap.after = Some(index);
        gap.proof = if proven { Proof::Proven } else { Proof::None };
        if !gap.missed.is_empty() || gap.late.is_some() {
            self.times.gaps.push(gap);
        }
        self.gap.before = Some(index);
    }

    /// Finds the slot that is due after a run.
    fn advance(&mut self, index: usize, run: &Run, start: Time) {
        let end = run.ended_at().unwrap_or(start).max(start);
        self.due = match self.job.schedule {
            Schedule::Interval { drifts: true, .. } => self.next_after(end),
            Schedule::Interval { .. } if run.trigger == Trigger::Manual => {
                std::iter::successors(self.due, |slot| self.next_after(*slot))
                    .take(limits::SLOTS_PER_GAP)
                    .find(|slot| *slot > start)
            }
            Schedule::Interval { .. } => {
                self.next_after(run.scheduled_at.filter(|_| run.began_at().is_none()).unwrap_or(start))
            }
            _ => match self.next_after(start.plus(EARLY)) {
                Some(next) if next < end => {
                    let (dropped, _) = self.unserved(Some(next), end);
                    self.times.dropped.push((index, dropped));
                    self.next_after(end)
                }
                next => next,
            },
        };
        if self.job.conventions.states_next_slot {
            self.due = run.next_due.filter(|due| *due > start);
        }
    }

    /// The gap after the last run.
    fn finish(&mut self, now: Time) {
        // Today's entry says nothing about a present that lies before the job's last run.
        if let Some((first, record)) = self.job.stranded.as_ref().filter(|_| !self.job.has_later_runs) {
            let until = if self.job.state == JobState::Completed { now } else { now.minus(OVERDUE) };
            let (missed, is_cut) = self.unserved(Some(*first), until);
            let (before, admitted, proof) = (self.gap.before, Some(record.clone().into()), Proof::Proven);
            let gap = Gap { before, missed, is_cut, is_stranded: true, admitted, proof, ..Gap::default() };
            self.times.gaps.extend(Some(gap).filter(|gap| !gap.missed.is_empty()));
            return;
        }
        let until = match self.job.state {
            JobState::Active => now.minus(OVERDUE),
            JobState::Paused => self.job.stopped_at.unwrap_or(Time::MIN).min(now).minus(OVERDUE),
            _ => Time::MIN,
        };
        let last = self.job.runs.last();
        // The scheduler's own next slot, if it has passed, needs no other proof.
        let awaited = self.job.next_run_at.filter(|next| *next < until && last.is_none_or(|run| run.at < *next));
        let mut gap = std::mem::take(&mut self.gap);
        let is_proven = self.proven_from.is_some();
        if awaited.is_some() && !is_proven {
            gap.missed.clear();
        }
        let (unserved, is_cut) = self.unserved(awaited.or(self.due), until);
        gap.missed.extend(unserved);
        gap.is_cut |= is_cut;
        gap.proof = match last {
            _ if awaited.is_none() && !is_proven => Proof::None,
            Some(run) if run.outcome == Outcome::InFlight => Proof::Blocked,
            _ => Proof::Proven,
        };
        gap.admitted = self
            .job
            .definition
            .as_ref()
            .filter(|_| awaited.is_some())
            .map(|origin| origin.note(say!(en: "its next run is overdue", zh: "下次运行时间已过")));
        if !gap.missed.is_empty() {
            self.times.gaps.push(gap);
        }
    }
}

#[cfg(test)]
mod tests {
    use arcstr::ArcStr;

    use proptest::prelude::*;

    use super::*;
    use crate::history::{Kind, Origin};
    use crate::time::{DAY, ZoneBasis};

    proptest! {
        #![proptest_config(crate::text::seeded_cases(150))]

        /// Over a change of clocks: every miss is a slot that had no run, and is counted once.
        #[test]
        fn misses_never_exceed_slots(
            expression in "(0|\\*/20|15,45) (\\*|\\*/6|2|9,17) \\* \\* (\\*|1-5)",
            kept in proptest::collection::vec(proptest::option::weighted(0.8, 0.0..200.0f64), 3..60),
        ) {
            let zone: Zone = "Europe/Berlin".parse().unwrap();
            let start = Time::from_epoch(1_792_800_000.0).unwrap();
            let mut job = Job::new(0, "j".into(), Kind::Script);
            (job.schedule, job.state, job.complete_from) = (Schedule::cron(&expression, None), JobState::Active, Some(start));
            let slots: Vec<Time> = job.schedule.slots_after(start, zone).take(kept.len()).collect();
            let origin = Origin::file(&ArcStr::from("runs.csv"));
            for at in slots.iter().zip(&kept).filter_map(|(slot, delay)| Some(slot.plus((*delay)?))) {
                let run = Run::new("r".into(), origin.clone(), Kind::Script, at, Outcome::Success);
                job.runs.push(Run { started_at: Some(at), finished_at: Some(at.plus(9.0)), ..run });
            }
            let profile = Profile { covered_until: slots.last().copied(), ..Profile::new("h", "p", zone, ZoneBasis::Stated) };
            let times = walk(&job, &profile, start.plus(999.0 * DAY), limits::SLOTS_IN_ALL);
            let missed: Vec<Time> = times.gaps.iter().flat_map(|gap| gap.missed.clone()).collect();
            let unserved: Vec<Time> = slots.iter().zip(&kept).filter(|(_, delay)| delay.is_none()).map(|(slot, _)| *slot).collect();
            prop_assert!(missed.is_sorted_by(|a, b| a < b) && missed.iter().all(|slot| unserved.contains(slot)));
            prop_assert!(times.gaps.iter().all(|gap| gap.late.is_none()));
        }
    }
}
