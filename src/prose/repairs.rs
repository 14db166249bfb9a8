//! Whether an answer says that a setback was put right, or that the work was done another way.

use std::sync::LazyLock;

use regex::Regex;

use super::grammar::{cues, is_asserted};
use super::outline::LineKind;
use super::phrases::PhraseMatch;
use super::sentences::Sentence;
use crate::config::PhraseKind::*;
use crate::text::built_in;

/// A repair is told within so many sentences of its setback.
const REACH: usize = 2;

/// What mends the setbacks of one sentence.
pub struct Repairs<'a> {
    sentence: &'a Sentence<'a>,
    /// Its own words of repair or success.
    own: Vec<&'a PhraseMatch>,
    /// Its line goes from a cross to a tick.
    is_ticked_off: bool,
    is_mended_later: bool,
}

impl<'a> Repairs<'a> {
    pub fn around(sentences: &'a [Sentence<'a>], index: usize, is_silent: bool) -> Repairs<'a> {
        let sentence = &sentences[index];
        let near = &sentences[index.saturating_sub(REACH)..sentences.len().min(index + REACH + 1)];
        Repairs {
            sentence,
            own: words_of_repair(sentence),
            is_ticked_off: near.iter().any(|near| near.line == sentence.line && goes_from_cross_to_tick(near.text)),
            is_mended_later: is_mended_later(sentence, &sentences[index + 1..], is_silent),
        }
    }

    pub fn mend(&self, cue: &PhraseMatch) -> bool {
        if self.is_ticked_off || (self.is_mended_later && cue.kind != NoResult) {
            return true;
        }
        self.own.iter().any(|repair| mends_in_its_sentence(self.sentence, repair, cue))
    }
}

/// "7B ❌ → ✅", whatever is said of the fault between or after the marks, unless another cross follows.
pub fn goes_from_cross_to_tick(text: &str) -> bool {
    static REPAIR: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"[❌✗✖][^✅✓✔\n]{0,120}(?:→|->|=>|⇒|➡|➜)[^❌✗✖\n]{0,60}[✅✓✔][^❌✗✖]*$"));
    REPAIR.is_match(text)
}

fn mends_in_its_sentence(sentence: &Sentence, repair: &PhraseMatch, cue: &PhraseMatch) -> bool {
    if repair.kind == Recovery {
        return repair.at.start >= sentence.clause_start(cue.at.start);
    }
    repair.at.start >= cue.at.end && !is_another_steps_success(sentence, repair, cue)
}

/// "The push failed, but the commit succeeded."
fn is_another_steps_success(sentence: &Sentence, success: &PhraseMatch, cue: &PhraseMatch) -> bool {
    // A step's name may also stand just after its cue, as in "failed to push".
    const BYTES_AFTER_THE_CUE: usize = 12;
    let has_a_step_failed = sentence.all(Step).any(|step| step.at.start < cue.at.end + BYTES_AFTER_THE_CUE);
    if !has_a_step_failed {
        return false;
    }
    let what_failed = sentence.part(0..cue.at.end);
    let good_clause = sentence.clause_start(success.at.start);
    sentence.all(Step).any(|step| step.at.start >= good_clause && !what_failed.contains(sentence.part(step.at.clone())))
}

/// Whether the next sentences tell of a repair.
fn is_mended_later(sentence: &Sentence, later: &[Sentence], is_silent: bool) -> bool {
    for next in later.iter().take(REACH) {
        if next.line_kind == LineKind::Heading {
            return false;
        }
        if tells_of_a_repair(next, sentence, is_silent) {
            return true;
        }
        // Further trouble ends the search.
        if cues(next).next().is_some() {
            return false;
        }
    }
    false
}

fn tells_of_a_repair(next: &Sentence, troubled: &Sentence, is_silent: bool) -> bool {
    let repairs = words_of_repair(next);
    if repairs.iter().any(|repair| repair.kind == Recovery) {
        return true;
    }
    // A mere word of success mends nothing if it is the next step's, or follows "nothing to do".
    let is_the_next_step = next.line_kind.is_an_entry() && next.line != troubled.line;
    let had_nothing_to_do = is_silent || next.has_any(&[Calm, Negation]) || next.length() <= 1;
    !repairs.is_empty() && !is_the_next_step && !troubled.has(Step) && !had_nothing_to_do
}

/// Words of repair or success that stand: they are not advice, and no further failure follows them.
fn words_of_repair<'a>(sentence: &'a Sentence) -> Vec<&'a PhraseMatch> {
    if !sentence.has_any(&[Recovery, Success]) || sentence.is_a_question() || sentence.has_any(&[Advice, Offer]) {
        return Vec::new();
    }
    let cues: Vec<&PhraseMatch> = cues(sentence).collect();
    let good_news = sentence.found.iter().filter(|found| matches!(found.kind, Recovery | Success));
    good_news
        .filter(|word| is_asserted(sentence, word) && !cues.iter().any(|cue| undoes(sentence, cue, word)))
        .collect()
}

/// Whether a cue takes a repair back, as in "I switched to the mirror, which also failed".
fn undoes(sentence: &Sentence, cue: &PhraseMatch, repair: &PhraseMatch) -> bool {
    if repair.lies_inside(cue) {
        return true;
    }
    if cue.at.start <= repair.at.start {
        return is_what_failed(sentence, cue, repair);
    }
    let shares_its_clause = sentence.clause_start(cue.at.start) <= repair.at.start;
    // In "fixed the failing build", the cue is what was mended.
    if shares_its_clause && sentence.words(repair.at.end..cue.at.start) <= 2 {
        return false;
    }
    cue.kind != Trouble || shares_its_clause
}

/// "Could not be completed successfully".
fn is_what_failed(sentence: &Sentence, cue: &PhraseMatch, repair: &PhraseMatch) -> bool {
    cue.kind == Inability
        && cue.at.end <= repair.at.start
        && !sentence.has(Contrast)
        && sentence.clause_start(repair.at.start) <= cue.at.start
        && sentence.words(cue.at.end..repair.at.start) <= 2
}
