//! Every item failed: most lines repeat one error, or a tally has no successes.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::JobRole;
use crate::config::PhraseKind::{self, *};
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::{count_after, count_before};
use crate::prose::outline::LineKind;
use crate::prose::parsed::ParsedAnswer;
use crate::prose::sentences::Sentence;
use crate::prose::setbacks::CueSubject;
use crate::text::built_in;

const FEWEST_ITEMS: usize = 3;

static NONE_OF: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?:^|[^0-9./])0 ?(?:/|of|out of) ?[1-9][0-9]*"));

pub fn may_count_none(text: &str) -> bool {
    let bytes = text.as_bytes();
    let stands_alone = |zero: &usize| *zero == 0 || !bytes[zero - 1].is_ascii_digit();
    let opens_a_share = |zero: usize| matches!(bytes[zero + 1..].trim_ascii_start(), [b'/' | b'o', ..]);
    memchr::memchr_iter(b'0', bytes).filter(stands_alone).any(opens_a_share)
}

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    repeated_error(parsed).or_else(|| nearly_all_failed(parsed)).or_else(|| tally(parsed))
}

fn repeated_error(parsed: &ParsedAnswer) -> Option<Sign> {
    let lines = &parsed.outline.lines;
    let items = lines.iter().filter(|line| line.kind != LineKind::Heading && !line.kind.is_fenced()).count();
    let worded = || {
        let setbacks = parsed.setbacks.iter().map(|setback| (setback, parsed.sentence_of(setback)));
        setbacks.map(|(setback, sentence)| (setback, sentence, sentence.part(setback.cue.at.clone())))
    };
    // The first few are enough to name the error that most lines repeat.
    let mut errors = worded().filter(|(_, _, error)| error.contains(char::is_alphanumeric)).take(4);
    errors.find_map(|(setback, sentence, error)| {
        let mut failing: Vec<usize> =
            worded().filter(|(_, _, other)| *other == error).map(|(_, s, _)| s.line).collect();
        failing.dedup();
        // "Not found. Launching…" on every line is a script at work.
        let is_an_outcome = setback.is_plain() || parsed.sentences.len() < lines.len() + failing.len();
        // A price watch that could fetch none of its prices is not reporting on others.
        let watches_no_system =
            parsed.answer.role == JobRole::Monitor && !parsed.answer.watches_systems && !sentence.has(Outage);
        let is_its_own = parsed.speaks_of_others
            && (watches_no_system || (setback.subject == CueSubject::Run && setback.is_plain()));
        let feature = if is_its_own { Feature::OwnFailure } else { Feature::EveryItemFailed };
        (is_an_outcome && failing.len() >= FEWEST_ITEMS && failing.len() * 2 > items).then(|| feature.at(&sentence.at))
    })
}

/// In whatever words, three sentences in four tell of a failure that concerns the work.
fn nearly_all_failed(parsed: &ParsedAnswer) -> Option<Sign> {
    let own =
        parsed.setbacks.iter().filter(|setback| setback.subject > CueSubject::Unclear && setback.cue.kind != Request);
    let mut failing: Vec<&Sentence> = own.map(|setback| parsed.sentence_of(setback)).collect();
    failing.dedup_by_key(|sentence| sentence.at.start);
    let is_nearly_all = failing.len() >= FEWEST_ITEMS && failing.len() * 4 >= parsed.sentences.len() * 3;
    let has_an_outcome = parsed.setbacks.iter().any(|setback| setback.is_plain());
    Some(Feature::EveryItemFailed.at(&failing.first().filter(|_| is_nearly_all && has_an_outcome)?.at))
}

/// "0 sent, 12 failed", "成功 0/12".
fn tally(parsed: &ParsedAnswer) -> Option<Sign> {
    let counted = |kinds: &[PhraseKind]| {
        let counts = parsed.sentences.iter().filter_map(|sentence| Some((sentence, count(sentence, kinds)?)));
        counts.max_by_key(|(_, count)| *count)
    };
    if let Some(sentence) = parsed.sentences.iter().find(|sentence| has_none_of_all(sentence)) {
        return Some(Feature::EveryItemFailed.at(&sentence.at));
    }
    let (_, successes) = counted(&[Success, Step])?;
    // Beside successes, a count of errors or timeouts is as often somebody else's.
    let failed: &[PhraseKind] = if successes == 0 { &[Failure, Trouble] } else { &[Failure] };
    let (sentence, _) = counted(failed).filter(|(_, failures)| *failures > 0)?;
    Some(if successes == 0 { Feature::EveryItemFailed } else { Feature::SomeItemsFailed }.at(&sentence.at))
}

fn count(sentence: &Sentence, kinds: &[PhraseKind]) -> Option<u32> {
    let labels = sentence.found.iter().filter(|found| kinds.contains(&found.kind));
    labels.filter_map(|label| count_after(sentence, label).or_else(|| count_before(sentence, label))).max()
}

fn has_none_of_all(sentence: &Sentence) -> bool {
    let Some(share) = NONE_OF.find(&sentence.folded) else { return false };
    // A list of chores is "0/5 done" every morning, so the word must be one for a program's success.
    let is_of_successes = |word: &crate::prose::phrases::PhraseMatch| {
        let between = word.at.end.min(share.end())..word.at.start.max(share.start());
        let text = sentence.part(word.at.clone());
        sentence.words(between) <= 1 && (word.kind == Step || text.starts_with("succe") || text.contains("成功"))
    };
    sentence.found.iter().filter(|found| matches!(found.kind, Success | Step)).any(is_of_successes)
}
