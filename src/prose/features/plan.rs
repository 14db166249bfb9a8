//! It stops at its plan: the answer ends by announcing the next step.

use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::prose::account::{Account, Shape};
use crate::prose::feature::{Feature, Sign};
use crate::prose::features::habit::is_far_shorter;
use crate::prose::grammar::states;
use crate::prose::sentences::Sentence;

/// "Counting the albums:" and nothing more.
pub fn is_left_hanging(text: &str) -> bool {
    let text = text.trim_end_matches(['*', ' ']);
    text.ends_with([':', '：', '…']) || text.ends_with("...")
}

pub fn sign(account: &Account) -> Option<Sign> {
    let (answer, last) = (account.answer, account.sentences.last()?);
    let ends_the_answer = last.line + 1 == account.outline.lines.len();
    if answer.is_silent || !ends_the_answer || last.has(Later) || last.is_a_question() {
        return None;
    }
    let is_a_plan = if answer.role == JobRole::Reminder {
        announces(last) && last.has(Means)
    } else if announces(last) {
        is_meant(account, last)
    } else if last.text.trim_end_matches('*').ends_with([':', '：']) {
        // Several lines that end so are a form, or a template with its values missing.
        account.sentences.iter().filter(|sentence| is_left_hanging(sentence.text)).count() == 1
    } else {
        // "Fetching the list…", or an announcement and a word on how it will be done.
        let goes_on_planning = matches!(&account.sentences[..], [first, _] if announces(first) && is_about_work(first));
        account.shape == Shape::Bare && last.has(Means) && (is_left_hanging(last.text) || goes_on_planning)
    };
    is_a_plan.then(|| Feature::StopsAtPlan.at(&last.at))
}

/// Not a promise for another day, or for when the reader has answered.
fn announces(sentence: &Sentence) -> bool {
    states(sentence, Intent) && !sentence.has(Later)
}

fn is_about_work(sentence: &Sentence) -> bool {
    sentence.has_any(&[Means, Errand, Step])
}

/// Whether a closing announcement is one of work, and no turn of speech.
fn is_meant(account: &Account, last: &Sentence) -> bool {
    let thinks_aloud = account.sentences.iter().filter(|sentence| announces(sentence)).count() > 1;
    let leads = last.all(Intent).any(|intent| last.words(0..intent.at.start) <= 1);
    let is_all_it_says = leads && account.sentences.len() <= 3;
    is_about_work(last)
        || thinks_aloud
        || is_all_it_says
        || is_left_hanging(last.text)
        || is_far_shorter(account.answer)
}
