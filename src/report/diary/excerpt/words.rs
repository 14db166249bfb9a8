//! What two lines of a report are compared by.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthChar;

use crate::text::built_in;

/// Its words, or its pairs of characters where a script has no spaces.
pub fn words_of(text: &str) -> HashSet<String> {
    let mut words = HashSet::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() > 1) {
        if word.chars().any(|c| c.width() == Some(2)) {
            words.extend(word.chars().zip(word.chars().skip(1)).map(|(a, b)| format!("{a}{b}")));
        } else {
            words.insert(word.to_owned());
        }
    }
    words
}

/// The text without its dates and times.
pub fn undated(text: &str) -> String {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x) (?:\p{L}{3,12},\x20|\p{Lu}\p{L}{1,6}(?:day|dag|tag)\x20)?
                (?: [0-9]{1,2}\.?\x20(?:de\x20)?\p{L}{3,10},?\x20(?:de\x20)?20[0-9]{2}
                  | \p{Lu}\p{L}{2,9}\x20[0-9]{1,2}(?:st|nd|rd|th)?,?\x20+20[0-9]{2}
                  | [0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}T? )
              | (?:[0-9]{4}\x20?[年년]\x20?)?[0-9]{1,2}\x20?[月월]\x20?[0-9]{1,2}\x20?[日일] | (?:星期|周)[一二三四五六日天]
              | 第[0-9]{1,2}周
              | (?:\p{Lu}\p{Ll}{2}\x20+){2}[0-9]{1,2}\x20[0-9:]{8}\x20[A-Z]{3,4}\x20[0-9]{4}
              | [0-9]{1,2}:[0-9]{2}(?::[0-9.]{2,9})?(?:[+-][0-9:]{5}|\x20?[A-Z]{1,4}(?-u:\b))? | (?:UTC|GMT)[+-][0-9]+
              | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(?:,?\x20\p{Lu}\p{L}{2,9}\x20[0-9]{1,2}(?-u:\b))?",
        )
    });
    DATE.replace_all(text, "").into_owned()
}

/// Whether two texts use nearly the same words, whatever their figures.
pub fn are_alike(one: &str, other: &str) -> bool {
    let one = words_of(one);
    let other = words_of(other);
    5 * one.intersection(&other).count() >= 3 * one.len().max(other.len())
}
