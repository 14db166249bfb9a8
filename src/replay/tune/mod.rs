//! Tries many settings of one rule. It chooses on the earlier history and reports on the later, which it has not seen.

mod grid;

use std::cmp::{Ordering, Reverse};

use rayon::prelude::*;

pub use grid::{Axis, first_values, usual_axes};

use super::score::Exam;
use super::series::Series;
use super::truth::Truth;
use super::{NoticeKind, Score, Sent, Signal, Stage, machine};
use crate::config::Alert;
use crate::time::{Span, Time};

/// Advice needs this many runs, and an incident to choose on and another to check on.
pub const FEWEST_RUNS: usize = 30;
pub const FEWEST_INCIDENTS: usize = 2;
/// The share of the runs that is chosen on, if that leaves an incident on each side.
const EARLIER_SHARE: f64 = 2.0 / 3.0;

/// How one setting did in one period.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub notices: usize,
    /// The notices other than `recover`.
    calls: usize,
    pub score: Option<Score>,
}

pub struct Trial {
    pub rule: Alert,
    /// On all of the window, if it could not be split.
    pub earlier: Outcome,
    pub later: Option<Outcome>,
}

/// Why there is no advice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// The audit's incidents say nothing about the metric.
    NeedsLabels,
    /// What the window holds. Incidents that begin together count once.
    TooLittle {
        runs: usize,
        incidents: usize,
    },
    NothingCaught,
}

pub struct Tuning {
    pub axes: Vec<Axis>,
    pub period: Span,
    /// Where the later history begins.
    pub split: Option<Time>,
    /// The rule as it was given.
    pub current: Trial,
    pub trials: Vec<Trial>,
    /// Indexes into `trials`, the quietest first: each catches more than any setting that is as quiet.
    pub frontier: Vec<usize>,
    /// The index of the best.
    pub advice: Result<usize, Refusal>,
}

pub fn sweep(stage: &Stage, rule: &Alert, axes: Vec<Axis>) -> Result<Tuning, String> {
    let settings = grid::settings(rule, &axes)?;
    let jobs = stage.jobs_of(rule);
    let series = stage.series(rule, &jobs);
    let period = stage.period(&series);
    let truth = stage.basis.truth(stage.audit, rule.metric, &jobs);
    let split = truth.as_ref().ok_or(Refusal::NeedsLabels).and_then(|truth| split(&series, truth, stage.window));
    let course = |period: Span| {
        let exam = truth.as_ref().map(|truth| Exam { truth, period, incidents: truth.beginning_in(period) });
        Course { period, exam }
    };
    let track = Track {
        series: &series,
        earlier: course(Span::new(stage.window.from, split.unwrap_or(stage.window.to))),
        later: split.ok().map(|split| course(Span::new(split, stage.window.to))),
    };
    let trials = track.try_all(settings);
    let frontier = frontier(&trials, rule, &axes);
    let best = frontier.last().copied().filter(|best| trials[*best].earlier.caught() > 0);
    let advice = split.and_then(|_| best.ok_or(Refusal::NothingCaught));
    let current = track.try_one(rule, &track.signals(rule));
    Ok(Tuning { axes, period, split: split.ok(), current, trials, frontier, advice })
}

fn split(series: &[Series], truth: &Truth, window: Span) -> Result<Time, Refusal> {
    let points = series.iter().flat_map(|series| &series.points).filter(|point| point.run.is_some());
    let mut runs: Vec<Time> = points.filter(|point| window.contains(point.at)).map(|point| point.began).collect();
    let mut starts: Vec<Time> = truth.beginning_in(window).iter().map(|incident| incident.from).collect();
    starts.dedup();
    runs.sort_unstable();
    match (runs.get((runs.len() as f64 * EARLIER_SHARE) as usize), starts.as_slice()) {
        (Some(usual), [first, second, ..]) if runs.len() >= FEWEST_RUNS => {
            Ok(if usual <= first { *second } else { *usual.min(starts.last().unwrap_or(second)) })
        }
        _ => Err(Refusal::TooLittle { runs: runs.len(), incidents: starts.len() }),
    }
}

struct Course<'t, 'a> {
    period: Span,
    exam: Option<Exam<'t, 'a>>,
}

/// All that settings share.
struct Track<'t, 'a> {
    series: &'t [Series<'a>],
    earlier: Course<'t, 'a>,
    later: Option<Course<'t, 'a>>,
}

impl<'a> Track<'_, 'a> {
    fn signals(&self, rule: &Alert) -> Vec<Signal<'a>> {
        self.series.iter().map(|series| Signal::of(series, rule.metric, rule.condition)).collect()
    }

    /// Settings that differ only in pacing share their thresholds.
    fn try_all(&self, settings: Vec<Alert>) -> Vec<Trial> {
        let mut numbered: Vec<(usize, Alert)> = settings.into_iter().enumerate().collect();
        numbered.sort_by_cached_key(|(_, rule)| format!("{:?}", rule.condition));
        let alike = numbered.par_chunk_by(|(_, one), (_, next)| one.condition == next.condition);
        let tried = alike.flat_map(|alike| {
            let signals = alike.first().map(|(_, rule)| self.signals(rule)).unwrap_or_default();
            alike.par_iter().map(|(number, rule)| (*number, self.try_one(rule, &signals))).collect::<Vec<_>>()
        });
        let mut trials: Vec<(usize, Trial)> = tried.collect();
        trials.sort_unstable_by_key(|(number, _)| *number);
        trials.into_iter().map(|(_, trial)| trial).collect()
    }

    fn try_one(&self, rule: &Alert, signals: &[Signal]) -> Trial {
        let sent: Vec<Sent> = signals.iter().map(|signal| machine::run(signal, rule.pacing)).collect();
        let outcome = |course: &Course| {
            let notices = || sent.iter().flat_map(|sent| sent.within(course.period));
            Outcome {
                notices: notices().count(),
                calls: notices().filter(|notice| notice.kind != NoticeKind::Recover).count(),
                score: course.exam.as_ref().map(|exam| exam.mark(&sent, rule.pacing.group_by).0),
            }
        };
        Trial { rule: rule.clone(), earlier: outcome(&self.earlier), later: self.later.as_ref().map(outcome) }
    }
}

impl Outcome {
    pub fn caught(&self) -> usize {
        self.score.map_or(0, |score| score.caught)
    }

    /// The quieter comes first. A `recover` is not held against a setting, or one that never closes would win.
    fn rank(&self, other: &Outcome) -> Ordering {
        let key = |outcome: &Outcome| {
            let score = outcome.score.unwrap_or_default();
            let seconds = |time: Option<f64>| time.map_or(u64::MAX, |seconds| seconds as u64);
            let false_alerts = score.alerts - score.true_alerts;
            (
                outcome.calls,
                Reverse(score.caught),
                false_alerts,
                seconds(score.detection_time),
                seconds(score.reset_time),
            )
        };
        key(self).cmp(&key(other))
    }
}

/// Of equal settings, the one that changes the fewest keys stands for them all.
fn frontier(trials: &[Trial], rule: &Alert, axes: &[Axis]) -> Vec<usize> {
    let changes = |trial: &Trial| axes.iter().filter(|axis| axis.key.of(&trial.rule) != axis.key.of(rule)).count();
    let mut order: Vec<(usize, usize)> = trials.iter().map(changes).enumerate().collect();
    order.retain(|(index, _)| trials[*index].earlier.score.is_some());
    order.sort_by(|(a, a_changes), (b, b_changes)| {
        trials[*a].earlier.rank(&trials[*b].earlier).then(a_changes.cmp(b_changes))
    });
    let mut frontier: Vec<usize> = Vec::new();
    for (index, _) in order {
        if frontier.last().is_none_or(|last| trials[index].earlier.caught() > trials[*last].earlier.caught()) {
            frontier.push(index);
        }
    }
    frontier
}
