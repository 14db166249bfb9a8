use super::loops;
use super::prelude::*;
use crate::checks::LATE;
use crate::checks::timetable::gaps::JobTimes;
use crate::history::{Evidence, Outcome, Run, Trigger};
use crate::say::Message;
use crate::time::{DAY, HOUR, MINUTE};

declare!(Check {
    code: "overlap",
    title: Words { en: "Runs of one job collided", zh: "同一任务的运行互相重叠" },
    help: Words {
        en: "Two runs of one job went on at once or served one slot, a job fired in a loop (10 runs back to \
             back that its schedule did not ask for), or a slot was dropped because a run was still going. A loop, \
             or doubled runs that keep coming, stay open until the job runs as it should. Where the ledger names no slot, two scheduled runs that start on time and within 2 \
             minutes of each other served one. Long runs back to back, a retry, a later run-now, and a \
             duplicate claim that was refused are healthy.",
        zh: "同一任务的两次运行同时进行或对应同一个计划时点，任务陷入循环触发（计划之外首尾相接地运行 10 次），\
             或因上一次尚未结束而放弃了某个时点。循环触发和反复出现的重复运行，在任务恢复正常之前一直未解除。台账未注\
             明时点时，两次准时且相隔不到 2 分钟的计划运行视为同一时点。首尾相接的长时间运行、重试、之后\
             的手动运行和被拒绝的重复领取属于正常。",
    },
    gives: &[Gives::Warning],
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
        for runs in loops::find(job, view.history.profile_of(job).zone) {
            let [first, .., last] = runs else { continue };
            found.retain(|(_, at, _)| *at < first.at || last.at < *at);
            findings.push(of_a_loop((index, job), first, last, runs.len()));
        }
        let dropped = dropped_slots(job, times, view.now).into_iter();
        found.extend(dropped.map(|(at, evidence)| (Collision::DroppedSlot, at, vec![evidence])));
        found.sort_by_key(|(kind, at, _)| (*kind, *at));
        for stretch in found.chunk_by(|a, b| a.0 == b.0 && b.1.since(a.1) <= DAY + HOUR) {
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
            let keeps_doubling = *kind != Collision::DroppedSlot && stretch.len() > 1 && goes_on_at(job, *to);
            let to = if keeps_doubling { None } else { Some(*to) };
            let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), *from, to);
            findings.push(finding.saying(message, evidence.clone()).advising(advice(*kind, job)));
        }
    }
    findings
}

fn advice(kind: Collision, job: &Job) -> Message {
    if kind == Collision::DroppedSlot {
        let step = Words {
            en: "Its runs outlast its period: run it less often", zh: "运行耗时超过了间隔：请降低频率"
        };
        return with_command(step, job.command(Control::SetSchedule));
    }
    say!(
        en: "See whether two schedulers serve this home, and stop one.",
        zh: "请查看是否有两个调度器在使用同一目录，并停掉其中一个。",
    )
}

/// Whether no run has begun since. A run that is itself one too many is no recovery, however well it ends.
fn goes_on_at(job: &Job, moment: Time) -> bool {
    !job.is_retired() && job.runs.last().is_some_and(|run| run.at <= moment)
}

fn of_a_loop((index, job): (JobId, &Job), first: &Run, last: &Run, count: usize) -> Finding {
    let message = say!(
        en: "It fired in a loop: {runs} back to back in {lasted}, which no schedule asked for",
        zh: "陷入循环触发：{lasted}内首尾相接地有 {runs}，都不在计划之内",
        runs = Count::runs(count),
        lasted = Seconds(last.last_seen().since(first.at)),
    );
    let evidence = [
        first.origin.note(say!(en: "the first of them, at {at}", zh: "其中第一次，{at}", at = first.at)),
        last.origin.note(say!(en: "the last of them, at {at}", zh: "其中最后一次，{at}", at = last.at)),
    ];
    let to = if goes_on_at(job, last.at) { None } else { Some(last.last_seen()) };
    let step = Words {
        en: "The scheduler miscounts its next run: set its schedule again, and upgrade the scheduler if it recurs",
        zh: "调度器算错了下次运行时间：请重新设置它的计划，若再次出现则升级调度器",
    };
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), first.at, to);
    finding.saying(message, evidence).advising(with_command(step, job.command(Control::SetSchedule)))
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
