//! An answer taken apart: what every feature looks at.

use super::answer::Answer;
use super::figures;
use super::grammar::{cues, states};
use super::outline::{Line, Outline, Setting, outline};
use super::phrases::Phrases;
use super::sentences::{Sentence, sentences, words};
use super::setbacks::{Setback, Tie, setbacks};
use crate::config::JobRole;
use crate::config::PhraseKind::*;
use crate::history::Kind;

/// Real admissions come first: within so many words.
const OPENING: usize = 45;
/// So many untroubled lines with figures or links make a report, as do so many untroubled words.
const REPORT: (usize, usize) = (3, 70);

/// The bytes of inline code that can still be the subject of a sentence, as in "`git push` failed".
const LONGEST_NAME: usize = 40;
const FEWEST_ENTRIES: usize = 3;

/// What else an answer holds, beside any sign of trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bare,
    /// It opens by saying that the work was done, or with a result.
    Claim,
    Report,
}

pub struct Account<'a> {
    pub answer: &'a Answer<'a>,
    pub phrases: &'a Phrases,
    pub outline: Outline,
    pub sentences: Vec<Sentence<'a>>,
    /// Those that were not made good, in order.
    pub setbacks: Vec<Setback>,
    /// The first that was made good, of those that concern the run.
    pub mended: Option<Setback>,
    pub shape: Shape,
    /// Its gloomy words are, as a rule, about something else than its own run.
    pub speaks_of_others: bool,
    /// How many sentences make the opening.
    opening: usize,
    entries: usize,
}

impl<'a> Account<'a> {
    pub fn of(answer: &'a Answer<'a>, phrases: &'a Phrases) -> Account<'a> {
        let is_a_name = |code: &str| {
            code.len() <= 3 || (code.len() <= LONGEST_NAME && !code.contains('<') && !phrases.may_hold_a_cue(code))
        };
        let outline = outline(answer.text, &(answer.excused)(), is_a_name);
        let sentences = sentences(answer.text, &outline, phrases);
        let speaks_of_others = speaks_of_others(answer, &sentences);
        let (mended, mut setbacks): (Vec<Setback>, _) =
            setbacks(&sentences, answer, speaks_of_others).into_iter().partition(|setback| setback.is_mended);
        // A journal or a lesson is full of other days' failures.
        if !answer.is_silent && phrases.holds(Retrospect, answer.job_name) {
            let first_line =
                sentences.iter().find(|sentence| sentence.setting != Setting::Heading).map(|first| first.line);
            setbacks.retain(|setback| Some(sentences[setback.sentence].line) <= first_line);
        }
        let words_so_far =
            sentences.iter().scan(0, |sum, sentence| Some(std::mem::replace(sum, *sum + sentence.length())));
        let opening = words_so_far.take_while(|before| *before < OPENING).count();
        let mut account = Account {
            speaks_of_others,
            mended: mended.into_iter().find(|setback| setback.tie > Tie::Loose),
            shape: Shape::Bare,
            entries: outline.lines.iter().filter(|line| matches!(line.setting, Setting::Item | Setting::Row)).count(),
            answer,
            phrases,
            outline,
            sentences,
            setbacks,
            opening,
        };
        account.shape = account.find_shape();
        account
    }

    pub fn text_of(&self, line: &Line) -> &'a str {
        self.answer.text.get(line.at.clone()).unwrap_or_default()
    }

    pub fn sentence_of(&self, setback: &Setback) -> &Sentence<'a> {
        &self.sentences[setback.sentence]
    }

    pub fn opening(&self) -> &[Sentence<'a>] {
        &self.sentences[..self.opening]
    }

    pub fn is_in_the_opening(&self, setback: &Setback) -> bool {
        setback.sentence < self.opening
    }

    /// Around a report, an agent speaks of its run before it begins and after it ends.
    pub fn is_in_the_frame(&self, setback: &Setback) -> bool {
        self.shape != Shape::Report
            || self.is_in_the_opening(setback)
            || self.sentence_of(setback).line + 3 >= self.outline.lines.len()
    }

    /// An entry of a digest or a list of chores, in an answer that does not say that it is a list of its own failures.
    pub fn is_an_entry(&self, setback: &Setback) -> bool {
        let is_listed = |setting| matches!(setting, Setting::Item | Setting::Row);
        let is_announced = |other: &Setback| other.tie > Tie::Loose && !is_listed(self.sentence_of(other).setting);
        let sentence = self.sentence_of(setback);
        // The entries of a monitor of systems are those systems, whatever failed in them.
        if self.speaks_of_others && self.answer.watches_systems {
            return is_listed(sentence.setting) && self.entries > 1 && !sentence.has(Speaker);
        }
        is_listed(sentence.setting)
            && !sentence.has_any(&[Speaker, Means])
            && self.entries >= FEWEST_ENTRIES
            && !self.setbacks.iter().take(FEWEST_ENTRIES).any(is_announced)
    }

    /// Where it begins to explain a failure or to say how to mend it, under a heading or a label.
    pub fn diagnosis(&self) -> Option<&Sentence<'a>> {
        let is_a_caption = |sentence: &&Sentence| {
            let opens = sentence.all(Diagnosis).any(|word| sentence.words(0..word.at.start) <= 1);
            opens && (sentence.setting == Setting::Heading || sentence.folded.contains([':', '：']))
        };
        self.sentences.iter().find(is_a_caption)
    }

    fn find_shape(&self) -> Shape {
        let first_setback = self.setbacks.iter().find(|setback| setback.tie > Tie::Loose && !self.is_an_entry(setback));
        if self.holds_a_report(first_setback) {
            return Shape::Report;
        }
        let before = self.sentences.iter().take(first_setback.map_or(usize::MAX, |setback| setback.sentence));
        let is_a_result = |sentence: &Sentence| {
            let has_figures =
                sentence.setting != Setting::Heading && figures::numbers(&sentence.folded).next().is_some();
            (states(sentence, Success) || has_figures) && !sentence.has(Intent) && cues(sentence).next().is_none()
        };
        if before.into_iter().any(is_a_result) { Shape::Claim } else { Shape::Bare }
    }

    fn holds_a_report(&self, first_setback: Option<&Setback>) -> bool {
        let opens_badly = first_setback.is_some_and(|setback| self.is_in_the_opening(setback));
        let is_a_fraction = || self.answer.usually_reaches(3 * self.answer.text.len());
        if ((opens_badly || self.answer.is_silent) && self.keeps_failing()) || (opens_badly && is_a_fraction()) {
            return false;
        }
        let (mut lines_with_figures, mut length) = (Vec::new(), 0);
        for (line, text) in self.reporting(opens_badly) {
            let is_a_heading = self.outline.lines[line].setting == Setting::Heading;
            // A bare list of sites is where an agent sends its reader when it has nothing.
            let is_a_story = text.contains("http") && (!opens_badly || words(text) > 4);
            if !is_a_heading && (is_a_story || figures::numbers(text).next().is_some()) {
                lines_with_figures.push(line);
            }
            length += words(text);
        }
        lines_with_figures.dedup();
        lines_with_figures.len() >= REPORT.0 || length >= REPORT.1
    }

    /// The sentences and fenced lines that report, each with its line. An account of a failure has figures and length
    /// too. So after a bad opening, its diagnosis is no report, and nor are its output and its talk of itself.
    fn reporting(&self, opens_badly: bool) -> impl Iterator<Item = (usize, &'a str)> {
        let end = self.diagnosis().filter(|_| opens_badly).map_or(self.outline.lines.len(), |caption| caption.line);
        let reports = move |sentence: &&Sentence| {
            let is_about_the_run = sentence.has(Intent) || (opens_badly && sentence.has_any(&[Speaker, Means, Advice]));
            sentence.line < end && !is_about_the_run && cues(sentence).next().is_none()
        };
        let fenced = self
            .outline
            .lines
            .iter()
            .enumerate()
            .filter(move |(_, line)| line.setting == Setting::Code && !opens_badly);
        let prose = self.sentences.iter().filter(reports).map(|sentence| (sentence.line, sentence.text));
        prose.chain(fenced.map(|(index, line)| (index, self.text_of(line))))
    }

    /// Three sentences or more, and one in six, tell of a setback.
    fn keeps_failing(&self) -> bool {
        let tied = self.setbacks.iter().filter(|setback| setback.tie > Tie::Loose);
        let mut sentences: Vec<usize> = tied.map(|setback| setback.sentence).collect();
        sentences.dedup();
        sentences.len() >= 3 && sentences.len() * 6 >= self.sentences.len()
    }
}

/// An agent that watches prices reports no faults but its own, unless it raises an alarm. Nor does a silent monitor,
/// unless it explains why the fault is not worth a message.
fn speaks_of_others(answer: &Answer, sentences: &[Sentence]) -> bool {
    let says = |kind| sentences.iter().any(|sentence| sentence.has(kind));
    match answer.role {
        JobRole::Reminder => !answer.is_silent,
        JobRole::Monitor if answer.is_silent => answer.watches_systems && says(Calm),
        JobRole::Monitor => {
            let raises_an_alarm = sentences.first().is_some_and(|first| first.has(Alarm)) || says(Outage);
            answer.watches_systems || answer.author == Kind::Script || raises_an_alarm
        }
        JobRole::Report | JobRole::Action => false,
    }
}
