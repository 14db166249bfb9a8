//! What the model sees of an answer: the words and pairs of words at its two ends, hashed without allocating.
//!
//! The trainer uses this too. After any change here, the weights must be fitted anew.

use std::ops::Range;

use crate::text::{head, tail};

/// An agent speaks of its run before its report and after it. Reading what lies between finds hardly more.
const OPENING_BYTES: usize = 600;
const ENDING_BYTES: usize = 300;

/// The hash of a word, or of a pair of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NgramHash(pub u64);

impl NgramHash {
    const fn of_name(name: &str) -> NgramHash {
        let mut hash = NgramHash(0xcbf2_9ce4_8422_2325);
        let mut index = 0;
        while index < name.len() {
            hash = hash.with(name.as_bytes()[index] as u64);
            index += 1;
        }
        hash
    }

    /// The weights depend on this arithmetic, so it is written out: a library's hash may change between versions.
    /// The high bits are the well-mixed ones.
    const fn with(self, value: u64) -> NgramHash {
        NgramHash((self.0.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

const WORD: NgramHash = NgramHash::of_name("word");
const NUMBER: NgramHash = NgramHash::of_name("number");
/// Stands before the first word and after the last.
const EDGE: NgramHash = NgramHash::of_name("edge");

#[derive(Clone, Copy, PartialEq, Eq)]
enum CharClass {
    Letter,
    Digit,
    /// A word by itself: a Chinese, Japanese, Korean or Thai character, a punctuation mark, an emoji or a line's end.
    Single,
    /// A space, or a mark of Markdown.
    Gap,
}

fn class_of(c: char) -> CharClass {
    match c {
        'a'..='z' | 'A'..='Z' => CharClass::Letter,
        '0'..='9' => CharClass::Digit,
        ' ' | '\t' | '\r' | '*' | '`' | '#' | '|' | '-' | '_' | '\u{fe0f}' | '\u{a0}' | '\u{3000}' => CharClass::Gap,
        // Latin with accents, Greek, Cyrillic, Hebrew, Arabic and the scripts of India; then Vietnamese.
        '\u{c0}'..='\u{dff}' | '\u{1e00}'..='\u{1fff}' => CharClass::Letter,
        _ => CharClass::Single,
    }
}

/// Visits each word of a text, in lower case. All numbers are one word, but for zero and HTTP's error statuses.
fn each_word(text: &str, mut visit: impl FnMut(NgramHash)) {
    let mut chars = text.chars().peekable();
    while let Some(first) = chars.next() {
        // The colons of a table's `|:--|--:|` align its columns, and announce nothing.
        if matches!((first, chars.peek()), (':', Some('-')) | ('-', Some(':'))) {
            chars.next();
            continue;
        }
        match class_of(first) {
            CharClass::Gap => {}
            CharClass::Single => visit(WORD.with(u64::from(if first == '’' { '\'' } else { first }))),
            CharClass::Letter => {
                let mut word = WORD.with(lower_case(first));
                while let Some(letter) = chars.next_if(|c| class_of(*c) == CharClass::Letter) {
                    word = word.with(lower_case(letter));
                }
                visit(word);
            }
            CharClass::Digit => {
                let mut number = digit_value(first);
                while let Some(digit) = chars.next_if(char::is_ascii_digit) {
                    number = number.saturating_mul(10).saturating_add(digit_value(digit));
                }
                let is_telling = matches!(number, 0 | 400..=404 | 429 | 500..=504);
                visit(if is_telling { NUMBER.with(number) } else { NUMBER });
            }
        }
    }
}

fn lower_case(letter: char) -> u64 {
    if letter.is_ascii() {
        return u64::from(letter.to_ascii_lowercase());
    }
    u64::from(letter.to_lowercase().next().unwrap_or(letter))
}

fn digit_value(digit: char) -> u64 {
    u64::from(digit.to_digit(10).unwrap_or(0))
}

/// Where an n-gram stands. "Let me check" means more as an answer's last words than as its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    OpeningOnly,
    Ending,
}

/// What each n-gram counts for, so that a long answer weighs no more than a short one.
#[derive(Clone, Copy, Debug)]
pub struct Shares {
    /// Among all that were visited.
    pub of_all: f32,
    /// Among those of the ending.
    pub of_ending: f32,
}

/// Visits each n-gram at the two ends of an answer, once.
pub fn each_ngram(answer: &str, mut visit: impl FnMut(NgramHash, Place)) -> Shares {
    let mut seen = SeenHashes::new();
    visit_new_ngrams(tail(answer, ENDING_BYTES), &mut seen, |hash| visit(hash, Place::Ending));
    let in_the_ending = seen.count;
    if answer.len() > ENDING_BYTES {
        visit_new_ngrams(head(answer, OPENING_BYTES), &mut seen, |hash| visit(hash, Place::OpeningOnly));
    }
    Shares { of_all: share_among(seen.count), of_ending: share_among(in_the_ending) }
}

/// Whether `each_ngram` sees the start of some bytes of an answer.
pub fn is_seen(answer: &str, bytes: &Range<usize>) -> bool {
    bytes.start < OPENING_BYTES || bytes.start + ENDING_BYTES >= answer.len()
}

fn share_among(count: usize) -> f32 {
    // Without this, each word of a very short answer would weigh as much as a paragraph.
    const PADDING: usize = 5;
    1.0 / ((count + PADDING) as f32).sqrt()
}

fn visit_new_ngrams(text: &str, seen: &mut SeenHashes, mut visit: impl FnMut(NgramHash)) {
    let mut previous = EDGE;
    each_word(text, |word| {
        seen.visit_if_new(word, &mut visit);
        seen.visit_if_new(word.with(previous.0), &mut visit);
        previous = word;
    });
    seen.visit_if_new(EDGE.with(previous.0), &mut visit);
}

/// A set on the stack, with one bit for a hash. Now and then it takes a new hash for an old one, in training too.
struct SeenHashes {
    bits: [u64; 256],
    count: usize,
}

impl SeenHashes {
    fn new() -> SeenHashes {
        SeenHashes { bits: [0; 256], count: 0 }
    }

    fn visit_if_new(&mut self, hash: NgramHash, visit: &mut impl FnMut(NgramHash)) {
        let word = &mut self.bits[(hash.0 >> 56) as usize];
        let bit = 1 << ((hash.0 >> 50) & 63);
        if *word & bit == 0 {
            *word |= bit;
            self.count += 1;
            visit(hash);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ngrams(text: &str) -> Vec<NgramHash> {
        let mut all = Vec::new();
        each_ngram(text, |hash, _| all.push(hash));
        all
    }

    #[test]
    fn case_markdown_and_most_numbers_make_no_difference() {
        assert_eq!(ngrams("**Couldn’t** load 17 СТРАНИЦ"), ngrams("couldn't load `2400` страниц"));
        assert_eq!(ngrams("|:--|--:|"), ngrams("|---|---|"));
        assert_ne!(ngrams("0 failed"), ngrams("3 failed"));
        assert_ne!(ngrams("status 403"), ngrams("status 200"));
    }

    #[test]
    fn the_middle_of_a_long_answer_is_not_seen() {
        let around = |middle: &str| format!("{0}{middle}{0}", "calm seas ".repeat(80));
        assert_eq!(ngrams(&around("the fetch failed ")), ngrams(&around("")));
        assert!(!is_seen(&around("the fetch failed "), &(800..816)));
    }

    #[test]
    fn each_word_and_pair_counts_once() {
        // Two words, and the pairs edge-获, 获-取, 取-获 and 取-edge.
        assert_eq!(ngrams("获取获取").len(), 6);
    }
}
