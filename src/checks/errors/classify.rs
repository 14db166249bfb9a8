//! Looks an error up in the table.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::signature::{is_connection_failure, statuses};
use super::table::{ErrorName, ROWS, Row};
use super::{Class, Remedy};
use crate::text::built_in;

/// What the table says of one error.
#[derive(Default)]
pub struct Classification {
    pub class: Option<Class>,
    pub remedy: Option<Remedy>,
}

/// The first row that fits, and that has a class or a remedy, decides.
pub fn classify(error: &str) -> Classification {
    if is_connection_failure(error) {
        return Classification { class: Some(Class::Network), remedy: None };
    }
    let lower = error.to_lowercase();
    match rows_that_fit(&lower).find(|row| row.class.is_some() || row.remedy.is_some()) {
        Some(row) => Classification { class: row.class, remedy: row.remedy },
        None => Classification::default(),
    }
}

pub fn class_of(error: &str) -> Option<Class> {
    classify(error).class
}

/// Every kind of error that a text mentions, be it a tool's result or an agent's account of one.
pub fn names_in(text: &str) -> BTreeSet<ErrorName> {
    rows_that_fit(&text.to_lowercase()).filter_map(|row| row.name).collect()
}

fn rows_that_fit(lower: &str) -> impl Iterator<Item = &'static Row> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| ROWS.iter().map(|row| built_in(row.words)).collect());
    let statuses: Vec<u16> = statuses(lower).filter_map(|status| status.as_str().parse().ok()).collect();
    let rows = ROWS.iter().zip(PATTERNS.iter());
    rows.filter(move |(row, pattern)| row.allows(&statuses) && pattern.is_match(lower)).map(|(row, _)| row)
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
            assert_eq!(classify(error).remedy, remedy, "{error}");
        }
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
