//! Reads an answer for signs that its run did not do the work. A pure function: an `Answer` in, an `Assessment` out.
//!
//! The nouns, for the answer "Unable to fetch the tides." from a job called "Tide report":
//!
//! - A **phrase** is an entry of a list in `phrases/`. A **cue** is one that says that something went wrong: "unable
//!   to".
//! - A **setback** is a cue that the answer states as a fact. Its **subject** here is the run, as it is about fetching.
//! - A `ParsedAnswer` holds the lines, sentences and setbacks, and what **other content** there is: here, none.
//! - A **feature** is a named kind of evidence, and a **sign** is a feature at a place. Each file in `features` looks
//!   for some; here `admissions` finds `OwnFailure`.
//! - A **conclusion** is what a sign amounts to. `table` says that `OwnFailure` with no other content is `Lost`.
//! - The **score** is a learned second opinion, which can raise or lower that conclusion.
//! - The **admission** is the sign that decided, with its conclusion.

mod answer;
mod assessment;
mod feature;
mod features;
pub mod figures;
mod grammar;
mod outline;
mod parsed;
mod phrases;
mod repairs;
mod role;
pub mod score;
mod sentences;
mod setbacks;
mod sieve;
mod table;
#[cfg(test)]
mod tests;
pub mod usual;

pub use answer::Answer;
pub use assessment::{Admission, Assessment, Conclusion};
pub use feature::Feature;
pub use phrases::{Phrases, fold};

use parsed::ParsedAnswer;
use score::weights::ScoreWeights;

/// What an answer's text shows by itself, whichever run wrote it. For most answers this is nearly all of the work.
#[derive(Clone, Copy)]
pub struct FirstImpression {
    score: f32,
    words_may_hold_a_sign: bool,
}

impl FirstImpression {
    pub fn of(text: &str, phrases: &Phrases) -> FirstImpression {
        FirstImpression {
            score: ScoreWeights::built_in().score(text),
            words_may_hold_a_sign: features::words_may_hold_a_sign(text, phrases),
        }
    }

    pub fn calls_for_a_close_reading(self, answer: &Answer) -> bool {
        self.words_may_hold_a_sign || features::context_may_give_a_sign(answer)
    }
}

/// What the rules and the score together make of an answer.
pub fn read(answer: &Answer, impression: FirstImpression, phrases: &Phrases) -> Assessment {
    score::revise(read_by_rules(answer, impression, phrases), impression.score, answer, phrases)
}

/// Most answers are spared a close reading.
pub fn read_by_rules(answer: &Answer, impression: FirstImpression, phrases: &Phrases) -> Assessment {
    if impression.calls_for_a_close_reading(answer) {
        return read_closely(answer, phrases);
    }
    Assessment::default()
}

fn read_closely(answer: &Answer, phrases: &Phrases) -> Assessment {
    let parsed = ParsedAnswer::of(answer, phrases);
    let signs = features::signs(&parsed);
    Assessment { admission: table::gravest(&signs, &parsed), recovered: parsed.has_mended }
}
