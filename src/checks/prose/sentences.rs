//! Cuts an answer into the sentences that are the agent's own, leaving out code, tables, links and quotations.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::phrases::{Found, PhraseKind, Phrases, fold};
use crate::text::built_in;

/// Longer ones are data, not prose.
const LONGEST_SENTENCE: usize = 1_500;
/// An error shown after more prose than this is an illustration.
const RELAYING: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Heading,
    /// An entry of a list.
    Item,
    Paragraph,
}

pub struct Sentence<'a> {
    /// As it was written.
    pub text: &'a str,
    /// Characters of the agent's own prose before it.
    pub position: usize,
    /// Lines before its own that carry figures or links: signs of a real report.
    pub substance_before: usize,
    pub setting: Setting,
    pub folded: String,
    pub found: Vec<Found>,
}

impl Sentence<'_> {
    pub fn all(&self, kind: PhraseKind) -> impl Iterator<Item = &Found> {
        self.found.iter().filter(move |found| found.kind == kind)
    }

    pub fn has(&self, kind: PhraseKind) -> bool {
        self.all(kind).next().is_some()
    }

    pub fn part(&self, range: Range<usize>) -> &str {
        self.folded.get(range).unwrap_or_default()
    }

    /// Whether a phrase of a kind stands in the same clause as another.
    pub fn has_beside(&self, kind: PhraseKind, other: &Found) -> bool {
        self.all(kind).any(|found| self.clause_start(found.at.start) == self.clause_start(other.at.start))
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
}

pub struct Prose<'a> {
    pub sentences: Vec<Sentence<'a>>,
    /// Lines that carry figures or links.
    pub substance: usize,
    /// A program's error that the answer shows before anything else.
    pub relayed_error: Option<&'a str>,
}

/// `excused` are byte ranges to read as blank.
pub fn read<'a>(text: &'a str, excused: &[Range<usize>], phrases: &Phrases) -> Prose<'a> {
    static BORROWED: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"`[^`]+`|\[[^\]]+\]\([^)]*\)|https?://[!-~]+|"[^"]{12,}"|“[^”]{4,}”|「[^」]{4,}」|《[^》]+》|«[^»]+»"#,
        )
    });
    static RELAYED: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"^Traceback|^[A-Za-z.]*(?:Error|Exception): |"error": ?["{]|Permission denied|command not found|^[Ff]atal: |"status": ?[45][0-9][0-9]"#,
        )
    });
    static ENDS: LazyLock<Regex> = LazyLock::new(|| built_in(r"[.!?؟]+[*)]*(?: +|$)|[。！？]+"));
    let mut prose = Prose { sentences: Vec::new(), substance: 0, relayed_error: None };
    let (mut in_code, mut position, mut next_line) = (false, 0, 0);
    for line in text.split_inclusive('\n') {
        let line_start = next_line;
        next_line += line.len();
        let trimmed = line.trim();
        in_code ^= trimmed.starts_with("```");
        if position < RELAYING
            && prose.substance == 0
            && (in_code || line.starts_with("Traceback"))
            && RELAYED.is_match(line)
        {
            prose.relayed_error.get_or_insert(trimmed);
        }
        if in_code || trimmed.starts_with("```") || trimmed.is_empty() {
            continue;
        }
        if trimmed.starts_with('|') {
            if prose.substance == 0 && is_a_failed_step(trimmed, phrases) {
                prose.relayed_error.get_or_insert(trimmed);
            }
            prose.substance +=
                usize::from(has_figures(trimmed) && !phrases.may_hold_a_cue(trimmed) && !trimmed.contains('❌'));
            continue;
        }
        let (setting, body) = setting(line.trim_end());
        let body_start = line_start + line.trim_end().len() - body.len();
        let is_excused = excused.iter().any(|range| range.start < next_line && line_start < range.end);
        let mut own = body.as_bytes().to_vec();
        let excused = excused
            .iter()
            .map(|range| range.start.saturating_sub(body_start)..range.end.saturating_sub(body_start).min(body.len()));
        for range in BORROWED.find_iter(body).map(|found| found.range()).chain(excused) {
            own.get_mut(range).unwrap_or_default().fill(b' ');
        }
        let own = String::from_utf8_lossy(&own);
        let (mut start, mut is_clear) = (0, true);
        for end in ENDS.find_iter(&own).map(|end| end.end()).chain([own.len()]) {
            let range = std::mem::replace(&mut start, end)..end;
            let Some((text, own)) =
                body.get(range.clone()).zip(own.get(range)).filter(|(_, own)| !own.trim().is_empty())
            else {
                continue;
            };
            let folded = fold(crate::text::head(own, LONGEST_SENTENCE));
            let mut found = phrases.find(&folded);
            let mut code = text.split('`').skip(1).step_by(2);
            found.extend(
                (!is_excused && code.any(|code| is_an_error(code, phrases))).then(|| Found::quoted_error(folded.len())),
            );
            is_clear &= !found.iter().any(|found| found.kind.is_a_cue());
            prose.sentences.push(Sentence {
                text: text.trim(),
                position,
                substance_before: prose.substance,
                setting,
                folded,
                found,
            });
            position += text.chars().count();
        }
        prose.substance +=
            usize::from(is_clear && setting != Setting::Heading && (has_figures(body) || body.contains("](http")));
    }
    prose
}

/// What kind of line it is, and its text without the marks that say so.
fn setting(line: &str) -> (Setting, &str) {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| built_in(r"^(?:[-*+] +|[•·▪] *|\**[0-9]{1,2}(?:[.)] +|、))"));
    let line = line.trim_start_matches([' ', '\t', '>']);
    match ITEM.find(line) {
        Some(mark) => (Setting::Item, line.get(mark.end()..).unwrap_or_default()),
        None if line.starts_with('#') => {
            let title = line.trim_start_matches(['#', ' ']);
            // A numbered heading is an entry of a digest.
            ITEM.find(title)
                .map_or((Setting::Heading, title), |mark| (Setting::Item, title.get(mark.end()..).unwrap_or_default()))
        }
        None => (Setting::Paragraph, line),
    }
}

/// A message such as `403 Forbidden`, not a name such as `error.log`.
fn is_an_error(code: &str, phrases: &Phrases) -> bool {
    let code = fold(&code.replace('_', " "));
    let is_a_message = !code.contains(['/', '=']) && code.contains(' ');
    code.contains("error: ") || (is_a_message && phrases.find(&code).iter().any(|found| found.kind.is_a_cue()))
}

/// A row such as `| Fetch prices | ❌ 401 |`. A mark alone says nothing.
fn is_a_failed_step(row: &str, phrases: &Phrases) -> bool {
    let found = if row.contains('❌') { phrases.find(&fold(row)) } else { Vec::new() };
    found.iter().any(|found| found.kind == PhraseKind::Means) && found.iter().any(|found| found.kind.is_a_cue())
}

/// Numbers other than dates and times.
fn has_figures(line: &str) -> bool {
    crate::checks::figures::numbers(line).next().is_some()
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::*;

    use super::super::grammar::{cues, is_a_tally};
    use super::*;

    static PHRASES: LazyLock<Phrases> = LazyLock::new(|| Phrases::new(&crate::config::Config::default()));

    #[test]
    fn borrowed_text_is_not_the_agents() {
        let text = "See [cannot stop](https://example.com) and “unable to sleep”.\n| a | failed |\n```\nfailed\n```\nI could not go.";
        let prose = read(text, &[], &PHRASES);
        let with_cues: Vec<&str> =
            prose.sentences.iter().filter(|s| cues(s).next().is_some()).map(|s| s.text).collect();
        assert_eq!(with_cues, ["I could not go."]);
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_answer_is_cut_into_its_own_sentences(
            text in "(\\PC{0,5}|İ|[`*#|“”,。.:\n -]{1,3}|failed|无法|no |fixed|konnte |nicht|3 ){0,24}",
            excused in (0..40usize, 0..40usize),
        ) {
            let excused = text.floor_char_boundary(excused.0)..text.floor_char_boundary(excused.0 + excused.1);
            for sentence in read(&text, &[excused], &PHRASES).sentences {
                prop_assert!(text.contains(sentence.text));
                for cue in cues(&sentence) {
                    is_a_tally(&sentence, cue);
                    prop_assert!(sentence.folded.get(cue.at.clone()).is_some());
                }
            }
        }
    }
}
