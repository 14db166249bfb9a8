//! Which of the settings that were tried is best, with and without a budget of notices.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::grid::Axis;
use super::trial::Trial;
use crate::config::Alert;

/// Every setting, as tried on one group of jobs.
pub struct TrialSet<'a> {
    pub trials: &'a [Trial],
    /// As given.
    pub rule: &'a Alert,
    pub axes: &'a [Axis],
    /// No higher `for` is chosen, unless the budget calls for it.
    pub longest_wait: Option<u32>,
}

impl TrialSet<'_> {
    /// The keys in which a setting differs from the rule.
    fn changes(&self, index: usize) -> usize {
        self.axes.iter().filter(|axis| axis.key.of(&self.trials[index].rule) != axis.key.of(self.rule)).count()
    }

    fn caught(&self, index: usize) -> usize {
        self.trials[index].earlier.caught()
    }

    /// The quieter comes first and, of equals, the one that changes the fewest keys.
    fn rank(&self, index: usize) -> impl Ord + use<> {
        (self.trials[index].earlier.rank(), self.changes(index))
    }

    /// The quietest first: each catches more than any that ranks before it.
    pub fn frontier(&self) -> Vec<usize> {
        let is_scored = |index: &usize| self.trials[*index].earlier.score.is_some();
        let mut frontier: Vec<usize> = (0..self.trials.len()).filter(is_scored).collect();
        frontier.sort_by_cached_key(|index| self.rank(*index));
        frontier.dedup_by(|next, kept| self.caught(*next) <= self.caught(*kept));
        frontier
    }

    /// The quietest of those that catch the most.
    fn best(&self) -> usize {
        let all = || 0..self.trials.len();
        let has_incidents = all().any(|index| self.caught(index) > 0);
        // With nothing to catch and no limit on the wait, the quietest would be a rule that never fires.
        if self.longest_wait.is_none() && !has_incidents {
            return all().min_by_key(|index| self.changes(*index)).unwrap_or(0);
        }
        let is_prompt = |index: &usize| {
            let pacing = self.trials[*index].rule.pacing;
            // Only incidents would show what a slower recovery masks.
            let closes_in_time = has_incidents || pacing.recover == self.rule.pacing.recover;
            closes_in_time && self.longest_wait.is_none_or(|most| pacing.open_after <= most)
        };
        all().filter(is_prompt).min_by_key(|index| (Reverse(self.caught(*index)), self.rank(*index))).unwrap_or(0)
    }

    /// The best, and for each number of incidents caught, the setting that sends the least.
    fn options(&self) -> Vec<usize> {
        let mut cheapest: BTreeMap<usize, usize> = BTreeMap::new();
        for (index, trial) in self.trials.iter().enumerate() {
            let known = cheapest.entry(self.caught(index)).or_insert(index);
            if trial
                .per_day
                .total_cmp(&self.trials[*known].per_day)
                .then_with(|| self.rank(index).cmp(&self.rank(*known)))
                .is_lt()
            {
                *known = index;
            }
        }
        std::iter::once(self.best()).chain(cheapest.into_values()).collect()
    }

    fn least_per_day(&self) -> f64 {
        self.trials.iter().map(|trial| trial.per_day).fold(f64::INFINITY, f64::min)
    }

    /// The setting nearest to the rule that fits a budget and still speaks; else the fewest notices a day that any sends.
    pub fn nearest_within(&self, budget: f64) -> Result<usize, f64> {
        let affordable = (0..self.trials.len()).filter(|index| self.trials[*index].per_day <= budget);
        let distance = |index: &usize| {
            let trial = &self.trials[*index];
            let changes = self.changes(*index);
            let calls = trial.earlier.calls;
            (changes > 0 && calls == 0, changes, Reverse(calls))
        };
        affordable.min_by_key(distance).ok_or_else(|| self.least_per_day())
    }
}

/// A setting for each of some sets.
#[derive(Clone, Default)]
struct Plan {
    chosen: Vec<usize>,
    per_day: f64,
    caught: usize,
    /// The sets that do not get their best.
    compromises: usize,
}

/// A setting for each set, so that together they catch the most within the budget, and how many incidents the budget
/// costs. If nothing fits, the fewest notices a day that they can send.
pub fn share(sets: &[TrialSet], budget: Option<f64>) -> Result<(Vec<usize>, usize), f64> {
    let best: Vec<usize> = sets.iter().map(TrialSet::best).collect();
    let Some(budget) = budget else { return Ok((best, 0)) };
    let mut plans = vec![Plan::default()];
    for (set, best) in sets.iter().zip(&best) {
        let mut cheapest: BTreeMap<(usize, usize), Plan> = BTreeMap::new();
        let options = set.options();
        for (plan, option) in plans.iter().flat_map(|plan| options.iter().map(move |option| (plan, *option))) {
            let wider = Plan {
                chosen: [&plan.chosen[..], &[option]].concat(),
                per_day: plan.per_day + set.trials[option].per_day,
                caught: plan.caught + set.caught(option),
                compromises: plan.compromises + usize::from(option != *best),
            };
            let key = (wider.caught, wider.compromises);
            if wider.per_day <= budget && cheapest.get(&key).is_none_or(|known| wider.per_day < known.per_day) {
                cheapest.insert(key, wider);
            }
        }
        plans = cheapest.into_values().collect();
    }
    let plan = plans.into_iter().max_by_key(|plan| (plan.caught, Reverse(plan.compromises)));
    let plan = plan.ok_or_else(|| sets.iter().map(TrialSet::least_per_day).sum::<f64>())?;
    let unbounded: usize = sets.iter().zip(&best).map(|(set, best)| set.caught(*best)).sum();
    Ok((plan.chosen, unbounded.saturating_sub(plan.caught)))
}
