use anyhow::{Context, Result, anyhow, ensure};

use super::options::Options;
use super::output::{Output, tell};
use super::rules::{self, RuleArgs, TruthArgs};
use super::setup::Setup;
use super::{Status, overwrite};
use crate::replay::tune::{self, Axis};
use crate::report::replay::Tune;

/// Which settings of an alert rule catch the most with the fewest notices
///
/// Chooses on the earlier history and reports on the later. The window is all history unless --since narrows it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit tune --metric bad --above 0
  cronaudit tune --rule slow --vary for=1..5 --vary above=2x..5x:0.5 --labels incidents.csv")]
pub struct Args {
    /// The values to try for a key: KEY=A..B, KEY=A..B:STEP or KEY=A,B,C. Repeatable [default: ranges that suit the
    /// rule]
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<Axis>,

    #[command(flatten)]
    rule: RuleArgs,
    #[command(flatten)]
    truth: TruthArgs,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, rules::FORMATS)?;
    overwrite::refuse(options, &[args.truth.labels.as_deref()])?;
    let setup = Setup::new(options)?;
    ensure!(args.rule.named().len() <= 1, "tune takes one --rule at a time");
    let chosen = args.rule.choose(&setup, &tune::first_values(&args.vary))?;
    let audited = rules::audit(&setup)?;
    let basis = args.truth.basis(&setup.config, &audited.view)?;
    let stage = rules::stage(&audited.view, &basis);
    let rules = rules::in_view(chosen.rules, &stage)?;
    let (rule, others) = rules.split_first().context("there is no rule to tune")?;
    if !others.is_empty() {
        let others = others.iter().map(|other| other.name.as_str()).collect::<Vec<_>>().join(", ");
        tell("note", &format!("tuning `{}`; --rule chooses another: {others}", rule.name));
    }
    let axes = if args.vary.is_empty() { tune::usual_axes(rule) } else { args.vary.clone() };
    let tuning = tune::sweep(&stage, rule, axes).map_err(|fault| anyhow!("cannot sweep: {fault}"))?;
    output.write(&Tune { stage, view: &audited.view, tuning: &tuning })?;
    Ok(audited.status(false))
}
