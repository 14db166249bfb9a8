//! The answer against the job's earlier ones. This supports other evidence, and alone is only a doubt.

use crate::config::JobRole;
use crate::config::PhraseKind::{Calm, Negation, Product, Success};
use crate::history::Kind;
use crate::prose::answer::Answer;
use crate::prose::feature::{Feature, Sign};
use crate::prose::figures;
use crate::prose::parsed::{OtherContent, ParsedAnswer};
use crate::prose::sentences::{Sentence, words};

/// A job whose answers have fewer bytes than this does not usually report.
const SHORTEST_REPORT: usize = 240;
/// An answer of more bytes than this is not short, whatever the others are.
const LONGEST_SHORT: usize = 2_000;
/// Beside a scrap of a word, so many bytes are a report already.
const SHORTEST_SENTENCES: usize = 80;
const LONGEST_SCRAP: usize = 12;
const BARE_WORDS: usize = 3;
const LONGEST_DONE: usize = 40;

/// Under a quarter of the length that three in four earlier answers reach.
pub fn is_far_shorter(answer: &Answer) -> bool {
    let length = answer.text.len();
    let may_be_short = answer.is_silent || answer.role == JobRole::Reminder;
    !may_be_short && length <= LONGEST_SHORT && answer.usually_reaches(SHORTEST_REPORT.max(4 * length))
}

/// A word or two may be a bare "done".
pub fn is_terse(answer: &Answer) -> bool {
    answer.text.len() <= LONGEST_DONE && !answer.is_silent && answer.author == Kind::Agent
}

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    let (answer, all) = (parsed.answer, 0..parsed.answer.text.len());
    if parsed.sentences.iter().any(|sentence| sentence.has(Calm)) {
        return None;
    }
    // Before a job has a habit, its name may say that it reports.
    let is_named_a_report = || answer.usual_length.is_none() && parsed.phrases.holds(Product, answer.job_name);
    if is_only_done(parsed) && (is_far_shorter(answer) || is_named_a_report()) {
        return Some(Feature::BareDone.at(&all));
    }
    if is_a_scrap(parsed) {
        return Some(Feature::Scrap.at(&all));
    }
    is_far_shorter(answer).then(|| Feature::FarShorter.at(&all))
}

/// "Harb", "The" or "##", from a job that usually writes sentences. "None", "OK" and "Sunny." are whole answers.
fn is_a_scrap(parsed: &ParsedAnswer) -> bool {
    let answer = parsed.answer;
    let text = answer.text.trim();
    if !is_terse(answer) || answer.role == JobRole::Reminder || text.len() > LONGEST_SCRAP || words(text) > 1 {
        return false;
    }
    let letters = text.trim_start_matches(['#', '*', '`', '[', '<', '{', '"', ' ']);
    // A word in capitals is a status or a marker.
    let is_a_marker = letters.len() > 1 && letters.chars().all(|c| c.is_ascii_uppercase());
    if is_a_marker || !letters.chars().all(char::is_alphabetic) {
        return false;
    }
    if parsed.sentences.iter().any(|sentence| sentence.has_any(&[Success, Negation])) {
        return false;
    }
    answer.usually_reaches(SHORTEST_SENTENCES)
}

/// Where the work or the all-clear is the point, the word for it may well be short.
fn is_only_done(parsed: &ParsedAnswer) -> bool {
    let is_a_word_of_success = |sentence: &Sentence| sentence.has(Success) && sentence.length() <= BARE_WORDS;
    parsed.answer.role == JobRole::Report
        && is_terse(parsed.answer)
        && parsed.sentences.iter().all(is_a_word_of_success)
        && figures::numbers(parsed.answer.text).next().is_none()
}

/// Whether the job's habit bears a doubt out: the answer is far shorter, or has trouble where there is usually none.
pub fn is_against_habit(doubt: &Sign, signs: &[Sign], parsed: &ParsedAnswer) -> bool {
    if doubt.feature == Feature::FarShorter || parsed.speaks_of_others {
        return false;
    }
    let is_shorter = signs.iter().any(|sign| sign.feature == Feature::FarShorter);
    let opens_the_answer = parsed.sentences.iter().take(2).any(|sentence| sentence.at == doubt.at);
    is_shorter
        || (parsed.other_content == OtherContent::Nothing
            && opens_the_answer
            && matches!(doubt.feature, Feature::ErrandTrouble | Feature::LooseSetback)
            && (parsed.answer.is_usually_calm)())
}
