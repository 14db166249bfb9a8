//! The figures of `docs/accuracy.md`, from runs that were scored by a model that had not seen their owner.

use std::collections::BTreeMap;

use super::examples::RealRun;
use super::labels::{Draw, WorkLabel};
use crate::prose::Conclusion;
use crate::prose::score::propose;
use crate::prose::score::weights::ScoreWeights;

const HEADER: &str = "\
| Runs | Count | Lost found | Partial found | Random healthy flagged | Flags right | Lost flagged or doubtful | \
Random healthy flagged or doubtful |\n|---|--:|--:|--:|--:|--:|--:|--:|\n";

pub struct ScoredRun<'a> {
    pub run: &'a RealRun,
    pub fold: usize,
    pub score: f32,
}

#[derive(Clone, Copy)]
enum JudgedBy {
    RulesAlone,
    RulesAndScore,
}

impl<'a> ScoredRun<'a> {
    pub fn new(run: &'a RealRun, fold: usize, weights: ScoreWeights) -> ScoredRun<'a> {
        let answer = run.example.as_ref().map_or("", |example| &example.answer);
        ScoredRun { run, fold, score: weights.score(answer) }
    }

    fn conclusion(&self, judged_by: JudgedBy) -> Conclusion {
        let run = self.run;
        match judged_by {
            _ if run.is_flagged_otherwise => Conclusion::Lost,
            JudgedBy::RulesAlone => run.by_rules,
            JudgedBy::RulesAndScore => {
                propose(run.by_rules, self.score).clamp(*run.allowed.start(), *run.allowed.end())
            }
        }
    }
}

/// A table in Markdown.
pub fn table(scored: &[ScoredRun], folds: usize) -> String {
    let (shaping, fair): (Vec<&ScoredRun>, Vec<&ScoredRun>) =
        scored.iter().partition(|scored| scored.run.row.shaped_the_rules);
    let mut table = HEADER.to_owned();
    table += &line("Rules alone", &fair, JudgedBy::RulesAlone);
    table += &line("Rules and score", &fair, JudgedBy::RulesAndScore);
    for fold in 0..folds {
        let of_fold: Vec<&ScoredRun> = fair.iter().copied().filter(|scored| scored.fold == fold).collect();
        table += &line(&format!("Fold {}", fold + 1), &of_fold, JudgedBy::RulesAndScore);
    }
    table += &line("Runs that shaped the rules: rules alone", &shaping, JudgedBy::RulesAlone);
    table += &line("Runs that shaped the rules: rules and score", &shaping, JudgedBy::RulesAndScore);
    table
}

fn line(name: &str, runs: &[&ScoredRun], judged_by: JudgedBy) -> String {
    let lost = [labelled(runs, WorkLabel::Lost), labelled(runs, WorkLabel::LostUnseen)].concat();
    let partial = labelled(runs, WorkLabel::Partial);
    let mut random_healthy = labelled(runs, WorkLabel::Healthy);
    random_healthy.retain(|scored| scored.run.row.draw == Draw::Random);
    let shares = [
        share_reaching(Conclusion::Partial, &lost, judged_by),
        share_reaching(Conclusion::Partial, &partial, judged_by),
        share_reaching(Conclusion::Partial, &random_healthy, judged_by),
        share_of_flags_right(runs, judged_by),
        share_reaching(Conclusion::Doubtful, &lost, judged_by),
        share_reaching(Conclusion::Doubtful, &random_healthy, judged_by),
    ];
    let cells = shares.map(|share| format!("{:.1}%", 100.0 * share));
    format!("| {name} | {} | {} |\n", runs.len(), cells.join(" | "))
}

fn labelled<'a>(runs: &[&'a ScoredRun<'a>], label: WorkLabel) -> Vec<&'a ScoredRun<'a>> {
    runs.iter().copied().filter(|scored| scored.run.row.label == label).collect()
}

/// The mean over jobs of each job's share, so that one busy job cannot carry the figure.
fn share_reaching(least: Conclusion, runs: &[&ScoredRun], judged_by: JudgedBy) -> f64 {
    let mut by_job: BTreeMap<(usize, &str), Vec<bool>> = BTreeMap::new();
    for scored in runs {
        let of_job = by_job.entry((scored.run.owner, &scored.run.job_id)).or_default();
        of_job.push(scored.conclusion(judged_by) >= least);
    }
    by_job.values().map(|reached| share_true(reached)).sum::<f64>() / by_job.len().max(1) as f64
}

fn share_of_flags_right(runs: &[&ScoredRun], judged_by: JudgedBy) -> f64 {
    let flagged = runs.iter().filter(|scored| scored.conclusion(judged_by) >= Conclusion::Partial);
    let are_right: Vec<bool> = flagged.map(|scored| scored.run.row.label != WorkLabel::Healthy).collect();
    share_true(&are_right)
}

fn share_true(values: &[bool]) -> f64 {
    values.iter().filter(|value| **value).count() as f64 / values.len().max(1) as f64
}
