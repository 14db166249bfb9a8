//! Turns findings into verdicts, and verdicts into problems.
//!
//! - A *judgement* is one run's verdict, with the findings that led to it.
//! - A *problem* is trouble with one cause, and has a *span* in each job that it hit. An *incident* is a problem of bad
//!   runs or missed slots. Any other problem is a *warning*.
//! - An *attention entry* is a job's open problems, told together.
//! - A *home* is one scheduler's folder, and a *profile* one set of jobs in it.
//! - A *view* is the window and the jobs that a command was asked about.
//!
//! Say that a key expires, two jobs fail with a 401, and one of them also runs late. That is one incident with two
//! spans, and one warning. "Needs attention" has a single entry for all of it.

mod acks;
mod alert_checks;
pub mod alert_rule;
mod attention;
mod bad_period;
mod changed_setting;
mod history_spans;
mod incident_id;
mod incidents;
mod job_acks;
mod judge;
mod marks;
mod model;
mod period_views;
mod problem;
mod problem_view;
mod quota_reset;
mod review;
mod standing;
mod subject;
#[cfg(test)]
mod tests;
mod view;
mod warnings;

use std::collections::BTreeMap;

use arcstr::ArcStr;
use rayon::prelude::*;

pub use acks::JobAck;
pub use alert_checks::{MASKED_INCIDENT, NOISY_ALERT, breach_in_words};
pub use attention::AttentionEntry;
pub use bad_period::{BadEvent, BadPeriod, PeriodEnd};
pub use marks::{Author, Correction, Mark, RunIds};
pub use model::{Audit, Judged, totals};
pub use period_views::PeriodViews;
pub use problem::{End, FindingId, JobSpan, Problem, ProblemKind};
pub use problem_view::{OtherFault, ProblemView, commonest_fault};
pub use review::{ModelAgreement, Offer};
pub use subject::{PastIncidents, Subject};
pub use view::View;

use crate::checks::{
    BASELINE_RUNS, Declared, JobView, KnownAnswers, LATE, RECURRING_WITHIN, RUNS_BEFORE_A_SILENCE, Rule, RunKey,
    Timetable, Verdict, may_stay_mute,
};
use crate::config::{Config, JobRules, Metric, fill_in_cost};
use crate::history::{History, Job, JobId, JobState, Run, Schedule};
use crate::prose::Phrases;
use crate::time::{Time, Zone};

/// How many runs of each job to read before a window: a baseline, and as many again that are judged in full.
pub const LOOKBACK_RUNS: usize = 2 * BASELINE_RUNS;

impl Audit {
    pub fn new(mut history: History, config: &Config, marks: Vec<Mark>, now: Time) -> Audit {
        history.hide_after(now);
        if !config.price.is_empty() {
            history.jobs.iter_mut().flat_map(|job| &mut job.runs).for_each(|run| fill_in_cost(run, &config.price));
        }
        let rules: Vec<JobRules> = history.jobs.iter().map(|job| config.rules_for(job)).collect();
        for (job, rules) in history.jobs.iter_mut().zip(&rules) {
            adopt_schedule(job, rules, history.profiles[job.profile].zone);
        }
        let (phrases, timetable) = rayon::join(|| Phrases::new(config), || Timetable::of(&history, now));
        let placed: BTreeMap<RunKey, &Mark> =
            marks.iter().filter_map(|mark| Some((mark.find_in(&history)?, mark))).collect();
        let jobs: Vec<JobId> = history.job_ids().collect();
        let known = KnownAnswers::default();
        let views = jobs.par_iter().with_max_len(1).map(|id| {
            let job = &history.jobs[*id];
            (*id, JobView::new(job, &rules[*id], &phrases, &known, history.profile_of(job).seen_until(now)))
        });
        let mut judgements: Vec<_> = views
            .map(|(job, view)| judge::job(job, view, |run| marked_verdict(&placed, RunKey { job, run })))
            .collect();
        let marked = marks::apply(placed, &history, &mut judgements);
        let acks = acks::Acks::new(config, &history, now);
        let mut audit = Audit {
            history,
            rules,
            judgements,
            marks,
            marked,
            timetable,
            findings: Vec::new(),
            ignored: Vec::new(),
            incidents: Vec::new(),
            warnings: Vec::new(),
            phrases,
            now,
            all_read_from: Time::MIN,
            acks,
        };
        audit.settle_run_findings();
        let view = audit.history_view();
        let on_history = Declared::all().par_iter().flat_map_iter(|declared| match declared.rule {
            Rule::History(find) => find(&view),
            _ => Vec::new(),
        });
        audit.add_findings(on_history.collect());
        audit.incidents = incidents::find(&audit);
        quota_reset::correct_advice(&mut audit);
        changed_setting::add_to_advice(&mut audit);
        audit.add_findings(alert_checks::findings(&audit, &config.alert));
        audit.warnings = warnings::find(&audit);
        audit
    }

    /// The jobs that were read only in part, and whose state at `since` may have begun in the part that was not. Each
    /// comes with the time from which it must be read.
    pub fn cut_short(&self, since: Time, config: &Config) -> Vec<(ArcStr, Time)> {
        let partly_read = self.history.jobs_with_ids().filter(|(_, job)| job.has_earlier_runs);
        let needed = partly_read.map(|(id, job)| (job.id.clone(), self.needed_from(id, since, config)));
        needed.filter(|(_, from)| *from < since).collect()
    }

    /// The runs that have a full baseline must hold a calm one, and a message if the job owes any.
    fn needed_from(&self, id: JobId, since: Time, config: &Config) -> Time {
        let job = &self.history.jobs[id];
        let mut was_calm = false;
        let mut has_spoken = !job.owes_messages;
        for judged in self.runs_of(id).skip(BASELINE_RUNS).take_while(|judged| judged.run.at < since) {
            was_calm = was_calm || (judged.verdict.is_healthy() && !self.phrases.is_an_alert(judged.run));
            has_spoken |= judged.verdict.is_good() && judged.run.silence.is_none();
        }
        if !was_calm || self.may_recur(id) {
            return Time::MIN;
        }
        if has_spoken {
            return since;
        }
        let last_message = job.last_archived_message.unwrap_or(Time::MIN);
        if last_message == Time::MAX {
            // Its silence began with its first run, which matters only if something measures that silence.
            let has_a_rule = config.alert.iter().any(|rule| rule.metric == Metric::Silence && rule.watches(job));
            let is_measured = has_a_rule || self.rules[id].max_silence.is_some() || !may_stay_mute(job);
            return if is_measured { Time::MIN } else { since };
        }
        // A few runs before a silence show whether the job used to speak.
        let is_read = job.runs.get(RUNS_BEFORE_A_SILENCE).is_some_and(|run| run.at <= last_message);
        if is_read { since } else { last_message }
    }

    /// Whether less than the week that `recurring` judges was read of a job, and that much looks troubled.
    fn may_recur(&self, job: JobId) -> bool {
        let runs = self.runs_of(job);
        let is_short = runs.clone().next().is_some_and(|first| self.now.since(first.run.at) < RECURRING_WITHIN);
        is_short && 8 * runs.clone().filter(|judged| judged.verdict.is_bad()).count() >= runs.len()
    }
}

fn marked_verdict(marks: &BTreeMap<RunKey, &Mark>, run: RunKey) -> Option<Verdict> {
    Some(marks.get(&run)?.correction.verdict)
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
