//! What the words around a phrase do to it, within one sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::phrases::PhraseMatch;
use super::sentences::Sentence;
use crate::config::PhraseKind::{self, *};
use crate::text::{built_in, head};

/// The cues that a sentence states as facts.
pub fn cues<'a>(sentence: &'a Sentence) -> impl Iterator<Item = &'a PhraseMatch> {
    // "Error" is a word of several languages, and a denial in any of them counts.
    let readings = |cue: &PhraseMatch| {
        let at = cue.at.clone();
        sentence.found.iter().filter(move |found| found.at == at && found.kind.is_a_cue())
    };
    let is_stated = move |cue: &&PhraseMatch| readings(cue).all(|reading| is_asserted(sentence, reading));
    sentence.found.iter().filter(|found| found.kind.is_a_cue()).filter(is_stated)
}

/// Whether a sentence states a phrase of a kind as a fact.
pub fn states(sentence: &Sentence, kind: PhraseKind) -> bool {
    sentence.all(kind).any(|found| is_asserted(sentence, found))
}

/// Not denied, and not a mere possibility.
pub fn is_asserted(sentence: &Sentence, phrase: &PhraseMatch) -> bool {
    !is_supposed(sentence, phrase) && !is_negated(sentence, phrase)
}

pub fn is_negated(sentence: &Sentence, phrase: &PhraseMatch) -> bool {
    // "No data could be fetched" is an admission; "no fetch failed" is not.
    let is_deniable = !matches!(phrase.kind, Inability | NoResult | Request);
    is_deniable && (is_denied(sentence, phrase) || is_zero(sentence, phrase))
}

fn precedes(word: &PhraseMatch, phrase: &PhraseMatch, sentence: &Sentence) -> bool {
    word.at.end <= phrase.at.start && word.goes_with(phrase) && word.at.start >= sentence.clause_start(phrase.at.start)
}

fn is_supposed(sentence: &Sentence, phrase: &PhraseMatch) -> bool {
    sentence.all(Condition).any(|word| {
        let opens_the_sentence =
            word.at.start <= 3 && word.at.end <= phrase.at.start && word.goes_with(phrase) && !sentence.has(Speaker);
        precedes(word, phrase, sentence) || opens_the_sentence || word.at.contains(&phrase.at.start)
    })
}

fn is_denied(sentence: &Sentence, phrase: &PhraseMatch) -> bool {
    // The "not" of "could not" denies a success, but no further failure.
    let is_spent = |word: &PhraseMatch| {
        phrase.kind.is_a_cue() && sentence.found.iter().any(|cue| cue.kind.is_a_cue() && word.lies_inside(cue))
    };
    sentence.all(Negation).filter(|word| !is_spent(word) && word.goes_with(phrase)).any(|word| {
        let between = sentence.part(word.at.end..phrase.at.start);
        let is_near = sentence.words(word.at.end..phrase.at.start) <= 3 && !between.contains([':', '：', '|']);
        // In Japanese and Korean the denial comes after.
        let trails = word.at.start >= phrase.at.end
            && word.at.start - phrase.at.end <= 10
            && sentence.part(word.at.clone()).starts_with(is_kana_or_hangul);
        (is_near && precedes(word, phrase, sentence)) || trails
    })
}

fn is_kana_or_hangul(c: char) -> bool {
    matches!(u32::from(c), 0x3040..0x3100 | 0xac00..0xd7b0)
}

/// "0 failed", "errors: 0", "exited with code 0".
fn is_zero(sentence: &Sentence, phrase: &PhraseMatch) -> bool {
    static AFTER: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"^[a-z /_-]{0,16}?\p{Han}{0,3}?[ :：=|为(（\x22]*(?:0(?:[^0-9.x]|\.? |\.?$)|none|null|false|\[\]|无(?:$|[^法]))",
        )
    });
    static BEFORE: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"(?:^|[^0-9.:/=-])0 ?(?:[a-z]+[ /]){0,2}\p{Han}{0,3}$"));
    let before = sentence.part(0..phrase.at.start);
    // In "sent: 0 failed: 3", the zero belongs to the label before it.
    let has_its_own_count = || count_after(sentence, phrase).is_some();
    AFTER.is_match(sentence.part(phrase.at.end..sentence.folded.len()))
        || (BEFORE.is_match(before) && !has_its_own_count())
}

/// The number in "failed: 3".
pub fn count_after(sentence: &Sentence, phrase: &PhraseMatch) -> Option<u32> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"^(?:数量?|\x22)? ?(?:[:：=|] *([0-9]{1,2})(?:[^0-9.:-]|\.?$)|([0-9]+) ?(?:[个条项笔次篇只,，/]|$))")
    });
    let count = COUNT.captures(sentence.part(phrase.at.end..sentence.folded.len()))?;
    count.get(1).or(count.get(2))?.as_str().parse().ok()
}

/// The number in "3 builds failed", but not in "step 3 failed".
pub fn count_before(sentence: &Sentence, phrase: &PhraseMatch) -> Option<u32> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?:^|[^0-9a-z:/.#-])([0-9]{1,3}|two|three|four|five)(?: [a-z]+){0,2} ?(?:[个条项笔次篇只]\p{Han}{0,5})?$",
        )
    });
    const NUMBERED: [&str; 6] = ["step", "stage", "phase", "步骤", "阶段", "第"];
    let before = sentence.part(sentence.clause_start(phrase.at.start)..phrase.at.start);
    let count = COUNT.captures(before)?.get(1)?;
    let lead = head(before, count.start()).trim_end();
    let count = Some(count.as_str()).filter(|_| !NUMBERED.iter().any(|noun| lead.ends_with(noun)))?;
    let spelt = ["two", "three", "four", "five"].into_iter().zip(2..).find(|(word, _)| *word == count);
    // An HTTP status counts nothing.
    spelt.map(|(_, number)| number).or(count.parse().ok()).filter(|number| !(400..=599).contains(number))
}

/// "3 builds failed" counts other things; "all 3 attempts failed" does not.
pub fn is_counted(sentence: &Sentence, cue: &PhraseMatch) -> bool {
    static SHARE: LazyLock<Regex> = LazyLock::new(|| built_in(r"^[^0-9,，]{0,8} ?[0-9.]+%"));
    static EVERY: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?-u:\b)(?:all|attempts|tries|retries|sources|feeds)(?-u:\b)|全部|均|都|尝试|重试|源")
    });
    if !matches!(cue.kind, Failure | Trouble) {
        return false;
    }
    let has_a_count = count_after(sentence, cue).is_some()
        || (count_before(sentence, cue).is_some() && !sentence.has_near(Means, cue, 1))
        || SHARE.is_match(sentence.part(cue.at.end..sentence.folded.len()));
    has_a_count && !EVERY.is_match(sentence.part(sentence.clause_start(cue.at.start)..cue.at.start))
}

/// "Copied 7 of 9 files": some of the work was done.
pub fn counts_a_share(sentence: &Sentence) -> bool {
    static SHARE: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"(step |attempt |try |page )?([0-9]+) (?:out )?of (?:the )?([0-9]+) [a-z]"));
    SHARE.captures_iter(&sentence.folded).any(|share| {
        let number = |group| share.get(group)?.as_str().parse::<u64>().ok();
        share.get(1).is_none() && number(2).zip(number(3)).is_some_and(|(some, all)| 0 < some && some < all)
    })
}

/// "Unable to load the feed": the speaker is understood.
pub fn has_no_subject(sentence: &Sentence, cue: &PhraseMatch) -> bool {
    let before = sentence.part(0..cue.at.start);
    let after_a_label = before.rmatch_indices([':', '：', ']', '|']).map(|(at, mark)| at + mark.len()).next();
    let start = sentence.clause_start(cue.at.start).max(after_a_label.unwrap_or(0));
    let subject = sentence.part(start..cue.at.start);
    let letters = subject.chars().filter(|c| c.is_alphabetic()).count();
    cue.kind == Inability && letters <= if subject.is_ascii() { 3 } else { 2 }
}
