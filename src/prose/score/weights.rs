//! The model's weights, as they lie in `weights.bin`.
//!
//! The file is the bias, as a little-endian `f32`, and then a hash table of 4-byte slots. A slot holds 16 more bits of
//! its n-gram's hash, which keep an unknown n-gram from taking a known one's weight, and two weights of one byte each.

use super::ngrams::{NgramHash, Place, each_ngram};

const SLOT_BITS: u32 = 17;
/// What one step of a stored weight is worth.
const WEIGHT_STEP: f32 = 1.0 / 16.0;

type Slot = [u8; 4];

#[derive(Clone, Copy)]
pub struct ScoreWeights<'a> {
    bias: f32,
    slots: &'a [Slot],
}

/// In steps.
#[derive(Clone, Copy, Default)]
struct NgramWeights {
    anywhere: i32,
    /// What is added if it stands in the ending.
    in_the_ending: i32,
}

/// Of two n-grams with the same slot, the table can hold only one.
pub fn slot_of(hash: NgramHash) -> usize {
    (hash.0 >> (u64::BITS - SLOT_BITS)) as usize
}

fn check_of(hash: NgramHash) -> [u8; 2] {
    ((hash.0 >> (u64::BITS - SLOT_BITS - u16::BITS)) as u16).to_le_bytes()
}

impl<'a> ScoreWeights<'a> {
    pub fn built_in() -> ScoreWeights<'static> {
        ScoreWeights::from_bytes(include_bytes!("weights.bin"))
    }

    pub fn from_bytes(bytes: &'a [u8]) -> ScoreWeights<'a> {
        let (bias, slots) = bytes.split_first_chunk().unwrap_or((&[0; 4], &[]));
        ScoreWeights { bias: f32::from_le_bytes(*bias), slots: slots.as_chunks().0 }
    }

    /// The log of the odds that an answer comes from a run that went wrong. 0 is even odds.
    pub fn score(self, answer: &str) -> f32 {
        let mut sum = NgramWeights::default();
        let shares = each_ngram(answer, |hash, place| {
            let weights = self.of(hash);
            sum.anywhere += weights.anywhere;
            if place == Place::Ending {
                sum.in_the_ending += weights.in_the_ending;
            }
        });
        let steps = sum.anywhere as f32 * shares.of_all + sum.in_the_ending as f32 * shares.of_ending;
        self.bias + steps * WEIGHT_STEP
    }

    /// How much a sentence adds to its answer's score, to be compared with its neighbours.
    pub fn contribution(self, sentence: &str) -> i32 {
        let mut sum = 0;
        each_ngram(sentence, |hash, _| sum += self.of(hash).anywhere);
        sum
    }

    fn of(self, hash: NgramHash) -> NgramWeights {
        let [low, high, anywhere, in_the_ending] = self.slots.get(slot_of(hash)).copied().unwrap_or_default();
        // A product, as a branch here would be a coin toss for the processor.
        let is_known = i32::from([low, high] == check_of(hash));
        NgramWeights {
            anywhere: is_known * i32::from(anywhere.cast_signed()),
            in_the_ending: is_known * i32::from(in_the_ending.cast_signed()),
        }
    }
}

/// The bytes of a file, from each n-gram's weight anywhere and its further weight in the ending.
#[cfg(any(test, feature = "train"))]
pub fn to_bytes(bias: f32, ngrams: impl Iterator<Item = (NgramHash, f32, f32)>) -> Vec<u8> {
    fn in_steps(weight: f32) -> u8 {
        ((weight / WEIGHT_STEP).round() as i8).cast_unsigned()
    }
    let mut slots: Vec<Slot> = vec![[0; 4]; 1 << SLOT_BITS];
    for (hash, anywhere, in_the_ending) in ngrams {
        let [low, high] = check_of(hash);
        slots[slot_of(hash)] = [low, high, in_steps(anywhere), in_steps(in_the_ending)];
    }
    [&bias.to_le_bytes(), slots.as_flattened()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_table_scores_its_own_words_and_no_others() {
        let mut ngrams = Vec::new();
        let shares = each_ngram("aground", |hash, _| ngrams.push((hash, 2.0, -0.5)));
        let bytes = to_bytes(-1.0, ngrams.iter().copied());
        let weights = ScoreWeights::from_bytes(&bytes);
        assert!((weights.score("Aground") - (-1.0 + 3.0 * 1.5 * shares.of_all)).abs() < 1e-5);
        assert_eq!(weights.score("afloat"), -1.0);
    }

    #[test]
    fn the_built_in_table_is_whole() {
        assert_eq!(ScoreWeights::built_in().slots.len(), 1 << SLOT_BITS);
    }
}
