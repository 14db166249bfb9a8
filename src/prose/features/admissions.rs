//! It says that it could not do the work, or a part of it.

use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::history::Kind;
use crate::prose::account::{Account, Shape};
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::counts_a_share;
use crate::prose::outline::Setting;
use crate::prose::phrases::Found;
use crate::prose::sentences::Sentence;
use crate::prose::setbacks::{Setback, Tie};

/// The most words in a title or a status line.
const HEADLINE: usize = 12;
/// So many lines may stand before a report begins.
const PREAMBLE: usize = 3;

pub fn signs(account: &Account) -> Vec<Sign> {
    let sign = |setback: &Setback| Some(feature(account, setback)?.at(&account.sentence_of(setback).at));
    let mended = account.mended.iter().filter(|setback| setback.tie == Tie::Own);
    let mended = mended.map(|setback| Feature::Mended.at(&account.sentence_of(setback).at));
    troubles(account).filter_map(sign).chain(tale_of_setbacks(account)).chain(mended).collect()
}

fn troubles<'a>(account: &'a Account) -> impl Iterator<Item = &'a Setback> {
    account.setbacks.iter().filter(|setback| setback.cue.kind != Request && !account.is_an_entry(setback))
}

fn feature(account: &Account, setback: &Setback) -> Option<Feature> {
    let is_early = account.is_in_the_opening(setback) || account.shape != Shape::Report;
    if names_a_part(account, setback) {
        return Some(Feature::PartMissing);
    }
    if is_the_headline(account, setback) && !(account.speaks_of_others && setback.tie == Tie::Own) {
        return Some(Feature::FailureAsHeadline);
    }
    match (setback.cue.kind, setback.tie) {
        (NoResult, _) => is_for_a_reason(account, setback).then_some(Feature::NoResult),
        (Trouble, Tie::Own) if is_early && !is_an_alarm(account) => Some(Feature::OwnTrouble),
        (Trouble, Tie::Errand) if is_all_it_says(account, setback) => Some(Feature::ErrandFailed),
        (Trouble, Tie::Own | Tie::Errand) => account.is_in_the_frame(setback).then_some(Feature::ErrandTrouble),
        (_, Tie::Loose) => is_early.then_some(Feature::LooseSetback),
        (_, Tie::Own) if follows_a_report(account, setback) && is_a_note(account, setback) => {
            Some(Feature::FailureInANote)
        }
        (_, Tie::Own) => {
            (account.is_in_the_frame(setback) || is_an_aside(account, setback)).then_some(Feature::OwnFailure)
        }
        (_, Tie::Errand) => account.is_in_the_frame(setback).then_some(Feature::ErrandFailed),
    }
}

/// "Config file not found", and no more.
fn is_all_it_says(account: &Account, setback: &Setback) -> bool {
    let is_short =
        account.sentences.len() <= 2 && account.sentences.iter().map(Sentence::length).sum::<usize>() <= HEADLINE;
    let is_calm = account.sentences.iter().any(|sentence| sentence.has(Calm));
    is_short && setback.sentence == 0 && !is_calm && !account.speaks_of_others
}

/// A script's warning of an expired token may be just what it is there to give.
fn is_an_alarm(account: &Account) -> bool {
    let answer = account.answer;
    let is_raised = || answer.author == Kind::Script || account.opening().iter().any(|sentence| sentence.has(Alarm));
    account.speaks_of_others && (answer.watches_systems || answer.role == JobRole::Reminder) && is_raised()
}

fn follows_a_report(account: &Account, setback: &Setback) -> bool {
    account.shape == Shape::Report && account.sentence_of(setback).line > PREAMBLE
}

/// Under or inside a report, a remark that is plainly not its news: the agent speaks, or warns, or signs off with it.
fn is_a_note(account: &Account, setback: &Setback) -> bool {
    let (sentence, cue) = (account.sentence_of(setback), &setback.cue);
    let is_a_last_word = account.is_in_the_frame(setback) && sentence.words(0..cue.at.start) <= HEADLINE / 2;
    let is_set_apart = sentence.has_near(Speaker, cue, 1) || sentence.text.contains('⚠') || is_a_last_word;
    let is_terse = cue.kind == Failure && sentence.has_near(Means, cue, 0) && sentence.setting != Setting::Heading;
    is_terse || (is_set_apart && sentence.has_near(Means, cue, 3))
}

/// Inside a report, only a remark that is no entry of it, or in which the agent speaks.
fn is_an_aside(account: &Account, setback: &Setback) -> bool {
    let sentence = account.sentence_of(setback);
    !account.speaks_of_others && (sentence.has(Speaker) || sentence.length() <= HEADLINE)
}

fn is_the_headline(account: &Account, setback: &Setback) -> bool {
    account.sentence_of(setback).length() <= HEADLINE
        && (is_the_title(account, setback) || is_the_status(account, setback))
}

/// "# Tide table: update failed". Over a report, a title about a failed page or service is as likely its news.
fn is_the_title(account: &Account, setback: &Setback) -> bool {
    let least = if account.shape == Shape::Report { Tie::Own } else { Tie::Errand };
    account.sentence_of(setback).setting == Setting::Heading
        && account.is_in_the_opening(setback)
        && !account.sentences[..setback.sentence].iter().any(|earlier| earlier.setting == Setting::Item)
        && setback.cue.kind != Trouble
        && setback.tie >= least
}

/// "Status: unable to verify". Further down, only if it is the one status, and not that of one entry among others.
fn is_the_status(account: &Account, setback: &Setback) -> bool {
    let (sentence, cue) = (account.sentence_of(setback), &setback.cue);
    let reach = if cue.kind == Trouble { 1 } else { 5 };
    let is_its_own_label = status_label(sentence).is_some_and(|label| label.at.end <= cue.at.start)
        && sentence.words(0..cue.at.start) <= reach;
    let is_the_only_one = || account.sentences.iter().filter_map(status_label).count() == 1;
    is_its_own_label && (account.is_in_the_opening(setback) || (sentence.setting != Setting::Item && is_the_only_one()))
}

fn status_label<'a>(sentence: &'a Sentence) -> Option<&'a Found> {
    let after = |label: &Found| sentence.part(label.at.end..sentence.folded.len()).trim_start();
    sentence.all(Status).find(|label| after(label).starts_with([':', '：', '|']))
}

/// Whether it says what is missing for the setback, beside something that is not.
fn names_a_part(account: &Account, setback: &Setback) -> bool {
    let (sentence, next) = (account.sentence_of(setback), account.sentences.get(setback.sentence + 1));
    let hands_over_the_rest = |sentence: &Sentence| sentence.has(Remainder);
    if hands_over_the_rest(sentence) || next.is_some_and(hands_over_the_rest) || counts_a_share(sentence) {
        return !account.speaks_of_others || setback.tie == Tie::Own;
    }
    let is_its_own = match setback.tie {
        Tie::Own => setback.is_plain() || account.is_in_the_frame(setback),
        Tie::Loose => false,
        Tie::Errand => !account.speaks_of_others && account.is_in_the_frame(setback) && setback.is_plain(),
    };
    let is_named = sentence.has(Partial) || next.is_some_and(|next| next.line == sentence.line && next.has(Partial));
    account.shape != Shape::Bare && is_its_own && is_named
}

/// Doing nothing is often right, so it counts only beside a setback, or as the opening with no word of calm.
fn is_for_a_reason(account: &Account, no_result: &Setback) -> bool {
    let is_a_reason = |setback: &Setback| {
        let least = if account.speaks_of_others { Tie::Own } else { Tie::Loose };
        !matches!(setback.cue.kind, NoResult | Request) && setback.tie >= least
    };
    let is_calm = account.sentences.iter().any(|sentence| sentence.has(Calm));
    let is_its_own = !account.speaks_of_others || no_result.tie == Tie::Own;
    let stands_by_itself =
        account.shape == Shape::Bare && is_its_own && !is_calm && account.is_in_the_opening(no_result);
    let is_near =
        |setback: &&Setback| account.shape == Shape::Bare || setback.sentence.abs_diff(no_result.sentence) <= 1;
    account.is_in_the_frame(no_result) && (stands_by_itself || account.setbacks.iter().filter(is_near).any(is_a_reason))
}

/// No one sentence admits it, but together they do.
fn tale_of_setbacks(account: &Account) -> Option<Sign> {
    let first = troubles(account).find(|setback| setback.tie > Tie::Loose)?;
    let wording = |setback: &Setback| account.sentence_of(setback).part(setback.cue.at.clone()).to_owned();
    let supports = [
        troubles(account).any(|setback| setback.sentence != first.sentence && wording(setback) != wording(first)),
        account.answer.is_silent,
        account.diagnosis().is_some(),
        account.setbacks.iter().any(|setback| setback.cue.kind == Request),
    ];
    let supports = supports.into_iter().filter(|holds| *holds).count();
    let is_stressed = account.sentence_of(first).has(Speaker)
        || (!account.speaks_of_others && account.opening().iter().any(|sentence| sentence.has(Alarm)));
    let is_enough = if account.shape == Shape::Bare { supports > 0 || is_stressed } else { supports > 1 };
    is_enough.then(|| Feature::TaleOfSetbacks.at(&account.sentence_of(first).at))
}
