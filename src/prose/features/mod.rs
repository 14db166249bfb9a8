//! One file for each kind of evidence.

mod admissions;
mod habit;
mod handing_back;
mod items;
mod plan;
mod provider;
mod relayed;
mod stand_ins;
mod steps;
mod tool_play;

pub use habit::is_against_habit;

use super::account::Account;
use super::answer::Answer;
use super::feature::Sign;
use super::phrases::Phrases;
use crate::history::Kind;

/// Spares most answers a close reading.
pub fn may_hold_a_sign(answer: &Answer, phrases: &Phrases) -> bool {
    phrases.may_hold_a_sign(answer.text)
        || tool_play::may_hold_code(answer.text)
        || relayed::holds_an_error(answer.text)
        || items::may_count_none(answer.text)
        || plan::is_left_hanging(answer.text)
        || habit::is_terse(answer)
        || habit::is_far_shorter(answer)
}

pub fn signs(account: &Account) -> Vec<Sign> {
    let mut signs = admissions::signs(account);
    signs.extend(steps::signs(account));
    signs.extend([relayed::sign, items::sign, stand_ins::sign, habit::sign].iter().filter_map(|find| find(account)));
    if account.answer.author == Kind::Agent {
        let of_agents = [provider::sign, tool_play::sign, plan::sign, handing_back::sign];
        signs.extend(of_agents.iter().filter_map(|find| find(account)));
    }
    signs
}
