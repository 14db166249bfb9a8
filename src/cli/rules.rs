//! What `replay` and `tune` share: which rules, scored against what, on which history.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::console::{tell, warn_if_empty};
use super::options::Options;
use crate::app::{Audited, Moment, Session};
use crate::audit::View;
use crate::config::{
    Alert, AlertKeys, Amount, Config, Duration, GroupBy, InARow, JobPattern, Metric, Pattern, Repeat, Threshold, Window,
};
use crate::history::{JobId, Label};
use crate::replay::{Basis, ReplayScope};
use crate::report::Format;
use crate::say::{self, Count};
use crate::source::labels;
use crate::text::did_you_mean;
use crate::time::{Time, Zone};

pub const FORMATS: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown, Format::Html];

#[derive(clap::Args)]
#[command(
    next_help_heading = "The rule (keys of [[alert]]; a new rule with --metric and no --rule, else changes to the chosen ones)"
)]
pub struct RuleArgs {
    /// Only this rule of the config, or this preset. Repeatable
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,

    /// trouble, failed, bad, keyword, pass_rate, manual_rate, duration, lateness, silence, missed, tokens, cost, length,
    /// tool_errors or value
    #[arg(long)]
    metric: Option<Metric>,

    /// A breach lies strictly above this: 0, 8%, 90s, "3x median" or p95
    #[arg(long, value_name = "THRESHOLD", allow_negative_numbers = true, conflicts_with = "below")]
    above: Option<Threshold>,

    /// Or strictly below this
    #[arg(long, value_name = "THRESHOLD", allow_negative_numbers = true)]
    below: Option<Threshold>,

    /// And at least this far from the median
    #[arg(long, value_name = "AMOUNT")]
    floor: Option<Amount>,

    /// What rates and baselines look back over, such as 7d [default: "20 runs"]
    #[arg(long)]
    window: Option<Window>,

    /// Breaching runs in a row that open an alert [default: 1]
    #[arg(long = "for", value_name = "RUNS")]
    open_after: Option<InARow>,

    /// Clean runs in a row that close it [default: 1]
    #[arg(long, value_name = "RUNS")]
    recover: Option<InARow>,

    /// When an open alert speaks again: never, always, or after a duration [default: never]
    #[arg(long, value_name = "WHEN")]
    repeat: Option<Repeat>,

    /// job, or cause: a new cause opens its own alert [default: job]
    #[arg(long, alias = "group_by", value_name = "WHAT")]
    group_by: Option<GroupBy>,

    /// For the metric value: a regular expression that finds the number in the response
    #[arg(long, value_name = "REGEX", value_parser = |text: &str| Pattern::try_from(text.to_owned()))]
    extract: Option<Pattern>,

    /// The jobs that the rule watches: an id, a name or a glob. Repeatable [default: those of --job, else all]
    #[arg(long, value_name = "JOB")]
    jobs: Vec<String>,

    /// What the report calls it [default: the metric]
    #[arg(long)]
    name: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What counts as an incident")]
pub struct TruthArgs {
    /// Your own incidents: a CSV file with the columns job, from and to
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,

    /// Without labels, the audit's incidents that lasted longer than this [default: the config's, else 90m]
    #[arg(long, value_name = "DURATION", conflicts_with = "labels")]
    tolerance: Option<Duration>,
}

pub struct Chosen {
    pub rules: Vec<Alert>,
    /// Nobody asked for them: the config has no rule.
    pub are_presets: bool,
}

impl RuleArgs {
    fn keys(&self) -> AlertKeys {
        let RuleArgs { metric, above, below, floor, window, open_after, recover, repeat, group_by, .. } = *self;
        let (name, jobs, extract) = (self.name.clone(), patterns(&self.jobs), self.extract.clone());
        AlertKeys { name, jobs, metric, extract, above, below, floor, window, open_after, recover, repeat, group_by }
    }

    /// The names given with `--rule`.
    pub fn named(&self) -> &[String] {
        &self.rule
    }

    /// A rule made from flags takes the keys that they lack from `defaults`.
    pub fn choose(&self, session: &Session, defaults: &AlertKeys) -> Result<Chosen> {
        let (flags, config) = (self.keys(), &session.config);
        let has_flags = !flags.entries().is_empty();
        if self.rule.is_empty() && (flags.metric.is_some() || has_flags && config.alert.is_empty()) {
            ensure!(
                flags.metric.is_some(),
                "the config has no [[alert]] to change; pass --metric, or --rule with a preset"
            );
            let jobs = flags.jobs.clone().or_else(|| patterns(&session.request.jobs));
            let rule = Alert::try_from(AlertKeys { jobs, ..flags }.over(defaults)).map_err(|fault| anyhow!(fault))?;
            return Ok(Chosen { rules: vec![rule], are_presets: false });
        }
        let presets = config.presets()?;
        let known = || config.alert.iter().chain(&presets);
        let by_name = |name: &String| {
            known().find(|rule| rule.name == *name).with_context(|| {
                let names: Vec<&str> = known().map(|rule| rule.name.as_str()).collect();
                format!(
                    "there is no rule `{name}`; there are {}{}",
                    names.join(", "),
                    did_you_mean(name, names.clone())
                )
            })
        };
        let are_presets = self.rule.is_empty() && config.alert.is_empty();
        let bases: Vec<&Alert> = match self.rule.as_slice() {
            [] if are_presets => presets.iter().filter(|preset| session.suits(&preset.name)).collect(),
            [] => config.alert.iter().collect(),
            names => names.iter().map(by_name).collect::<Result<_>>()?,
        };
        ensure!(flags.name.is_none() || bases.len() == 1, "--name is for one rule; choose it with --rule");
        let changed = |base: &Alert| Alert::try_from(flags.clone().over(&base.keys)).map_err(|fault| anyhow!(fault));
        Ok(Chosen { rules: bases.into_iter().map(changed).collect::<Result<_>>()?, are_presets })
    }
}

pub fn patterns(texts: &[String]) -> Option<Vec<JobPattern>> {
    (!texts.is_empty()).then(|| texts.iter().cloned().map(JobPattern::from).collect())
}

impl TruthArgs {
    pub fn basis(&self, config: &Config, view: &View) -> Result<Basis> {
        let Some(path) = &self.labels else {
            let tolerance = self.tolerance.map_or(config.tolerance(), |tolerance| tolerance.0);
            return Ok(Basis::Derived { tolerance });
        };
        let history = &view.audit.history;
        let zone = view.jobs.first().map_or(Zone::UTC, |job| history.profile_of(view.job(*job)).zone);
        let first_run = |job: &JobId| view.job(*job).runs.first().map_or(Time::MIN, |run| run.at);
        let is_on_record = |label: &Label| label.to.is_none_or(|to| label.jobs.iter().any(|job| first_run(job) <= to));
        let (labels, too_old): (Vec<Label>, Vec<Label>) =
            labels::read(path, history, config, zone, view.audit.now)?.into_iter().partition(is_on_record);
        if let Some(first) = too_old.first() {
            let (file, line, labels) = (path.display(), first.line, Count::of(too_old.len(), "label", "条标注"));
            let warning = say::tell!(
                view.voice(),
                en: "{file}, line {line}: left out {labels} from before the job's first record",
                zh: "{file} 第 {line} 行：略去了 {labels}，它们早于该任务的第一条记录",
                labels
            );
            tell("warning", &warning);
        }
        Ok(Basis::Labels(labels))
    }
}

/// Reads all history, since state warms up on what lies before the window.
pub fn audit(session: &Session) -> Result<Audited> {
    let (now, window) = session.window(Moment::All)?;
    let audited = session.audit_of(now, window, Time::MIN)?;
    warn_if_empty(&audited.view());
    Ok(audited)
}

pub fn scope<'a>(view: &'a View<'a>, basis: &'a Basis, config: &Config) -> ReplayScope<'a> {
    let quiet_hours = config.quiet_hours();
    ReplayScope { audit: view.audit, jobs: &view.jobs, window: view.window, zone: view.zone, basis, quiet_hours }
}

/// The rules that watch a job in view. A pattern that matches no job at all is a mistake.
pub fn in_view(mut rules: Vec<Alert>, scope: &ReplayScope) -> Result<Vec<Alert>> {
    let jobs = &scope.audit.history.jobs;
    for rule in &rules {
        let mut patterns = rule.keys.jobs.iter().flatten();
        if let Some(idle) = patterns.find(|pattern| !jobs.iter().any(|job| pattern.matches(job))) {
            let hint = did_you_mean(&idle.text, jobs.iter().map(|job| job.name.as_str()));
            bail!("rule `{}`: no job matches `{}`{hint}", rule.name, idle.text);
        }
    }
    rules.retain(|rule| !scope.jobs_of(rule).is_empty());
    ensure!(!rules.is_empty(), "no rule watches any of the chosen jobs");
    Ok(rules)
}

pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number)).ok_or("expected a number, 0 or more")
}

/// `--fail-on` is about the audit, which neither page shows.
pub fn explain_fail_on(view: &View, options: &Options) {
    let Some(least) = options.fail_on.map(Into::into).filter(|least| view.needs_attention(*least)) else { return };
    let mut entries = view.attention();
    entries.retain(|entry| entry.problems().any(|problem| problem.finding().severity >= least));
    let jobs: Vec<_> = entries.iter().flat_map(|entry| entry.jobs()).collect();
    let reason = say::tell!(
        view.voice(),
        en: "exit 1 for --fail-on, which looks at the jobs and not at the rules. Still open: {names}; see `cronaudit audit`",
        zh: "因 --fail-on 以 1 退出：它看的是任务而不是规则。尚未解决：{names}；见 `cronaudit audit`",
        names = view.names(&jobs),
    );
    tell("gate", &reason);
}
