//! What the reader of a report should know about a table.

use std::collections::BTreeMap;

use super::entry::Observations;
use super::jobs::fits;
use crate::config::Config;
use crate::history::{Job, Schedule};
use crate::text::{count, excerpt};
use crate::time::Zone;

pub const BLIND: &str = "A table of runs cannot show tool results or delivery: \
                         a run that succeeded and kept quiet about a failure looks healthy.";

/// The default and the greatest `RESULT_LIMIT` of Snowflake's `TASK_HISTORY()`.
const RESULT_LIMITS: [usize; 2] = [100, 10_000];

pub fn of_the_file(
    guessed_encoding: Option<&str>,
    repeats: usize,
    result_sizes: &BTreeMap<usize, usize>,
    seen: &Observations,
) -> impl Iterator<Item = String> {
    let caveats = [
        result_sizes.values().find(|rows| RESULT_LIMITS.contains(rows)).map(|rows| {
            format!(
                "exactly {rows} rows is a limit of Snowflake's TASK_HISTORY(), so the export is probably cut and \
                 older runs are missing. Raise RESULT_LIMIT, or export from ACCOUNT_USAGE.TASK_HISTORY."
            )
        }),
        (repeats > 0).then(|| format!("left out {} of a run that another row holds.", count(repeats, "duplicate row"))),
        guessed_encoding
            .map(|name| format!("it is not UTF-8, and was read as {name}. If names look wrong, save it as UTF-8.")),
        seen.odd_cells
            .as_ref()
            .map(|(cells, first)| format!("left out {}, first on {first}.", count(*cells, "unreadable cell"))),
        seen.footer
            .map(|line| format!("lines with no time and no status, such as line {line}, were taken for no runs.")),
        seen.repeated_hour.map(|line| {
            format!("line {line} has a time in the hour that the clocks repeated, and no offset; the first was taken.")
        }),
        seen.duration_without_unit.map(|line| {
            format!(
                "durations with no unit, as on line {line}, were read as seconds. \
                 Name the column `duration_s`, `duration_ms` or `duration_min` to settle it."
            )
        }),
        seen.numeric_status.map(|line| {
            format!(
                "a number as a status, as on line {line}, is unrecognised, since schedulers differ on what it means. \
                 Name the column `exit_code` if 0 is a success, or `success` if 1 is."
            )
        }),
    ];
    caveats.into_iter().flatten()
}

/// Names the first job whose schedule cannot be read, and the first whose runs never keep to theirs.
pub fn of_schedules(jobs: &[Job], zone: Zone, config: &Config) -> impl Iterator<Item = String> {
    let unreadable = jobs.iter().find_map(|job| match &job.schedule {
        Schedule::Unreadable(text) => Some(format!(
            "the schedule `{}` of {} is neither a cron expression nor an interval, so its missed runs are not checked.",
            excerpt(text, 60),
            job.name
        )),
        _ => None,
    });
    let unfitting = jobs.iter().filter(|job| !job.runs.is_empty()).find_map(|job| {
        let schedule = match &job.schedule {
            Schedule::Unknown => config.rules_for(job).schedule?,
            own => own.clone(),
        };
        (!fits(&schedule, &job.runs, zone)).then(|| {
            format!(
                "no run of {} falls on its schedule `{schedule}`, read in {}. If the scheduler keeps another zone, \
                 add it to the schedule or set source_timezone in cronaudit.toml.",
                job.name,
                schedule.zone(zone)
            )
        })
    });
    unreadable.into_iter().chain(unfitting)
}
