//! Whether a quota that stopped a run is still spent.

use std::sync::LazyLock;

use chrono::DateTime;
use regex::Regex;

use super::failed_run::FailedRun;
use super::steps::with_command;
use crate::history::{Control, Job};
use crate::say::{Message, Words, say};
use crate::text::built_in;
use crate::time::{DAY, HOUR, Time, parse_duration};

pub fn was_reset(failed: &FailedRun) -> bool {
    let reset = stated_reset(failed).or_else(|| end_of_period(failed));
    reset.is_some_and(|reset| reset <= failed.now)
}

pub fn after_a_good_run() -> Message {
    say!(
        en: "The quota has been reset since. If it keeps running out, buy more or move the job to another model.",
        zh: "额度此后已重置。若经常用尽，请购买更多额度，或让任务改用别的模型。",
    )
}

pub fn after_a_reset(job: &Job) -> Message {
    let words = Words {
        en: "The quota that stopped it has been reset since, so it can run again",
        zh: "当时用尽的额度此后已重置，现在可以重新运行",
    };
    with_command(words, job.command(Control::RunNow))
}

pub fn until_its_reset(failed: &FailedRun) -> Option<Message> {
    let reset = stated_reset(failed)?;
    Some(say!(
        en: "The quota is used up until {reset}: wait for that, or buy more.",
        zh: "额度已用完，{reset} 才会重置：请等到那时，或购买更多额度。",
        reset,
    ))
}

/// A time with no offset is in the provider's zone, which is unknown, and does not count.
fn stated_reset(failed: &FailedRun) -> Option<Time> {
    static AT: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"(?i-u:reset)[^0-9]{1,12}([0-9-]{10}[T ][0-9:.]{8,15}(?:Z|[+-][0-9]{2}:[0-9]{2}))"));
    static AFTER: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?i-u:resets?|again) (?:in|after) ~?((?:[0-9]+ ?(?:days?|hours?|hr?|minutes?|min|m|s|d)[ ,]{0,2})+)")
    });
    static SECONDS: LazyLock<Regex> = LazyLock::new(|| built_in(r#"resets_in_seconds["': ]+([0-9]+)"#));
    if let Some(written) = failed.in_error(&AT) {
        return Time::from_epoch(DateTime::parse_from_rfc3339(written).ok()?.timestamp() as f64);
    }
    let wait = match failed.in_error(&SECONDS) {
        Some(seconds) => seconds.parse().ok()?,
        None => parse_duration(failed.in_error(&AFTER)?).ok()?,
    };
    Some(failed.run.last_seen().plus(wait))
}

/// The latest time at which a quota for a named period, such as a week, starts afresh.
fn end_of_period(failed: &FailedRun) -> Option<Time> {
    static HOURS: LazyLock<Regex> = LazyLock::new(|| built_in(r"([0-9]{1,2})[- ]?(?:hour|小时)"));
    const PERIODS: [(&[&str], f64); 3] = [
        (&["month", "本月", "每月"], 31.0 * DAY),
        (&["week", "本周", "每周"], 7.0 * DAY),
        (&["daily", "per day", "per-day", "today", "今日", "每日"], DAY),
    ];
    let error = failed.error.to_lowercase();
    let named = PERIODS.iter().find(|(words, _)| words.iter().any(|word| error.contains(word)));
    let period = match named {
        Some((_, period)) => *period,
        None => failed.in_error(&HOURS)?.parse::<f64>().ok()? * HOUR,
    };
    Some(failed.run.last_seen().plus(period))
}
