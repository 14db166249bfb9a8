//! How one setting of a rule did.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::audit::alert_rule::machine::NoticeKind;
use crate::audit::alert_rule::series::Series;
use crate::audit::alert_rule::signal::Signal;
use crate::config::Alert;
use crate::history::JobId;
use crate::replay::ReplayScope;
use crate::replay::score::{Score, ScoredPeriod};
use crate::replay::truth::Truth;
use crate::time::{DAY, Span, Time};

/// How one setting did in one period.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub notices: usize,
    /// The notices other than `recover`.
    pub calls: usize,
    pub score: Option<Score>,
}

#[derive(Clone)]
pub struct Trial {
    pub rule: Alert,
    /// On all of the window, if it could not be split.
    pub earlier: Outcome,
    pub later: Option<Outcome>,
    /// Notices of every kind, over both parts.
    pub per_day: f64,
}

impl Outcome {
    pub fn caught(&self) -> usize {
        self.score.map_or(0, |score| score.caught)
    }

    /// The quieter comes first. A `recover` is not held against a setting, or one that never closes would win.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let score = self.score.unwrap_or_default();
        let seconds = |time: Option<f64>| time.map_or(u64::MAX, |seconds| seconds as u64);
        let false_alerts = score.alerts - score.true_alerts;
        (self.calls, Reverse(score.caught), false_alerts, seconds(score.detection_time), seconds(score.reset_time))
    }
}

/// All that the settings for some jobs share.
pub struct Tester<'t, 'a> {
    scope: &'t ReplayScope<'a>,
    series: &'t [Series<'a>],
    earlier: HistoryPart<'t, 'a>,
    later: Option<HistoryPart<'t, 'a>>,
    /// That the jobs' records cover, at least one.
    days: f64,
}

struct HistoryPart<'t, 'a> {
    period: Span,
    scored: Option<ScoredPeriod<'t, 'a>>,
}

impl<'t, 'a> Tester<'t, 'a> {
    /// `split` is where the later part of the window begins.
    pub fn new(
        scope: &'t ReplayScope<'a>,
        series: &'t [Series<'a>],
        truth: Option<&'t Truth<'a>>,
        split: Option<Time>,
    ) -> Self {
        let window = scope.window;
        let covered = scope.period(series);
        let part = |period: Span| {
            let scored = truth.map(|truth| ScoredPeriod { truth, period, incidents: truth.beginning_in(period) });
            HistoryPart { period, scored }
        };
        Tester {
            scope,
            series,
            earlier: part(Span::new(window.from, split.unwrap_or(window.to))),
            later: split.map(|split| part(Span::new(split, window.to))),
            days: (covered.to.since(covered.from) / DAY).max(1.0),
        }
    }

    /// Settings that differ only in pacing share their thresholds.
    pub fn try_all(&self, settings: Vec<Alert>) -> Vec<Trial> {
        let mut numbered: Vec<(usize, Alert)> = settings.into_iter().enumerate().collect();
        numbered.sort_by_cached_key(|(_, rule)| format!("{:?}", rule.condition));
        let alike = numbered.par_chunk_by(|(_, one), (_, next)| one.condition == next.condition);
        let tried = alike.flat_map(|alike| {
            let signals = alike.first().map(|(_, rule)| self.signals(|_| rule)).unwrap_or_default();
            alike.par_iter().map(|(number, rule)| (*number, self.trial(rule, &signals, |_| rule))).collect::<Vec<_>>()
        });
        let mut trials: Vec<(usize, Trial)> = tried.collect();
        trials.sort_unstable_by_key(|(number, _)| *number);
        trials.into_iter().map(|(_, trial)| trial).collect()
    }

    /// With a rule for each job. The trial goes by `rule`.
    pub fn try_by_job<'r>(&self, rule: &Alert, rule_of: impl Fn(JobId) -> &'r Alert) -> Trial {
        self.trial(rule, &self.signals(&rule_of), &rule_of)
    }

    fn signals<'r>(&self, rule_of: impl Fn(JobId) -> &'r Alert) -> Vec<Signal<'a>> {
        let signal = |series: &Series<'a>| {
            let rule = rule_of(series.job);
            Signal::of(series, rule.metric, rule.condition)
        };
        self.series.iter().map(signal).collect()
    }

    fn trial<'r>(&self, rule: &Alert, signals: &[Signal<'a>], rule_of: impl Fn(JobId) -> &'r Alert) -> Trial {
        let sent = self.scope.send(signals, &rule_of);
        let outcome = |part: &HistoryPart| {
            let notices = || sent.iter().flat_map(|sent| sent.within(part.period));
            Outcome {
                notices: notices().count(),
                calls: notices().filter(|notice| notice.kind != NoticeKind::Recover).count(),
                score: part.scored.as_ref().map(|scored| scored.score(&sent, &|job| rule_of(job).pacing.group_by).0),
            }
        };
        let earlier = outcome(&self.earlier);
        let later = self.later.as_ref().map(outcome);
        let notices = earlier.notices + later.map_or(0, |later| later.notices);
        Trial { rule: rule.clone(), earlier, later, per_day: notices as f64 / self.days }
    }
}
