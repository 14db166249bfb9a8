//! When a job was due. Each record says so for the next run; today's schedule only lists the slots after that.

use super::records::ScheduleSetting;
use crate::history::{Job, Outcome, Run, Schedule};
use crate::time::{HOUR, MINUTE, Span, Time, Zone};

/// A job at the top of the hour is put off by up to this, always by the same.
const USUAL_STAGGER: f64 = 5.0 * MINUTE;
/// Times are taken in turn.
const JITTER: f64 = 2.0;
/// The longest that a failing job is put off.
const LONGEST_BACKOFF: f64 = HOUR;
/// A run that starts within this time of its slot was started for it.
const PROMPTLY: f64 = 5.0 * MINUTE;

/// `host` is the zone of an expression that names none.
pub fn schedule(when: &ScheduleSetting, host: Zone) -> Schedule {
    match when {
        ScheduleSetting::Cron { expression, zone, .. } => {
            let mut fields: Vec<&str> = expression.split_whitespace().collect();
            // croner has the seconds first.
            if let Some(six) = fields.get_mut(..6) {
                six.rotate_left(1);
            }
            match zone.as_ref().map_or(Ok(host), |zone| zone.parse()) {
                Ok(zone) => Schedule::cron(&fields.join(" "), Some(zone)).written_as(expression),
                Err(_) => Schedule::Unreadable(expression.clone()),
            }
        }
        ScheduleSetting::Every(seconds) => Schedule::Interval { seconds: *seconds, drifts: false },
        ScheduleSetting::At(at) => Schedule::Once(*at),
        ScheduleSetting::Other => Schedule::Unknown,
    }
}

fn most_stagger(when: &ScheduleSetting) -> f64 {
    match when {
        ScheduleSetting::Cron { most_stagger: Some(stated), .. } => *stated,
        ScheduleSetting::Cron { expression, .. }
            if expression.split_whitespace().rev().nth(3).is_some_and(|hour| hour.contains('*')) =>
        {
            USUAL_STAGGER
        }
        _ => 0.0,
    }
}

/// How long after a slot of `schedule` a stated time lies, if a stagger can explain that.
fn stagger(schedule: &Schedule, when: &ScheduleSetting, due: Time) -> Option<f64> {
    let slots = schedule.slots_after(due.minus(most_stagger(when) + JITTER), Zone::UTC);
    slots.take(1_000).take_while(|slot| *slot <= due).last().map(|slot| due.since(slot))
}

/// The host's zone: the first under which the most expressions give the time that OpenClaw stated for them.
pub fn host_zone(stated: &[(&ScheduleSetting, Time)], likely: &[Zone]) -> Option<Zone> {
    const SAMPLED: usize = 20;
    // A search for a day that never comes is slow, and would fail in every zone.
    let comes_due =
        |(when, due): &&(&ScheduleSetting, Time)| schedule(when, Zone::UTC).next_after(*due, Zone::UTC).is_some();
    let sample: Vec<_> = stated.iter().take(SAMPLED).filter(comes_due).collect();
    if sample.is_empty() {
        return None;
    }
    let fitting =
        |zone: Zone| sample.iter().filter(|(when, due)| stagger(&schedule(when, zone), when, *due).is_some()).count();
    let offsets = (0..=56).flat_map(|quarters| [quarters, -quarters]).map(|quarters| Zone::fixed(quarters * 900));
    let mut best = (0, None);
    for zone in likely.iter().copied().chain(offsets) {
        let count = fitting(zone);
        if count == sample.len() {
            return Some(zone);
        } else if count > best.0 {
            best = (count, Some(zone));
        }
    }
    best.1
}

/// Notes the slot of each run that kept to it, and since when the job has been on today's schedule.
pub fn trace(job: &mut Job, when: Option<&ScheduleSetting>) {
    for place in 1..job.runs.len() {
        let (due, run) = (job.runs[place - 1].next_due, &mut job.runs[place]);
        run.scheduled_at = due.filter(|due| (-JITTER..=PROMPTLY).contains(&run.at.since(*due)));
    }
    let Some(when) = when else { return };
    if matches!(when, ScheduleSetting::Cron { .. }) {
        let mut stated =
            job.runs.iter().rev().filter(|run| run.outcome == Outcome::Success).filter_map(|run| run.next_due);
        job.stagger =
            stated.next().or(job.next_run_at).and_then(|due| stagger(&job.schedule, when, due)).unwrap_or(0.0);
    }
    let mut since = None;
    for run in job.runs.iter().rev() {
        match keeps_to(job, run) {
            Some(true) => since = Some(run.at),
            Some(false) => break,
            None => {}
        }
    }
    // A run's slot was stated by the one before it, so the proof starts when that one has ended.
    job.schedule_seen_at = since;
    job.complete_from = since.map(|since| since.plus(PROMPTLY));
}

/// Whether a time that OpenClaw stated is a slot of the schedule as we read it.
pub fn is_a_slot(job: &Job, when: &ScheduleSetting, due: Time) -> bool {
    !matches!(when, ScheduleSetting::Cron { .. }) || stagger(&job.schedule, when, due).is_some()
}

/// A trigger's check that does not fire serves its slot, and leaves no run. Checks are pruned apart from runs, so
/// nothing is proven before the oldest.
pub fn excuse_checked_slots(job: &mut Job, mut checks: Vec<Time>) {
    checks.extend(job.last_checked_at);
    let Some(oldest) = checks.iter().copied().min() else { return };
    checks.extend(job.runs.iter().map(|run| run.at).filter(|at| *at > oldest));
    checks.sort_unstable();
    let mut stretch = Span::new(Time::MIN, oldest.plus(JITTER));
    for at in checks {
        let next_slot = job.slot_after(stretch.to, Zone::UTC).unwrap_or(Time::MAX);
        if at.since(next_slot) > PROMPTLY {
            job.excused.push(stretch);
            stretch.from = at.minus(PROMPTLY);
        }
        stretch.to = at.plus(JITTER);
    }
    job.excused.push(stretch);
}

/// Whether the next slot that a run states is that of today's schedule. `None` if it does not tell.
fn keeps_to(job: &Job, run: &Run) -> Option<bool> {
    let (due, end) = (run.next_due?, run.finished_at?);
    let follows = |moment: Time| job.slot_after(moment, Zone::UTC).is_some_and(|slot| slot.since(due).abs() <= JITTER);
    let has_its_grid = match job.schedule {
        // A run that outlasts its period falls back on the job's anchor.
        Schedule::Interval { seconds, .. } => end.since(run.at) + JITTER >= seconds && due.since(end) <= seconds,
        // The record can be written well after the run.
        _ => follows(due.minus(2.0 * JITTER)) && job.slot_after(end.plus(PROMPTLY), Zone::UTC) >= Some(due),
    };
    if has_its_grid || follows(run.at) {
        return Some(true);
    }
    let was_put_off = run.wording.status.as_deref() == Some("error") && due.since(end) <= LONGEST_BACKOFF + PROMPTLY;
    (!was_put_off).then_some(false)
}
