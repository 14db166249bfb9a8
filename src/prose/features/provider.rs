//! A provider's error, limit or billing notice, or its refusal, as the whole answer.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::PhraseKind::{Allowance, EverydayNotice, Notice, Provider, Spent, Success};
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::{is_asserted, states};
use crate::prose::parsed::ParsedAnswer;
use crate::prose::sentences::Sentence;
use crate::text::built_in;

const LONGEST_NOTICE: usize = 700;
const MOST_LINES: usize = 4;
/// A notice says what it is within so many sentences.
const OPENING_SENTENCES: usize = 2;

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    let text = parsed.answer.text;
    if text.len() > LONGEST_NOTICE || parsed.outline.lines.len() > MOST_LINES {
        return None;
    }
    if parsed.has_mended || parsed.sentences.iter().any(|sentence| states(sentence, Success)) {
        return None;
    }
    let opens_with_a_status = !parsed.speaks_of_others && opens_with_an_error_status(text);
    if opens_with_a_status || is_worded_as_a_notice(parsed) {
        return Some(Feature::ProviderNotice.at(&(0..text.len())));
    }
    None
}

fn opens_with_an_error_status(text: &str) -> bool {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?xi)^[^\p{L}0-9{]*(?: (?:api|llm|model|provider|upstream|proxy)\x20(?:[a-z]+\x20)?(?:error|failed)
              | (?:error|http|status)(?:\x20code)?:?\x20[45][0-9][0-9](?-u:\b)
              | [45][0-9][0-9]:?\x20(?:\{|bad|unauth|payment|forbid|too\x20many|internal|service|gateway)
              | \{\s*"(?:error"|type":\x20?"error) )"#,
        )
    });
    STATUS.is_match(text)
}

fn is_worded_as_a_notice(parsed: &ParsedAnswer) -> bool {
    // A job that looks after a plan or a balance says the same of what it looked at.
    if parsed.answer.text.contains('%') || parsed.phrases.holds(Allowance, parsed.answer.job_name) {
        return false;
    }
    let opening = parsed.sentences.get(..OPENING_SENTENCES).unwrap_or(&parsed.sentences);
    if opening.iter().any(|sentence| states(sentence, Notice)) || opening.first().is_some_and(is_only_a_stock_phrase) {
        return true;
    }
    // A gym is "at capacity" too, and a parking card runs out of credit. Such words need a provider beside them.
    let is_busy = opening.iter().any(|sentence| states(sentence, EverydayNotice));
    let is_spent = !parsed.speaks_of_others && opening.iter().any(tells_of_a_spent_allowance);
    (is_busy || is_spent) && parsed.sentences.iter().any(|sentence| sentence.has(Provider))
}

/// "Please try again later", with no word on what it is about.
fn is_only_a_stock_phrase(sentence: &Sentence) -> bool {
    let stock_words: usize = sentence.all(EverydayNotice).map(|phrase| sentence.words(phrase.at.clone())).sum();
    stock_words > 0 && sentence.length() <= stock_words + 1
}

/// "You have hit your limit", "额度已用完".
fn tells_of_a_spent_allowance(sentence: &Sentence) -> bool {
    sentence.all(Spent).any(|spent| is_asserted(sentence, spent) && sentence.has_near(Allowance, spent, 3))
}
