use super::prelude::*;
use crate::checks::LATE;
use crate::checks::timetable::gaps::JobTimes;
use crate::history::{Evidence, Outcome, Run, Trigger};
use crate::time::{DAY, MINUTE};

declare!(Check {
    code: "overlap",
    title: Words { en: "Runs of one job collided", zh: "同一任务的运行互相重叠" },
    help: Words {
        en: "Two runs of one job went on at once or served one slot, or a slot was dropped because a run was \
             still going. Where the ledger names no slot, two scheduled runs that start on time and within 2 \
             minutes of each other served one. Long runs back to back, a retry, a later run-now, and a \
             duplicate claim that was refused are healthy.",
        zh: "同一任务的两次运行同时进行或对应同一个计划时点，或因上一次尚未结束而放弃了某个时点。台账未注\
             明时点时，两次准时且相隔不到 2 分钟的计划运行视为同一时点。首尾相接的长时间运行、重试、之后\
             的手动运行和被拒绝的重复领取属于正常。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Make the job faster or less frequent; check that only one scheduler is running.",
        zh: "让任务更快或降低频率；确认只有一个调度器在运行。",
    },
    needs: Need::Duration,
    rule: Rule::History(find),
});

/// Stores round their times.
const SLACK: f64 = 2.0;
/// Two schedulers reach one slot within this time.
const TICKS: f64 = 2.0 * MINUTE;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Collision {
    AtOnce,
    SameSlot,
    DroppedSlot,
}

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, job) in view.jobs() {
        let times = &view.timetable.jobs[index];
        let mut found = collisions(job, &times.lateness);
        let dropped = dropped_slots(job, times, view.now).into_iter();
        found.extend(dropped.map(|(at, evidence)| (Collision::DroppedSlot, at, vec![evidence])));
        found.sort_by_key(|(kind, at, _)| (*kind, *at));
        for stretch in found.chunk_by(|a, b| a.0 == b.0 && b.1.since(a.1) <= DAY) {
            let (Some((kind, from, evidence)), Some((_, to, _))) = (stretch.first(), stretch.last()) else { continue };
            let (runs, slots) = (Count::runs(stretch.len()), Count::slots(stretch.len()));
            let message = match kind {
                Collision::AtOnce => {
                    say!(en: "{runs} started while another was still going", zh: "{runs}在上一次结束前就开始了", runs)
                }
                Collision::SameSlot => say!(en: "{slots} served twice", zh: "{slots}被运行了两次", slots),
                Collision::DroppedSlot => say!(
                    en: "{slots} dropped because a run was still going",
                    zh: "{slots}因上一次运行尚未结束而被放弃",
                    slots
                ),
            };
            findings.push(
                Finding::on_history(&CHECK, Severity::Warning, (index, job), *from, Some(*to))
                    .saying(message, evidence.clone()),
            );
        }
    }
    findings
}

/// As the log names them, or else as the schedule shows.
fn dropped_slots(job: &Job, times: &JobTimes, now: Time) -> Vec<(Time, Evidence)> {
    if !job.dropped_slots.is_empty() {
        let logged = job.dropped_slots.iter().filter(|(at, _)| *at <= now);
        return logged.map(|(at, quote)| (*at, quote.clone().into())).collect();
    }
    let mut dropped = Vec::new();
    for (run, slots) in times.dropped.iter().filter(|_| times.is_checked) {
        let run = &job.runs[*run];
        if run.trigger != Trigger::Manual && job.complete_from.is_some_and(|from| run.at >= from) {
            let note = run.origin.note(say!(en: "this run was still going", zh: "这次运行尚未结束"));
            dropped.extend(slots.iter().map(|slot| (*slot, note.clone())));
        }
    }
    dropped
}

fn collisions(job: &Job, lateness: &[Option<f64>]) -> Vec<(Collision, Time, Vec<Evidence>)> {
    let mut found = Vec::new();
    // Of the runs so far, the one that ended last.
    let mut longest: Option<&Run> = None;
    for (index, run) in job.runs.iter().enumerate().filter(|(_, run)| run.outcome != Outcome::Skipped) {
        let Some(start) = run.started_at else { continue };
        if let Some(other) = longest {
            let is_retry = run.trigger == Trigger::Retry || other.outcome != Outcome::Success;
            let names_its_slot = run.scheduled_at.is_some() && run.scheduled_at == other.scheduled_at;
            let kind = if other.ended_at().is_some_and(|end| end.since(start) > SLACK) {
                Some(Collision::AtOnce)
            } else {
                let repeats = names_its_slot || repeats_an_unnamed_slot(job, lateness, index);
                (repeats && !is_retry).then_some(Collision::SameSlot)
            };
            found.extend(kind.map(|kind| {
                let second = run.origin.note(say!(en: "the second run", zh: "后一次运行"));
                (kind, start, vec![second, other.origin.note(say!(en: "the first run", zh: "前一次运行"))])
            }));
        }
        longest = longest.filter(|other| other.ended_at() > run.ended_at()).or(Some(run));
    }
    found
}

/// Whether a run served the slot of the run before it, in a ledger that does not name slots.
fn repeats_an_unnamed_slot(job: &Job, lateness: &[Option<f64>], second: usize) -> bool {
    let Some(first) = second.checked_sub(1) else { return false };
    let apart = job.runs[second].at.since(job.runs[first].at);
    if apart > TICKS || job.complete_from.is_none_or(|from| job.runs[first].at < from) {
        return false;
    }
    let slot = |index: usize| {
        let run = job.runs.get(index).filter(|run| run.trigger == Trigger::Schedule && run.scheduled_at.is_none())?;
        Some(run.began_at()?.minus(lateness.get(index)?.filter(|seconds| *seconds <= LATE)?))
    };
    // The runs of an older, denser schedule are evenly spaced.
    let stands_out =
        first.checked_sub(1).is_some_and(|before| job.runs[first].at.since(job.runs[before].at) > 2.0 * TICKS);
    stands_out && slot(first).zip(slot(second)).is_some_and(|(a, b)| a.since(b).abs() < SLACK)
}
