//! What a check gets to see.

use std::cell::OnceCell;
use std::ops::Deref;

use super::keywords::matches_of;
use super::{Judgement, KnownAnswers, Need, Timetable, Verdict};
use crate::config::{JobRole, JobRules, PhraseKind};
use crate::history::{Defect, Event, EventKind, History, Job, JobId, JobState, Kind, Run, ToolCall};
use crate::prose::{self, Answer, Assessment, Phrases};
use crate::time::Time;

/// How many earlier runs a baseline looks at. It is bounded so that a window never changes a verdict.
pub const BASELINE_RUNS: usize = 50;
/// Fewer earlier runs than this are no habit.
const FEWEST_FOR_A_MEDIAN: usize = 5;

/// What all of a job's runs are judged by.
#[derive(Clone, Copy)]
pub struct JobView<'a> {
    pub job: &'a Job,
    pub rules: &'a JobRules,
    pub phrases: &'a Phrases,
    pub known: &'a KnownAnswers,
    pub role: JobRole,
    /// The job's task is to report on the faults of other systems.
    pub is_a_watcher: bool,
    pub now: Time,
}

/// One run, without the verdicts of any other.
pub struct RunView<'a> {
    of_job: JobView<'a>,
    pub run: &'a Run,
    /// The verdict that the scheduler's record alone gives: `Ok` for any success.
    pub recorded: Verdict,
    pub earlier: &'a [Run],
    assessment: OnceCell<Assessment>,
}

impl<'a> JobView<'a> {
    pub fn new(job: &'a Job, rules: &'a JobRules, phrases: &'a Phrases, known: &'a KnownAnswers, now: Time) -> Self {
        let role = rules.role.unwrap_or_else(|| phrases.role_of(job));
        let is_a_watcher = rules.role.map_or_else(|| phrases.is_a_watcher(job), |role| role == JobRole::Monitor);
        JobView { job, rules, phrases, known, role, is_a_watcher, now }
    }

    pub fn run(self, index: usize, recorded: Verdict) -> RunView<'a> {
        let (run, earlier) = (&self.job.runs[index], &self.job.runs[index.saturating_sub(BASELINE_RUNS)..index]);
        RunView { of_job: self, run, recorded, earlier, assessment: OnceCell::new() }
    }
}

impl<'a> Deref for RunView<'a> {
    type Target = JobView<'a>;

    fn deref(&self) -> &JobView<'a> {
        &self.of_job
    }
}

impl RunView<'_> {
    /// What the run's own words say about its work.
    pub fn prose(&self) -> &Assessment {
        self.assessment.get_or_init(|| self.assess().unwrap_or_default())
    }

    fn assess(&self) -> Option<Assessment> {
        let response = self.run.response.as_ref()?;
        self.with_answer(|answer| self.known.assess(self.job, response, answer, self.phrases))
    }

    /// Lends the answer as `prose` takes it, if the job wrote one.
    pub fn with_answer<T>(&self, read: impl FnOnce(&Answer) -> T) -> Option<T> {
        let (run, response) = (self.run, self.run.response.as_ref()?);
        let answer = Answer {
            text: response.as_written(),
            author: run.kind,
            is_silent: run.silence.is_some(),
            tools_worked: !run.calls().is_empty() && run.calls().iter().all(ToolCall::worked),
            excused: &|| matches_of(&self.rules.expected, response.as_written()),
            job_name: &self.job.name,
            prompt: &self.job.prompt,
            role: self.role,
            is_role_configured: self.rules.role.is_some(),
            watches_systems: self.is_a_watcher,
            usual_length: prose::usual::length(self.earlier),
            is_usually_calm: &|| prose::usual::is_calm(self.earlier, self.phrases),
        };
        let is_its_own = !matches!(response.defect, Some(Defect::Placeholder | Defect::RuntimeError));
        is_its_own.then(|| read(&answer))
    }

    /// Whether its prompt holds a phrase of one of some kinds, unless the config has said what the job is for.
    pub fn prompt_suggests(&self, kinds: &[PhraseKind]) -> bool {
        self.rules.role.is_none() && self.phrases.holds_any(kinds, &self.job.prompt)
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
pub struct HistoryView<'a> {
    pub history: &'a History,
    /// By job, as are `judgements`.
    pub rules: &'a [JobRules],
    pub judgements: &'a [Vec<Judgement>],
    pub timetable: &'a Timetable,
    pub now: Time,
}

impl<'a> HistoryView<'a> {
    pub fn jobs(&self) -> impl Iterator<Item = (JobId, &'a Job)> + use<'a> {
        self.history.jobs_with_ids()
    }

    /// A job's runs with their verdicts, oldest first.
    pub fn runs(&self, job: JobId) -> impl DoubleEndedIterator<Item = (&'a Run, Verdict)> + Clone + use<'a> {
        self.history.jobs[job].runs.iter().zip(self.judgements[job].iter().map(|judgement| judgement.verdict))
    }
}

impl Need {
    /// Whether a job as a whole lacks this evidence.
    pub fn is_lacking_for(self, job: JobId, view: &HistoryView) -> bool {
        let (times, job) = (&view.timetable.jobs[job], &view.history.jobs[job]);
        let is_a_start = |event: &Event| event.kind == EventKind::Started;
        match self {
            Need::Schedule => !job.is_retired() && !times.is_checked,
            Need::JobList => {
                job.state == JobState::Unknown || (job.definition.is_none() && job.state == JobState::Active)
            }
            Need::Restarts => job.kind == Kind::Agent && !view.history.profile_of(job).events.iter().any(is_a_start),
            _ => false,
        }
    }
}
