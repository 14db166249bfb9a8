//! Cuts an answer's lines into sentences, and finds the phrases in each.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::outline::{LineKind, Outline};
use super::phrases::{PhraseMatch, Phrases, fold};
use crate::config::PhraseKind;
use crate::text::{built_in, head};

/// Longer ones are data, not prose.
const LONGEST_SENTENCE: usize = 1_500;

pub struct Sentence<'a> {
    /// As it was written.
    pub text: &'a str,
    pub at: Range<usize>,
    /// An index into the outline's lines.
    pub line: usize,
    pub line_kind: LineKind,
    /// Its author's own words, folded. `found` points into these.
    pub folded: String,
    pub found: Vec<PhraseMatch>,
}

impl<'a> Sentence<'a> {
    /// A line by itself, with no regard to Markdown.
    pub fn of_line(text: &'a str, phrases: &Phrases) -> Sentence<'a> {
        let folded = fold(text);
        let found = phrases.find(&folded);
        Sentence { text, at: 0..text.len(), line: 0, line_kind: LineKind::Paragraph, folded, found }
    }

    pub fn all(&self, kind: PhraseKind) -> impl DoubleEndedIterator<Item = &PhraseMatch> {
        self.found.iter().filter(move |found| found.kind == kind)
    }

    pub fn has(&self, kind: PhraseKind) -> bool {
        self.all(kind).next().is_some()
    }

    pub fn has_any(&self, kinds: &[PhraseKind]) -> bool {
        self.found.iter().any(|found| kinds.contains(&found.kind))
    }

    pub fn part(&self, range: Range<usize>) -> &str {
        self.folded.get(range).unwrap_or_default()
    }

    /// How many words stand in a part of it.
    pub fn words(&self, range: Range<usize>) -> usize {
        words(self.part(range))
    }

    pub fn length(&self) -> usize {
        words(&self.folded)
    }

    /// Whether a phrase of a kind stands within so many words of another.
    pub fn has_near(&self, kind: PhraseKind, other: &PhraseMatch, reach: usize) -> bool {
        let between = |found: &PhraseMatch| found.at.end.min(other.at.end)..found.at.start.max(other.at.start);
        self.all(kind).any(|found| self.words(between(found)) <= reach)
    }

    /// Where the clause begins in which a place lies.
    pub fn clause_start(&self, place: usize) -> usize {
        let marks = self
            .part(0..place)
            .rmatch_indices([',', '，', ';', '；', '—', '(', '（', '،', '、'])
            .map(|(at, mark)| at + mark.len());
        let turns = self.all(PhraseKind::Contrast).map(|found| found.at.end).filter(|end| *end <= place);
        marks.take(1).chain(turns).max().unwrap_or(0)
    }

    pub fn is_a_question(&self) -> bool {
        self.text.trim_end_matches(['*', ' ']).ends_with(['?', '？', '؟'])
    }
}

/// A measure of length that is fair between scripts: two characters of one without spaces count as a word.
pub fn words(text: &str) -> usize {
    let mut spaced_words = 0;
    let mut unspaced_characters: usize = 0;
    let mut is_counted = false;
    for c in text.chars() {
        if is_unspaced(c) {
            unspaced_characters += 1;
            is_counted = false;
        } else if c.is_whitespace() {
            is_counted = false;
        } else if !is_counted && c.is_alphabetic() {
            spaced_words += 1;
            is_counted = true;
        }
    }
    spaced_words + unspaced_characters.div_ceil(2)
}

fn is_unspaced(c: char) -> bool {
    match u32::from(c) {
        // The common Chinese characters, which spares them a search of Unicode's tables.
        0x4e00..0xa000 => true,
        0x0e00..0x0e80 | 0x2e80..0x4e00 => c.is_alphabetic(),
        _ => false,
    }
}

/// The sentences outside code fences.
pub fn sentences<'a>(text: &'a str, outline: &Outline, phrases: &Phrases) -> Vec<Sentence<'a>> {
    static ENDS: LazyLock<Regex> = LazyLock::new(|| built_in(r"[.!?؟]+[*)]*(?: +|$)|[。！？]+"));
    let mut sentences = Vec::new();
    for (index, line) in outline.lines.iter().enumerate().filter(|(_, line)| !line.kind.is_fenced()) {
        let own_line = outline.own.get(line.at.clone()).unwrap_or_default();
        let mut start = line.at.start;
        for end in ENDS.find_iter(own_line).map(|end| line.at.start + end.end()).chain([line.at.end]) {
            let at = std::mem::replace(&mut start, end)..end;
            let Some((written, own)) = text.get(at.clone()).zip(outline.own.get(at.clone())) else { continue };
            if own.trim().is_empty() {
                continue;
            }
            let folded = fold(head(own, LONGEST_SENTENCE));
            let mut found = phrases.find(&folded);
            let cited = &outline.cited[outline.cited.partition_point(|span| span.start < at.start)..];
            let cited = cited.iter().take_while(|span| span.end <= at.end);
            let mut errors = cited.filter(|span| is_an_error(text.get((*span).clone()).unwrap_or_default(), phrases));
            if let Some(error) = errors.next() {
                let place = fold(head(own, error.start - at.start)).len();
                found.push(PhraseMatch::cited_error(place.min(folded.len())));
            }
            sentences.push(Sentence { text: written.trim(), at, line: index, line_kind: line.kind, folded, found });
        }
    }
    sentences
}

/// A message such as `403 Forbidden`, not a name such as `error.log`, a command or a link.
fn is_an_error(cited: &str, phrases: &Phrases) -> bool {
    const LONGEST_ERROR: usize = 200;
    let is_a_message = cited.contains(' ') && !cited.starts_with(['[', '《']) && !cited.contains(" --");
    let holds_a_cue = || phrases.find(&fold(&cited.replace('_', " "))).iter().any(|found| found.kind.is_a_cue());
    cited.contains("Error: ") || (is_a_message && cited.len() <= LONGEST_ERROR && holds_a_cue())
}
