//! Logistic regression with a penalty on large weights. Nothing in it is random, so one input gives one result.

use std::collections::HashMap;

use anyhow::{Context, Result};
use argmin::core::{CostFunction, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use super::examples::Example;
use super::labels::WorkLabel;
use super::vocabulary::{SparseRow, Vocabulary};

/// How much the examples count against the penalty.
const TRUST_IN_DATA: f64 = 8.0;
/// The n answers of a job that have one label each count for n to the power of minus this, so no busy job rules.
const BUSY_JOB_DAMPING: f64 = 0.85;
/// A partial run reads mostly like a healthy one, so it counts for less.
const PARTIAL_IMPORTANCE: f64 = 0.35;
const ITERATIONS: u64 = 40;
/// How many steps the solver remembers.
const MEMORY: usize = 6;

struct FitRow {
    values: SparseRow,
    /// 1 for a run that went wrong, and -1 for a healthy one.
    sign: f64,
    importance: f64,
}

impl FitRow {
    /// How far the coefficients put it on its right side.
    fn margin(&self, coefficients: &[f64]) -> f64 {
        let mut score = 0.0;
        for (column, value) in &self.values {
            score += coefficients[*column] * value;
        }
        self.sign * score
    }
}

struct LogisticLoss {
    rows: Vec<FitRow>,
}

impl CostFunction for LogisticLoss {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, coefficients: &Vec<f64>) -> Result<f64> {
        let mut cost = coefficients.iter().map(|coefficient| coefficient * coefficient).sum::<f64>() / 2.0;
        for row in &self.rows {
            let margin = row.margin(coefficients);
            // ln(1 + e^-margin), in a form that cannot overflow.
            cost += row.importance * ((-margin).max(0.0) + (-margin.abs()).exp().ln_1p());
        }
        Ok(cost)
    }
}

impl Gradient for LogisticLoss {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, coefficients: &Vec<f64>) -> Result<Vec<f64>> {
        let mut gradient = coefficients.clone();
        for row in &self.rows {
            let pull = row.importance * row.sign / (1.0 + row.margin(coefficients).exp());
            for (column, value) in &row.values {
                gradient[*column] -= pull * value;
            }
        }
        Ok(gradient)
    }
}

/// The bytes of `weights.bin` for some examples.
pub fn weights(examples: &[&Example]) -> Result<Vec<u8>> {
    let vocabulary = Vocabulary::of(examples);
    let loss = LogisticLoss { rows: rows(examples, &vocabulary) };
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY);
    let start = vec![0.0; vocabulary.columns()];
    let result = Executor::new(loss, solver).configure(|state| state.param(start).max_iters(ITERATIONS)).run()?;
    let coefficients = result.state().get_best_param().context("the fit found no weights")?;
    Ok(vocabulary.file_of(coefficients))
}

fn rows(examples: &[&Example], vocabulary: &Vocabulary) -> Vec<FitRow> {
    let mut alike: HashMap<_, f64> = HashMap::new();
    for example in examples {
        *alike.entry((&example.writer, example.label)).or_default() += 1.0;
    }
    let mut rows = Vec::new();
    for example in examples {
        let (sign, importance) = match example.label {
            WorkLabel::Healthy => (-1.0, 1.0),
            WorkLabel::Partial => (1.0, PARTIAL_IMPORTANCE),
            WorkLabel::Lost => (1.0, 1.0),
            WorkLabel::LostUnseen => continue,
        };
        let damping = alike[&(&example.writer, example.label)].powf(-BUSY_JOB_DAMPING);
        let values = vocabulary.row(&example.answer);
        rows.push(FitRow { values, sign, importance: TRUST_IN_DATA * importance * damping });
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::score::weights::ScoreWeights;
    use crate::training::examples::Writer;

    /// Four owners say "aground" when a run is lost and "afloat" when it is not. Only the first says "kraken".
    fn fitted() -> Vec<u8> {
        let mut examples = Vec::new();
        for owner in 0..4 {
            let lost = if owner == 0 { "aground kraken" } else { "aground" };
            for (answer, label) in [(lost, WorkLabel::Lost), ("afloat", WorkLabel::Healthy)] {
                for job in 0..3 {
                    let writer = Writer::Job { owner, id: job.to_string() };
                    examples.push(Example { answer: answer.to_owned(), label, writer });
                }
            }
        }
        weights(&examples.iter().collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn it_learns_the_words_that_several_owners_use_and_no_others() {
        let bytes = fitted();
        let weights = ScoreWeights::from_bytes(&bytes);
        assert!(weights.score("aground") > 0.0 && weights.score("afloat") < 0.0);
        assert_eq!(weights.contribution("kraken"), 0);
    }

    #[test]
    fn the_same_examples_give_the_same_weights() {
        assert!(fitted() == fitted());
    }
}
