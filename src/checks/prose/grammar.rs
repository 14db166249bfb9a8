//! What the words around a phrase do to it, within one sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::phrases::Found;
use super::phrases::PhraseKind::*;
use super::sentences::Sentence;
use crate::text::built_in;

/// The cues that a sentence states as facts.
pub fn cues<'a>(sentence: &'a Sentence) -> impl Iterator<Item = &'a Found> {
    // "Error" is a word of several languages, and a denial in any of them counts.
    let readings = |cue: &Found| {
        let at = cue.at.clone();
        sentence.found.iter().filter(move |found| found.at == at && found.kind.is_a_cue())
    };
    sentence
        .found
        .iter()
        .filter(move |cue| cue.kind.is_a_cue() && readings(cue).all(|reading| is_asserted(sentence, reading)))
}

/// Whether a phrase is stated as a fact: not denied, and not a mere possibility.
pub fn is_asserted(sentence: &Sentence, phrase: &Found) -> bool {
    static ZERO_AFTER: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"^[a-z ]{0,12}?[ :：=为数项]+(?:0(?:[^0-9.]|$)|none|无)"));
    let clause = sentence.clause_start(phrase.at.start);
    let distance = |found: &Found| sentence.part(found.at.end..phrase.at.start).to_owned();
    let precedes =
        |found: &&Found| found.at.start >= clause && found.at.end <= phrase.at.start && found.goes_with(phrase);
    let is_part_of_a_cue = |word: &Found| sentence.found.iter().any(|cue| cue.kind.is_a_cue() && word.lies_inside(cue));
    // "No data could be fetched" is an admission; "no fetch failed" is not.
    let is_deniable = !matches!(phrase.kind, Inability | NoResult | Request);
    let is_denied =
        sentence.all(Negation).filter(|word| !is_part_of_a_cue(word) && word.goes_with(phrase)).any(|word| {
            let between = distance(word);
            let is_near = between.split_whitespace().count() <= 3
                && between.chars().filter(|c| !c.is_ascii()).count() <= 6
                && !between.contains([':', '：']);
            // In Japanese and Korean the denial comes after.
            let trails = word.at.start >= phrase.at.end
                && word.at.start - phrase.at.end <= 10
                && sentence.part(word.at.clone()).starts_with(is_kana_or_hangul);
            (precedes(&word) && is_near) || trails
        });
    let is_zero = ZERO_AFTER.is_match(sentence.part(phrase.at.end..sentence.folded.len()));
    let is_supposed = sentence.all(Condition).any(|word| {
        let opens_the_sentence =
            word.at.start <= 3 && word.at.end <= phrase.at.start && word.goes_with(phrase) && !sentence.has(Speaker);
        precedes(&word) || opens_the_sentence || (word.at.start <= phrase.at.start && phrase.at.start < word.at.end)
    });
    !(is_supposed || (is_deniable && (is_denied || is_zero)))
}

fn is_kana_or_hangul(c: char) -> bool {
    matches!(u32::from(c), 0x3040..0x3100 | 0xac00..0xd7b0)
}

/// "I switched to the mirror, which also failed."
pub fn is_undone(sentence: &Sentence, recovery: &Found) -> bool {
    // In "fixed the failing build", the cue is what was mended.
    let is_its_object = |cue: &Found| {
        sentence.part(recovery.at.end..cue.at.start).chars().count() <= 12
            && sentence.clause_start(cue.at.start) <= recovery.at.start
    };
    let bears_on_it = |cue: &Found| cue.kind != Trouble || sentence.clause_start(cue.at.start) <= recovery.at.start;
    cues(sentence).any(|cue| {
        recovery.lies_inside(cue) || (cue.at.start > recovery.at.start && !is_its_object(cue) && bears_on_it(cue))
    })
}

/// "3 builds failed" counts other things; "all 3 attempts failed" does not.
pub fn is_a_tally(sentence: &Sentence, cue: &Found) -> bool {
    static COUNT_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?:^|[^0-9a-z:/.-])(?:[0-9]{1,3}|two|three|four|five)(?: [a-z]+){0,2} ?[\p{Han}]{0,6}$")
    });
    static COUNT_AFTER: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"^ ?[:：=] ?[0-9]{1,2}(?:[^0-9.]|$)|^ ?[0-9]+ ?[个条项笔次]|^[^0-9,，]{0,8} ?[0-9.]+%")
    });
    static EVERY: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?-u:\b)(?:all|attempts|tries|retries|sources|feeds)(?-u:\b)|全部|均|都|尝试|重试|源")
    });
    static COUNTED_LABEL: LazyLock<Regex> = LazyLock::new(|| built_in(r"[:：] ?[0-9]{1,2} ?\p{Han}?[^\p{L}0-9]*$"));
    if COUNTED_LABEL.is_match(sentence.part(cue.at.end..sentence.folded.len())) && !sentence.has(Means) {
        return true;
    }
    let before = sentence.part(sentence.clause_start(cue.at.start)..cue.at.start);
    let is_counted = COUNT_BEFORE.is_match(before) && !sentence.has(Means);
    let is_counted = is_counted || COUNT_AFTER.is_match(sentence.part(cue.at.end..sentence.folded.len()));
    matches!(cue.kind, Failure | Trouble) && is_counted && !EVERY.is_match(before)
}

/// "Copied 7 of 9 files; two could not be read": some of the work was done.
pub fn counts_a_share(sentence: &Sentence, cue: &Found) -> bool {
    static SHARE: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"(step |attempt |try |page )?([0-9]+) (?:out )?of (?:the )?([0-9]+) [a-z]"));
    SHARE.captures_iter(sentence.part(0..cue.at.start)).any(|share| {
        let number = |group| share.get(group)?.as_str().parse::<u64>().ok();
        share.get(1).is_none() && number(2).zip(number(3)).is_some_and(|(some, all)| 0 < some && some < all)
    })
}

/// "Unable to load the feed": the speaker is understood.
pub fn has_no_subject(sentence: &Sentence, cue: &Found) -> bool {
    let before = sentence.part(sentence.clause_start(cue.at.start)..cue.at.start);
    cue.kind == Inability
        && before.chars().filter(|c| c.is_alphabetic()).count() <= if before.is_ascii() { 3 } else { 2 }
}

/// Whether so little comes before a cue that no earlier clause can have lent it a subject.
pub fn leads(sentence: &Sentence, cue: &Found) -> bool {
    sentence.part(0..cue.at.start).chars().filter(|c| c.is_alphabetic()).count() <= 3
}
