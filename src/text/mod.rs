//! Small tools for text that every layer needs.
//!
//! An *excerpt* is a text on one line, cut to a length, and a *masked* text has its secrets replaced: `masked` turns
//! `api_key=k7Rw2Xp9k7Rw2Xp9` into `api_key=[redacted]`. *Wrapping* is a line that a scheduler puts around an error.

mod memo;
mod secrets;
mod wrapping;

use std::borrow::Cow;

use regex::Regex;

pub use memo::TextMemo;
pub use secrets::{MASK, masked, may_hold_a_secret};
pub use wrapping::is_wrapping;

/// Compiles a pattern that is part of the program. Its tests would fail on a mistake.
#[expect(clippy::expect_used, reason = "no input reaches this")]
pub fn built_in(pattern: &str) -> Regex {
    // The states that a large pattern meets in Chinese text overflow the usual cache, which then starts afresh.
    const CACHE_BYTES: usize = 16 << 20;
    regex::RegexBuilder::new(pattern).dfa_size_limit(CACHE_BYTES).build().expect("a built-in pattern is valid")
}

#[expect(clippy::expect_used, reason = "no input reaches this")]
pub fn built_in_for_bytes(pattern: &str) -> regex::bytes::Regex {
    regex::bytes::Regex::new(pattern).expect("a built-in pattern is valid")
}

/// At most the first `bytes` bytes.
pub fn head(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or(text)
}

/// At most the last `bytes` bytes.
pub fn tail(text: &str, bytes: usize) -> &str {
    text.get(text.ceil_char_boundary(text.len().saturating_sub(bytes))..).unwrap_or(text)
}

/// Keeps both ends of a long text: errors and silence markers tend to stand last.
pub fn keep_ends(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}\n…\n{}", head(text, bytes / 2), tail(text, (bytes / 2).saturating_sub(5)))
}

/// One word for `sh`, whatever it holds.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Whether a name from a record can stand as it is in a sentence of ours and in a command: it is short, is no flag,
/// and means nothing to a shell or to Markdown.
pub fn is_a_plain_name(name: &str) -> bool {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./@".contains(c));
    is_plain && (1..=80).contains(&name.len()) && !name.starts_with('-')
}

/// One line of at most `chars` characters.
pub fn excerpt(text: &str, chars: usize) -> String {
    let mut words = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = words.by_ref().take(chars).collect();
    if words.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// `1 run`, `2 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A hint that names the closest candidate, or nothing if none is close.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map_or_else(String::new, |nearest| format!("; did you mean `{nearest}`?"))
}

pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = head(word, 200).to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &head(candidate, 200).to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    let best = scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, nearest)| nearest)
}

/// Text from JSON or YAML, which is UTF-8 unless a byte-order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Text from bytes that a program wrote as UTF-8, however badly.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

/// A short digest that is the same in every release and on every machine.
pub fn digest(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// Six hex digits that name a thing for people to type.
pub fn short_id(text: &str) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(text).iter().take(3).map(|byte| format!("{byte:02x}")).collect()
}

/// Settings for a property test: seeded, unless `CRONAUDIT_FUZZ_SEED` asks for other cases.
#[cfg(test)]
pub fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let number = |name| std::env::var(name).ok().and_then(|value| value.parse::<u32>().ok());
    proptest::test_runner::Config {
        cases: number("CRONAUDIT_FUZZ_CASES").unwrap_or(cases),
        rng_seed: proptest::test_runner::RngSeed::Fixed(number("CRONAUDIT_FUZZ_SEED").unwrap_or(1).into()),
        failure_persistence: None,
        ..Default::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_between_characters() {
        assert_eq!((head("数据源", 4), tail("数据源", 4)), ("数", "源"));
        assert_eq!(excerpt(" one\n two  three", 9), "one two …");
        assert_eq!(excerpt("one two", 7), "one two");
        assert!(keep_ends(&format!("{}end", "é".repeat(100)), 40).ends_with("end"));
    }
}
