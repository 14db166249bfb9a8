//! Looks an error up in the table.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use regex::Regex;

use super::lines::{exit_code, main_line};
use super::signature::{gist, is_connection_failure, statuses};
use super::table::{ErrorName, KnownError, ROWS};
use super::{Class, ErrorSource, Remedy};
use crate::text::built_in;

/// What the table says of one error.
#[derive(Default)]
pub struct Classification {
    pub class: Option<Class>,
    pub remedy: Option<Remedy>,
}

const NO_CONNECTION: Classification =
    Classification { class: Some(Class::Network), remedy: Some(Remedy::NoConnection) };

/// Of an error's whole text, by the line that says what went wrong.
pub fn classify(error: &str, source: ErrorSource) -> Classification {
    let code = if source == ErrorSource::Script { exit_code(error) } else { None };
    // What a program printed last says nothing about a signal from outside.
    match code {
        Some(-15 | 143 | -1 | 129) => {
            return Classification { class: Some(Class::Scheduler), remedy: Some(Remedy::Terminated) };
        }
        Some(-9 | 137) => return Classification { class: None, remedy: Some(Remedy::Killed) },
        Some(126) => return Classification { class: Some(Class::Config), remedy: Some(Remedy::NotExecutable) },
        _ => {}
    }
    if is_connection_failure(gist(error)) {
        return NO_CONNECTION;
    }
    let line = match source {
        ErrorSource::Delivery => error,
        _ => first_model(main_line(error)),
    };
    look_up(line, error, source)
}

/// Where every model failed, the fallbacks' errors follow that of the job's own, which is the one to mend.
fn first_model(line: &str) -> &str {
    match line.split_once(" | ") {
        Some((first, _)) if first.contains("All models failed") => first,
        _ => line,
    }
}

/// The first row that fits, and that has a class or a remedy, decides.
fn look_up(line: &str, whole: &str, source: ErrorSource) -> Classification {
    if source != ErrorSource::Delivery && is_connection_failure(line) {
        return NO_CONNECTION;
    }
    let line = line.to_lowercase();
    let whole = whole.to_lowercase();
    match rows_that_fit(&line, &whole, source, |row| row.class.is_some() || row.remedy.is_some()).next() {
        Some(row) => Classification { class: row.class, remedy: row.remedy },
        None => Classification::default(),
    }
}

/// Of a tool's result, or a sentence about one.
pub fn class_of(text: &str) -> Option<Class> {
    look_up(text, "", ErrorSource::Tool).class
}

/// Every kind of error that a text mentions, be it a tool's result or an agent's account of one.
pub fn names_in(text: &str) -> BTreeSet<ErrorName> {
    rows_that_fit(&text.to_lowercase(), "", ErrorSource::Tool, |row| row.name.is_some())
        .filter_map(|row| row.name)
        .collect()
}

/// Both texts are in lower case. Only the wanted rows are tried.
fn rows_that_fit(
    line: &str,
    whole: &str,
    source: ErrorSource,
    is_wanted: fn(&KnownError) -> bool,
) -> impl Iterator<Item = &'static KnownError> {
    // Most errors are decided before most rows, so each is compiled when it is first needed.
    static PATTERNS: [OnceLock<Regex>; ROWS.len()] = [const { OnceLock::new() }; ROWS.len()];
    let statuses: Vec<u16> = statuses(line).filter_map(|status| status.as_str().parse().ok()).collect();
    let allowed = ROWS.iter().zip(&PATTERNS).filter(move |(row, _)| is_wanted(row) && row.allows(source, &statuses));
    allowed.filter_map(move |(row, pattern)| {
        let text = if row.is_on_any_line { whole } else { line };
        pattern.get_or_init(|| built_in(row.words)).is_match(text).then_some(row)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_has_its_own_remedy() {
        for (error, remedy) in [
            ("HTTP 429: weekly usage limit reached", Some(Remedy::SpentQuota)),
            ("You exceeded your current quota; see the billing page", Some(Remedy::SpentQuota)),
            ("本月额度已用完", Some(Remedy::SpentQuota)),
            ("Quota exceeded: 60 requests per minute", Some(Remedy::RateLimit)),
            ("HTTP 429: Too Many Requests", Some(Remedy::RateLimit)),
            ("OSError: Disk quota exceeded", Some(Remedy::FullDisk)),
            ("content_policy_blocked: the reply was withheld", Some(Remedy::ContentFilter)),
            ("HTTP 404: model tern-2 not found", Some(Remedy::NoSuchModel)),
            ("Script not found: /srv/my home/tide table.py", Some(Remedy::ScriptMissing)),
            ("Script not found: /srv/tides.py --all", Some(Remedy::ScriptIsACommand)),
            ("Script not found: /srv/#!/bin/sh", Some(Remedy::ScriptIsACommand)),
            ("KeyError: 'quota'", None),
            ("the content is empty", None),
        ] {
            assert_eq!(classify(error, ErrorSource::Runtime).remedy, remedy, "{error}");
        }
    }

    #[test]
    fn the_same_words_mean_another_thing_from_another_source() {
        use ErrorSource::{Delivery, Runtime, Script};
        for (error, source, remedy) in [
            ("HTTP 401: Unauthorized", Runtime, Some(Remedy::KeyRefused)),
            ("HTTP 401: Unauthorized", Delivery, Some(Remedy::ChannelKeyRefused)),
            ("Request failed with status code 400", Delivery, Some(Remedy::WrongTarget)),
            ("Request failed with status code 400", Runtime, None),
            ("no delivery target resolved", Delivery, Some(Remedy::NoTarget)),
            ("make: no targets specified", Script, None),
            ("529 the cluster is busy", Runtime, Some(Remedy::ServiceDown)),
            ("529 rows are stale", Script, None),
            ("Script exited with code -15\nstderr:\nERROR: quota exceeded", Script, Some(Remedy::Terminated)),
            (
                "exit 1\nstderr:\n! [rejected] main (fetch first)\nerror: failed to push",
                Script,
                Some(Remedy::PushBehind),
            ),
            ("All models failed (2): a/b: No API key found | c/d: rate limit", Runtime, Some(Remedy::NoKey)),
            ("⚠️ 📝 Edit: in notes/rate-limit.md failed", Runtime, Some(Remedy::EditFailed)),
        ] {
            assert_eq!(classify(error, source).remedy, remedy, "{error}");
        }
    }

    #[test]
    fn every_row_is_a_valid_pattern() {
        assert!(ROWS.iter().all(|row| Regex::new(row.words).is_ok()));
    }

    #[test]
    fn words_show_the_class() {
        for (error, class) in [
            ("ProxyError: cannot reach 127.0.0.1", Some(Class::Network)),
            ("RuntimeError: HTTP 503", Some(Class::Network)),
            ("The API token has expired", Some(Class::Auth)),
            ("maximum context length is 8192", Some(Class::Context)),
            ("Script not found: a.py", Some(Class::Config)),
            ("Invalid timeout 900: the maximum is 600 seconds", Some(Class::Config)),
            ("503 rows are stale", None),
            ("counted 401, wanted 12", None),
            ("status 403: see the config page", Some(Class::Auth)),
            ("Error code: 429 - this api key is too busy", Some(Class::Network)),
            ("Error code: 429 - insufficient_quota", Some(Class::Business)),
            ("HTTP 403: this model is not supported here", Some(Class::Config)),
            ("HTTP 400: the prompt is too long", Some(Class::Context)),
            ("the upload is taking too long", Some(Class::Network)),
            ("访问密钥已失效", Some(Class::Auth)),
        ] {
            assert_eq!(class_of(error), class, "{error}");
        }
    }
}
