//! The form of an answer, apart from what it says.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::text::built_in;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum AnswerPart {
    Heading,
    Item,
    TableRow,
    Code,
    Prose,
    JsonKey(String),
    JsonList,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum WritingSystem {
    Latin,
    EastAsian,
    Other,
}

pub struct AnswerShape {
    parts: Shares<AnswerPart>,
    writing: Shares<WritingSystem>,
}

impl AnswerShape {
    pub fn of(answer: &str) -> AnswerShape {
        let writing = answer.chars().filter(|c| c.is_alphabetic()).map(|letter| match letter {
            ..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => WritingSystem::Latin,
            '\u{2e80}'.. => WritingSystem::EastAsian,
            _ => WritingSystem::Other,
        });
        AnswerShape {
            parts: Shares::of(json_parts(answer).unwrap_or_else(|| lines(answer))),
            writing: Shares::of(writing),
        }
    }

    /// From 0 for the same form to 1 for nothing in common.
    fn distance(&self, other: &AnswerShape) -> f64 {
        self.parts.distance(&other.parts).max(self.writing.distance(&other.writing))
    }
}

/// The mean distance among some answers.
pub fn variation(shapes: &[AnswerShape]) -> f64 {
    mean(shapes.iter().enumerate().flat_map(|(place, a)| shapes.iter().take(place).map(|b| a.distance(b))))
}

/// The mean distance from the answers of one side to those of the other.
pub fn separation(before: &[AnswerShape], after: &[AnswerShape]) -> f64 {
    mean(before.iter().flat_map(|a| after.iter().map(|b| a.distance(b))))
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

fn json_parts(answer: &str) -> Option<Vec<AnswerPart>> {
    let keys = |value: &Value| -> Vec<AnswerPart> {
        value.as_object().into_iter().flatten().map(|(key, _)| AnswerPart::JsonKey(key.clone())).collect()
    };
    let bare = answer.trim().trim_start_matches("```json").trim_matches('`');
    match serde_json::from_str(bare).ok()? {
        Value::Array(items) => Some(items.iter().take(1).flat_map(keys).chain([AnswerPart::JsonList]).collect()),
        object @ Value::Object(_) => Some(keys(&object)),
        _ => None,
    }
}

fn lines(answer: &str) -> Vec<AnswerPart> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| built_in(r"^(?:[-*+] |[•·]|[0-9]{1,3}(?:[.)] |、))"));
    static HEADING: LazyLock<Regex> = LazyLock::new(|| built_in(r"^(?:#{1,6} |\*\*[^*]+\*\*[:：]?$)"));
    let mut in_code = false;
    let part = |line: &str| {
        let is_a_fence = line.starts_with("```");
        in_code ^= is_a_fence;
        match () {
            _ if in_code || is_a_fence => AnswerPart::Code,
            _ if HEADING.is_match(line) => AnswerPart::Heading,
            _ if ITEM.is_match(line) => AnswerPart::Item,
            _ if line.starts_with('|') => AnswerPart::TableRow,
            _ => AnswerPart::Prose,
        }
    };
    answer.lines().map(str::trim).filter(|line| !line.is_empty()).map(part).collect()
}

/// How a whole divides among kinds.
struct Shares<K>(BTreeMap<K, f64>);

impl<K: Ord> Shares<K> {
    fn of(kinds: impl IntoIterator<Item = K>) -> Shares<K> {
        let mut shares: BTreeMap<K, f64> = BTreeMap::new();
        kinds.into_iter().for_each(|kind| *shares.entry(kind).or_default() += 1.0);
        let whole: f64 = shares.values().sum();
        shares.values_mut().for_each(|share| *share /= whole);
        Shares(shares)
    }

    /// The share that would have to change its kind.
    fn distance(&self, other: &Shares<K>) -> f64 {
        let common: f64 = self.0.iter().filter_map(|(kind, share)| Some(other.0.get(kind)?.min(*share))).sum();
        if self.0.is_empty() && other.0.is_empty() { 0.0 } else { (1.0 - common).max(0.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn form_counts_and_content_does_not() {
        for (a, b, distance) in [
            ("# Sales\n- up\n- 12", "# Rain\n- none\n1. dry", 0.0),
            ("# Sales\n- a\n- b\n- c", "# Sales\nAll is up.", 0.75),
            (r#"{"name": 1, "price": 2}"#, "```json\n{\"name\": 7, \"cost\": 2}\n```", 0.5),
            ("Sales are up.", "销量上升。", 1.0),
            ("12", "13", 0.0),
        ] {
            assert!((AnswerShape::of(a).distance(&AnswerShape::of(b)) - distance).abs() < 1e-9, "{a} / {b}");
        }
    }
}
