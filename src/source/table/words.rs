//! What the words and numbers in a cell mean: statuses, triggers and durations.

use std::sync::LazyLock;

use regex::Regex;

use crate::history::{JobState, Outcome, Trigger};
use crate::source::delimited::header_key;
use crate::text::built_in;
use crate::time::{DAY, HOUR, MINUTE, parse_duration};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowStatus {
    Ran(Outcome),
    /// It failed, and the scheduler stopped the job.
    Suspended,
    /// It has yet to begin, and is no run.
    Planned,
    /// The row is no run, and tells the state of its job.
    OfTheJob(JobState),
}

pub fn status(text: &str) -> RowStatus {
    let key = header_key(text);
    let after_exit = key.strip_prefix("exit").map(|rest| rest.trim_start_matches(char::is_alphabetic));
    if let Some(outcome) = after_exit.and_then(exit_code) {
        return RowStatus::Ran(outcome);
    }
    RowStatus::Ran(match if key.is_empty() { text.trim_end_matches('\u{fe0f}') } else { &key } {
        "success" | "succeeded" | "successful" | "succeed" | "ok" | "completed" | "complete" | "done" | "finished"
        | "passed" | "pass" | "true" | "成功" | "执行成功" | "完成" | "已完成" | "正常" | "✅" | "✓" | "✔" => {
            Outcome::Success
        }
        "failed" | "failure" | "fail" | "error" | "errored" | "err" | "fatal" | "crashed" | "timeout" | "timedout"
        | "false" | "nok" | "notok" | "失败" | "执行失败" | "错误" | "异常" | "超时" | "❌" | "✗" | "✘" => {
            Outcome::Failure
        }
        "interrupted" | "killed" | "aborted" | "terminated" | "lost" | "中断" | "已中断" => Outcome::Interrupted,
        "running" | "executing" | "inprogress" | "started" | "claimed" | "运行中" | "执行中" => Outcome::InFlight,
        "skipped" | "skip" | "cancelled" | "canceled" | "跳过" | "已跳过" | "取消" | "已取消" => {
            Outcome::Skipped
        }
        "failedandautosuspended" => return RowStatus::Suspended,
        "scheduled" | "pending" | "queued" | "waiting" | "等待中" => return RowStatus::Planned,
        _ => Outcome::Unrecognised,
    })
}

/// Also as a spreadsheet (`0.0`) or Windows (`0x1`) writes it.
pub fn exit_code(text: &str) -> Option<Outcome> {
    let code = match text.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).ok()?.into(),
        None => text.replace(',', ".").replace('−', "-").parse::<f64>().ok().filter(|code| code.fract() == 0.0)?,
    };
    Some(if code == 0.0 { Outcome::Success } else { Outcome::Failure })
}

/// The answer in a column that asks whether the run succeeded.
pub fn succeeded(text: &str) -> RowStatus {
    match header_key(text).as_str() {
        "1" | "yes" | "y" | "t" | "是" => RowStatus::Ran(Outcome::Success),
        "0" | "no" | "n" | "f" | "否" => RowStatus::Ran(Outcome::Failure),
        _ => status(text),
    }
}

pub fn trigger(text: &str) -> Trigger {
    match header_key(text).as_str() {
        "schedule" | "scheduled" | "scheduler" | "cron" | "timer" | "定时" => Trigger::Schedule,
        "executetask" | "manual" | "user" | "ondemand" | "workflowdispatch" | "手动" => Trigger::Manual,
        "manualretry" | "automaticretry" | "retry" | "rerun" | "重试" => Trigger::Retry,
        "trigger" | "triggered" | "event" | "webhook" | "backfill" => Trigger::Event,
        _ => Trigger::Unknown,
    }
}

/// A number with a decimal point or comma. `1,234` could be either, and is none.
pub fn number(text: &str) -> Option<f64> {
    let is_in_doubt = text.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0");
    text.replace(',', ".").parse().ok().filter(|number: &f64| !is_in_doubt && number.is_finite() && *number >= 0.0)
}

/// A whole number, whose separators can only group thousands: `12,400`, `12.400`, `12400.0`.
pub fn count(text: &str) -> Option<u32> {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| built_in(r"^[0-9]{1,3}(?:[,.'’ \u{a0}\u{202f}][0-9]{3})+$"));
    if GROUPED.is_match(text) {
        return text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    }
    number(text).filter(|number| number.fract() == 0.0).map(|number| number as u32)
}

/// US dollars, with or without their sign.
pub fn dollars(text: &str) -> Option<f64> {
    number(text.trim_start_matches("USD").trim_end_matches("USD").trim_matches(['$', ' ']))
}

/// Seconds in `1m 8s`, `0:01:08`, `1 day, 0:01:08`, `PT1M8S` or `1分8秒`. `1:08` could be hours or minutes, and is none.
pub fn duration(text: &str) -> Option<f64> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"^(?:([0-9]+)(?: days?,? |[-.]))?([0-9]+):([0-5][0-9]):([0-5][0-9](?:[.,][0-9]+)?)$")
    });
    if let Some(clock) = CLOCK.captures(text) {
        let parts = clock.iter().skip(1).zip([DAY, HOUR, MINUTE, 1.0]);
        let seconds = |text: &str, unit: f64| Some(text.replace(',', ".").parse::<f64>().ok()? * unit);
        return parts.map(|(part, unit)| part.map_or(Some(0.0), |part| seconds(part.as_str(), unit))).sum();
    }
    if text.starts_with('P') {
        let iso = speedate::Duration::parse_str(text).ok()?;
        return Some(iso.signed_total_seconds() as f64 + f64::from(iso.signed_microseconds()) / 1e6);
    }
    let units = [("毫秒", "ms"), ("小时", "h"), ("分钟", "m"), ("分", "m"), ("秒", "s"), ("天", "d")];
    parse_duration(&units.into_iter().fold(text.to_owned(), |text, (word, unit)| text.replace(word, unit))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_word_is_a_success() {
        for text in ["SUCCEEDED", "Ok", "✅ Success", "exit 0", "成功"] {
            assert_eq!(status(text), RowStatus::Ran(Outcome::Success), "{text}");
        }
        for text in ["0", "1", "200", "partial success", "unsuccessful", "completed with errors", "?"] {
            assert_eq!(status(text), RowStatus::Ran(Outcome::Unrecognised), "{text}");
        }
        assert_eq!(status("Exit code 137"), RowStatus::Ran(Outcome::Failure));
    }

    #[test]
    fn durations_in_doubt_are_refused() {
        for text in ["1m 8s", "0:01:08", "0 days 00:01:08.000", "PT1M8S", "1分8秒", "68000ms"] {
            assert_eq!(duration(text), Some(68.0), "{text}");
        }
        assert_eq!((duration("P1M"), duration("P0DT0H1M8.5S")), (Some(30.0 * DAY), Some(68.5)));
        assert_eq!((duration("1:08"), number("1,234"), number("-1"), number("68,25")), (None, None, None, Some(68.25)));
    }

    #[test]
    fn tokens_and_dollars_are_read_as_people_write_them() {
        for text in ["12400", "12,400", "12.400", "12 400", "12400.0", "1.24E+04"] {
            assert_eq!(count(text), Some(12_400), "{text}");
        }
        assert_eq!([count("12.5"), count("-3"), count("many")], [None; 3]);
        assert_eq!(["$0.125", "0,125", "0.125 USD"].map(dollars), [Some(0.125); 3]);
        assert_eq!(["€0.12", "1,250"].map(dollars), [None; 2]);
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_cell_is_a_duration_or_refused(text in "(P|PT|[0-9]{1,21}|:[0-5]9|[-.,TYWDHMS]| days |分|秒){0,7}") {
            proptest::prop_assert!(duration(&text).or(number(&text)).is_none_or(f64::is_finite));
        }
    }
}
