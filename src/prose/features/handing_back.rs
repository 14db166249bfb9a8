//! It hands the work back: steps for its reader to take, an offer, or a question about what to do.

use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::prose::feature::{Feature, Sign};
use crate::prose::outline::LineKind;
use crate::prose::parsed::ParsedAnswer;

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    let answer = parsed.answer;
    // At the end of a report, an offer is only manners.
    let first = parsed.sentences.get(..2).unwrap_or(&parsed.sentences);
    let gives_commands = parsed.outline.lines.iter().any(|line| line.kind == LineKind::Commands);
    if gives_commands
        && let Some(how_to) = first.iter().find(|sentence| sentence.has(HowTo))
        && !parsed.phrases.holds_any(&[Coding, Retrospect], answer.job_name)
    {
        return Some(Feature::CommandsAsText.at(&how_to.at));
    }
    if answer.role == JobRole::Reminder || parsed.sentences.iter().any(|sentence| sentence.has(Calm)) {
        return None;
    }
    if let Some(offer) = first.iter().find(|sentence| sentence.has(Offer)) {
        return Some(Feature::HandsBack.at(&offer.at));
    }
    let mut requests = parsed.setbacks.iter().filter(|setback| setback.cue.kind == Request);
    let request = requests.next()?;
    let sentence = parsed.sentence_of(request);
    // A check-in asks its reader things too, but not for a file or a key.
    let is_for_its_work = sentence.has_any(&[Means, Errand]) && parsed.is_in_the_opening(request);
    let insists = requests.any(|again| again.sentence != request.sentence);
    (is_for_its_work || insists).then(|| Feature::HandsBack.at(&sentence.at))
}
