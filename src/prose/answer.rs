//! An answer, with the little that must be known of its run and its job to read it.

use std::ops::Range;

use crate::config::JobRole;
use crate::history::{Kind, Outcome, Response, Run};

/// How many earlier answers make a job's habit.
const HABIT: std::ops::RangeInclusive<usize> = 3..=12;

pub struct Answer<'a> {
    pub text: &'a str,
    pub author: Kind,
    /// Nothing was sent, so all of the text is the agent's account of the run.
    pub is_silent: bool,
    /// Tools were called, and none failed.
    pub tools_worked: bool,
    /// Byte ranges that the config says are harmless.
    pub excused: &'a dyn Fn() -> Vec<Range<usize>>,
    pub job_name: &'a str,
    pub prompt: &'a str,
    pub role: JobRole,
    /// The config gives the role, which is otherwise a guess.
    pub is_role_configured: bool,
    /// It is a monitor of systems, and not of prices or the weather.
    pub watches_systems: bool,
    /// The job's runs before this one, oldest first.
    pub earlier: &'a [Run],
}

impl<'a> Answer<'a> {
    /// What the job said in its latest runs, unless they are too few to be a habit.
    pub fn usual_answers(&self) -> Option<impl Iterator<Item = &'a str> + Clone + use<'a>> {
        let spoke = |run: &&Run| run.outcome == Outcome::Success && run.silence.is_none();
        let responses = self.earlier.iter().rev().filter(spoke).filter_map(|run| run.response.as_ref());
        let own = responses.filter(|response| response.defect.is_none());
        let answers = own.map(Response::as_written).take(*HABIT.end());
        answers.clone().nth(HABIT.start() - 1).map(|_| answers)
    }

    /// Whether three in four of the usual answers are at least so many bytes long.
    pub fn usually_reaches(&self, length: usize) -> bool {
        let Some(usual) = self.usual_answers() else { return false };
        let shorter = usual.clone().filter(|earlier| earlier.len() < length);
        // Most answers are of the usual length, and the first few show it.
        shorter.clone().nth(HABIT.end() / 4).is_none() && shorter.count() * 4 <= usual.count()
    }
}
