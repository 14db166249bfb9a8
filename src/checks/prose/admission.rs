//! Decides whether a cue is the agent admitting that its own work failed, and how much of it.

use std::sync::LazyLock;

use regex::Regex;

use super::phrases::Found;
use super::phrases::PhraseKind::*;
use super::sentences::{self, Prose, Sentence, Setting};
use crate::checks::RunView;
use crate::checks::keywords::matches_of;
use crate::history::{Defect, Kind};
use crate::text::{built_in, excerpt};

/// Real admissions come first: within this many characters.
const OPENING: usize = 200;
/// So many lines of figures make a report.
const REPORT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Whole,
    Part,
}

#[derive(Debug)]
pub struct Admission {
    pub extent: Extent,
    pub sentence: String,
    /// The sentence with those that follow, which tend to give the reason.
    pub context: String,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub admission: Option<Admission>,
    /// It says that something went wrong and was then put right.
    pub recovered: bool,
}

/// Whose fault a cue speaks of, as far as its sentence shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// Nothing says that it is somebody else's.
    Impersonal,
    /// It is about fetching, a tool or the like.
    AboutTheWork,
    /// The agent is the subject.
    FirstPerson,
}

struct Reader<'a> {
    prose: Prose<'a>,
    is_a_watcher: bool,
    /// Nothing was sent, so all of the text is the agent's account of the run.
    is_silent: bool,
}

impl Reading {
    pub fn of(view: &RunView) -> Reading {
        let own = view
            .run
            .response
            .as_ref()
            .filter(|response| matches!(response.defect, None | Some(Defect::CutOff | Defect::LeakedMarker)));
        let Some(text) = own
            .map(|response| &response.text)
            .filter(|text| view.run.kind == Kind::Agent && view.phrases.may_hold_a_cue(text))
        else {
            return Reading::default();
        };
        let prose = sentences::read(text, &matches_of(&view.rules.expected, text), view.phrases);
        Reader { prose, is_a_watcher: view.phrases.is_a_watcher(view.job), is_silent: view.run.silence.is_some() }
            .read()
    }
}

impl Reader<'_> {
    fn read(&self) -> Reading {
        let sentences = &self.prose.sentences;
        let (mut admitted, mut recovered, mut troubled) = (Vec::new(), false, false);
        for (index, sentence) in sentences.iter().enumerate() {
            for cue in sentence.found.iter().filter(|found| found.kind.is_a_cue() && is_asserted(sentence, found)) {
                let Some(claim) = self.claim(sentence, cue) else { continue };
                troubled = true;
                if self.is_made_good(index, cue) {
                    recovered = true;
                } else {
                    admitted.extend(self.extent(index, cue, claim).map(|extent| (extent, index)));
                }
            }
        }
        let uses_old_data = |sentence: &Sentence| sentence.all(Stale).any(|stale| is_asserted(sentence, stale));
        let stale = sentences.iter().position(uses_old_data).filter(|_| troubled).map(|index| (Extent::Part, index));
        // Having old data to show is having something to show.
        let first = stale.filter(|_| self.prose.substance > 0).or(admitted.into_iter().min()).or(stale);
        let admission = first.map(|(extent, index)| {
            let context =
                sentences.iter().skip(index).take(3).map(|sentence| sentence.text).collect::<Vec<_>>().join(" ");
            Admission {
                extent,
                sentence: excerpt(&sentences[index].text.replace("**", ""), 240),
                context: excerpt(&context, 600),
            }
        });
        Reading { admission, recovered }
    }

    /// `None` where the cue is about something else than the agent's work.
    fn claim(&self, sentence: &Sentence, cue: &Found) -> Option<Claim> {
        let clause = sentence.clause_start(cue.at.start);
        let before =
            |kind| sentence.all(kind).filter(|found| found.at.start < cue.at.end && found.goes_with(cue)).last();
        let (speaker, other) = (
            before(Speaker),
            before(Others).filter(|other| other.at.start >= clause || sentence.part(other.at.end..clause).len() < 8),
        );
        if other.is_some_and(|other| speaker.is_none_or(|speaker| speaker.at.start < other.at.start))
            || is_a_tally(sentence, cue)
        {
            return None;
        }
        let is_about_work =
            sentence.has(Means) || (!self.is_a_watcher && sentence.has(Errand) && has_no_subject(sentence, cue));
        // "I found that the build failed" has a speaker too, but far from the cue.
        let is_first_person = speaker.is_some_and(|speaker| {
            sentence.part(speaker.at.end..cue.at.start).chars().count() <= if cue.kind == Inability { 30 } else { 12 }
        });
        match cue.kind {
            _ if self.is_a_watcher && sentence.has(Outage) && !sentence.has(Means) => None,
            Trouble if is_about_work || (is_first_person && sentence.has(Errand)) => Some(Claim::Impersonal),
            Trouble => None,
            _ if is_first_person && (is_about_work || cue.kind == Inability || sentence.has(Errand)) => {
                Some(Claim::FirstPerson)
            }
            _ if is_about_work => Some(Claim::AboutTheWork),
            _ if self.is_a_watcher => None,
            _ => Some(Claim::Impersonal),
        }
    }

    /// Whether the same or the next sentences say that it was put right, or done another way.
    fn is_made_good(&self, index: usize, cue: &Found) -> bool {
        let sentence = &self.prose.sentences[index];
        let clause = sentence.clause_start(cue.at.start);
        let here = sentence.all(Recovery).any(|found| {
            found.at.start >= clause
                && is_asserted(sentence, found)
                && !found.lies_inside(cue)
                && !is_undone(sentence, found)
        });
        let later =
            self.prose.sentences.iter().skip(index + 1).take(2).take_while(|next| next.setting != Setting::Heading);
        let mut later =
            later.take_while(|next| !next.found.iter().any(|found| matches!(found.kind, Inability | NoResult)));
        here || later.any(|next| next.all(Recovery).any(|found| is_asserted(next, found) && !is_undone(next, found)))
    }

    /// `None` where the cue stands too late, or too weakly, to be about this run.
    fn extent(&self, index: usize, cue: &Found, claim: Claim) -> Option<Extent> {
        let (sentence, next) = (&self.prose.sentences[index], self.prose.sentences.get(index + 1));
        let position = sentence.position + sentence.part(0..cue.at.start).chars().count();
        let has_a_report = self.prose.substance >= REPORT;
        let names_a_part = sentence.has(Partial) || (has_a_report && next.is_some_and(|next| next.has(Partial)));
        let follows_figures = sentence.substance_before > usize::from(sentence.setting == Setting::Item);
        let is_an_entry = sentence.setting == Setting::Item && (has_a_report || claim == Claim::Impersonal);
        let opens = position < OPENING && !is_an_entry;
        let is_plain = matches!(cue.kind, Inability | Failure);
        let counts = match claim {
            Claim::FirstPerson => {
                is_plain && (opens || sentence.has(Means) || sentence.has(Errand))
                    || (!has_a_report && !follows_figures)
            }
            Claim::AboutTheWork if is_plain => {
                opens || names_a_part || has_no_subject(sentence, cue) || (!has_a_report && !self.is_a_watcher)
            }
            Claim::Impersonal if is_plain => {
                opens && (!follows_figures || names_a_part) && (!has_a_report || sentence.has(Errand) || names_a_part)
            }
            // A weak cue needs an answer that holds nothing else.
            Claim::AboutTheWork => !has_a_report && !follows_figures && (opens || self.is_silent),
            Claim::Impersonal => {
                cue.kind != Request && !has_a_report && !follows_figures && opens && !self.is_a_watcher
            }
        };
        let is_whole = !names_a_part && !follows_figures && (opens || !has_a_report);
        counts.then_some(if is_whole { Extent::Whole } else { Extent::Part })
    }
}

/// Whether a phrase is stated as a fact: not denied, and not a mere possibility.
fn is_asserted(sentence: &Sentence, phrase: &Found) -> bool {
    static ZERO_AFTER: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"^[a-z ]{0,12}?[ :：=为数项]+(?:0(?:[^0-9.]|$)|none|无)"));
    let clause = sentence.clause_start(phrase.at.start);
    let distance = |found: &Found| sentence.part(found.at.end..phrase.at.start).to_owned();
    let precedes =
        |found: &&Found| found.at.start >= clause && found.at.end <= phrase.at.start && found.goes_with(phrase);
    let is_part_of_a_cue = |word: &Found| sentence.found.iter().any(|cue| cue.kind.is_a_cue() && word.lies_inside(cue));
    // "No data could be fetched" is an admission; "no fetch failed" is not.
    let is_deniable = !matches!(phrase.kind, Inability | NoResult | Request);
    let is_denied =
        sentence.all(Negation).filter(|word| !is_part_of_a_cue(word) && word.goes_with(phrase)).any(|word| {
            let between = distance(word);
            let is_near = between.split_whitespace().count() <= 3
                && between.chars().filter(|c| !c.is_ascii()).count() <= 6
                && !between.contains([':', '：']);
            // In Japanese and Korean the denial comes after.
            let trails = word.at.start >= phrase.at.end
                && word.at.start - phrase.at.end <= 10
                && sentence.part(word.at.clone()).starts_with(is_kana_or_hangul);
            (precedes(&word) && is_near) || trails
        });
    let is_zero = ZERO_AFTER.is_match(sentence.part(phrase.at.end..sentence.folded.len()));
    let is_supposed = sentence.all(Condition).any(|word| {
        let opens_the_sentence =
            word.at.start <= 3 && word.at.end <= phrase.at.start && word.goes_with(phrase) && !sentence.has(Speaker);
        precedes(&word) || opens_the_sentence || (word.at.start <= phrase.at.start && phrase.at.start < word.at.end)
    });
    !(is_supposed || (is_deniable && (is_denied || is_zero)))
}

fn is_kana_or_hangul(c: char) -> bool {
    matches!(u32::from(c), 0x3040..0x3100 | 0xac00..0xd7b0)
}

/// "I switched to the mirror, which also failed."
fn is_undone(sentence: &Sentence, recovery: &Found) -> bool {
    let is_a_setback =
        |found: &&Found| matches!(found.kind, Inability | Failure | NoResult) && is_asserted(sentence, found);
    let same_clause = |found: &Found| sentence.clause_start(found.at.start) == sentence.clause_start(recovery.at.start);
    sentence
        .found
        .iter()
        .filter(is_a_setback)
        .any(|found| recovery.lies_inside(found) || (found.at.start > recovery.at.start && !same_clause(found)))
}

/// "3 builds failed" counts other things; "all 3 attempts failed" does not.
fn is_a_tally(sentence: &Sentence, cue: &Found) -> bool {
    static COUNT_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?:^|[^0-9a-z:/.-])(?:[0-9]{1,3}|two|three|four|five)(?: [a-z]+){0,2} ?[\p{Han}]{0,6}$")
    });
    static COUNT_AFTER: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"^ ?[:：=] ?[0-9]{1,2}(?:[^0-9.]|$)|^ ?[0-9]+ ?[个条项笔]"));
    static EVERY: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?-u:\b)(?:all|attempts|tries|retries|sources|feeds)(?-u:\b)|全部|均|都|尝试|重试|源")
    });
    let before = sentence.part(sentence.clause_start(cue.at.start)..cue.at.start);
    let is_counted =
        COUNT_BEFORE.is_match(before) || COUNT_AFTER.is_match(sentence.part(cue.at.end..sentence.folded.len()));
    matches!(cue.kind, Failure | Trouble) && is_counted && !EVERY.is_match(before) && !sentence.has(Means)
}

/// "Unable to load the feed": the speaker is understood.
fn has_no_subject(sentence: &Sentence, cue: &Found) -> bool {
    let before = sentence.part(sentence.clause_start(cue.at.start)..cue.at.start);
    cue.kind == Inability
        && before.chars().filter(|c| c.is_alphabetic()).count() <= if before.is_ascii() { 3 } else { 2 }
}
