//! Finds the stretches in which a scheduler claimed nothing although slots were due.

use std::collections::BTreeMap;

use chrono::Timelike;

use super::gaps::{Gap, JobTimes, LATE, Outage, Proof};
use super::queue::holds_up_others;
use crate::history::{EventKind, Evidence, History, JobId, Profile, Run, Trigger};
use crate::say::{Seconds, say};
use crate::time::{HOUR, MINUTE, Time};

/// A shorter wait is lateness.
const SHORTEST: f64 = 10.0 * MINUTE;
/// Catch-ups are claimed in one tick.
const TICK: f64 = 2.0 * MINUTE;

/// One job's overdue slots within one lull.
struct Overdue {
    job: JobId,
    gap: usize,
    first: Time,
    last: Time,
    slots: usize,
}

/// Also settles the gaps that only an outage, or a lull, can prove.
pub fn find(history: &History, profile: usize, times: &mut [JobTimes], now: Time) -> Vec<Outage> {
    let jobs = || history.jobs_with_ids().filter(|(_, job)| job.profile == profile);
    if jobs().all(|(index, _)| times[index].gaps.is_empty()) {
        return Vec::new();
    }
    let scheduled = || jobs().flat_map(|(_, job)| &job.runs).filter(|run| run.trigger != Trigger::Manual);
    let noticed = jobs().flat_map(|(_, job)| &job.admitted_misses).map(|(span, _)| span.to).filter(|at| *at <= now);
    let mut claims: Vec<Time> = scheduled().map(|run| run.at).chain(noticed).collect();
    claims.sort_unstable();

    // By the index of the claim that ends each lull.
    let mut lulls: BTreeMap<usize, Vec<Overdue>> = BTreeMap::new();
    for (job, _) in jobs() {
        let may_show_one = |gap: &Gap| gap.proof != Proof::None && !gap.clock_slip && !gap.is_stranded;
        for (index, gap) in times[job].gaps.iter().enumerate().filter(|(_, gap)| may_show_one(gap)) {
            for slot in gap.late.iter().chain(&gap.missed).copied() {
                let next = claims.partition_point(|claim| *claim < slot);
                if claims.get(next).unwrap_or(&now).since(slot) < SHORTEST {
                    continue;
                }
                let lull = lulls.entry(next).or_default();
                match lull.last_mut().filter(|overdue| (overdue.job, overdue.gap) == (job, index)) {
                    Some(overdue) => {
                        (overdue.first, overdue.last, overdue.slots) =
                            (overdue.first.min(slot), overdue.last.max(slot), overdue.slots + 1)
                    }
                    None => lull.push(Overdue { job, gap: index, first: slot, last: slot, slots: 1 }),
                }
            }
        }
    }
    // A scheduler that records no claims runs its jobs in turn, so a long one holds up all others.
    let busy =
        |at: Time| scheduled().any(|run| holds_up_others(run) && run.at < at && run.ended_at() > Some(at.plus(LATE)));
    let mut outages = Vec::new();
    for (next, overdue) in lulls {
        let lull =
            TimeBetweenClaims { history, profile: &history.profiles[profile], end: claims.get(next).copied(), now };
        let overdue: Vec<Overdue> = overdue.into_iter().filter(|overdue| lull.counts(overdue, times)).collect();
        let outage = lull.outage(profile, &overdue, times).filter(|outage| !busy(outage.from));
        for overdue in &overdue {
            let gap = &mut times[overdue.job].gaps[overdue.gap];
            // Alone, a run at a round minute may be all that is left of an older schedule.
            let odd_minute = gap.after.is_some_and(|run| {
                !lull.profile.zone.local(history.jobs[overdue.job].runs[run].at).minute().is_multiple_of(15)
            });
            if outage.is_some() || (gap.proof == Proof::Plausible && odd_minute && gap.missed.is_empty()) {
                gap.proof = Proof::Proven;
            }
        }
        outages.extend(outage);
    }
    outages
}

/// The time between two claims.
struct TimeBetweenClaims<'a> {
    history: &'a History,
    profile: &'a Profile,
    /// `None` if it still lasts.
    end: Option<Time>,
    now: Time,
}

impl TimeBetweenClaims<'_> {
    fn stale_heartbeat(&self) -> Option<Evidence> {
        let (at, origin) = self.profile.heartbeat.as_ref().filter(|_| self.end.is_none())?;
        let age = self.now.since(*at);
        let note = say!(en: "the last heartbeat is {age} old", zh: "最后一次心跳在 {age}前", age = Seconds(age));
        (age > SHORTEST).then(|| origin.note(note))
    }

    fn run_after(&self, overdue: &Overdue, times: &[JobTimes]) -> Option<&Run> {
        times[overdue.job].gaps[overdue.gap].after.map(|run| &self.history.jobs[overdue.job].runs[run])
    }

    fn counts(&self, overdue: &Overdue, times: &[JobTimes]) -> bool {
        let gap = &times[overdue.job].gaps[overdue.gap];
        let ticking = self.end.is_none() && self.profile.heartbeat.is_some() && self.stale_heartbeat().is_none();
        // A scheduler that comes back runs what is overdue, or moves it on. If it did neither, the fault is the job's.
        let is_long_over = self.end.is_some_and(|end| self.now.since(end) > HOUR);
        let job = &self.history.jobs[overdue.job];
        if is_long_over && job.next_run_at.is_some_and(|awaited| awaited <= overdue.first) {
            return false;
        }
        match gap.proof {
            Proof::Plausible => {
                self.run_after(overdue, times).zip(self.end).is_some_and(|(run, end)| run.at.since(end) < TICK)
            }
            Proof::Blocked => self.stale_heartbeat().is_some(),
            // A scheduler that ticks and has moved on to a later slot did not sleep through this one.
            _ => !ticking || gap.admitted.is_some(),
        }
    }

    fn outage(&self, profile: usize, overdue: &[Overdue], times: &[JobTimes]) -> Option<Outage> {
        let from = overdue.iter().map(|overdue| overdue.first).min()?;
        let last = overdue.iter().map(|overdue| overdue.last).max()?;
        let until = self.end.unwrap_or(self.now).plus(TICK);
        let events = &self.profile.events;
        let later = events.iter().skip(events.partition_point(|event| event.at < last));
        let restart = later.take_while(|event| event.at <= until).find(|event| event.kind == EventKind::Started);
        let mut jobs: Vec<JobId> = overdue.iter().map(|overdue| overdue.job).collect();
        jobs.dedup();
        let heartbeat = self.stale_heartbeat();
        if jobs.len() < 2 && restart.is_none() && heartbeat.is_none() {
            return None;
        }
        let is_start_or_stop = |kind| matches!(kind, EventKind::Started | EventKind::Stopped);
        let stop = events
            .iter()
            .rfind(|event| event.at <= from && is_start_or_stop(event.kind))
            .filter(|event| event.kind == EventKind::Stopped);
        let of_jobs = overdue.iter().take(4).filter_map(|overdue| {
            let name = self.history.jobs[overdue.job].name.clone();
            if let Some(Evidence { text, origin }) = times[overdue.job].gaps[overdue.gap].admitted.clone() {
                return Some(origin.note(say!(en: "{name}: {text}", zh: "{name}：{text}", text)));
            }
            let run = self.run_after(overdue, times)?;
            let delay = Seconds(run.at.since(overdue.first));
            Some(run.origin.note(say!(
                en: "{name} next ran {delay} after its slot",
                zh: "{name} 比计划晚了 {delay}才再次运行",
                delay
            )))
        });
        let last_runs = overdue.iter().take(1).filter_map(|overdue| {
            let job = &self.history.jobs[overdue.job];
            let (name, run) = (job.name.clone(), &job.runs[times[overdue.job].gaps[overdue.gap].before?]);
            Some(run.origin.note(say!(en: "the last run of {name} before it", zh: "{name} 在此之前的最后一次运行")))
        });
        let fire_errors = jobs.iter().filter_map(|job| self.history.jobs[*job].obstacle.as_ref());
        let explains = |(at, _): &&(Time, _)| from.minus(TICK) <= *at && *at <= until;
        let obstacle = fire_errors.chain(&self.profile.obstacles).rfind(explains).map(|(_, quote)| quote.clone());
        let lines = stop.into_iter().chain(restart).map(|event| event.quote.clone().into());
        let back_at = restart.map(|event| event.at).filter(|_| heartbeat.is_none());
        let stated = obstacle.clone().map(Into::into).into_iter().chain(heartbeat);
        Some(Outage {
            profile,
            from,
            to: back_at.into_iter().chain(self.end).min(),
            jobs,
            slots: overdue.iter().map(|overdue| overdue.slots).sum(),
            obstacle,
            evidence: stated.chain(lines).chain(of_jobs).chain(last_runs).collect(),
        })
    }
}
