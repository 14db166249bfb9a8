//! What the checks have worked out from answers alone, so that a repeated answer is read once.

use std::cell::Cell;

use arcstr::ArcStr;

use crate::history::{Job, Kind, Response};
use crate::prose::{self, Answer, Assessment, FirstImpression, Phrases};
use crate::text::TextMemo;

/// For one audit, and so for one config.
#[derive(Default)]
pub struct KnownAnswers {
    impressions: TextMemo<FirstImpression>,
    /// Each text's latest close reading, which holds for as long as its circumstances do.
    close_readings: TextMemo<(Circumstances, Assessment)>,
    blank_from_an_agent: TextMemo<bool>,
    blank_from_a_script: TextMemo<bool>,
}

/// What a reading depends on, besides the text. The rest of an `Answer` follows from its job.
#[derive(Clone, PartialEq)]
struct Circumstances {
    profile: usize,
    job: ArcStr,
    author: Kind,
    is_silent: bool,
    tools_worked: bool,
    usual_length: Option<usize>,
}

impl Circumstances {
    fn of(job: &Job, answer: &Answer) -> Circumstances {
        let Answer { author, is_silent, tools_worked, usual_length, .. } = *answer;
        Circumstances { profile: job.profile, job: job.id.clone(), author, is_silent, tools_worked, usual_length }
    }
}

impl KnownAnswers {
    /// As `prose::read` has it.
    pub fn assess(&self, job: &Job, response: &Response, answer: &Answer, phrases: &Phrases) -> Assessment {
        // Two answers that look alike once they are masked may differ as written.
        if response.unmasked.is_some() {
            return prose::read(answer, FirstImpression::of(answer.text, phrases), phrases);
        }
        let text = &response.text;
        let impression = self.impressions.get_or_work_out(text, || FirstImpression::of(text, phrases));
        if !impression.calls_for_a_close_reading(answer) {
            return prose::read(answer, impression, phrases);
        }
        let circumstances = Circumstances::of(job, answer);
        if let Some((earlier, assessment)) = self.close_readings.get(text)
            && earlier == circumstances
        {
            return assessment;
        }
        // This is too slow to be one of the circumstances, and is seldom asked.
        let asked_about_calm = Cell::new(false);
        let is_usually_calm = &|| {
            asked_about_calm.set(true);
            (answer.is_usually_calm)()
        };
        let assessment = prose::read(&Answer { is_usually_calm, ..*answer }, impression, phrases);
        if !asked_about_calm.get() {
            self.close_readings.insert(text, (circumstances, assessment.clone()));
        }
        assessment
    }

    /// Whether all of an answer's values are blank, which depends on who wrote it.
    pub fn blank_from(&self, author: Kind) -> &TextMemo<bool> {
        match author {
            Kind::Agent => &self.blank_from_an_agent,
            Kind::Script => &self.blank_from_a_script,
        }
    }
}
