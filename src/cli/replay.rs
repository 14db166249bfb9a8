use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::console::{Console, tell};
use super::options::Options;
use super::output::Output;
use super::rules::{self, Chosen, RuleArgs, TruthArgs};
use super::status::Status;
use crate::app::read_config;
use crate::config::{AlertKeys, Amount};
use crate::replay::{Changes, Gate, ReplayScope, Replayed, Ruling};
use crate::report::replay::{ConfigComparison, Replay};
use crate::say;

/// What alert rules would have sent, and which incidents they would have caught
///
/// Replays the config's [[alert]] rules, else the default policy and the other presets, or one rule given in flags. The window is all history
/// unless --since narrows it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit replay --metric duration --above \"3x median\" --for 2 --labels incidents.csv
  cronaudit replay --config new.toml --against old.toml --min-recall 90% --no-masked")]
pub struct Args {
    /// List the alerts that the rules add and lose, compared with those of this config
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,

    /// List every notice
    #[arg(long)]
    notices: bool,

    #[command(flatten)]
    rule: RuleArgs,
    #[command(flatten)]
    truth: TruthArgs,
    #[command(flatten)]
    gates: GateArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Gates (exit 1 unless every rule passes)")]
struct GateArgs {
    /// At most this many notices a day, on average
    #[arg(long, value_name = "NUMBER", value_parser = rules::not_negative)]
    max_notices_per_day: Option<f64>,

    /// Fires on at most this many days
    #[arg(long, value_name = "DAYS")]
    max_firing_days: Option<usize>,

    /// Fires on at most this many days in a row
    #[arg(long, value_name = "DAYS")]
    max_days_in_a_row: Option<usize>,

    /// Catches at least this share of the incidents: 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_recall: Option<f64>,

    /// At least this share of its alerts overlap an incident
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_precision: Option<f64>,

    /// No incident begins unseen under an alert for something else
    #[arg(long)]
    no_masked: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse::<Amount>().ok().filter(|amount| !matches!(amount, Amount::Seconds(_)));
    amount.map(Amount::value).filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a share such as 0.9 or 90%")
}

impl GateArgs {
    fn rulings(&self, replayed: &[Replayed]) -> Vec<Ruling> {
        let gates = [
            self.max_notices_per_day.map(Gate::MaxNoticesPerDay),
            self.max_firing_days.map(Gate::MaxFiringDays),
            self.max_days_in_a_row.map(Gate::MaxDaysInARow),
            self.min_recall.map(Gate::MinRecall),
            self.min_precision.map(Gate::MinPrecision),
            self.no_masked.then_some(Gate::NoMasked),
        ];
        replayed.iter().flat_map(|rule| gates.iter().flatten().map(move |gate| gate.apply(rule))).collect()
    }
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::sparing(options, rules::FORMATS, &[args.truth.labels.as_deref(), args.against.as_deref()])?;
    let mut session = options.session()?;
    let Chosen { rules, are_presets } = args.rule.choose(&session, &AlertKeys::default())?;
    let old_config = args.against.as_deref().map(|path| read_config(path, &session.request, &Console)).transpose()?;
    let audited = rules::audit(&session)?;
    let view = &audited.view();
    let basis = args.truth.basis(&session.config, view)?;
    let scope = rules::scope(view, &basis, &session.config);
    let rules = rules::in_view(rules, &scope)?;
    let replayed: Vec<Replayed> = rules.iter().map(|rule| scope.replay(rule)).collect();

    let mut old = Vec::new();
    let old_audit;
    if let Some(config) = old_config {
        // A whitelist or an ignored check changes verdicts, and with them alerts, so the old config gets its own audit.
        old_audit = session.judge_under(config, view.audit.now)?;
        let audit = &old_audit;
        let same_jobs =
            audit.history.jobs.iter().map(|job| &job.id).eq(view.audit.history.jobs.iter().map(|job| &job.id));
        ensure!(same_jobs, "the list of jobs changed between reading with the new config and with the old; try again");
        let scope = ReplayScope { audit, quiet_hours: session.config.quiet_hours(), ..scope };
        let named = args.rule.named();
        let mut old_rules = session.config.alert.clone();
        if are_presets && old_rules.is_empty() {
            // The old config may give the default policy another tolerance.
            old_rules = session.config.presets()?;
            old_rules.retain(|preset| rules.iter().any(|rule| rule.name == preset.name));
        }
        let chosen = old_rules.iter().filter(|rule| named.is_empty() || named.contains(&rule.name));
        old.extend(chosen.map(|rule| scope.replay(rule)));
    }
    let against = args.against.as_ref().map(|path| ConfigComparison {
        file: path.display().to_string(),
        old: &old,
        changes: Changes::between(&old, &replayed),
    });

    let rulings = args.gates.rulings(&replayed);
    output.write(&Replay {
        view,
        basis: &basis,
        rules: &replayed,
        are_presets,
        against,
        rulings: &rulings,
        lists_notices: args.notices,
    })?;
    let failed: Vec<&Ruling> = rulings.iter().filter(|ruling| !ruling.passed).collect();
    for Ruling { rule, gate, reason, .. } in &failed {
        let failure = say::tell!(
            view.voice(),
            en: "rule `{rule}` fails {gate}: {reason}",
            zh: "规则 `{rule}` 未通过 {gate}：{reason}",
            reason
        );
        tell("gate", &failure);
    }
    rules::explain_fail_on(view, options);
    Ok(Status::of(audited, options).unless_tripped(!failed.is_empty()))
}
