//! Verdicts from findings; incidents from verdicts.

mod incidents;
mod judge;
mod outlook;
mod standing;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

pub use incidents::Incident;
pub use outlook::Outlook;
pub use view::{Subject, View};

use crate::checks::{
    BASELINE_RUNS, Check, Finding, Judgement, KeywordScan, Keywords, LATE, RECURRING_WITHIN, Rule, RunKey, Scene,
    Timetable, Verdict,
};
use crate::config::{Config, JobRules};
use crate::history::{History, Job, JobState, Run, Schedule};
use crate::prose::Phrases;
use crate::time::{Time, Zone};

/// How many runs of each job to read before a window: a baseline, and as many again that are judged in full.
pub const LOOKBACK_RUNS: usize = 2 * BASELINE_RUNS;

pub struct Audit {
    pub history: History,
    /// By job, as are `judgements`.
    pub rules: Vec<JobRules>,
    pub judgements: Vec<Vec<Judgement>>,
    pub timetable: Timetable,
    /// On history and on alerts. Those on a run are in its judgement.
    pub findings: Vec<Finding>,
    /// Such findings that the config ignores.
    pub ignored: Vec<Finding>,
    /// Oldest first.
    pub incidents: Vec<Incident>,
    pub phrases: Phrases,
    pub now: Time,
    acks: standing::Acks,
}

/// A run with all that is known about it.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub key: RunKey,
    pub job: &'a Job,
    pub run: &'a Run,
    pub judgement: &'a Judgement,
    pub verdict: Verdict,
    /// Seconds from its slot to its start.
    pub lateness: Option<f64>,
    rules: &'a JobRules,
}

impl Judged<'_> {
    /// Scanned when asked for: under the usual veto no verdict needs it.
    pub fn keywords(&self) -> Keywords {
        KeywordScan::of(self.run, self.rules).under(self.rules.veto, self.run)
    }
}

impl Audit {
    pub fn new(mut history: History, config: &Config, now: Time) -> Audit {
        history.hide_after(now);
        let rules: Vec<JobRules> = history.jobs.iter().map(|job| config.rules_for(job)).collect();
        for (job, rules) in history.jobs.iter_mut().zip(&rules) {
            adopt_schedule(job, rules, history.profiles[job.profile].zone);
        }
        let (phrases, timetable) = rayon::join(|| Phrases::new(config), || Timetable::of(&history, now));
        let judge = |(index, job): (usize, &Job)| {
            judge::job(index, job, &rules[index], &phrases, history.profile_of(job).seen_until(now))
        };
        let judgements = history.jobs.par_iter().with_max_len(1).enumerate().map(judge).collect();
        let acks = standing::Acks::new(config, &history, now);
        let (findings, ignored, incidents) = (Vec::new(), Vec::new(), Vec::new());
        let mut audit =
            Audit { history, rules, judgements, timetable, findings, ignored, incidents, phrases, now, acks };
        audit.settle_run_findings();
        let scene = audit.scene();
        let on_history = Check::all().par_iter().flat_map_iter(|check| match check.rule {
            Rule::History(find) => find(&scene),
            _ => Vec::new(),
        });
        audit.add_findings(on_history.collect());
        audit.incidents = incidents::find(&audit);
        audit
    }

    pub fn scene(&self) -> Scene<'_> {
        Scene {
            history: &self.history,
            rules: &self.rules,
            judgements: &self.judgements,
            timetable: &self.timetable,
            now: self.now,
        }
    }

    pub fn run(&self, key: RunKey) -> Judged<'_> {
        let (job, judgement) = (&self.history.jobs[key.job], &self.judgements[key.job][key.run]);
        let lateness = self.timetable.jobs[key.job].lateness[key.run];
        Judged {
            key,
            job,
            run: &job.runs[key.run],
            judgement,
            verdict: judgement.verdict,
            lateness,
            rules: &self.rules[key.job],
        }
    }

    /// Oldest first.
    pub fn runs_of(&self, job: usize) -> impl DoubleEndedIterator<Item = Judged<'_>> + ExactSizeIterator + Clone {
        (0..self.judgements[job].len()).map(move |run| self.run(RunKey { job, run }))
    }

    /// The jobs that were read only in part, and whose state at `since` may have begun in the part that was not.
    pub fn cut_short(&self, since: Time) -> Vec<Arc<str>> {
        let is_cut_short = |(index, job): &(usize, &Job)| {
            let mut before = self.runs_of(*index).skip(BASELINE_RUNS).take_while(|judged| judged.run.at < since);
            let is_calm = |judged: &Judged| judged.verdict.is_healthy() && !self.phrases.is_an_alert(judged.run);
            let spoke = |judged: Judged| judged.verdict.is_good() && judged.run.silence.is_none();
            !before.clone().any(|judged| is_calm(&judged)) || (job.owes_messages && !before.any(spoke))
        };
        let partial = self.history.jobs.iter().enumerate().filter(|(_, job)| job.has_earlier_runs);
        partial.filter(|job| is_cut_short(job) || self.may_recur(job.0)).map(|(_, job)| job.id.clone()).collect()
    }

    /// Whether less than the week that `recurring` judges was read of a job, and that much looks troubled.
    fn may_recur(&self, job: usize) -> bool {
        let runs = self.runs_of(job);
        let is_short = runs.clone().next().is_some_and(|first| self.now.since(first.run.at) < RECURRING_WITHIN);
        is_short && 8 * runs.clone().filter(|judged| judged.verdict.is_bad()).count() >= runs.len()
    }
}

/// Gives a job whose source records no schedule the one from the config.
fn adopt_schedule(job: &mut Job, rules: &JobRules, zone: Zone) {
    if let (Schedule::Unknown, JobState::Active | JobState::Unknown, Some(schedule)) =
        (&job.schedule, job.state, &rules.schedule)
    {
        job.schedule = schedule.clone();
        // The user vouches for it, from the first run that bears it out: a wrong zone would make every slot a miss.
        let is_on_time = |run: &&Run| match schedule {
            Schedule::Cron { .. } => schedule.next_after(run.at.minus(LATE), zone).is_some_and(|slot| slot <= run.at),
            _ => true,
        };
        job.schedule_seen_at = job.runs.iter().find(is_on_time).map(|run| run.at);
    }
}

/// How many runs got each verdict. Every verdict is listed.
pub fn totals<'a>(runs: impl IntoIterator<Item = Judged<'a>>) -> BTreeMap<Verdict, usize> {
    let mut totals: BTreeMap<Verdict, usize> =
        <Verdict as strum::VariantArray>::VARIANTS.iter().map(|verdict| (*verdict, 0)).collect();
    runs.into_iter().for_each(|judged| *totals.entry(judged.verdict).or_default() += 1);
    totals
}
