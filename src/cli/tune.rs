use anyhow::{Context, Result, anyhow, ensure};

use super::console::tell;
use super::options::Options;
use super::output::Output;
use super::rules::{self, RuleArgs, TruthArgs};
use super::status::Status;
use crate::replay::tune::{self, Axis};
use crate::report::replay::Tune;
use crate::say;

/// Which settings of an alert rule catch the most with the fewest notices
///
/// With no rule it tunes the default policy. It chooses on the earlier history and reports on the later, with a rule for each cadence that needs its own. The
/// window is all history unless --since narrows it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit tune --metric bad --above 0 --max-notices-per-day 3
  cronaudit tune --rule slow --vary for=1..5 --vary above=2x..5x:0.5 --labels incidents.csv")]
pub struct Args {
    /// The values to try for a key: KEY=A..B, KEY=A..B:STEP or KEY=A,B,C. Repeatable [default: ranges that suit the
    /// rule]
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<Axis>,

    /// A budget: advise only what sends at most this many notices a day, on average
    #[arg(long, alias = "budget", value_name = "NUMBER", value_parser = rules::not_negative)]
    max_notices_per_day: Option<f64>,

    #[command(flatten)]
    rule: RuleArgs,
    #[command(flatten)]
    truth: TruthArgs,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::sparing(options, rules::FORMATS, &[args.truth.labels.as_deref()])?;
    let session = options.session()?;
    ensure!(args.rule.named().len() <= 1, "tune takes one --rule at a time");
    let chosen = args.rule.choose(&session, &tune::first_values(&args.vary))?;
    let audited = rules::audit(&session)?;
    let view = &audited.view();
    let basis = args.truth.basis(&session.config, view)?;
    let scope = rules::scope(view, &basis, &session.config);
    let rules = rules::in_view(chosen.rules, &scope)?;
    let (rule, others) = rules.split_first().context("there is no rule to tune")?;
    if !others.is_empty() {
        let others = others.iter().map(|other| other.name.as_str()).collect::<Vec<_>>().join(", ");
        let name = &rule.name;
        let note = say::tell!(
            view.voice(),
            en: "tuning `{name}`; --rule chooses another: {others}",
            zh: "正在调优 `{name}`；可用 --rule 另选：{others}"
        );
        tell("note", &note);
    }
    let rule = tune::narrowed(&scope, rule, rules::patterns(&options.job));
    let tuning = tune::sweep(&scope, &rule, &args.vary, args.max_notices_per_day);
    let tuning = tuning.map_err(|fault| anyhow!("cannot sweep: {fault}"))?;
    output.write(&Tune { scope, view, tuning: &tuning })?;
    if let Some(path) = session.request.config_path().filter(|_| tuning.advice.is_ok()) {
        let path = path.display();
        tell("note", &say::tell!(view.voice(), en: "to use this, add it to {path}", zh: "如需采用，请把它加入 {path}"));
    }
    rules::explain_fail_on(view, options);
    Ok(Status::of(audited, options))
}
