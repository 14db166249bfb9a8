//! An answer, with the little that must be known of its run and its job to read it.

use std::ops::Range;

use crate::config::JobRole;
use crate::history::Kind;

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
    /// The bytes that three in four of the job's usual answers reach. `None` before it has a habit.
    pub usual_length: Option<usize>,
    /// Whether it has a habit, and none of its usual answers opens with trouble.
    pub is_usually_calm: &'a dyn Fn() -> bool,
}

impl Answer<'_> {
    pub fn usually_reaches(&self, length: usize) -> bool {
        self.usual_length.is_some_and(|usual| usual >= length)
    }
}
