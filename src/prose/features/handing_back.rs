//! It hands the work back: steps for its reader to take, an offer, or a question about what to do.

use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::prose::account::Account;
use crate::prose::feature::{Feature, Sign};
use crate::prose::outline::Setting;

pub fn sign(account: &Account) -> Option<Sign> {
    let answer = account.answer;
    // At the end of a report, an offer is only manners.
    let first = account.sentences.get(..2).unwrap_or(&account.sentences);
    let is_a_lesson = || [Coding, Retrospect].iter().any(|kind| account.phrases.holds(*kind, answer.job_name));
    let gives_commands = account.outline.lines.iter().any(|line| line.setting == Setting::Commands);
    if let Some(how_to) = first.iter().find(|sentence| sentence.has(HowTo)).filter(|_| gives_commands && !is_a_lesson())
    {
        return Some(Feature::CommandsAsText.at(&how_to.at));
    }
    if answer.role == JobRole::Reminder || account.sentences.iter().any(|sentence| sentence.has(Calm)) {
        return None;
    }
    if let Some(how_to) = first.first().filter(|sentence| sentence.has(HowTo) && !is_a_lesson()) {
        return Some(Feature::AsksForInput.at(&how_to.at));
    }
    if let Some(offer) = first.iter().find(|sentence| sentence.has(Offer)) {
        return Some(Feature::HandsBack.at(&offer.at));
    }
    let mut requests = account.setbacks.iter().filter(|setback| setback.cue.kind == Request);
    let request = requests.next()?;
    let sentence = account.sentence_of(request);
    // A check-in asks its reader things too, but not for a file or a key.
    let is_for_its_work = sentence.has_any(&[Means, Errand]) && account.is_in_the_opening(request);
    let insists = requests.any(|again| again.sentence != request.sentence);
    Some(if is_for_its_work || insists { Feature::HandsBack } else { Feature::AsksForInput }.at(&sentence.at))
}
