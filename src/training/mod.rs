//! Fits the weights of the learned score, and measures them on owners that they were not fitted to.
//!
//! - An **example** is an answer with its label: real ones from `homes`, which `labels` names, and invented ones.
//! - An **owner** is a person whose homes lie in one folder.
//! - A **fold** is every fifth owner. To measure fold 2, the model is fitted to the other four and to the invented
//!   answers, and then scores the runs of fold 2.

mod examples;
mod fit;
mod homes;
mod labels;
mod measure;
mod vocabulary;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::prose::score::weights::ScoreWeights;
use examples::{Example, RealRun};
use measure::ScoredRun;

const FOLDS: usize = 5;

/// Fits the weights of the learned score, and prints its accuracy by folds of owners.
#[derive(Parser)]
struct TrainArgs {
    /// A folder with one folder for each owner, and that owner's homes anywhere below it
    owners: PathBuf,
    /// The labels of real runs
    #[arg(long, default_value = "tests/data/labels.tsv")]
    labels: PathBuf,
    /// Invented answers with their labels
    #[arg(long, default_value = "tests/data/answers.jsonl")]
    invented: PathBuf,
    /// Where to write the weights
    #[arg(long, default_value = "src/prose/score/weights.bin")]
    output: PathBuf,
    /// Also write each real run's score from the folds to this file, to choose thresholds by
    #[arg(long)]
    scores: Option<PathBuf>,
}

pub fn main() -> Result<()> {
    let args = TrainArgs::parse();
    let labels = labels::read(&args.labels)?;
    let invented = examples::invented(&args.invented)?;
    let real = examples::real(&args.owners, &labels)?;
    println!("{} of {} labelled runs found; {} invented answers", real.len(), labels.len(), invented.len());
    // A wrong folder must not replace the weights with ones that know no real run.
    ensure!(real.len() * 2 > labels.len(), "most labelled runs are not in {}", args.owners.display());
    write(&args.output, &fit::weights(&examples_of(real.iter().collect(), &invented))?)?;

    let mut scored = Vec::new();
    for fold in 0..FOLDS {
        let (held_out, others): (Vec<&RealRun>, Vec<&RealRun>) = real.iter().partition(|run| run.owner % FOLDS == fold);
        let bytes = fit::weights(&examples_of(others, &invented))?;
        let weights = ScoreWeights::from_bytes(&bytes);
        scored.extend(held_out.into_iter().map(|run| ScoredRun::new(run, fold, weights)));
    }
    print!("{}", measure::table(&scored, FOLDS));
    if let Some(path) = &args.scores {
        write(path, scores_table(&scored)?.as_bytes())?;
    }
    Ok(())
}

fn examples_of<'a>(real: Vec<&'a RealRun>, invented: &'a [Example]) -> Vec<&'a Example> {
    real.into_iter().filter_map(|run| run.example.as_ref()).chain(invented).collect()
}

fn scores_table(scored: &[ScoredRun]) -> Result<String> {
    let mut table = "digest\tlabel\trules\tlowest\thighest\tscore\tflagged_otherwise\n".to_owned();
    for ScoredRun { run, score, .. } in scored {
        let RealRun { row, by_rules, allowed, is_flagged_otherwise, .. } = run;
        let bounds = format!("{:?}\t{:?}", allowed.start(), allowed.end());
        let label = format!("{}\t{:?}", row.digest, row.label);
        writeln!(table, "{label}\t{by_rules:?}\t{bounds}\t{score:.3}\t{is_flagged_otherwise}")?;
    }
    Ok(table)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
