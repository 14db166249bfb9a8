//! Alert rules replayed over an audit's history, and scored.
//!
//! `audit/alert_rule/` turns a rule into notices, and `alert/policy/` does so for the default policy. Here they are
//! counted (the *volume*) and held against the *truth*: the *scored incidents*,
//! which are the user's labels or our incidents that outlasted a blip. A rule that opened
//! three alerts, two of them during the only two such incidents, *scores* a precision of 2/3 and a recall of 1.

mod changes;
mod default_policy;
mod gates;
mod score;
#[cfg(test)]
mod tests;
mod truth;
pub mod tune;
mod volume;

use rayon::prelude::*;

pub use crate::audit::alert_rule::machine::{FLAP_RUNS, Notice, NoticeKind, Sent};
pub use crate::audit::alert_rule::signal::{Evaluation, Signal};
pub use changes::{Changes, Opened};
pub use gates::{Gate, Ruling};
pub use score::{IncidentResult, Score};
pub use truth::{Basis, ScoredIncident, TruthSource};
pub use volume::Volume;

use self::score::ScoredPeriod;
use crate::alert::policy::MessageTiming;
use crate::audit::Audit;
use crate::audit::alert_rule::machine;
use crate::audit::alert_rule::series::Series;
use crate::config::{Alert, Metric, QuietHours};
use crate::history::JobId;
use crate::time::{Span, Time, Zone};

/// What rules are replayed on.
#[derive(Clone, Copy)]
pub struct ReplayScope<'a> {
    /// Of all history: state warms up on what lies before the window.
    pub audit: &'a Audit,
    /// Ascending.
    pub jobs: &'a [JobId],
    pub window: Span,
    /// For day boundaries.
    pub zone: Zone,
    pub basis: &'a Basis,
    pub quiet_hours: Option<QuietHours>,
}

/// What one rule would have done.
pub struct Replayed<'a> {
    pub rule: Alert,
    audit: &'a Audit,
    /// The part of the window that its jobs' records cover.
    pub period: Span,
    /// By job, as is `sent`.
    pub signals: Vec<Signal<'a>>,
    pub sent: Vec<Sent<'a>>,
    /// How many times it was evaluated in the window.
    pub evaluated: usize,
    pub volume: Volume,
    /// `None` where the truth at hand cannot judge its metric.
    pub score: Option<Score>,
    pub results: Vec<(ScoredIncident<'a>, IncidentResult)>,
}

impl<'a> ReplayScope<'a> {
    pub fn jobs_of(&self, rule: &Alert) -> Vec<JobId> {
        self.jobs.iter().copied().filter(|job| rule.watches(&self.audit.history.jobs[*job])).collect()
    }

    fn series(&self, rule: &Alert, jobs: &[JobId]) -> Vec<Series<'a>> {
        jobs.par_iter().map(|job| Series::of(self.audit, *job, rule)).collect()
    }

    /// The window, less the time before the first record and after the last: such days would dilute a rate.
    fn period(&self, series: &[Series]) -> Span {
        let known = || series.iter().filter(|series| !series.points.is_empty()).map(|series| series.watched);
        let from = known().map(|watched| watched.from).min().unwrap_or(self.window.to).max(self.window.from);
        let to = known().map(|watched| watched.to.plus(1e-3)).max().unwrap_or(Time::MAX).min(self.window.to);
        Span::new(from.min(to), to)
    }

    /// What would have been sent for each signal's job, under that job's rule. The rules share their metric.
    fn send<'r>(&self, signals: &[Signal<'a>], rule_of: impl Fn(JobId) -> &'r Alert) -> Vec<Sent<'a>> {
        if signals.iter().any(|signal| signal.metric == Metric::Trouble) {
            let jobs: Vec<JobId> = signals.iter().map(|signal| signal.job).collect();
            let timing = MessageTiming { quiet_hours: self.quiet_hours, zone: self.zone };
            return default_policy::sent(self.audit, timing, &jobs, |job| rule_of(job).tolerance().unwrap_or_default());
        }
        signals.iter().map(|signal| machine::run(signal, rule_of(signal.job).pacing)).collect()
    }

    pub fn replay(&self, rule: &Alert) -> Replayed<'a> {
        let jobs = self.jobs_of(rule);
        let series = self.series(rule, &jobs);
        let period = self.period(&series);
        let signals: Vec<Signal> =
            series.par_iter().map(|series| Signal::of(series, rule.metric, rule.condition)).collect();
        let sent = self.send(&signals, |_| rule);
        let mut score = None;
        let mut results = Vec::new();
        if let Some(truth) = self.basis.truth(self.audit, rule.metric, &jobs) {
            let scored = ScoredPeriod { truth: &truth, period: self.window, incidents: truth.touching(self.window) };
            let (total, each) = scored.score(&sent, &|_| rule.pacing.group_by);
            score = Some(total);
            results = scored.incidents.into_iter().cloned().zip(each).collect();
        }
        let readings = signals.iter().flat_map(|signal| &signal.readings);
        Replayed {
            rule: rule.clone(),
            audit: self.audit,
            period,
            evaluated: readings.filter(|reading| period.contains(reading.point.at)).count(),
            volume: Volume::of(&sent, period, self.zone),
            signals,
            sent,
            score,
            results,
        }
    }
}

impl<'a> Replayed<'a> {
    /// The notices of the window with their jobs, oldest first.
    pub fn notices(&self) -> Vec<(JobId, &Notice<'a>)> {
        let of_jobs =
            self.sent.iter().flat_map(|sent| sent.within(self.period).iter().map(|notice| (sent.job, notice)));
        let mut notices: Vec<_> = of_jobs.collect();
        notices.sort_by_key(|(_, notice)| notice.point.at);
        notices
    }
}
