//! An answer taken apart: what every feature looks at.

use super::answer::Answer;
use super::figures;
use super::grammar::{cues, states};
use super::outline::{LineKind, Outline, OutlineLine, outline};
use super::phrases::Phrases;
use super::sentences::{Sentence, sentences, words};
use super::setbacks::{StatedSetback, setbacks};
use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::history::Kind;

/// Real admissions come first: within so many words.
const OPENING_WORDS: usize = 45;
/// An agent signs off within so many lines of the end.
const CLOSING_LINES: usize = 3;
/// So many untroubled lines with figures or links make a report.
const REPORT_LINES: usize = 3;
/// So do so many untroubled words.
const REPORT_WORDS: usize = 70;
/// The bytes of inline code that can still be the subject of a sentence, as in "`git push` failed".
const LONGEST_NAME: usize = 40;
/// A list with fewer entries than this is no digest.
const FEWEST_ENTRIES: usize = 3;

/// What an answer holds beside any sign of trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OtherContent {
    Nothing,
    /// It opens by saying that the work was done, or with a result.
    SuccessClaim,
    Report,
}

pub struct ParsedAnswer<'a> {
    pub answer: &'a Answer<'a>,
    pub phrases: &'a Phrases,
    pub outline: Outline,
    pub sentences: Vec<Sentence<'a>>,
    /// Those that were not made good, in order.
    pub setbacks: Vec<StatedSetback>,
    /// A setback that concerned the work was made good.
    pub has_mended: bool,
    pub other_content: OtherContent,
    /// Its gloomy words are, as a rule, about something else than its own run.
    pub speaks_of_others: bool,
    /// How many sentences make the opening.
    opening_sentences: usize,
    /// How many list items and table rows it has.
    entries: usize,
}

impl<'a> ParsedAnswer<'a> {
    pub fn of(answer: &'a Answer<'a>, phrases: &'a Phrases) -> ParsedAnswer<'a> {
        let outline = outline(answer.text, &(answer.excused)(), |code| is_a_name(code, phrases));
        let sentences = sentences(answer.text, &outline, phrases);
        let speaks_of_others = speaks_of_others(answer, &sentences);

        let mut setbacks = setbacks(&sentences, answer, speaks_of_others);
        let has_mended = setbacks.iter().any(|setback| setback.is_mended && setback.concerns_the_work());
        setbacks.retain(|setback| !setback.is_mended);
        // A journal or a lesson is full of other days' failures, so only its first line is about this run.
        if !answer.is_silent && phrases.holds(Retrospect, answer.job_name) {
            let first_line = first_line_of_prose(&sentences);
            setbacks.retain(|setback| Some(sentences[setback.sentence].line) <= first_line);
        }

        let mut parsed = ParsedAnswer {
            opening_sentences: count_opening_sentences(&sentences),
            entries: outline.lines.iter().filter(|line| line.kind.is_an_entry()).count(),
            other_content: OtherContent::Nothing,
            answer,
            phrases,
            outline,
            sentences,
            setbacks,
            has_mended,
            speaks_of_others,
        };
        parsed.other_content = parsed.find_other_content();
        parsed
    }

    pub fn text_of(&self, line: &OutlineLine) -> &'a str {
        self.answer.text.get(line.at.clone()).unwrap_or_default()
    }

    pub fn sentence_of(&self, setback: &StatedSetback) -> &Sentence<'a> {
        &self.sentences[setback.sentence]
    }

    pub fn opening(&self) -> &[Sentence<'a>] {
        &self.sentences[..self.opening_sentences]
    }

    pub fn is_in_the_opening(&self, setback: &StatedSetback) -> bool {
        setback.sentence < self.opening_sentences
    }

    /// Whether it stands where an agent speaks of its run: before a report begins, or after it ends.
    pub fn is_outside_the_report(&self, setback: &StatedSetback) -> bool {
        if self.other_content != OtherContent::Report || self.is_in_the_opening(setback) {
            return true;
        }
        self.sentence_of(setback).line + CLOSING_LINES >= self.outline.lines.len()
    }

    /// Whether it is an entry of a digest or of a list of chores, and so no failure of the run.
    pub fn is_an_entry(&self, setback: &StatedSetback) -> bool {
        let sentence = self.sentence_of(setback);
        if !sentence.line_kind.is_an_entry() || sentence.has(Speaker) {
            return false;
        }
        // The entries of a monitor of systems are those systems, whatever failed in them.
        if self.speaks_of_others && self.answer.watches_systems {
            return self.entries > 1;
        }
        !sentence.has(Means) && self.entries >= FEWEST_ENTRIES && !self.introduces_its_own_failures()
    }

    /// Whether an early sentence outside any list tells of a setback, as "All of these failed:" does.
    fn introduces_its_own_failures(&self) -> bool {
        let mut early = self.setbacks.iter().take(FEWEST_ENTRIES);
        early.any(|setback| setback.concerns_the_work() && !self.sentence_of(setback).line_kind.is_an_entry())
    }

    /// Where it begins to explain a failure or to say how to mend it, under a heading or a label.
    pub fn diagnosis(&self) -> Option<&Sentence<'a>> {
        self.sentences.iter().find(|sentence| is_a_diagnosis_caption(sentence))
    }

    fn find_other_content(&self) -> OtherContent {
        let first_setback =
            self.setbacks.iter().find(|setback| setback.concerns_the_work() && !self.is_an_entry(setback));
        let opens_badly = first_setback.is_some_and(|setback| self.is_in_the_opening(setback));
        if self.holds_a_report(opens_badly) {
            return OtherContent::Report;
        }
        let before_it = first_setback.map_or(self.sentences.len(), |setback| setback.sentence);
        if self.sentences[..before_it].iter().any(states_a_result) {
            return OtherContent::SuccessClaim;
        }
        OtherContent::Nothing
    }

    fn holds_a_report(&self, opens_badly: bool) -> bool {
        if (opens_badly || self.answer.is_silent) && self.keeps_failing() {
            return false;
        }
        // A third of the usual length, after a bad opening, is the story of that failure.
        if opens_badly && self.answer.usually_reaches(3 * self.answer.text.len()) {
            return false;
        }
        let mut lines_with_figures = Vec::new();
        let mut word_count = 0;
        for (line, text) in self.reporting_text(opens_badly) {
            let is_a_heading = self.outline.lines[line].kind == LineKind::Heading;
            // A bare list of sites is where an agent sends its reader when it has nothing.
            let is_a_story = text.contains("http") && (!opens_badly || words(text) > 4);
            if !is_a_heading && (is_a_story || has_figures(text)) {
                lines_with_figures.push(line);
            }
            lines_with_figures.dedup();
            word_count += words(text);
            if lines_with_figures.len() >= REPORT_LINES || word_count >= REPORT_WORDS {
                return true;
            }
        }
        false
    }

    /// The sentences and fenced lines that report, each with the index of its line.
    ///
    /// The story of a failure has figures and length too. So after a bad opening, the diagnosis is no report, and nor
    /// are a program's output and the agent's talk of itself.
    fn reporting_text(&self, opens_badly: bool) -> Vec<(usize, &'a str)> {
        let end = match self.diagnosis() {
            Some(caption) if opens_badly => caption.line,
            _ => self.outline.lines.len(),
        };
        let mut reporting = Vec::new();
        for sentence in self.sentences.iter().filter(|sentence| sentence.line < end) {
            let is_about_the_run = sentence.has(Intent) || (opens_badly && sentence.has_any(&[Speaker, Means, Advice]));
            if !is_about_the_run && cues(sentence).next().is_none() {
                reporting.push((sentence.line, sentence.text));
            }
        }
        if !opens_badly {
            let fenced = self.outline.lines.iter().enumerate().filter(|(_, line)| line.kind == LineKind::Code);
            reporting.extend(fenced.map(|(index, line)| (index, self.text_of(line))));
        }
        reporting
    }

    /// Three sentences or more, and one in six, tell of a setback.
    fn keeps_failing(&self) -> bool {
        let of_the_work = self.setbacks.iter().filter(|setback| setback.concerns_the_work());
        let mut failing: Vec<usize> = of_the_work.map(|setback| setback.sentence).collect();
        failing.dedup();
        failing.len() >= 3 && failing.len() * 6 >= self.sentences.len()
    }
}

/// Whether inline code only names a command, a file or a number, and so belongs to its sentence.
fn is_a_name(code: &str, phrases: &Phrases) -> bool {
    if code.len() <= 3 {
        return true;
    }
    code.len() <= LONGEST_NAME && !code.contains('<') && !phrases.may_hold_a_cue(code)
}

fn first_line_of_prose(sentences: &[Sentence]) -> Option<usize> {
    let first = sentences.iter().find(|sentence| sentence.line_kind != LineKind::Heading)?;
    Some(first.line)
}

fn count_opening_sentences(sentences: &[Sentence]) -> usize {
    let mut words_so_far = 0;
    for (index, sentence) in sentences.iter().enumerate() {
        if words_so_far >= OPENING_WORDS {
            return index;
        }
        words_so_far += sentence.length();
    }
    sentences.len()
}

/// "## Root cause", or "Reason: the key has expired".
fn is_a_diagnosis_caption(sentence: &Sentence) -> bool {
    let opens_with_the_word = sentence.all(Diagnosis).any(|word| sentence.words(0..word.at.start) <= 1);
    let is_a_caption = sentence.line_kind == LineKind::Heading || sentence.folded.contains([':', '：']);
    opens_with_the_word && is_a_caption
}

/// "Backup finished", or "31 berths are in use".
fn states_a_result(sentence: &Sentence) -> bool {
    if sentence.has(Intent) || cues(sentence).next().is_some() {
        return false;
    }
    states(sentence, Success) || (sentence.line_kind != LineKind::Heading && has_figures(&sentence.folded))
}

fn has_figures(text: &str) -> bool {
    figures::numbers(text).next().is_some()
}

fn speaks_of_others(answer: &Answer, sentences: &[Sentence]) -> bool {
    match answer.role {
        JobRole::Report | JobRole::Action => false,
        JobRole::Reminder => !answer.is_silent,
        // A silent monitor tells of no fault but its own, unless it explains why a fault is not worth a message.
        JobRole::Monitor if answer.is_silent => {
            answer.watches_systems && sentences.iter().any(|sentence| sentence.has(Calm))
        }
        // Nor does an agent that watches prices, unless it raises an alarm.
        JobRole::Monitor => answer.watches_systems || answer.author == Kind::Script || raises_an_alarm(sentences),
    }
}

fn raises_an_alarm(sentences: &[Sentence]) -> bool {
    let opens_with_one = sentences.first().is_some_and(|first| first.has(Alarm));
    opens_with_one || sentences.iter().any(|sentence| sentence.has(Outage))
}
