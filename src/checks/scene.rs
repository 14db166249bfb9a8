//! What a check gets to see.

use std::cell::OnceCell;

use super::prose::{Phrases, Reading};
use super::{Judgement, Timetable, Verdict};
use crate::config::JobRules;
use crate::history::{History, Job, Run};
use crate::time::Time;

/// How many earlier runs a baseline looks at. It is bounded so that a window never changes a verdict.
pub const BASELINE_RUNS: usize = 50;
/// Fewer earlier runs than this are no habit.
const FEWEST_FOR_A_MEDIAN: usize = 5;

/// One run, by itself.
pub struct RunView<'a> {
    pub job: &'a Job,
    pub run: &'a Run,
    pub rules: &'a JobRules,
    pub phrases: &'a Phrases,
    /// The verdict that the scheduler's record alone gives: `Ok` for any success.
    pub recorded: Verdict,
    pub now: Time,
    reading: OnceCell<Reading>,
}

impl<'a> RunView<'a> {
    pub fn new(
        job: &'a Job,
        run: &'a Run,
        rules: &'a JobRules,
        phrases: &'a Phrases,
        recorded: Verdict,
        now: Time,
    ) -> Self {
        RunView { job, run, rules, phrases, recorded, now, reading: OnceCell::new() }
    }

    /// What the agent's own words say about its work.
    pub fn prose(&self) -> &Reading {
        self.reading.get_or_init(|| Reading::of(self))
    }
}

/// The runs before one, oldest first, each with the verdict that it got by itself.
#[derive(Clone, Copy)]
pub struct Habit<'a> {
    pub runs: &'a [Run],
    pub verdicts: &'a [Verdict],
}

impl<'a> Habit<'a> {
    pub fn before(index: usize, runs: &'a [Run], verdicts: &'a [Verdict]) -> Habit<'a> {
        let range = index.saturating_sub(BASELINE_RUNS)..index;
        Habit { runs: runs.get(range.clone()).unwrap_or_default(), verdicts: verdicts.get(range).unwrap_or_default() }
    }

    /// The earlier runs that set to work and were healthy, the latest first.
    pub fn working(self) -> impl Iterator<Item = &'a Run> {
        let judged = self.runs.iter().zip(self.verdicts).rev();
        judged
            .filter(|(run, verdict)| (verdict.is_healthy() || **verdict == Verdict::Undelivered) && !run.was_gated())
            .map(|(run, _)| run)
    }

    pub fn median_duration(runs: impl Iterator<Item = &'a Run>) -> Option<f64> {
        let mut durations: Vec<f64> = runs.filter_map(Run::duration).take(20).collect();
        (durations.len() >= FEWEST_FOR_A_MEDIAN).then(|| crate::history::median(&mut durations))?
    }
}

/// All of history, judged.
pub struct Scene<'a> {
    pub history: &'a History,
    /// By job, as are `judgements`.
    pub rules: &'a [JobRules],
    pub judgements: &'a [Vec<Judgement>],
    pub timetable: &'a Timetable,
    pub now: Time,
}

impl<'a> Scene<'a> {
    pub fn jobs(&self) -> impl Iterator<Item = (usize, &'a Job)> + use<'a> {
        self.history.jobs.iter().enumerate()
    }

    /// A job's runs with their verdicts, oldest first.
    pub fn runs(&self, job: usize) -> impl DoubleEndedIterator<Item = (&'a Run, Verdict)> + Clone + use<'a> {
        self.history.jobs[job].runs.iter().zip(self.judgements[job].iter().map(|judgement| judgement.verdict))
    }
}
