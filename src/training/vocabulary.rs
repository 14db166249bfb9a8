//! Which n-grams get a weight, and an answer as a row of numbers for the fit.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::examples::{Example, Writer};
use crate::prose::score::ngrams::{NgramHash, Place, each_ngram};
use crate::prose::score::weights::{slot_of, to_bytes};

/// An n-gram that fewer owners use says more about them than about failure, and could be a name or a key.
/// An invented answer is nobody's secret, and counts as an owner.
const FEWEST_OWNERS: usize = 3;
/// The column of the bias, which is 1 in every row.
const BIAS: usize = 0;

/// The columns that are not zero, with their values.
pub type SparseRow = Vec<(usize, f64)>;

/// Each n-gram has two columns: one for standing anywhere, and the next for standing in the ending.
pub struct Vocabulary {
    first_columns: FxHashMap<NgramHash, usize>,
    /// By column: how telling its n-gram is. A rare one counts for more, and one that too few owners use for nothing.
    rarity: Vec<f64>,
}

/// How widely an n-gram is used at one place.
#[derive(Default)]
struct Spread {
    answers: usize,
    /// The first few that use it.
    owners: Vec<Writer>,
}

impl Spread {
    fn add(&mut self, writer: &Writer) {
        self.answers += 1;
        if !self.is_wide() && !self.owners.iter().any(|known| have_one_owner(known, writer)) {
            self.owners.push(writer.clone());
        }
    }

    fn is_wide(&self) -> bool {
        self.owners.len() >= FEWEST_OWNERS
    }

    /// The inverse document frequency, scaled so that it is about 1 for an ordinary word.
    fn rarity(&self, all_answers: usize) -> f64 {
        if self.is_wide() { (all_answers as f64 / self.answers as f64).ln() / 4.0 } else { 0.0 }
    }
}

fn have_one_owner(first: &Writer, second: &Writer) -> bool {
    match (first, second) {
        (Writer::Job { owner: first, .. }, Writer::Job { owner: second, .. }) => first == second,
        _ => first == second,
    }
}

impl Vocabulary {
    pub fn of(examples: &[&Example]) -> Vocabulary {
        let mut spreads: FxHashMap<NgramHash, (Spread, Spread)> = FxHashMap::default();
        for example in examples {
            each_ngram(&example.answer, |hash, place| {
                let (anywhere, in_the_ending) = spreads.entry(hash).or_default();
                anywhere.add(&example.writer);
                if place == Place::Ending {
                    in_the_ending.add(&example.writer);
                }
            });
        }
        let mut wide: Vec<_> = spreads.into_iter().filter(|(_, (anywhere, _))| anywhere.is_wide()).collect();
        // The commonest first, as they get the slots that two n-grams share.
        wide.sort_by_key(|(hash, (anywhere, _))| (Reverse(anywhere.answers), *hash));

        let mut vocabulary = Vocabulary { first_columns: FxHashMap::default(), rarity: vec![1.0] };
        let mut taken_slots = FxHashSet::default();
        for (hash, (anywhere, in_the_ending)) in wide {
            if taken_slots.insert(slot_of(hash)) {
                vocabulary.first_columns.insert(hash, vocabulary.rarity.len());
                vocabulary.rarity.extend([anywhere.rarity(examples.len()), in_the_ending.rarity(examples.len())]);
            }
        }
        vocabulary
    }

    pub fn columns(&self) -> usize {
        self.rarity.len()
    }

    pub fn row(&self, answer: &str) -> SparseRow {
        let mut known = Vec::new();
        let shares = each_ngram(answer, |hash, place| {
            if let Some(column) = self.first_columns.get(&hash) {
                known.push((*column, place));
            }
        });
        let mut row = vec![(BIAS, 1.0)];
        for (column, place) in known {
            row.push((column, self.rarity[column] * f64::from(shares.of_all)));
            if place == Place::Ending {
                row.push((column + 1, self.rarity[column + 1] * f64::from(shares.of_ending)));
            }
        }
        row
    }

    /// The file of weights for a fit's coefficients. Rarity goes into the weights, so the product need not know it.
    pub fn file_of(&self, coefficients: &[f64]) -> Vec<u8> {
        let weights: Vec<f32> = coefficients.iter().zip(&self.rarity).map(|(a, b)| (a * b) as f32).collect();
        let ngrams = self.first_columns.iter().map(|(hash, column)| (*hash, weights[*column], weights[column + 1]));
        to_bytes(weights[BIAS], ngrams)
    }
}
