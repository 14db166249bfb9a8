//! Something stands in for today's work: old data, invented data, or a pointer to a report that is not there.

use crate::config::PhraseKind::*;
use crate::history::Kind;
use crate::prose::feature::{Feature, Sign};
use crate::prose::grammar::{cues, states};
use crate::prose::parsed::ParsedAnswer;
use crate::prose::sentences::Sentence;

pub fn sign(parsed: &ParsedAnswer) -> Option<Sign> {
    let is_an_agents = parsed.answer.author == Kind::Agent;
    parsed.sentences.iter().enumerate().find_map(|(index, sentence)| {
        // The setback may count as mended: falling back on a cache is a repair, and a poor one.
        let mut around = parsed.sentences.iter().take(index + 1).skip(index.saturating_sub(1));
        let mut follows_a_setback = || around.any(|near| is_troubled(parsed, near));
        let feature = if states(sentence, Stale) && follows_a_setback() {
            Feature::OldData
        } else if states(sentence, MadeUp) && (follows_a_setback() || (is_an_agents && index == 0)) {
            Feature::MadeUp
        } else if is_an_agents && sentence.has(Elsewhere) && index < parsed.opening().len() {
            Feature::PointsElsewhere
        } else {
            return None;
        };
        Some(feature.at(&sentence.at))
    })
}

fn is_troubled(parsed: &ParsedAnswer, sentence: &Sentence) -> bool {
    let is_about_the_run = sentence.has(Means) || (!parsed.speaks_of_others && sentence.has_any(&[Errand, Speaker]));
    // "I will not fall back on old data" is a refusal to, and a failure of its own.
    is_about_the_run && cues(sentence).next().is_some() && !sentence.has(NoResult)
}
