//! Finds where any of some hundred phrases may start in raw text, without a table look-up that waits on the last.

use aho_corasick::{AhoCorasick, Anchored, Input, StartKind};

const SLOT_BITS: u32 = 14;

pub struct Sieve {
    /// Whether some phrase opens with three bytes of this hash. Few places pass, and only those are searched.
    openings: Box<[bool; 1 << SLOT_BITS]>,
    phrases: Option<AhoCorasick>,
}

fn slot(opening: &[u8; 3]) -> usize {
    let in_any_case = u32::from_le_bytes([opening[0], opening[1], opening[2], 0]) | 0x0020_2020;
    (in_any_case.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}

impl Sieve {
    pub fn new<'a>(folded: impl Iterator<Item = &'a str>) -> Sieve {
        let spellings: Vec<String> = folded.flat_map(spellings).collect();
        let mut openings = Box::new([false; 1 << SLOT_BITS]);
        for spelling in &spellings {
            match spelling.as_bytes().first_chunk() {
                Some(opening) => openings[slot(opening)] = true,
                // A shorter phrase could be anywhere.
                None => openings.fill(true),
            }
        }
        let phrases =
            AhoCorasick::builder().ascii_case_insensitive(true).start_kind(StartKind::Anchored).build(spellings);
        Sieve { openings, phrases: phrases.ok() }
    }

    /// The first place, not inside an ASCII word, at which a phrase starts.
    pub fn first_in(&self, text: &str) -> Option<usize> {
        let (bytes, phrases) = (text.as_bytes(), self.phrases.as_ref()?);
        let starts_a_phrase = |at: &usize| {
            let is_inside_a_word = bytes[*at].is_ascii() && bytes[..*at].last().is_some_and(u8::is_ascii_alphanumeric);
            !is_inside_a_word && phrases.is_match(Input::new(bytes).range(*at..).anchored(Anchored::Yes))
        };
        let passed = bytes.array_windows().enumerate().filter(|(_, opening)| self.openings[slot(opening)]);
        passed.map(|(at, _)| at).chain(bytes.len().saturating_sub(2)..bytes.len()).find(starts_a_phrase)
    }
}

/// The forms that a folded phrase takes in raw text, ASCII case aside.
fn spellings(folded: &str) -> Vec<String> {
    let mut spellings = vec![folded.to_owned()];
    spellings.extend(folded.contains('\'').then(|| folded.replace('\'', "’")));
    if !folded.is_ascii() {
        let mut letters = folded.chars();
        spellings.push(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect());
        spellings.push(folded.to_uppercase());
    }
    spellings.dedup();
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_phrases_in_any_spelling_at_the_start_of_a_word() {
        let sieve = Sieve::new(["can't", "失败", "сбой"].into_iter());
        assert_eq!(
            ["I CAN’T", "API失败", "Сбой", "scan't"].map(|text| sieve.first_in(text)),
            [Some(2), Some(3), Some(0), None]
        );
        assert_eq!(Sieve::new(["ko"].into_iter()).first_in("is KO"), Some(3));
    }
}
