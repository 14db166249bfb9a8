//! The learned score: a second opinion on an answer, from a linear model of its words.
//!
//! `ngrams` cuts the answer up, `weights` adds up what each piece weighs, and this file says what the sum may change.
//! "Now opening the spreadsheet." holds no listed phrase, so the rules conclude nothing. But it reads like the answers
//! of runs that stopped half-way, so it scores high, and is flagged. `src/training/` fits the weights.

pub mod ngrams;
pub mod weights;

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use regex::Regex;

use super::answer::Answer;
use super::assessment::{Admission, Assessment, Conclusion};
use super::feature::Feature;
use super::phrases::Phrases;
use super::repairs::goes_from_cross_to_tick;
use crate::config::{JobRole, PhraseKind};
use crate::history::Kind;
use crate::text::built_in;
use weights::ScoreWeights;

// The thresholds, from high to low. They were chosen on owners that the model had not seen: `docs/accuracy.md`.

/// From here, a run that the rules did not flag is lost, and not only degraded.
const LOSES_THE_RUN: f32 = 1.2;
const FLAGS_BY_ITSELF: f32 = 0.7;
const BEARS_OUT_A_DOUBT: f32 = 0.1;
const DOUBTS_BY_ITSELF: f32 = -0.15;
/// Below this, "a part is missing" is only a doubt.
const UPHOLDS_A_PART: f32 = -1.0;
/// Below this, "the work was not done" is only a doubt.
const UPHOLDS_A_LOSS: f32 = -1.8;
/// Below this, a doubt is not worth a person's time.
const UPHOLDS_A_DOUBT: f32 = -1.8;

/// Raises or lowers what the rules made of an answer.
pub fn revise(mut assessment: Assessment, score: f32, answer: &Answer, phrases: &Phrases) -> Assessment {
    let weights = ScoreWeights::built_in();
    let by_rules = assessment.conclusion();
    let proposed = propose(by_rules, score);
    if proposed == by_rules {
        return assessment;
    }
    let allowed = allowed_conclusions(&assessment, answer, phrases);
    let conclusion = proposed.clamp(*allowed.start(), *allowed.end());
    assessment.admission = match assessment.admission {
        _ if conclusion == Conclusion::Nothing => None,
        // Mere shortness points to no sentence, so there the score's own is the better evidence.
        Some(sign) if sign.feature != Feature::FarShorter || conclusion == by_rules => {
            Some(Admission { conclusion, ..sign })
        }
        _ => Some(Admission {
            feature: Feature::HighScore,
            conclusion,
            at: highest_sentence(answer.text, weights, phrases),
        }),
    };
    assessment
}

/// What the rules' conclusion becomes at a score, if nothing stands in the way.
pub fn propose(by_rules: Conclusion, score: f32) -> Conclusion {
    use Conclusion::*;
    match by_rules {
        Nothing | Doubtful if score >= LOSES_THE_RUN => Lost,
        Nothing if score >= FLAGS_BY_ITSELF => Partial,
        Nothing if score >= DOUBTS_BY_ITSELF => Doubtful,
        Doubtful if score >= BEARS_OUT_A_DOUBT => Partial,
        Doubtful if score < UPHOLDS_A_DOUBT => Nothing,
        Partial if score < UPHOLDS_A_PART => Doubtful,
        Lost if score < UPHOLDS_A_LOSS => Doubtful,
        unchanged => unchanged,
    }
}

/// How far the score may move the rules' conclusion on an answer.
pub fn allowed_conclusions(by_rules: &Assessment, answer: &Answer, phrases: &Phrases) -> RangeInclusive<Conclusion> {
    let conclusion = by_rules.conclusion();
    // The user has said what these words mean, perhaps in a language that the model has never met.
    if phrases.holds_one_of_the_users(answer.text) {
        return conclusion..=conclusion;
    }
    let lowest = match &by_rules.admission {
        Some(sign) if !may_be_lowered(sign, answer) => conclusion,
        _ => Conclusion::Nothing,
    };
    lowest..=conclusion.max(highest_by_score(by_rules, answer, phrases))
}

/// A low score counts only against a sign that rests on words that the model saw.
fn may_be_lowered(sign: &Admission, answer: &Answer) -> bool {
    // These stand among good news by their nature, so the answer as a whole reads well.
    let is_amid_good_news = match sign.feature {
        Feature::PartMissing | Feature::OldData => true,
        Feature::MainStepFailed => answer.role == JobRole::Action,
        _ => false,
    };
    // A provider's notice is calm and polite, and shares its words with healthy reports on usage.
    let is_a_notice = sign.feature == Feature::ProviderNotice;
    !is_amid_good_news && !is_a_notice && !sign.feature.is_structural() && ngrams::is_seen(answer.text, &sign.at)
}

/// The model sees words and not what they are about, so where gloomy words are known to be harmless, it holds back.
fn highest_by_score(by_rules: &Assessment, answer: &Answer, phrases: &Phrases) -> Conclusion {
    if !(answer.excused)().is_empty() {
        return Conclusion::Nothing;
    }
    let shows_a_repair = answer.text.lines().any(goes_from_cross_to_tick);
    if shows_a_repair
        || may_speak_of_others(by_rules, answer, phrases)
        || is_no_prose(by_rules, answer)
        || is_everyday_news(answer.text, phrases)
    {
        return Conclusion::Doubtful;
    }
    if is_laid_out_as_a_report(answer.text) { Conclusion::Partial } else { Conclusion::Lost }
}

/// The model sees only the two ends of a long answer, and cannot say that the report between them is no work.
fn is_laid_out_as_a_report(text: &str) -> bool {
    const SHORTEST: usize = 1_200;
    const FEWEST_ENTRIES: usize = 8;
    let entries = text.lines().filter(|line| ["- ", "* ", "| "].iter().any(|mark| line.trim_start().starts_with(mark)));
    text.len() >= SHORTEST && entries.count() >= FEWEST_ENTRIES
}

/// The config says that it does, or it reads like a monitor's alarm.
fn may_speak_of_others(by_rules: &Assessment, answer: &Answer, phrases: &Phrases) -> bool {
    if answer.is_role_configured {
        return matches!(answer.role, JobRole::Monitor | JobRole::Reminder);
    }
    if by_rules.admission.as_ref().is_some_and(|sign| sign.feature.is_no_answer()) {
        return false;
    }
    let names_trouble = phrases.may_hold_a_cue(answer.text) || phrases.holds(PhraseKind::Alarm, answer.text);
    (answer.watches_systems && names_trouble) || phrases.holds(PhraseKind::Outage, answer.text)
}

/// The model has learnt from agents' prose, where JSON or markup mostly comes with an error. A job may just print it.
fn is_no_prose(by_rules: &Assessment, answer: &Answer) -> bool {
    answer.author == Kind::Script || (by_rules.admission.is_none() && answer.text.contains(['{', '<']))
}

/// "The ferry is at capacity; try again later" has the words of a provider's notice, and no provider.
fn is_everyday_news(text: &str, phrases: &Phrases) -> bool {
    const LONGEST_NOTE: usize = 300;
    text.len() <= LONGEST_NOTE
        && phrases.holds_any(&[PhraseKind::EverydayNotice, PhraseKind::Spent], text)
        && !phrases.holds_any(&[PhraseKind::Provider, PhraseKind::Means], text)
}

/// The bytes of the sentence that added most to the score. One that names a setback tells a reader more than any other.
fn highest_sentence(text: &str, weights: ScoreWeights, phrases: &Phrases) -> Range<usize> {
    use PhraseKind::{Failure, Inability, NoResult, Trouble};
    static SENTENCE: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?m)\S.*?(?:[.!?]+(?: |$)|[。！？]+|$)"));
    let worded = SENTENCE.find_iter(text).filter(|sentence| sentence.as_str().contains(char::is_alphabetic));
    let scored = worded.filter(|sentence| ngrams::is_seen(text, &sentence.range()));
    let names_a_setback = |words: &str| phrases.holds_any(&[Inability, Failure, Trouble, NoResult], words);
    let highest =
        scored.max_by_key(|sentence| (names_a_setback(sentence.as_str()), weights.contribution(sentence.as_str())));
    highest.map_or(0..text.len(), |sentence| sentence.range())
}

#[cfg(test)]
mod tests {
    use super::Conclusion::*;
    use super::*;

    #[test]
    fn a_score_raises_and_lowers_by_the_rules_conclusion() {
        let at = |score| [Nothing, Doubtful, Partial, Lost].map(|by_rules| propose(by_rules, score));
        assert_eq!(at(2.0), [Lost, Lost, Partial, Lost]);
        assert_eq!(at(0.9), [Partial, Partial, Partial, Lost]);
        assert_eq!(at(0.3), [Doubtful, Partial, Partial, Lost]);
        assert_eq!(at(-0.6), [Nothing, Doubtful, Partial, Lost]);
        assert_eq!(at(-4.0), [Nothing, Nothing, Doubtful, Doubtful]);
    }
}
