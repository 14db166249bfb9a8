//! One file for each kind of evidence. A *feature* is one named thing that an answer does, such as ending at its plan.
//!
//! "Let me fetch the prices first." has the feature of `plan`. `table.rs`, beside this folder, says what that is worth.

mod admissions;
mod habit;
mod handing_back;
mod items;
mod plan;
mod provider;
mod relayed;
mod stand_ins;
mod steps;
mod tool_play;

pub use habit::is_against_habit;

use super::answer::Answer;
use super::feature::Sign;
use super::grammar::is_negated;
use super::parsed::ParsedAnswer;
use super::phrases::{PhraseMatch, Phrases, can_make_a_sign};
use super::sentences::Sentence;
use crate::history::Kind;
use crate::text::head;

/// Whether a close reading could find a sign in these words, whichever run wrote them.
pub fn words_may_hold_a_sign(text: &str, phrases: &Phrases) -> bool {
    has_a_telling_phrase(text, phrases)
        || tool_play::may_hold_code(text)
        || items::may_count_none(text)
        || plan::is_left_hanging(text)
}

/// Whether it could find one because of who wrote them, or of what the job usually says.
pub fn context_may_give_a_sign(answer: &Answer) -> bool {
    // An agent that relays an error says so, or fences it.
    let is_a_scripts_error = answer.author == Kind::Script && relayed::holds_an_error(answer.text);
    is_a_scripts_error || habit::is_terse(answer) || habit::is_far_shorter(answer)
}

/// A short line that only denies trouble, as "No errors found" does, tells nothing.
fn has_a_telling_phrase(text: &str, phrases: &Phrases) -> bool {
    const LONGEST_DENIAL: usize = 80;
    let Some(first) = phrases.first_sign(text) else { return false };
    let start = head(text, first).rfind('\n').map_or(0, |end| end + 1);
    let onwards = text.get(start..).unwrap_or(text);
    let (line, rest) = onwards.split_once('\n').unwrap_or((onwards, ""));
    line.len() > LONGEST_DENIAL || phrases.first_sign(rest).is_some() || !only_denies(&Sentence::of_line(line, phrases))
}

fn only_denies(sentence: &Sentence) -> bool {
    let is_denied = |found: &PhraseMatch| found.kind.is_a_cue() && is_negated(sentence, found);
    let mut telling = sentence.found.iter().filter(|found| can_make_a_sign(found.kind)).peekable();
    telling.peek().is_some() && telling.all(is_denied)
}

pub fn signs(parsed: &ParsedAnswer) -> Vec<Sign> {
    let mut signs = admissions::signs(parsed);
    signs.extend(steps::signs(parsed));
    signs.extend([relayed::sign, items::sign, stand_ins::sign, habit::sign].iter().filter_map(|find| find(parsed)));
    if parsed.answer.author == Kind::Agent {
        let of_agents = [provider::sign, tool_play::sign, plan::sign, handing_back::sign];
        signs.extend(of_agents.iter().filter_map(|find| find(parsed)));
    }
    signs
}
