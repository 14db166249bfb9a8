//! Finds where any of some hundred phrases may start in raw text, several times as fast as an automaton would.

use aho_corasick::{AhoCorasick, AhoCorasickBuilder, Anchored, Input, StartKind};

const SLOT_BITS: u32 = 17;
/// A phrase is known by the hash of as many of its first bytes as it has.
const OPENINGS: [usize; 2] = [6, 3];
const BLOCK: usize = u64::BITS as usize;

pub struct Sieve {
    /// A bit for each slot in which some phrase's opening lies. Few places pass, and only those are searched.
    openings: Box<[u8; 1 << (SLOT_BITS - 3)]>,
    phrases: Option<AhoCorasick>,
}

/// The default depth makes the same automaton, by way of megabytes of tables.
pub fn automaton() -> AhoCorasickBuilder {
    AhoCorasick::builder().dense_depth(2).clone()
}

/// The slot of the first `length` bytes, in any case.
fn slot(bytes: [u8; 8], length: usize) -> usize {
    let opening = (u64::from_le_bytes(bytes) | u64::from_le_bytes([0x20; 8])) << (64 - 8 * length);
    (opening.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}

/// The first `N` bytes, with zeros for those that are lacking.
fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; N];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}

/// A bit for each byte of a block that begins a character, and does not follow in an ASCII word.
fn starts(block: [u8; BLOCK], before: u8) -> u64 {
    let mut previous = [before; BLOCK];
    previous[1..].copy_from_slice(&block[..BLOCK - 1]);
    // Without a branch, so that the compiler takes many bytes at a time.
    let is_in_a_word = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26);
    let flags: [u8; BLOCK] =
        std::array::from_fn(|at| u8::from((block[at] >= 0xc0) | (block[at].is_ascii() & !is_in_a_word(previous[at]))));
    // The product gathers the lowest bit of each of eight bytes in the highest byte.
    let gathered = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |bits, flags| bits << 8 | gathered(flags))
}

impl Sieve {
    pub fn new<'a>(folded: impl Iterator<Item = &'a str>) -> Sieve {
        let spellings: Vec<String> = folded.flat_map(spellings).collect();
        let mut openings = Box::new([0; 1 << (SLOT_BITS - 3)]);
        for spelling in &spellings {
            let length = OPENINGS.into_iter().find(|length| *length <= spelling.len());
            match length.map(|length| slot(padded(spelling.as_bytes()), length)) {
                Some(slot) => openings[slot / 8] |= 1 << (slot % 8),
                // A shorter phrase could be anywhere.
                None => openings.fill(u8::MAX),
            }
        }
        let phrases = automaton().ascii_case_insensitive(true).start_kind(StartKind::Anchored).build(spellings);
        Sieve { openings, phrases: phrases.ok() }
    }

    /// The first place, not inside an ASCII word, at which a phrase starts.
    pub fn first_in(&self, text: &str) -> Option<usize> {
        let (bytes, phrases) = (text.as_bytes(), self.phrases.as_ref()?);
        for from in (0..bytes.len()).step_by(BLOCK) {
            // The block, with room for the opening of a phrase at its last byte.
            let window: [u8; BLOCK + 8] = padded(&bytes[from..]);
            let mut places = starts(padded(&window), bytes[..from].last().copied().unwrap_or(0));
            places &= u64::MAX >> (from + BLOCK).saturating_sub(bytes.len());
            while places != 0 {
                let place = places.trailing_zeros() as usize;
                places &= places - 1;
                if self.may_open(padded(&window[place..]))
                    && phrases.is_match(Input::new(bytes).range(from + place..).anchored(Anchored::Yes))
                {
                    return Some(from + place);
                }
            }
        }
        None
    }

    fn may_open(&self, bytes: [u8; 8]) -> bool {
        let holds = |slot: usize| self.openings[slot / 8] >> (slot % 8) & 1 == 1;
        OPENINGS.into_iter().any(|length| holds(slot(bytes, length)))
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

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(500))]
        #[test]
        fn any_text_is_sieved_as_a_plain_search_would(text in "(a|9| |-|é|失|失败|401|Fail|FAILED|x{20}){0,40}") {
            let (phrases, lower) = (["401", "fail", "failed", "失败"], text.to_ascii_lowercase());
            let starts_one = |at: &usize| {
                let (before, rest) = lower.split_at(*at);
                let is_inside = rest.as_bytes()[0].is_ascii() && before.ends_with(|c: char| c.is_ascii_alphanumeric());
                !is_inside && phrases.iter().any(|phrase| rest.starts_with(phrase))
            };
            let expected = lower.char_indices().map(|(at, _)| at).find(starts_one);
            proptest::prop_assert_eq!(Sieve::new(phrases.into_iter()).first_in(&text), expected);
        }
    }
}
