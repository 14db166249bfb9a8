//! The phrase lists, and where their phrases stand in a sentence.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::sieve::{Sieve, automaton};
use crate::config::{Config, PhraseKind};
use crate::history::{Outcome, Run};
use crate::text::head;

macro_rules! languages {
    ($($code:literal),*) => {
        [$(include_str!(concat!("phrases/", $code, ".toml"))),*]
    };
}

const LANGUAGES: [&str; 18] = languages!(
    "en", "zh", "es", "pt", "de", "fr", "it", "nl", "no", "pl", "ru", "tr", "ja", "ko", "vi", "id", "ar", "fa"
);
/// Stands for a few words inside a phrase.
const GAP: &str = " … ";
const LONGEST_GAP: usize = 90;

struct Phrase {
    kind: PhraseKind,
    /// An index into `LANGUAGES`; `None` for the user's own.
    language: Option<usize>,
    text: String,
    /// Written with a final `*`: any ending may follow.
    is_a_stem: bool,
    /// What must follow after a gap, and whether that is a stem.
    second_half: Option<(String, bool)>,
}

impl Phrase {
    /// The whole phrase, if its first half is at a place in folded text and is no part of a longer word.
    fn match_at(&self, folded: &str, mut at: Range<usize>) -> Option<PhraseMatch> {
        if !stands_alone(folded, &at, self.is_a_stem) {
            return None;
        }
        if let Some((second, is_a_stem)) = &self.second_half {
            let places = head(folded.get(at.end..)?, LONGEST_GAP).match_indices(second.as_str());
            let mut places = places.map(|(place, _)| at.end + place..at.end + place + second.len());
            at.end = places.find(|place| stands_alone(folded, place, *is_a_stem))?.end;
        }
        Some(PhraseMatch { kind: self.kind, at, language: self.language, is_ascii: self.text.is_ascii() })
    }

    /// The half that ordinary text is less likely to hold.
    fn telling_half(&self) -> &str {
        self.second_half
            .as_ref()
            .map(|(second, _)| second)
            .filter(|second| second.len() > self.text.len())
            .unwrap_or(&self.text)
    }
}

/// A phrase in a sentence.
#[derive(Clone, Debug)]
pub struct PhraseMatch {
    pub kind: PhraseKind,
    pub at: Range<usize>,
    language: Option<usize>,
    is_ascii: bool,
}

impl PhraseMatch {
    /// An error that is cited at a place, as a cue.
    pub fn cited_error(place: usize) -> PhraseMatch {
        PhraseMatch { kind: PhraseKind::Trouble, at: place..place, language: None, is_ascii: true }
    }

    /// Short words in Latin letters mean different things in different languages, as "no" and "se" do.
    pub fn goes_with(&self, cue: &PhraseMatch) -> bool {
        !self.is_ascii || self.language.zip(cue.language).is_none_or(|(own, cues)| own == cues)
    }

    pub fn lies_inside(&self, other: &PhraseMatch) -> bool {
        other.at.start <= self.at.start && self.at.end <= other.at.end
    }
}

pub struct Phrases {
    phrases: Vec<Phrase>,
    /// What each phrase without a gap is.
    kinds: FxHashMap<String, Vec<PhraseKind>>,
    /// Finds `phrases` in folded text.
    all: Option<AhoCorasick>,
    /// Find cues, and all phrases that can make a sign, in raw text, so that most answers are passed over at once.
    cues: Sieve,
    signs: Sieve,
}

/// Lower case, one apostrophe, no emphasis marks.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '*' | '`' => {}
            '’' => folded.push('\''),
            _ if c.is_ascii() || c >= '\u{2e80}' => folded.push(c.to_ascii_lowercase()),
            _ => folded.extend(c.to_lowercase()),
        }
    }
    folded
}

/// Whether a letter belongs to a script that puts spaces between words and nothing in front of them.
fn is_spaced(c: char) -> bool {
    matches!(u32::from(c), 0..0x0590 | 0x1e00..0x1f00) && c.is_alphanumeric()
}

fn stands_alone(text: &str, at: &Range<usize>, is_a_stem: bool) -> bool {
    let (before, inside, after) =
        (head(text, at.start), text.get(at.clone()).unwrap_or_default(), text.get(at.end..).unwrap_or_default());
    let joins =
        |a: Option<char>, b: Option<char>| a.is_some_and(is_spaced) && b.is_some_and(|b| is_spaced(b) || b == '_');
    !joins(inside.chars().next(), before.chars().next_back())
        && (is_a_stem || !joins(inside.chars().next_back(), after.chars().next()))
}

fn lists_in(language: &str) -> Option<BTreeMap<PhraseKind, Vec<String>>> {
    let lists: BTreeMap<String, Vec<String>> = toml::from_str(language).ok()?;
    lists.into_iter().map(|(kind, phrases)| Some((kind.parse().ok()?, phrases))).collect()
}

pub fn can_make_a_sign(kind: PhraseKind) -> bool {
    use PhraseKind::*;
    kind.is_a_cue() || matches!(kind, MadeUp | Intent | Offer | HowTo | Elsewhere | Notice | EverydayNotice | Allowance)
}

impl Phrases {
    pub fn new(config: &Config) -> Phrases {
        // A test holds the built-in lists to their format.
        let built_in = LANGUAGES.map(|list| lists_in(list).unwrap_or_default());
        let lists =
            built_in.iter().enumerate().map(|(language, list)| (Some(language), list)).chain([(None, &config.phrases)]);
        let mut phrases = Vec::new();
        for (language, list) in lists {
            for (kind, written) in
                list.iter().flat_map(|(kind, all)| all.iter().map(move |written| (*kind, written.trim())))
            {
                let half = |half: &str| (fold(half), half.ends_with('*'));
                let (first, second) =
                    written.split_once(GAP).map_or((written, None), |(first, second)| (first, Some(second)));
                let ((text, is_a_stem), second_half) = (half(first), second.map(half));
                phrases.extend((!text.is_empty()).then_some(Phrase { kind, language, text, is_a_stem, second_half }));
            }
        }
        let sieve = |is_wanted: fn(PhraseKind) -> bool| {
            Sieve::new(phrases.iter().filter(|phrase| is_wanted(phrase.kind)).map(Phrase::telling_half))
        };
        let (cues, signs) = (sieve(PhraseKind::is_a_cue), sieve(can_make_a_sign));
        let all = automaton().build(phrases.iter().map(|phrase| &phrase.text)).ok();
        let mut kinds: FxHashMap<String, Vec<PhraseKind>> = FxHashMap::default();
        for phrase in phrases.iter().filter(|phrase| phrase.second_half.is_none()) {
            kinds.entry(phrase.text.clone()).or_default().push(phrase.kind);
        }
        Phrases { phrases, kinds, all, cues, signs }
    }

    pub fn may_hold_a_cue(&self, text: &str) -> bool {
        self.cues.first_in(text).is_some()
    }

    /// Where the first phrase may stand that can make a sign.
    pub fn first_sign(&self, text: &str) -> Option<usize> {
        self.signs.first_in(text)
    }

    /// Every phrase in folded text, by its start, except those inside an idiom.
    pub fn find(&self, folded: &str) -> Vec<PhraseMatch> {
        use PhraseKind::{Idiom, Monitor, Retrospect, Watcher};
        let mut found = self.find_with_idioms(folded);
        let idioms: Vec<PhraseMatch> = found.iter().filter(|found| found.kind == Idiom).cloned().collect();
        found.retain(|found| {
            let names_a_job = matches!(found.kind, Watcher | Monitor | Retrospect);
            names_a_job || !idioms.iter().any(|idiom| found.lies_inside(idiom))
        });
        found.sort_by_key(|found| found.at.start);
        found
    }

    fn find_with_idioms(&self, folded: &str) -> Vec<PhraseMatch> {
        let openings = self.all.iter().flat_map(|all| all.find_overlapping_iter(folded));
        openings.filter_map(|at| self.phrases.get(at.pattern().as_usize())?.match_at(folded, at.range())).collect()
    }

    pub fn holds(&self, kind: PhraseKind, text: &str) -> bool {
        self.holds_any(&[kind], text)
    }

    pub fn holds_any(&self, kinds: &[PhraseKind], text: &str) -> bool {
        self.find(&fold(text)).iter().any(|found| kinds.contains(&found.kind))
    }

    /// Whether a text holds a phrase that the config added.
    pub fn holds_one_of_the_users(&self, text: &str) -> bool {
        // The user's own come last.
        let has_any = self.phrases.last().is_some_and(|phrase| phrase.language.is_none());
        has_any && self.find_with_idioms(&fold(text)).iter().any(|found| found.language.is_none())
    }

    /// Whether a text is nothing but a phrase of a kind.
    pub fn is(&self, kind: PhraseKind, text: &str) -> bool {
        self.kinds.get(&fold(text)).is_some_and(|kinds| kinds.contains(&kind))
    }

    /// Whether a run sent a message that opens with an alarm word or sign, and does not go on to give the all-clear.
    pub fn is_an_alert(&self, run: &Run) -> bool {
        let Some(text) = run.text().filter(|_| run.outcome == Outcome::Success && run.silence.is_none()) else {
            return false;
        };
        let opening =
            head(text.trim_start_matches(['#', '*', '[', '【', '>', ' ']), 24).lines().next().unwrap_or_default();
        let found = self.find(&fold(opening));
        let alarm = found.iter().position(|found| found.kind == PhraseKind::Alarm);
        let is_denied = |alarm: usize| found.iter().take(alarm).any(|found| found.kind == PhraseKind::Negation);
        alarm.is_some_and(|alarm| !is_denied(alarm)) && !head(text, 200).contains('✅')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_the_lists_that_matter() {
        for list in LANGUAGES {
            let list = lists_in(list).unwrap();
            for kind in [PhraseKind::Inability, PhraseKind::Failure, PhraseKind::Negation, PhraseKind::Recovery] {
                assert!(!list[&kind].is_empty());
            }
        }
    }

    #[test]
    fn phrases_are_whole_words_stems_or_split() {
        let phrases = Phrases::new(&Config::default());
        assert!(phrases.holds(PhraseKind::Inability, "I **Couldn’t** go"));
        assert!(phrases.holds(PhraseKind::Inability, "Die Liste konnte heute leider nicht geladen werden"));
        assert!(phrases.holds(PhraseKind::Failure, "Сайт недоступен"));
        assert!(!phrases.holds(PhraseKind::Failure, "failed_feeds is unfailing"));
        assert!(!phrases.holds(PhraseKind::Inability, "I can't wait"));
    }
}
