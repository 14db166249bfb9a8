//! JSON that is parsed only as far as it is needed.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::text::built_in;

/// Parses JSON as JavaScript and Python write it. They may cut an emoji in two and escape the half that is left,
/// which Rust's strings cannot hold. Such a half becomes U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_half_characters(json)))
}

fn without_half_characters(json: &str) -> Cow<'_, str> {
    // An escaped backslash and a whole pair are matched first, so that neither is taken for a half.
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<half>\\ud[89a-f][0-9a-f]{2})")
    });
    ESCAPE.replace_all(json, |escape: &Captures| match escape.name("half") {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => escape[0].to_owned(),
    })
}

/// Whether JSON holds more than `limit` values, going by the commas and opening brackets outside its strings.
pub fn has_more_values_than(json: &str, limit: usize) -> bool {
    if json.len() <= limit {
        return false;
    }
    let mut values = 0;
    let mut is_in_a_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_a_string = !is_in_a_string,
            b',' | b'[' | b'{' if !is_in_a_string => values += 1,
            _ => {}
        }
    }
    values > limit
}

/// A JSON string's content, or any other value as it is written.
pub fn unquoted(value: &RawValue) -> Cow<'_, str> {
    match value.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        Some(escaped) => parse::<String>(value.get()).map_or(escaped.into(), Cow::Owned),
        None => value.get().into(),
    }
}

/// A string that is not blank.
pub fn text(value: Option<&RawValue>) -> Option<Cow<'_, str>> {
    value.filter(|value| value.get().starts_with('"')).map(unquoted).filter(|text| !text.trim().is_empty())
}

pub fn number(value: Option<&RawValue>) -> Option<f64> {
    value?.get().parse().ok().filter(|number: &f64| number.is_finite())
}

/// The default for a value of another shape.
pub fn nested<'a, T: Deserialize<'a> + Default>(value: Option<&'a RawValue>) -> T {
    value.and_then(|value| serde_json::from_str(value.get()).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_is_replaced_and_its_neighbours_are_kept() {
        let text: String = parse(r#""\ud83d\n\ud83d\udce6 \\ud83d \uDCE6""#).unwrap();
        assert_eq!(text, "\u{fffd}\n📦 \\ud83d \u{fffd}");
    }

    #[test]
    fn commas_in_a_string_are_no_values() {
        assert!(!has_more_values_than(r#"["1,2,\",3,[4,{5,6", 7]"#, 2));
        assert!(has_more_values_than(r#"["\\", 1, 2]"#, 2));
    }
}
