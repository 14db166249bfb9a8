//! One of the run's own steps failed, whatever the opening says.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::JobRole;
use crate::config::PhraseKind::{self, *};
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::{has_no_subject, is_asserted};
use crate::prose::outline::LineKind;
use crate::prose::parsed::{OtherContent, ParsedAnswer};
use crate::prose::phrases::{PhraseMatch, fold};
use crate::prose::sentences::Sentence;
use crate::prose::setbacks::StatedSetback;
use crate::text::built_in;

const TICKS: [char; 3] = ['✅', '✓', '✔'];
const CROSSES: [char; 5] = ['❌', '✗', '✖', '⛔', '🚫'];
/// The most words before a step's name, in a line that is about the step.
const LEAD: usize = 3;

pub fn signs(parsed: &ParsedAnswer) -> Vec<Sign> {
    let has_ticks = parsed.answer.text.contains(TICKS);
    parsed.setbacks.iter().filter_map(|setback| sign(parsed, setback, has_ticks)).collect()
}

fn sign(parsed: &ParsedAnswer, setback: &StatedSetback, has_ticks: bool) -> Option<Sign> {
    let sentence = parsed.sentence_of(setback);
    let is_crossed = sentence.text.contains(CROSSES);
    let is_marked = is_crossed || sentence.text.contains('⚠');
    // "The push was rejected", but not "Pushed, with a missing folder".
    let is_turned_away = parsed.answer.role == JobRole::Action
        && !sentence.has(Success)
        && sentence.clause_start(setback.cue.at.start) == 0;
    if setback.cue.kind == Request || (setback.cue.kind == Trouble && !is_crossed && !is_turned_away) {
        return None;
    }
    // Inside a report, an unmarked line about a failed upload is as likely its news.
    let is_a_chore = setback.cue.kind == NoResult
        && sentence.line_kind == LineKind::Item
        && parsed.other_content == OtherContent::Report;
    let is_a_remark = parsed.is_outside_the_report(setback) && !parsed.is_an_entry(setback) && !is_a_chore;
    let is_a_status = is_marked || is_a_remark || parsed.answer.role == JobRole::Action;
    if let Some(step) = subject(sentence, &setback.cue, Step).filter(|_| is_a_status) {
        let name = sentence.part(step.at.clone());
        if is_done_later(parsed, setback, name) || (setback.cue.kind == NoResult && is_needless(parsed)) {
            return None;
        }
        let feature = if is_the_point(parsed, name) { Feature::MainStepFailed } else { Feature::StepFailed };
        return Some(feature.at(&sentence.at));
    }
    // Any other step counts where it is marked, and a word says why: a cross alone may be a verdict on a stock.
    let has_a_reason = sentence.part(setback.cue.at.clone()).contains(char::is_alphanumeric);
    let is_a_step = subject(sentence, &setback.cue, Means).is_some()
        || (is_crossed && has_ticks && subject(sentence, &setback.cue, Errand).is_some());
    (is_marked && has_a_reason && is_a_step).then(|| Feature::StepFailed.at(&sentence.at))
}

/// The phrase of a kind that a cue is about: "git push: failed", "could not send", "not posted".
fn subject<'a>(sentence: &'a Sentence, cue: &PhraseMatch, kind: PhraseKind) -> Option<&'a PhraseMatch> {
    let leads = |found: &PhraseMatch| sentence.words(sentence.clause_start(found.at.start)..found.at.start) <= LEAD;
    sentence.all(kind).find(|step| {
        if step.at.end <= cue.at.start {
            return leads(step) && sentence.words(step.at.end..cue.at.start) <= LEAD;
        }
        let is_the_speakers = has_no_subject(sentence, cue) || sentence.has_near(Speaker, cue, 1);
        let is_crossed_out = cue.kind == Trouble && sentence.words(0..cue.at.end) == 0;
        (step.lies_inside(cue) && leads(cue))
            || ((is_the_speakers || is_crossed_out) && sentence.words(cue.at.end..step.at.start) <= 1)
    })
}

/// "Push rejected", and further down "push succeeded".
fn is_done_later(parsed: &ParsedAnswer, setback: &StatedSetback, step: &str) -> bool {
    let is_troubled = |index: usize| parsed.setbacks.binary_search_by_key(&index, |setback| setback.sentence).is_ok();
    let later = parsed.sentences.iter().enumerate().skip(setback.sentence + 1);
    later.filter(|(index, _)| !is_troubled(*index)).any(|(_, sentence)| says_it_worked(sentence, step))
}

fn says_it_worked(sentence: &Sentence, step: &str) -> bool {
    let is_good_news = |word: &&PhraseMatch| matches!(word.kind, Success | Recovery) && is_asserted(sentence, word);
    let mut good_clauses = sentence.found.iter().filter(is_good_news).map(|word| sentence.clause_start(word.at.start));
    let mentions = || sentence.folded.match_indices(step).map(|(at, _)| sentence.clause_start(at));
    !sentence.has(Advice) && good_clauses.any(|good| mentions().any(|clause| clause == good))
}

/// "No changes, so nothing was pushed."
fn is_needless(parsed: &ParsedAnswer) -> bool {
    let is_a_reason = |setback: &StatedSetback| setback.cue.kind != NoResult;
    let is_optional = parsed.other_content != OtherContent::Nothing && parsed.answer.role != JobRole::Action;
    let is_calm = parsed.sentences.iter().any(|sentence| sentence.has(Calm));
    !parsed.setbacks.iter().any(is_a_reason) && (is_optional || is_calm)
}

/// A report that was written and not also filed is a part; a backup that was not pushed is none.
fn is_the_point(parsed: &ParsedAnswer, step: &str) -> bool {
    let answer = parsed.answer;
    let is_asked_for = fold(answer.prompt).contains(step) && parsed.other_content != OtherContent::Report;
    let names_a_part = parsed.sentences.iter().any(|sentence| sentence.has(Remainder));
    !names_a_part
        && !may_fail(answer.prompt, step)
        && (answer.role == JobRole::Action
            || parsed.other_content == OtherContent::Nothing
            || is_asked_for
            || fold(answer.job_name).contains(step))
}

/// Whether the job's owner has said that it can do without a step: "If the push fails, just note it."
fn may_fail(prompt: &str, step: &str) -> bool {
    static ALLOWANCE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x) if\x20([^.\n]{0,40})fail[^.\n]{0,60}
                     (?: just\x20(?:note|mention) | ignore | (?:that|it)(?:'s|\x20is)\x20(?:fine|ok) | don't\x20worry )
                 | ([^。\n]{0,20})失败[^。\n]{0,12} (?: 忽略 | 没关系 | 不要紧 | 不用管 )",
        )
    });
    let prompt = fold(prompt);
    let mut allowed = ALLOWANCE.captures_iter(&prompt).filter_map(|found| found.get(1).or(found.get(2)));
    allowed.any(|what| what.as_str().contains(step))
}
