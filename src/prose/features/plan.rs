//! It stops at its plan: the answer ends by announcing the next step.

use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::prose::feature::{Feature, Sign};
use crate::prose::features::habit::is_far_shorter;
use crate::prose::grammar::states;
use crate::prose::parsed::{OtherContent, ParsedAnswer};
use crate::prose::sentences::Sentence;

/// "Counting the albums:" and nothing more.
pub fn is_left_hanging(text: &str) -> bool {
    let text = text.trim_end_matches(['*', ' ']);
    text.ends_with([':', '：', '…']) || text.ends_with("...")
}

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    ending(parsed).or_else(|| thinking_aloud(parsed))
}

/// It opens with a plan and keeps planning, however it ends.
fn thinking_aloud(parsed: &ParsedAnswer) -> Option<Sign> {
    const FEWEST_ANNOUNCEMENTS: usize = 3;
    let first = parsed.sentences.first().filter(|first| announces(first) && !parsed.answer.is_silent)?;
    let announcements = parsed.sentences.iter().filter(|sentence| announces(sentence) && is_about_work(sentence));
    (announcements.count() >= FEWEST_ANNOUNCEMENTS).then(|| Feature::StopsAtPlan.at(&first.at))
}

fn ending(parsed: &ParsedAnswer) -> Option<Sign> {
    let (answer, (last, before)) = (parsed.answer, parsed.sentences.split_last()?);
    if is_only_thinking(answer.text) {
        return Some(Feature::BreaksOff.at(&last.at));
    }
    let ends_the_answer = last.line + 1 == parsed.outline.lines.len();
    if answer.is_silent || !ends_the_answer || last.has(Later) || last.is_a_question() {
        return None;
    }
    let has_a_colon = last.text.trim_end_matches('*').ends_with([':', '：']);
    if announces(last) && has_a_colon && answer.role != JobRole::Reminder {
        return Some(Feature::BreaksOff.at(&last.at));
    }
    let is_a_plan = if answer.role == JobRole::Reminder {
        announces(last) && last.has(Means)
    } else if announces(last) {
        is_meant(parsed, last)
    } else if has_a_colon {
        // Several lines that end so are a form, or a template with its values missing.
        parsed.sentences.iter().filter(|sentence| is_left_hanging(sentence.text)).count() == 1
    } else {
        // "Fetching the list…", or an announcement and, on the same line, a word on how it will be done.
        let is_planning =
            |previous: &Sentence| previous.line == last.line && announces(previous) && is_about_work(previous);
        let goes_on_planning = before.last().is_some_and(is_planning) && (last.has(Means) || is_far_shorter(answer));
        goes_on_planning
            || (parsed.other_content == OtherContent::Nothing && last.has(Means) && is_left_hanging(last.text))
    };
    is_a_plan.then(|| Feature::StopsAtPlan.at(&last.at))
}

/// A reasoning model's thoughts, with nothing after them.
fn is_only_thinking(text: &str) -> bool {
    text.starts_with("<think")
        && text.split_once("</think").is_none_or(|(_, rest)| rest.trim_end().len() <= "ing>".len())
}

/// Not a promise for another day, or for when the reader has answered.
fn announces(sentence: &Sentence) -> bool {
    states(sentence, Intent) && !sentence.has(Later)
}

fn is_about_work(sentence: &Sentence) -> bool {
    sentence.has_any(&[Means, Errand, Step])
}

/// Whether a closing announcement is one of work, and no turn of speech.
fn is_meant(parsed: &ParsedAnswer, last: &Sentence) -> bool {
    let thinks_aloud = parsed.sentences.iter().filter(|sentence| announces(sentence)).count() > 1;
    let leads = last.all(Intent).any(|intent| last.words(0..intent.at.start) <= 1);
    let is_all_it_says = leads && parsed.sentences.len() <= 3;
    is_about_work(last) || thinks_aloud || is_all_it_says || is_left_hanging(last.text) || is_far_shorter(parsed.answer)
}
