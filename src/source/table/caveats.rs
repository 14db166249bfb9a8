//! What the reader of a report should know about a table.

use std::collections::BTreeMap;

use super::entry::Observations;
use super::jobs::fits;
use crate::config::Config;
use crate::history::{Job, Schedule};
use crate::say::{Count, Message, Words, say};
use crate::text::excerpt;
use crate::time::Zone;

pub const BLIND: Words = Words {
    en: "A table of runs cannot show tool results or delivery: a run that succeeded and kept quiet about a failure \
         looks healthy.",
    zh: "运行表中看不到工具结果和送达情况：记为成功却隐瞒了失败的运行，看起来也是正常的。",
};

/// The default and the greatest `RESULT_LIMIT` of Snowflake's `TASK_HISTORY()`.
const RESULT_LIMITS: [usize; 2] = [100, 10_000];

pub fn of_the_file(
    guessed_encoding: Option<&str>,
    repeats: usize,
    result_sizes: &BTreeMap<usize, usize>,
    seen: &Observations,
) -> impl Iterator<Item = Message> {
    let caveats = [
        result_sizes.values().copied().find(|rows| RESULT_LIMITS.contains(rows)).map(|rows| {
            say!(
                en: "exactly {rows} rows is a limit of Snowflake's TASK_HISTORY(), so the export is probably cut and \
                     older runs are missing. Raise RESULT_LIMIT, or export from ACCOUNT_USAGE.TASK_HISTORY.",
                zh: "恰好 {rows} 行是 Snowflake TASK_HISTORY() 的上限，导出很可能被截断，缺少更早的运行。\
                     请调高 RESULT_LIMIT，或从 ACCOUNT_USAGE.TASK_HISTORY 导出。",
            )
        }),
        (repeats > 0).then(|| {
            say!(
                en: "left out {rows} of a run that another row holds.",
                zh: "略去了 {rows}，对应的运行已见于其他行。",
                rows = Count::of(repeats, "duplicate row", "个重复行")
            )
        }),
        guessed_encoding.map(str::to_owned).map(|name| {
            say!(
                en: "it is not UTF-8, and was read as {name}. If names look wrong, save it as UTF-8.",
                zh: "文件不是 UTF-8，已按 {name} 读取。若名称显示有误，请另存为 UTF-8。"
            )
        }),
        seen.odd_cells.as_ref().map(|(cells, first)| {
            say!(
                en: "left out {cells}, first on {first}.",
                zh: "略去了 {cells}，最早在{first}。",
                cells = Count::of(*cells, "unreadable cell", "个无法读取的单元格"),
                first = first.message()
            )
        }),
        seen.footer.map(|line| {
            say!(
                en: "lines with no time and no status, such as line {line}, were taken for no runs.",
                zh: "既没有时间也没有状态的行（如第 {line} 行）未算作运行。"
            )
        }),
        seen.repeated_hour.map(|line| {
            say!(
                en: "line {line} has a time in the hour that the clocks repeated, and no offset; the first was taken.",
                zh: "第 {line} 行的时间处于时钟回拨后重复的那一小时，且没有时区偏移；已取较早的一个。"
            )
        }),
        seen.duration_without_unit.map(|line| {
            say!(
                en: "durations with no unit, as on line {line}, were read as seconds. \
                     Name the column `duration_s`, `duration_ms` or `duration_min` to settle it.",
                zh: "没有单位的时长（如第 {line} 行）已按秒读取。\
                     把该列命名为 `duration_s`、`duration_ms` 或 `duration_min` 即可明确。",
            )
        }),
        seen.numeric_status.map(|line| {
            say!(
                en: "a number as a status, as on line {line}, is unrecognised, since schedulers differ on what it \
                     means. Name the column `exit_code` if 0 is a success, or `success` if 1 is.",
                zh: "用数字表示的状态（如第 {line} 行）无法识别，因为各调度器的含义不同。\
                     若 0 表示成功，请把该列命名为 `exit_code`；若 1 表示成功，则命名为 `success`。",
            )
        }),
    ];
    caveats.into_iter().flatten()
}

/// Names the first job whose schedule cannot be read, and the first whose runs never keep to theirs.
pub fn of_schedules(jobs: &[Job], zone: Zone, config: &Config) -> impl Iterator<Item = Message> {
    let unreadable = jobs.iter().find_map(|job| match &job.schedule {
        Schedule::Unreadable(text) => Some(say!(
            en: "the schedule `{schedule}` of {name} is neither a cron expression nor an interval, so its missed \
                 runs are not checked.",
            zh: "{name} 的计划 `{schedule}` 既不是 cron 表达式也不是间隔，因此不检查它的漏跑。",
            schedule = excerpt(text, 60),
            name = job.name.clone(),
        )),
        _ => None,
    });
    // One run off its schedule is a trial, where the schedule is relied on all the same.
    let is_a_trial = |job: &Job| job.runs.len() == 1 && job.schedule_seen_at.is_some();
    let unfitting = jobs.iter().filter(|job| !job.runs.is_empty() && !is_a_trial(job)).find_map(|job| {
        let schedule = match &job.schedule {
            Schedule::Unknown => config.rules_for(job).schedule?,
            own => own.clone(),
        };
        (!fits(&schedule, &job.runs, zone)).then(|| {
            let (name, zone) = (job.name.clone(), schedule.zone(zone));
            say!(
                en: "no run of {name} falls on its schedule `{schedule}`, read in {zone}. If the scheduler keeps \
                     another zone, add it to the schedule or set source_timezone in cronaudit.toml.",
                zh: "按 {zone} 解读，{name} 没有一次运行符合它的计划 `{schedule}`。若调度器使用别的时区，\
                     请把时区写进计划，或在 cronaudit.toml 中设置 source_timezone。",
            )
        })
    });
    unreadable.into_iter().chain(unfitting)
}
