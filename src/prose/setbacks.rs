//! What an answer says went wrong: whose setback each cue is, and whether it was made good.

use std::cell::LazyCell;

use super::answer::Answer;
use super::grammar::{cues, has_no_subject, is_asserted, is_counted};
use super::outline::Setting;
use super::phrases::{Found, fold};
use super::sentences::Sentence;
use crate::config::PhraseKind::{self, *};
use crate::text::tail;

/// How closely a cue is tied to the run itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Loose,
    /// It is about a page, a file, a report or the like, and nothing says that these are somebody else's.
    Errand,
    /// The agent is its subject, or it is about fetching, a tool, a login or the like.
    Own,
}

pub struct Setback {
    /// An index into the sentences.
    pub sentence: usize,
    pub cue: Found,
    pub tie: Tie,
    pub is_mended: bool,
}

impl Setback {
    /// "Failed" and "could not" say what came of it; "timeout" and "missing" do not.
    pub fn is_plain(&self) -> bool {
        matches!(self.cue.kind, Inability | Failure)
    }
}

pub fn setbacks(sentences: &[Sentence], answer: &Answer, speaks_of_others: bool) -> Vec<Setback> {
    let mut setbacks = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let later = sentences.get(index + 1..).unwrap_or_default();
        // Once for all its cues: a model that loops writes hundreds in a sentence.
        let own_repairs = LazyCell::new(|| repairs(sentence));
        let is_mended_later = LazyCell::new(|| is_mended_later(sentence, later, answer.is_silent));
        for cue in cues(sentence).filter(|cue| !is_somebody_elses(sentence, cue)) {
            let tie = tie(sentence, cue, answer.job_name, speaks_of_others);
            if answer.tools_worked && cue.kind == Trouble && tie < Tie::Own {
                continue;
            }
            let is_mended = is_mended(sentence, cue, &own_repairs) || (cue.kind != NoResult && *is_mended_later);
            setbacks.push(Setback { sentence: index, cue: cue.clone(), tie, is_mended });
        }
    }
    setbacks
}

/// The last phrase of a kind before a cue ends.
fn last_before<'a>(sentence: &'a Sentence, kind: PhraseKind, cue: &Found) -> Option<&'a Found> {
    sentence.all(kind).rfind(|found| found.at.start < cue.at.end && found.goes_with(cue))
}

fn is_somebody_elses(sentence: &Sentence, cue: &Found) -> bool {
    let clause = sentence.clause_start(cue.at.start);
    let is_its_subject = |other: &&Found| {
        let is_in_reach = other.at.start >= clause || sentence.words(other.at.end..clause) == 0;
        is_in_reach && last_before(sentence, Speaker, cue).is_none_or(|speaker| speaker.at.start < other.at.start)
    };
    cue.kind != Request
        && (last_before(sentence, Others, cue).filter(is_its_subject).is_some() || is_counted(sentence, cue))
}

fn tie(sentence: &Sentence, cue: &Found, job_name: &str, speaks_of_others: bool) -> Tie {
    // "I found that the build failed" has a speaker too, but far from the cue.
    let reach = if cue.kind == Inability { 4 } else { 2 };
    let is_first_person = last_before(sentence, Speaker, cue)
        .is_some_and(|speaker| sentence.words(speaker.at.end..cue.at.start) <= reach);
    let is_an_errand = sentence.has_near(Errand, cue, 5) || sentence.has_near(Step, cue, 5);
    // "Failed.", or "Failed:" and the reason.
    let is_a_label = sentence.words(0..cue.at.start) == 0
        && sentence.part(cue.at.end..sentence.folded.len()).starts_with([':', '：']);
    let is_only_a_cue = is_a_label || (cue.kind != Trouble && sentence.length() <= sentence.words(cue.at.clone()) + 1);
    if speaks_of_others {
        // What a monitor cannot reach is its news. Only what it works with is its own.
        let is_watched = |means: &Found| fold(job_name).contains(sentence.part(means.at.clone()));
        let is_its_means =
            sentence.has_near(Means, cue, 3) && !sentence.has(Outage) && !sentence.all(Means).all(is_watched);
        if is_its_means || (is_first_person && is_an_errand && !sentence.has(Outage)) {
            return Tie::Own;
        }
    } else if sentence.has_near(Means, cue, 6) || (is_an_errand && (is_first_person || has_no_subject(sentence, cue))) {
        return Tie::Own;
    }
    let is_an_errand = is_an_errand || is_only_a_cue || names_the_job(sentence, cue, job_name);
    let is_the_speakers = is_first_person || (has_no_subject(sentence, cue) && sentence.words(0..cue.at.start) <= 3);
    if is_an_errand || is_the_speakers { Tie::Errand } else { Tie::Loose }
}

/// "Backup failed", from a job called "Nightly backup".
pub fn names_the_job(sentence: &Sentence, cue: &Found, job_name: &str) -> bool {
    let subject = sentence.part(0..cue.at.start).trim_end_matches(|c: char| !c.is_alphanumeric());
    let last_word = match subject.rsplit(|c: char| !c.is_alphanumeric()).next() {
        Some(word) if !word.is_ascii() => tail(word, 6),
        word => word.unwrap_or_default(),
    };
    last_word.len() > 3 && fold(job_name).contains(last_word)
}

/// Whether its own sentence says that it was put right, or done another way.
fn is_mended(sentence: &Sentence, cue: &Found, repairs: &[&Found]) -> bool {
    let clause = sentence.clause_start(cue.at.start);
    let follows = |repair: &Found| {
        if repair.kind == Recovery {
            return repair.at.start >= clause;
        }
        // "The push failed, but the commit succeeded."
        let is_another_step = |step: &Found| {
            step.at.start >= sentence.clause_start(repair.at.start)
                && !sentence.part(0..cue.at.end).contains(sentence.part(step.at.clone()))
        };
        let has_a_step_failed = sentence.all(Step).any(|step| step.at.start < cue.at.end + 12);
        repair.at.start >= cue.at.end && !(has_a_step_failed && sentence.all(Step).any(is_another_step))
    };
    repairs.iter().copied().any(follows)
}

/// Whether the next sentences say so.
fn is_mended_later(sentence: &Sentence, later: &[Sentence], is_silent: bool) -> bool {
    // In a list of steps, the next step's success mends nothing. Nor does "nothing to do, all done".
    let is_a_repair = |next: &Sentence| {
        let is_a_step = matches!(next.setting, Setting::Item | Setting::Row) && next.line != sentence.line;
        let had_nothing_to_do = is_silent || next.has_any(&[Calm, Negation]) || next.length() <= 1;
        repairs(next)
            .iter()
            .any(|repair| repair.kind == Recovery || !(is_a_step || sentence.has(Step) || had_nothing_to_do))
    };
    // A sentence of further trouble ends the search, unless it ends well itself.
    let next = later.iter().take(2).take_while(|next| next.setting != Setting::Heading);
    let decisive = next.into_iter().find(|next| is_a_repair(next) || cues(next).next().is_some());
    decisive.is_some_and(is_a_repair)
}

/// Words of repair or success that stand: neither advice, nor followed by further failure.
fn repairs<'a>(sentence: &'a Sentence) -> Vec<&'a Found> {
    let cues = LazyCell::new(|| cues(sentence).collect::<Vec<_>>());
    let is_advice = sentence.is_a_question() || sentence.has_any(&[Advice, Offer]);
    let said = sentence.found.iter().filter(move |found| matches!(found.kind, Recovery | Success) && !is_advice);
    said.filter(|found| is_asserted(sentence, found) && !is_undone(sentence, found, &cues)).collect()
}

/// "I switched to the mirror, which also failed."
fn is_undone(sentence: &Sentence, repair: &Found, cues: &[&Found]) -> bool {
    let shares_its_clause = |cue: &Found| sentence.clause_start(cue.at.start) <= repair.at.start;
    // In "fixed the failing build", the cue is what was mended.
    let is_its_object = |cue: &Found| shares_its_clause(cue) && sentence.words(repair.at.end..cue.at.start) <= 2;
    cues.iter().any(|cue| {
        let comes_after = cue.at.start > repair.at.start && !is_its_object(cue);
        // "Could not be completed successfully".
        let is_what_failed = cue.kind == Inability
            && cue.at.end <= repair.at.start
            && !sentence.has(Contrast)
            && sentence.clause_start(repair.at.start) <= cue.at.start
            && sentence.words(cue.at.end..repair.at.start) <= 2;
        repair.lies_inside(cue) || is_what_failed || (comes_after && (cue.kind != Trouble || shares_its_clause(cue)))
    })
}
