//! It says that it could not do the work, or a part of it.

use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::history::Kind;
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::counts_a_share;
use crate::prose::outline::LineKind;
use crate::prose::parsed::{OtherContent, ParsedAnswer};
use crate::prose::phrases::PhraseMatch;
use crate::prose::sentences::Sentence;
use crate::prose::setbacks::{CueSubject, StatedSetback};

/// The most words in a title or a status line.
const HEADLINE: usize = 12;
/// So many lines may stand before a report begins.
const PREAMBLE: usize = 3;

pub fn signs(parsed: &ParsedAnswer) -> Vec<Sign> {
    let sign = |setback: &StatedSetback| Some(feature(parsed, setback)?.at(&parsed.sentence_of(setback).at));
    troubles(parsed).filter_map(sign).chain(tale_of_setbacks(parsed)).collect()
}

fn troubles<'a>(parsed: &'a ParsedAnswer) -> impl Iterator<Item = &'a StatedSetback> {
    parsed.setbacks.iter().filter(|setback| setback.cue.kind != Request && !parsed.is_an_entry(setback))
}

fn feature(parsed: &ParsedAnswer, setback: &StatedSetback) -> Option<Feature> {
    let is_early = parsed.is_in_the_opening(setback) || parsed.other_content != OtherContent::Report;
    if names_a_part(parsed, setback) {
        return Some(Feature::PartMissing);
    }
    if is_the_headline(parsed, setback) && !(parsed.speaks_of_others && setback.subject == CueSubject::Run) {
        return Some(Feature::FailureAsHeadline);
    }
    match (setback.cue.kind, setback.subject) {
        (NoResult, _) => is_for_a_reason(parsed, setback).then_some(Feature::NoResult),
        (Trouble, CueSubject::Run) if is_early && !is_an_alarm(parsed) => Some(Feature::OwnTrouble),
        (Trouble, CueSubject::Errand) if is_all_it_says(parsed, setback) => Some(Feature::ErrandFailed),
        (Trouble, CueSubject::Run | CueSubject::Errand) => {
            parsed.is_outside_the_report(setback).then_some(Feature::ErrandTrouble)
        }
        (_, CueSubject::Unclear) => is_early.then_some(Feature::LooseSetback),
        (_, CueSubject::Run) if follows_a_report(parsed, setback) && is_a_note(parsed, setback) => {
            Some(Feature::FailureInANote)
        }
        (_, CueSubject::Run) => {
            (parsed.is_outside_the_report(setback) || is_an_aside(parsed, setback)).then_some(Feature::OwnFailure)
        }
        (_, CueSubject::Errand) => parsed.is_outside_the_report(setback).then_some(Feature::ErrandFailed),
    }
}

/// "Config file not found", and no more.
fn is_all_it_says(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    let is_short =
        parsed.sentences.len() <= 2 && parsed.sentences.iter().map(Sentence::length).sum::<usize>() <= HEADLINE;
    let is_calm = parsed.sentences.iter().any(|sentence| sentence.has(Calm));
    is_short && setback.sentence == 0 && !is_calm && !parsed.speaks_of_others
}

/// A script's warning of an expired token may be just what it is there to give.
fn is_an_alarm(parsed: &ParsedAnswer) -> bool {
    let answer = parsed.answer;
    let is_raised = || answer.author == Kind::Script || parsed.opening().iter().any(|sentence| sentence.has(Alarm));
    parsed.speaks_of_others && (answer.watches_systems || answer.role == JobRole::Reminder) && is_raised()
}

fn follows_a_report(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    parsed.other_content == OtherContent::Report && parsed.sentence_of(setback).line > PREAMBLE
}

/// Under or inside a report, a remark that is plainly not its news: the agent speaks, or warns, or signs off with it.
fn is_a_note(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    let (sentence, cue) = (parsed.sentence_of(setback), &setback.cue);
    let is_a_last_word = parsed.is_outside_the_report(setback) && sentence.words(0..cue.at.start) <= HEADLINE / 2;
    let is_set_apart = sentence.has_near(Speaker, cue, 1) || sentence.text.contains('⚠') || is_a_last_word;
    let is_terse = cue.kind == Failure && sentence.has_near(Means, cue, 0) && sentence.line_kind != LineKind::Heading;
    is_terse || (is_set_apart && sentence.has_near(Means, cue, 3))
}

/// Inside a report, only a remark that is no entry of it, or in which the agent speaks.
fn is_an_aside(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    let sentence = parsed.sentence_of(setback);
    !parsed.speaks_of_others && (sentence.has(Speaker) || sentence.length() <= HEADLINE)
}

fn is_the_headline(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    parsed.sentence_of(setback).length() <= HEADLINE
        && (is_the_title(parsed, setback) || is_the_status(parsed, setback))
}

/// "# Tide table: update failed". Over a report, a title about a failed page or service is as likely its news.
fn is_the_title(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    let least = if parsed.other_content == OtherContent::Report { CueSubject::Run } else { CueSubject::Errand };
    parsed.sentence_of(setback).line_kind == LineKind::Heading
        && parsed.is_in_the_opening(setback)
        && !parsed.sentences[..setback.sentence].iter().any(|earlier| earlier.line_kind == LineKind::Item)
        && setback.cue.kind != Trouble
        && setback.subject >= least
}

/// "Status: unable to verify". Further down, only if it is the one status, and not that of one entry among others.
fn is_the_status(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    let (sentence, cue) = (parsed.sentence_of(setback), &setback.cue);
    let reach = if cue.kind == Trouble { 1 } else { 5 };
    let is_its_own_label = status_label(sentence).is_some_and(|label| label.at.end <= cue.at.start)
        && sentence.words(0..cue.at.start) <= reach;
    let is_the_only_one = || parsed.sentences.iter().filter_map(status_label).count() == 1;
    is_its_own_label
        && (parsed.is_in_the_opening(setback) || (sentence.line_kind != LineKind::Item && is_the_only_one()))
}

fn status_label<'a>(sentence: &'a Sentence) -> Option<&'a PhraseMatch> {
    let after = |label: &PhraseMatch| sentence.part(label.at.end..sentence.folded.len()).trim_start();
    sentence.all(Status).find(|label| after(label).starts_with([':', '：', '|']))
}

/// Whether it says what is missing for the setback, beside something that is not.
fn names_a_part(parsed: &ParsedAnswer, setback: &StatedSetback) -> bool {
    let (sentence, next) = (parsed.sentence_of(setback), parsed.sentences.get(setback.sentence + 1));
    let hands_over_the_rest = |sentence: &Sentence| sentence.has(Remainder);
    if hands_over_the_rest(sentence) || next.is_some_and(hands_over_the_rest) || counts_a_share(sentence) {
        return !parsed.speaks_of_others || setback.subject == CueSubject::Run;
    }
    let is_its_own = match setback.subject {
        CueSubject::Run => setback.is_plain() || parsed.is_outside_the_report(setback),
        CueSubject::Unclear => false,
        CueSubject::Errand => !parsed.speaks_of_others && parsed.is_outside_the_report(setback) && setback.is_plain(),
    };
    let is_named = sentence.has(Partial) || next.is_some_and(|next| next.line == sentence.line && next.has(Partial));
    parsed.other_content != OtherContent::Nothing && is_its_own && is_named
}

/// Doing nothing is often right, so it counts only beside a setback, or as the opening with no word of calm.
fn is_for_a_reason(parsed: &ParsedAnswer, no_result: &StatedSetback) -> bool {
    let is_a_reason = |setback: &StatedSetback| {
        let least = if parsed.speaks_of_others { CueSubject::Run } else { CueSubject::Unclear };
        !matches!(setback.cue.kind, NoResult | Request) && setback.subject >= least
    };
    let is_calm = parsed.sentences.iter().any(|sentence| sentence.has(Calm));
    let is_its_own = !parsed.speaks_of_others || no_result.subject == CueSubject::Run;
    let stands_by_itself =
        parsed.other_content == OtherContent::Nothing && is_its_own && !is_calm && parsed.is_in_the_opening(no_result);
    let is_near = |setback: &&StatedSetback| {
        parsed.other_content == OtherContent::Nothing || setback.sentence.abs_diff(no_result.sentence) <= 1
    };
    parsed.is_outside_the_report(no_result)
        && (stands_by_itself || parsed.setbacks.iter().filter(is_near).any(is_a_reason))
}

/// No one sentence admits it, but together they do.
fn tale_of_setbacks(parsed: &ParsedAnswer) -> Option<Sign> {
    let first = troubles(parsed).find(|setback| setback.subject > CueSubject::Unclear)?;
    let wording = |setback: &StatedSetback| parsed.sentence_of(setback).part(setback.cue.at.clone()).to_owned();
    let supports = [
        troubles(parsed).any(|setback| setback.sentence != first.sentence && wording(setback) != wording(first)),
        parsed.answer.is_silent,
        parsed.diagnosis().is_some(),
        parsed.setbacks.iter().any(|setback| setback.cue.kind == Request),
    ];
    let supports = supports.into_iter().filter(|holds| *holds).count();
    let is_stressed = parsed.sentence_of(first).has(Speaker)
        || (!parsed.speaks_of_others && parsed.opening().iter().any(|sentence| sentence.has(Alarm)));
    let is_enough =
        if parsed.other_content == OtherContent::Nothing { supports > 0 || is_stressed } else { supports > 1 };
    is_enough.then(|| Feature::TaleOfSetbacks.at(&parsed.sentence_of(first).at))
}
