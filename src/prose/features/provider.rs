//! A provider's error, limit or billing notice, or its refusal, as the whole answer.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::PhraseKind::{Allowance, Notice, Spent, Success};
use crate::prose::account::Account;
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::{is_asserted, states};
use crate::prose::sentences::Sentence;
use crate::text::built_in;

const LONGEST_NOTICE: usize = 700;
const MOST_LINES: usize = 4;

pub fn sign(account: &Account) -> Option<Sign> {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?xi)^[^\p{L}0-9{]*(?: (?:api|llm|model|provider|upstream|proxy)\x20(?:[a-z]+\x20)?(?:error|failed)
              | (?:error|http|status)(?:\x20code)?:?\x20[45][0-9][0-9](?-u:\b)
              | [45][0-9][0-9]:?\x20(?:\{|bad|unauth|payment|forbid|too\x20many|internal|service|gateway)
              | \{\s*"(?:error"|type":\x20?"error) )"#,
        )
    });
    let text = account.answer.text;
    if text.len() > LONGEST_NOTICE || account.outline.lines.len() > MOST_LINES {
        return None;
    }
    // A job that looks after a plan or a balance says the same of what it looked at.
    let reports_on_usage = text.contains('%') || account.phrases.holds(Allowance, account.answer.job_name);
    let is_worded_so = account.sentences.iter().take(2).any(|sentence| states(sentence, Notice));
    let is_spent = !account.speaks_of_others && account.sentences.iter().take(2).any(tells_of_a_spent_allowance);
    let is_a_notice =
        (STATUS.is_match(text) && !account.speaks_of_others) || ((is_worded_so || is_spent) && !reports_on_usage);
    let has_done_something =
        account.mended.is_some() || account.sentences.iter().any(|sentence| states(sentence, Success));
    (is_a_notice && !has_done_something).then(|| Feature::ProviderNotice.at(&(0..text.len())))
}

/// "You have hit your limit", "额度已用完".
fn tells_of_a_spent_allowance(sentence: &Sentence) -> bool {
    sentence.all(Spent).any(|spent| is_asserted(sentence, spent) && sentence.has_near(Allowance, spent, 3))
}
