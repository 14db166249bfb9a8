//! What the checks have worked out from answers alone, so that a repeated answer is read once.

use crate::history::{Kind, Response};
use crate::prose::{FirstImpression, Phrases};
use crate::text::TextMemo;

/// For one audit, and so for one set of phrases.
#[derive(Default)]
pub struct KnownAnswers {
    impressions: TextMemo<FirstImpression>,
    blank_from_an_agent: TextMemo<bool>,
    blank_from_a_script: TextMemo<bool>,
}

impl KnownAnswers {
    pub fn impression_of(&self, response: &Response, phrases: &Phrases) -> FirstImpression {
        let work_out = || FirstImpression::of(response.as_written(), phrases);
        // Two answers that look alike once they are masked may differ as written.
        if response.unmasked.is_some() {
            return work_out();
        }
        self.impressions.get_or_work_out(&response.text, work_out)
    }

    /// Whether all of an answer's values are blank, which depends on who wrote it.
    pub fn blank_from(&self, author: Kind) -> &TextMemo<bool> {
        match author {
            Kind::Agent => &self.blank_from_an_agent,
            Kind::Script => &self.blank_from_a_script,
        }
    }
}
