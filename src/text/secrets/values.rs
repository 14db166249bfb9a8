//! Tells a secret from the words, counts and names that stand in the same places.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::built_in;

/// What a value must look like to be masked. The weaker a shape's evidence, the more is asked.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueTest {
    Always,
    /// Anything but a word such as `required` or `null`.
    NotAState,
    /// Nor a single word: people choose passwords, but no service issues a token that reads like one.
    NotAWord,
    /// Nor a number, as in `tests_pass: 1548`.
    NotACount,
    NotAWordOrCount,
    /// Anything but words, as in `hf_daily_papers_digest`.
    NotAName,
    LettersAndDigits,
    /// The path of an address, if some part of it looks random.
    Path,
    /// Anything but a state, a path or a variable.
    NotAReference,
    /// As a person chooses it: with a digit or a sign.
    Password,
    /// As a service issues it: long, and random.
    Key,
    /// `name=value; name=value`, each value by itself.
    Pairs,
}

impl ValueTest {
    /// Whether its shapes also fit prose, where the end of a sentence or of an emphasis is no part of the value.
    pub fn fits_prose(self) -> bool {
        matches!(self, ValueTest::NotAReference | ValueTest::Password | ValueTest::Key)
    }
}

/// `name` is the text from the start of the shape to the value.
pub fn is_a_secret(test: ValueTest, name: &str, value: &str) -> bool {
    let bare = value.trim_end_matches(['.', '}', ')', ']']);
    match test {
        ValueTest::Always | ValueTest::Pairs => !value.is_empty(),
        ValueTest::NotAState => !is_a_state(bare),
        ValueTest::NotAWord => !is_a_state(bare) && !is_one_word(bare),
        ValueTest::NotACount => !is_a_state(bare) && !is_a_result(bare) && !is_a_count(bare),
        ValueTest::NotAWordOrCount => !is_a_state(bare) && !is_one_word(bare) && !is_a_count(bare),
        ValueTest::NotAName => !reads_as_words(bare),
        ValueTest::LettersAndDigits => has_a_digit(bare) && bare.contains(char::is_alphabetic),
        ValueTest::Path => value.split(['/', '?', '&', '=']).any(looks_random),
        ValueTest::NotAReference => is_a_literal(name, value),
        ValueTest::Password => is_a_literal(name, value) && looks_chosen(value),
        ValueTest::Key => is_a_literal(name, value) && looks_random(value),
    }
}

/// False for a value that only points to a secret or describes it, as in `TOKEN_FILE=/run/token`.
fn is_a_literal(name: &str, value: &str) -> bool {
    static REFERS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)\A(?: [$%]\{?[A-Za-z_]+\}?%?;?\z | [~.]*/[a-z.]+(?:/|\z) | [A-Za-z]:\z | [a-z]+:// | [0-9]{4}-[0-9]{2}-[0-9]{2}
              | [A-Z]+(?:_[A-Z0-9]+)+\z | 0x[0-9a-fA-F]{40}\z | [^A-Za-z0-9]*\z )",
        )
    });
    static DESCRIBES: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)(?:[-_.](?i-u:id|name|file|path|dir|url|type|address|mint|length|days|count|policy|at) | Id|Name|File|Path|Url|Address)
              [^A-Za-z0-9]*\z",
        )
    });
    value.len() >= 4
        && !is_a_state(value)
        && !is_a_result(value)
        && !REFERS.is_match(value)
        && !DESCRIBES.is_match(name)
}

fn looks_random(value: &str) -> bool {
    value.len() >= 12 && !is_a_figure(value) && !reads_as_words(value) && !is_a_word(value)
}

fn looks_chosen(value: &str) -> bool {
    let has_a_sign = value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '*']);
    value.len() >= 6 && (has_a_digit(value) || has_a_sign || looks_random(value))
}

fn has_a_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

fn is_a_state(value: &str) -> bool {
    is_among("null none true false expired invalid missing required incorrect unavailable rejected", value)
}

/// What a test's tally or a usage message says where a secret could stand.
fn is_a_result(value: &str) -> bool {
    is_among("pass passed fail failed skipped pending unknown option flag argument", value)
}

fn is_among(words: &str, value: &str) -> bool {
    words.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}

/// `exhausted` or `Chainlink`.
fn is_one_word(value: &str) -> bool {
    value.len() <= 16
        && value.starts_with(|c: char| c.is_ascii_alphabetic())
        && value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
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
