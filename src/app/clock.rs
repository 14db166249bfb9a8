//! Runs that lie after the machine's clock. Then that clock is slow, or a record or its zone is wrong.

use super::moment::Now;
use super::request::Request;
use crate::history::{History, Job};
use crate::say::{Voice, tell};
use crate::text::excerpt;
use crate::time::{DAY, MINUTE, Time};

/// Two machines' clocks differ a little, and a run may begin while we read.
const SLACK: f64 = 10.0 * MINUTE;

/// The present that `--now latest` means. A run that was recorded under a clock far ahead is not the newest.
pub fn latest(history: &History, clock: Time) -> Time {
    let runs = || history.jobs.iter().flat_map(|job| &job.runs);
    let last_before = runs().filter(|run| run.at <= clock).map(|run| run.last_seen()).max();
    let first_after = runs().map(|run| run.at).filter(|at| *at > clock).min();
    match (last_before, first_after) {
        (Some(before), Some(after)) if after.since(clock) > DAY => before,
        _ => history.latest().unwrap_or(clock),
    }
}

/// A job with a run that the audit hides though nobody asked for that, and the time of that run.
pub fn hidden_run<'a>(history: &'a History, request: &Request) -> Option<(&'a Job, Time)> {
    if matches!(request.now, Some(Now::At(_))) {
        return None;
    }
    let hidden = history.jobs.iter().filter_map(|job| Some((job, job.last_hidden_run?)));
    hidden.filter(|(_, at)| at.since(request.machine.clock) > SLACK).max_by_key(|(_, at)| *at)
}

pub fn warning(job: &Job, at: Time, voice: Voice) -> String {
    tell!(
        voice,
        en: "runs that lie in the future were not judged, such as that of {name} at {at}. Check this machine's clock \
             and the records' time zone; to see them, pass a later --now",
        zh: "时间在未来的运行未作判定，例如 {name} 在 {at} 的运行。请检查本机时钟和记录的时区；\
             如需查看，请传入更晚的 --now",
        name = excerpt(&job.name, 60),
        at = at.utc().format("%Y-%m-%dT%H:%MZ").to_string(),
    )
}
