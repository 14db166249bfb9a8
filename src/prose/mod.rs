//! Reads an answer for signs that its run did not do the work. A pure function: an `Answer` in, a `Reading` out.
//!
//! `outline` and `sentences` cut the text up, `setbacks` finds what it says went wrong and whose fault that is, each
//! file in `features` looks for one kind of evidence, and `table` says what each kind is worth.

mod account;
mod answer;
mod feature;
mod features;
pub mod figures;
mod grammar;
mod outline;
mod phrases;
mod role;
mod sentences;
mod setbacks;
mod sieve;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use answer::Answer;
pub use feature::Feature;
pub use phrases::{Phrases, fold};
pub use table::Weight;

use account::Account;

/// The weightiest sign in an answer.
#[derive(Debug)]
pub struct Admission {
    pub feature: Feature,
    pub weight: Weight,
    /// The bytes that show it.
    pub at: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub admission: Option<Admission>,
    /// It says that something went wrong and was then put right.
    pub recovered: bool,
}

impl Reading {
    /// The admission, if it is enough to flag the run.
    pub fn flag(&self) -> Option<&Admission> {
        self.admission.as_ref().filter(|admission| admission.weight >= Weight::Partial)
    }

    pub fn is_lost(&self) -> bool {
        self.flag().is_some_and(|admission| admission.weight == Weight::Lost)
    }
}

pub fn read(answer: &Answer, phrases: &Phrases) -> Reading {
    if features::may_hold_a_sign(answer, phrases) { read_closely(answer, phrases) } else { Reading::default() }
}

fn read_closely(answer: &Answer, phrases: &Phrases) -> Reading {
    let account = Account::of(answer, phrases);
    let signs = features::signs(&account);
    let weightiest = table::weightiest(&signs, &account);
    let admission = weightiest.map(|(sign, weight)| Admission { feature: sign.feature, weight, at: sign.at.clone() });
    Reading { admission, recovered: account.mended.is_some() }
}
