//! From a rule to advice: one sweep over all its jobs, and one for each cadence among them.

use super::cadence::{self, Cadence, Peers};
use super::choice::{self, TrialSet};
use super::grid::{self, Axis};
use super::trial::{Tester, Trial};
use crate::audit::alert_rule::series::Series;
use crate::config::{Alert, Metric};
use crate::history::JobId;
use crate::replay::ReplayScope;
use crate::replay::truth::{Basis, Truth};
use crate::time::{Span, Time};

/// Advice needs this many runs, and an incident to choose on and another to check on.
pub const FEWEST_RUNS: usize = 30;
pub const FEWEST_INCIDENTS: usize = 2;
/// The share of the runs that is chosen on, if that leaves an incident on each side.
const EARLIER_SHARE: f64 = 2.0 / 3.0;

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
    /// The fewest notices a day that any setting sends.
    OverBudget(f64),
}

pub struct Tuning {
    pub axes: Vec<Axis>,
    /// Notices a day.
    pub budget: Option<f64>,
    pub period: Span,
    /// Where the later history begins.
    pub split: Option<Time>,
    /// The rule as it was given.
    pub current: Trial,
    pub trials: Vec<Trial>,
    /// Indexes into `trials`, the quietest first: each catches more than any setting that is as quiet.
    pub frontier: Vec<usize>,
    pub advice: Result<Advice, Refusal>,
}

pub struct Advice {
    /// The index of the best single setting for all the jobs.
    pub best: usize,
    /// The rules to use: one, or one for each cadence that wants a setting of its own.
    pub groups: Vec<Group>,
    /// How those rules did together.
    pub together: Trial,
    /// Nothing could be scored, so the budget alone decided.
    pub is_by_volume: bool,
    /// The earlier incidents that it would have caught without the budget, and does not.
    pub given_up: usize,
}

pub struct Group {
    /// `None` for all the jobs.
    pub cadence: Option<Cadence>,
    pub jobs: Vec<JobId>,
    /// On these jobs alone. Its rule names them.
    pub trial: Trial,
}

/// With no `axes`, it tries the usual ones.
pub fn sweep(scope: &ReplayScope, rule: &Alert, axes: &[Axis], budget: Option<f64>) -> Result<Tuning, String> {
    let is_usual = axes.is_empty();
    let axes = if is_usual { grid::usual_axes(rule) } else { axes.to_vec() };
    let settings = grid::settings(rule, &axes)?;
    let jobs = scope.jobs_of(rule);
    let series = scope.series(rule, &jobs);
    let period = scope.period(&series);
    let truth = scope.basis.truth(scope.audit, rule.metric, &jobs);
    let split = truth.as_ref().ok_or(Refusal::NeedsLabels).and_then(|truth| split(&series, truth, scope.window));
    let tester = Tester::new(scope, &series, truth.as_ref(), split.ok());
    let trials = tester.try_all(settings.clone());
    let adviser =
        Adviser { scope, rule, axes: &axes, settings: &settings, budget, is_usual, tester: &tester, trials: &trials };
    let frontier = adviser.set(&trials, None).frontier();
    let caught = frontier.last().map_or(0, |best| trials[*best].earlier.caught());
    let advice = match (split, budget) {
        (Ok(_), _) if caught == 0 => Err(Refusal::NothingCaught),
        (Ok(split), _) => adviser.by_score(jobs, split),
        (Err(_), Some(budget)) => adviser.by_volume(jobs, budget),
        (Err(refusal), None) => Err(refusal),
    };
    let current = tester.try_by_job(rule, |_| rule);
    Ok(Tuning { axes, budget, period, split: split.ok(), current, trials, frontier, advice })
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

struct Adviser<'s> {
    scope: &'s ReplayScope<'s>,
    rule: &'s Alert,
    axes: &'s [Axis],
    settings: &'s [Alert],
    budget: Option<f64>,
    /// The user named no values to try.
    is_usual: bool,
    /// Of all the jobs, as are `trials`.
    tester: &'s Tester<'s, 's>,
    trials: &'s [Trial],
}

impl Adviser<'_> {
    fn set<'t>(&'t self, trials: &'t [Trial], longest_wait: Option<u32>) -> TrialSet<'t> {
        TrialSet { trials, rule: self.rule, axes: self.axes, longest_wait }
    }

    fn one_rule(&self, best: usize, jobs: Vec<JobId>, given_up: usize) -> Advice {
        let together = self.trials[best].clone();
        let groups = vec![Group { cadence: None, jobs, trial: together.clone() }];
        Advice { best, groups, together, is_by_volume: false, given_up }
    }

    fn by_volume(&self, jobs: Vec<JobId>, budget: f64) -> Result<Advice, Refusal> {
        let best = self.set(self.trials, None).nearest_within(budget).map_err(Refusal::OverBudget)?;
        Ok(Advice { is_by_volume: true, ..self.one_rule(best, jobs, 0) })
    }

    /// The highest `for` that lets no significant incident of these jobs pass, where that follows from their pace.
    fn longest_wait(&self, peers: &Peers) -> Option<u32> {
        let Basis::Derived { tolerance } = self.scope.basis else { return None };
        let counts_bad_runs = matches!(self.rule.metric, Metric::Failed | Metric::Bad);
        if !self.is_usual || !counts_bad_runs {
            return None;
        }
        Some(((tolerance / peers.longest_gap) as u32).saturating_add(1))
    }

    fn trials_of(&self, peers: &Peers, split: Time) -> Vec<Trial> {
        let scope = self.scope;
        let series = scope.series(self.rule, &peers.jobs);
        let truth = scope.basis.truth(scope.audit, self.rule.metric, &peers.jobs);
        Tester::new(scope, &series, truth.as_ref(), Some(split)).try_all(self.settings.to_vec())
    }

    fn by_score(&self, jobs: Vec<JobId>, split: Time) -> Result<Advice, Refusal> {
        let scope = self.scope;
        let peers = cadence::peers(scope.audit, &jobs);
        let longest_wait = peers.iter().filter_map(|peers| self.longest_wait(peers)).max();
        let whole = [self.set(self.trials, longest_wait)];
        let (best, given_up) = choice::share(&whole, self.budget).map_err(Refusal::OverBudget)?;
        if peers.len() < 2 {
            return Ok(self.one_rule(best[0], jobs, given_up));
        }
        let trials: Vec<Vec<Trial>> = peers.iter().map(|peers| self.trials_of(peers, split)).collect();
        let sets: Vec<TrialSet> =
            peers.iter().zip(&trials).map(|(peers, trials)| self.set(trials, self.longest_wait(peers))).collect();
        let (chosen, given_up) = choice::share(&sets, self.budget).map_err(Refusal::OverBudget)?;
        let rule_of = |job: JobId| {
            let place = peers.iter().position(|peers| peers.jobs.binary_search(&job).is_ok());
            place.map_or(self.rule, |place| &self.settings[chosen[place]])
        };
        let together = self.tester.try_by_job(self.rule, rule_of);
        let mut groups = Vec::new();
        let mut used = Vec::new();
        for ((peers, trials), setting) in peers.iter().zip(&trials).zip(&chosen) {
            if let Some(rule) = cadence::rule_for(scope.audit, peers, &self.settings[*setting]) {
                let trial = Trial { rule, ..trials[*setting].clone() };
                groups.push(Group { cadence: Some(peers.cadence), jobs: peers.jobs.clone(), trial });
                used.push(*setting);
            }
        }
        // One rule that names no job also watches the jobs that are yet to be made.
        used.dedup();
        Ok(match used[..] {
            [] => self.one_rule(best[0], jobs, given_up),
            [shared] => self.one_rule(shared, jobs, given_up),
            _ => Advice { best: best[0], groups, together, is_by_volume: false, given_up },
        })
    }
}
