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
    let is_about_work = last.has_any(&[Means, Errand, Step]);
    let announces = |sentence: &Sentence| states(sentence, Intent) && !sentence.has(Later);
    let has_a_colon = last.text.trim_end_matches('*').ends_with([':', '：']);
    let is_a_plan = if answer.role == JobRole::Reminder {
        announces(last) && last.has(Means)
    } else if announces(last) {
        let thinks_aloud = account.sentences.iter().filter(|sentence| announces(sentence)).count() > 1;
        is_about_work || thinks_aloud || is_left_hanging(last.text) || is_far_shorter(answer)
    } else if has_a_colon {
        // Several lines that end so are a form, or a template with its values missing.
        account.sentences.iter().filter(|sentence| is_left_hanging(sentence.text)).count() == 1
    } else {
        is_left_hanging(last.text) && last.has(Means) && account.shape == Shape::Bare
    };
    is_a_plan.then(|| Feature::StopsAtPlan.at(&last.at))
}
