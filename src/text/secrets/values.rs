//! Tells a secret from the words, counts and names that stand in the same places.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{built_in, tail};

/// What a value must look like to be masked. The weaker a shape's evidence, the more is asked.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Always,
    /// Anything but a word such as `required`, a path or a variable.
    NoState,
    /// As a person chooses it: with a digit or a sign.
    Password,
    /// As a service issues it: long, and random.
    Key,
    /// `name=value; name=value`, each value by itself.
    Pairs,
}

/// `name` is the text from the start of the shape to the value.
pub fn is_a_secret(test: Test, name: &str, value: &str) -> bool {
    static REFERS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)\A(?: [$%]\{?[A-Za-z_]+\}?%?\z | [~.]*/[a-z.]+(?:/|\z) | [A-Za-z]:\z | [a-z]+:// | [0-9]{4}-[0-9]{2}-[0-9]{2}
              | [A-Z]+(?:_[A-Z0-9]+)+\z | 0x[0-9a-fA-F]{40}\z | [^A-Za-z0-9]*\z )",
        )
    });
    static DESCRIBES: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)(?:[-_.](?i-u:id|name|file|path|dir|url|type|address|mint|length|days|count|policy|at) | Id|Name|File|Path|Url|Address)
              [^A-Za-z0-9]*\z",
        )
    });
    if test == Test::Always {
        return !value.is_empty();
    }
    if value.len() < 4 || is_a_state(value) || REFERS.is_match(value) || DESCRIBES.is_match(name) {
        return false;
    }
    let has_a_digit = value.contains(|c: char| c.is_ascii_digit());
    match test {
        Test::Key => value.len() >= 12 && !is_a_figure(value) && !reads_as_words(value) && !is_a_word(value),
        Test::Password => {
            let is_odd =
                has_a_digit || value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '*']);
            value.len() >= 6 && (is_odd || is_a_secret(Test::Key, name, value))
        }
        _ => true,
    }
}

/// Whether a value that a frozen shape found is no secret after all. `before` is all the text before it.
pub fn is_harmless(before: &str, value: &str) -> bool {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?:(?i-u:password|passwd|passphrase|_pass|pwd|secret)|密码|口令)[^A-Za-z0-9]*[:=：][^A-Za-z0-9]*\z")
    });
    static PREFIXED: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"\A(?:[spr]k[-_]|(?:hf|npm|gsk|r8|ntn)_|(?:xapp|xai|pypi|tvly|pplx|nvapi|fc)-)"));
    static TALLY: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?i-u:([a-z0-9]*)_pass|token)[^A-Za-z0-9]*\z"));
    const LOGINS: [&str; 20] = [
        "db", "database", "sql", "mysql", "pg", "postgres", "redis", "mongo", "smtp", "imap", "mail", "email", "ftp",
        "ssh", "user", "admin", "root", "login", "proxy", "wifi",
    ];
    let (name, value) = (tail(before, 40), value.trim_end_matches(['.', '}', ')', ']']));
    if value.starts_with("[masked") {
        return true;
    }
    if PREFIXED.is_match(value) && !NAMED.is_match(name) {
        return reads_as_words(value);
    }
    // `tests_pass: 1548` and `token: 123456789` count something.
    TALLY.captures(name).is_some_and(|tally| {
        let is_a_login =
            tally.get(1).is_some_and(|of| LOGINS.iter().any(|login| login.eq_ignore_ascii_case(of.as_str())));
        !is_a_login && !tally.get_match().as_str().contains("_PASS=") && (is_a_count(value) || is_a_state(value))
    })
}

fn is_a_state(value: &str) -> bool {
    const STATES: &str = "null none true false expired invalid missing required incorrect unavailable rejected \
                          pass passed fail failed skipped pending unknown option flag argument";
    STATES.split(' ').any(|state| state.eq_ignore_ascii_case(value))
}

fn is_a_figure(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit() || b".,/%-+:$".contains(&byte))
}

fn is_a_count(value: &str) -> bool {
    value.len() <= 12 && is_a_figure(value)
}

/// In lower case, in upper case, or in camel case.
fn is_a_word(part: &str) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| built_in(r"\A(?:[a-z]{0,15}(?:[A-Z][a-z]{2,14})*|[A-Z]{1,15})\z"));
    WORD.is_match(part)
}

/// `daily_papers_digest_v2`: words, with at most a version or a date among them.
fn reads_as_words(value: &str) -> bool {
    let parts = || value.split(['-', '_', '.', '/']);
    let is_plain = |part: &str| is_a_word(part) || part.len() <= 4 || (part.len() <= 8 && is_a_figure(part));
    parts().all(is_plain) && parts().filter(|part| part.len() >= 3 && is_a_word(part)).count() >= 2
}
