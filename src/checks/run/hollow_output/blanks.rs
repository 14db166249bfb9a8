//! Tells a value that is missing, such as `N/A` or `{{price}}`, from one that says something.

use crate::checks::RunView;
use crate::config::PhraseKind;
use crate::history::Kind;

const LONGEST_BLANK: usize = 40;
/// A blank may still have its unit behind it, as in `N/A km/h`.
const LONGEST_UNIT: usize = 8;

pub fn is_blank(view: &RunView, label: &str, value: &str) -> bool {
    let without_currency = value.trim_start_matches(['$', '€', '£', '¥']);
    if value.len() > LONGEST_BLANK || without_currency.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    if is_a_slot(view, label, without_currency) || view.phrases.is(PhraseKind::Blank, without_currency) {
        return true;
    }
    let word = without_currency.split([' ', '%', '°', '℃', '元']).next().unwrap_or(without_currency);
    if without_currency.len() > word.len() + LONGEST_UNIT {
        return false;
    }
    if is_a_dash(word) || view.phrases.is(PhraseKind::Blank, word) {
        return true;
    }
    // An agent writes "Errors: none" and means it; nobody means "Price: None" or "$None", nor does a script.
    let has_a_unit = without_currency.len() < value.len() || without_currency.contains(['%', '°', '℃']);
    if word == "None" && (has_a_unit || view.run.kind == Kind::Script) {
        return true;
    }
    view.phrases.is(PhraseKind::Nothing, word) && view.phrases.is(PhraseKind::Quantity, label)
}

fn is_a_dash(word: &str) -> bool {
    word.len() > 1 && word.chars().all(|c| matches!(c, '-' | '—' | '?' | 'X' | '_' | '.'))
}

/// A place in a template that was never filled in.
fn is_a_slot(view: &RunView, label: &str, value: &str) -> bool {
    if name_between('{', '}', value).is_some() {
        return true;
    }
    // Other brackets also hold states, tags and links, so what stands in them must name a value.
    let Some(name) = name_between('[', ']', value).or_else(|| name_between('<', '>', value)) else { return false };
    // These name a quantity as a label, and a state as a value: "Risk: [high]".
    if ["high", "low", "open"].iter().any(|level| name.eq_ignore_ascii_case(level)) {
        return false;
    }
    name.eq_ignore_ascii_case(label)
        || view.phrases.holds_any(&[PhraseKind::Quantity, PhraseKind::Blank], &name.replace('_', " "))
}

fn name_between(open: char, close: char, value: &str) -> Option<&str> {
    let (name, rest) = value.strip_prefix(open)?.split_once(close)?;
    let is_a_name = name.len() > 2 && !name.contains(|c: char| c.is_ascii_digit() || matches!(c, ':' | '@' | '/'));
    let is_a_link = rest.starts_with('(');
    (is_a_name && !is_a_link && rest.len() <= LONGEST_UNIT).then_some(name)
}
