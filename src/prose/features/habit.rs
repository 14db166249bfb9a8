//! The answer against the job's earlier ones. This supports other evidence, and alone is only a doubt.

use crate::config::JobRole;
use crate::config::PhraseKind::{Calm, Success};
use crate::history::Kind;
use crate::prose::account::{Account, Shape};
use crate::prose::answer::Answer;
use crate::prose::feature::{Feature, Sign};
use crate::prose::figures;
use crate::text::head;

/// A job whose answers have fewer bytes than this does not usually report.
const SHORTEST_REPORT: usize = 240;
/// An answer of more bytes than this is not short, whatever the others are.
const LONGEST_SHORT: usize = 1_200;
const BARE_WORDS: usize = 4;
/// The bytes of an earlier answer in which its own trouble would stand.
const OPENING: usize = 400;

/// Under a quarter of the length that three in four earlier answers reach.
pub fn is_far_shorter(answer: &Answer) -> bool {
    let length = answer.text.len();
    let may_be_short = answer.is_silent || answer.role == JobRole::Reminder;
    !may_be_short && length <= LONGEST_SHORT && answer.usually_reaches(SHORTEST_REPORT.max(4 * length))
}

pub fn sign(account: &Account) -> Option<Sign> {
    let (answer, sentences) = (account.answer, &account.sentences);
    if !is_far_shorter(answer) || sentences.iter().any(|sentence| sentence.has(Calm)) {
        return None;
    }
    let is_only_done = answer.author == Kind::Agent
        && sentences.iter().map(|sentence| sentence.length()).sum::<usize>() <= BARE_WORDS
        && sentences.iter().any(|sentence| sentence.has(Success))
        && figures::numbers(answer.text).next().is_none();
    // Where the work or the all-clear is the point, the word for it may well be short.
    let is_bare_done = is_only_done && answer.role == JobRole::Report;
    Some(if is_bare_done { Feature::BareDone } else { Feature::FarShorter }.at(&(0..answer.text.len())))
}

/// Whether the job's habit bears a doubt out: the answer is far shorter, or has trouble where there is usually none.
pub fn is_against_habit(doubt: &Sign, signs: &[Sign], account: &Account) -> bool {
    if doubt.feature == Feature::FarShorter || account.speaks_of_others {
        return false;
    }
    let is_shorter = signs.iter().any(|sign| sign.feature == Feature::FarShorter);
    let is_usually_calm = || {
        let usual = account.answer.usual_answers();
        usual.is_some_and(|usual| !usual.iter().any(|text| account.phrases.may_hold_a_cue(head(text, OPENING))))
    };
    is_shorter
        || (account.shape == Shape::Bare
            && matches!(doubt.feature, Feature::ErrandTrouble | Feature::LooseSetback)
            && is_usually_calm())
}
