//! Makes jobs of rows: each run once and with an id, the present schedule, and where a gap proves nothing.

use std::collections::HashMap;

use arcstr::ArcStr;

use super::entry::{Definition, Entry};
use super::export::Export;
use crate::history::{Job, JobState, Kind, Outcome, Run, Schedule, Trigger};
use crate::say::say;
use crate::time::{HOUR, MINUTE, Span, Time, Zone};

/// The rows of one job.
#[derive(Default)]
pub struct Draft {
    pub name: String,
    pub entries: Vec<Entry>,
    /// The latest slot that the scheduler was waiting for.
    pub planned: Option<Time>,
    pub definition: Option<Definition>,
    /// Its rows that could not be read, in order.
    pub bad_lines: Vec<u64>,
}

/// Rows that agree in this tell of one run, unless they differ in how it ended.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    GraphRun(u32, u32, Option<Time>),
    Start(Time, u32, Option<ArcStr>),
}

impl Draft {
    /// Orders the runs, and returns how many rows only repeated another.
    pub fn drop_repeats(&mut self) -> usize {
        let rows = self.entries.len();
        // Latest first, and finished before in flight, so that the row which knows most is the one that stays.
        self.entries.sort_by_key(|entry| std::cmp::Reverse((entry.run.at, entry.attempt, entry.run.finished_at)));
        let mut endings = HashMap::new();
        self.entries.retain(|Entry { run, attempt, graph_run, .. }| {
            let (identity, ending) = match graph_run {
                Some(graph_run) => (Identity::GraphRun(*graph_run, *attempt, run.scheduled_at), None),
                None => (Identity::Start(run.at, *attempt, run.execution_id.clone()), Some(details(run))),
            };
            let ending = (run.wording.status.clone(), ending);
            let known = endings.insert(identity, ending.clone());
            known.is_none_or(|known| known != ending && run.outcome != Outcome::InFlight)
        });
        self.entries.reverse();
        rows - self.entries.len()
    }

    /// `bad_lines` are those of no known job; `end` is the time of the table's newest row.
    pub fn into_job(mut self, id: &str, export: Export, bad_lines: &[u64], end: Option<Time>, zone: Zone) -> Job {
        self.mark_reruns();
        let kind = self.entries.last().map_or(Kind::Script, |entry| entry.run.kind);
        let mut job = Job { name: self.name, state: JobState::Active, ..Job::new(0, id.into(), kind) };
        job.conventions = export.conventions();
        job.owes_messages = false;
        job.next_run_at = self.planned.filter(|slot| Some(*slot) > end);
        let next_starts = self.entries.iter().skip(1).map(|entry| Some(entry.run.at)).chain([None]);
        for (entry, next) in self.entries.iter().zip(next_starts).filter(|(entry, _)| entry.suspends) {
            let stopped = entry.run.last_seen();
            match next.or(self.planned.filter(|slot| *slot > stopped)) {
                Some(resumed) => job.excused.push(Span::new(stopped, resumed)),
                None => (job.state, job.stopped_at) = (JobState::Suspended, Some(stopped)),
            }
            job.remarks = vec![entry.run.origin.note(say!(
                en: "the scheduler suspended the task after this failure",
                zh: "这次失败后调度器停用了该任务"
            ))];
        }
        job.runs = self.entries.into_iter().map(|entry| entry.run).collect();
        job.runs.shrink_to_fit();
        job.share_wording();
        job.complete_from = job.runs.first().map(|run| run.at);
        for lines in [bad_lines, &self.bad_lines].into_iter().filter(|lines| !lines.is_empty()) {
            job.excused.extend(around_bad_lines(&job.runs, lines));
        }
        if let Some(definition) = self.definition {
            adopt_definition(&mut job, definition);
        }
        adopt_schedule(&mut job, zone);
        match export {
            // A CronJob keeps only its last few Jobs, and fewer of those that failed.
            Export::Kubernetes => job.complete_from = job.runs.last().map(|run| run.at),
            Export::RunLog if job.schedule_seen_at.is_none() => expect_a_first_slot(&mut job, zone),
            _ => {}
        }
        job
    }

    /// A run for a slot whose last run failed is a retry, whether or not a column says so.
    fn mark_reruns(&mut self) {
        let mut failed_slot = None;
        for Entry { run, .. } in &mut self.entries {
            let Some(slot) = run.scheduled_at else { continue };
            if failed_slot == Some(slot) {
                (run.trigger, run.scheduled_at) = (Trigger::Retry, None);
            }
            failed_slot = matches!(run.outcome, Outcome::Failure | Outcome::Interrupted).then_some(slot);
        }
    }
}

fn details(run: &Run) -> (Option<Time>, [Option<u32>; 2]) {
    let texts = [run.text(), run.error().map(|error| error.text.as_str())];
    (run.finished_at, texts.map(|text| text.map(|text| crate::text::digest(text.as_bytes()))))
}

/// The gaps in which a row that could not be read may be the run that seems to be missing.
fn around_bad_lines(runs: &[Run], bad_lines: &[u64]) -> Vec<Span> {
    let line = |run: &Run| run.origin.line_number().unwrap_or(0);
    let any_between = |a: u64, b: u64| {
        bad_lines.get(bad_lines.partition_point(|bad| *bad < a.min(b))).is_some_and(|bad| *bad <= a.max(b))
    };
    let pairs = runs.iter().zip(runs.iter().skip(1)).filter(|(before, after)| any_between(line(before), line(after)));
    let mut spans: Vec<Span> = pairs.map(|(before, after)| Span::new(before.at, after.at)).collect();
    if let (Some(oldest), Some(newest)) = (runs.first(), runs.last()) {
        let newer_end = if line(oldest) <= line(newest) { u64::MAX } else { 0 };
        spans.extend(any_between(line(newest), newer_end).then_some(Span::new(newest.at, Time::MAX)));
    }
    spans
}

fn adopt_definition(job: &mut Job, Definition { state, schedule, at }: Definition) {
    let last_run = job.runs.last().map(|run| run.at);
    if state == JobState::Removed && last_run > at {
        // It has been taken up again.
        return;
    }
    job.state = state;
    match state {
        JobState::Removed => job.stopped_at = at,
        JobState::Paused => job.stopped_at = last_run,
        // Kubernetes served every slot up to then, though it may have deleted their Jobs.
        _ => job.excused.extend(at.map(|served| Span::new(Time::MIN, served.plus(MINUTE)))),
    }
    if let Some(schedule) = schedule {
        job.schedule = Schedule::parse(&schedule);
        for run in &mut job.runs {
            run.wording_mut().schedule = Some(schedule.clone());
        }
    }
}

/// Takes the schedule of the newest row that has one. Slots count only from where the column last changed.
fn adopt_schedule(job: &mut Job, zone: Zone) {
    let Some(present) = job.runs.iter().rev().find_map(|run| run.wording.schedule.clone()) else { return };
    job.schedule = Schedule::parse(&present);
    let is_another = |run: &Run| run.wording.schedule.as_ref().is_some_and(|schedule| *schedule != present);
    let since_change = job.runs.rsplit(is_another).next().unwrap_or_default();
    let first = since_change.iter().find(|run| run.wording.schedule.is_some()).map(|run| run.at);
    if since_change.len() < job.runs.len() {
        job.complete_from = first;
    }
    job.schedule_seen_at = first.filter(|_| fits(&job.schedule, since_change, zone));
}

/// A line is tried by hand first. If cron then never starts it, no run falls on a slot, and that must not hide it.
///
/// Several such runs may also come from a schedule that is meant in another zone. Then a slot counts as missed only
/// once the next run is overdue in every zone.
fn expect_a_first_slot(job: &mut Job, zone: Zone) {
    const WIDEST_ZONE_GAP: f64 = 26.0 * HOUR;
    let Some(last_run) = job.runs.last().map(|run| run.at) else { return };
    let Some(slot) = job.schedule.next_after(last_run, zone) else { return };
    job.schedule_seen_at = Some(last_run);
    if job.runs.len() > 1 {
        job.excused.push(Span::new(Time::MIN, slot.plus(WIDEST_ZONE_GAP)));
    }
}

/// Whether any run came at a slot. If none did, the schedule is more likely read in the wrong zone than always missed.
pub fn fits(schedule: &Schedule, runs: &[Run], zone: Zone) -> bool {
    let is_at_a_slot = |run: &Run| {
        let at = run.scheduled_at.unwrap_or(run.at);
        schedule.next_after(at.minus(15.0 * MINUTE), zone).is_some_and(|slot| slot <= at.plus(MINUTE))
    };
    !matches!(schedule, Schedule::Cron { .. }) || runs.iter().any(is_at_a_slot)
}

/// A run's id is the scheduler's, if no other run has that; else its job and its start.
pub fn give_ids(jobs: &mut [Job]) {
    let mut uses: HashMap<ArcStr, usize> = HashMap::new();
    let given = jobs.iter().flat_map(|job| &job.runs).filter_map(|run| run.execution_id.clone());
    given.for_each(|id| *uses.entry(id).or_default() += 1);
    for job in jobs {
        let name = crate::text::short_id(&job.id);
        for same_second in job.runs.chunk_by_mut(|a, b| a.at.utc().timestamp() == b.at.utc().timestamp()) {
            for (number, run) in (1..).zip(same_second) {
                let own = run.execution_id.clone().filter(|id| uses.get(id) == Some(&1));
                run.id = own.unwrap_or_else(|| {
                    let suffix = if number > 1 { format!("-{number}") } else { String::new() };
                    format!("{name}-{}{suffix}", run.at.utc().format("%Y%m%dT%H%M%SZ")).into()
                });
            }
        }
    }
}
