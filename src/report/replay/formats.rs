//! `replay` and `tune` in each format.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::against::AgainstFields;
use super::{Replay, Tune, page};
use crate::audit::View;
use crate::replay::Ruling;
use crate::replay::tune::{Group, Tuning};
use crate::report::Report;
use crate::report::doc::Doc;
use crate::rows::{BasisRow, RowList, RuleRow, SettingRow, Stamp, TrialRow, WindowRow, value};

/// Shared among the rules. The JSON lists them all.
const MISSES_ON_A_PAGE: usize = 12;
const RULE_COLUMNS: &str = "name metric above below floor window for recover repeat group_by evaluated notice_count \
    open_count repeat_count recover_count notices_per_day days_firing days_in_a_row flaps truth precision recall \
    true_alert_count incident_count caught_count masked_count detection_time reset_time";
const SETTING_COLUMNS: &str = "metric above below floor window for recover repeat group_by on_frontier best notice_count \
    precision recall incident_count caught_count masked_count detection_time reset_time later_notice_count \
    later_precision later_recall later_incident_count later_caught_count later_masked_count \
    notices_per_day";

#[derive(Serialize)]
struct ReplayFields<'a> {
    #[serde(flatten)]
    window: WindowRow,
    #[serde(flatten)]
    basis: BasisRow,
    presets: bool,
    gates: Vec<GateRow<'a>>,
    against: Option<AgainstFields<'a>>,
}

#[derive(Serialize)]
struct GateRow<'a> {
    rule: &'a str,
    gate: &'a str,
    passed: bool,
    reason: String,
}

impl<'a> GateRow<'a> {
    fn new(view: &View, Ruling { rule, gate, passed, reason }: &'a Ruling) -> GateRow<'a> {
        GateRow { rule, gate, passed: *passed, reason: view.say(reason) }
    }
}

#[derive(Serialize)]
struct TuneFields<'a> {
    #[serde(flatten)]
    window: WindowRow,
    #[serde(flatten)]
    basis: BasisRow,
    split_at: Option<Stamp>,
    given: TrialRow<'a>,
    best: Option<TrialRow<'a>>,
    budget: Option<f64>,
    advice: Vec<AdviceRow<'a>>,
    toml: Option<String>,
    declined: Option<String>,
    cautions: Vec<String>,
    frontier: Vec<TrialRow<'a>>,
}

/// One advised rule, and the jobs that it is for.
#[derive(Serialize)]
struct AdviceRow<'a> {
    cadence: Option<String>,
    job_ids: Vec<&'a str>,
    #[serde(flatten)]
    trial: TrialRow<'a>,
}

impl<'a> AdviceRow<'a> {
    fn new(view: &View<'a>, Group { cadence, jobs, trial }: &'a Group) -> AdviceRow<'a> {
        AdviceRow {
            cadence: cadence.map(|cadence| cadence.to_string()),
            job_ids: jobs.iter().map(|job| &*view.job(*job).id).collect(),
            trial: TrialRow::new(trial),
        }
    }
}

impl Report for Replay<'_> {
    fn doc(&self) -> Doc {
        let mut doc = self.overview();
        let listed = (MISSES_ON_A_PAGE / self.rules.len().max(1)).max(1);
        self.rules.iter().for_each(|rule| doc.blocks.extend(self.details(rule, listed).blocks));
        doc
    }

    fn records(&self) -> RowList<'_> {
        let rows = self.rules.iter().map(|rule| RuleRow::new(self.view, self.basis, rule));
        RowList::new("rules", rows).showing(RULE_COLUMNS)
    }

    fn fields(&self) -> Value {
        value(ReplayFields {
            window: WindowRow::new(self.view),
            basis: BasisRow::new(self.basis),
            presets: self.are_presets,
            gates: self.rulings.iter().map(|ruling| GateRow::new(self.view, ruling)).collect(),
            against: self.against.as_ref().map(|against| against.fields(self.view)),
        })
    }

    fn html(&self) -> Result<String> {
        page::replay(self)
    }
}

impl Report for Tune<'_> {
    fn doc(&self) -> Doc {
        let mut doc = self.sweep();
        doc.blocks.extend(self.advice().blocks);
        doc
    }

    fn records(&self) -> RowList<'_> {
        let Tuning { trials, frontier, advice, .. } = self.tuning;
        let row = |(index, trial)| SettingRow {
            trial: TrialRow::new(trial),
            on_frontier: frontier.contains(&index),
            best: advice.as_ref().is_ok_and(|advice| advice.best == index),
        };
        RowList::new("settings", trials.iter().enumerate().map(row)).showing(SETTING_COLUMNS)
    }

    fn fields(&self) -> Value {
        let Tuning { trials, frontier, current, split, budget, advice, .. } = self.tuning;
        let groups = advice.iter().flat_map(|advice| &advice.groups);
        value(TuneFields {
            window: WindowRow::new(self.view),
            basis: BasisRow::new(self.scope.basis),
            split_at: Stamp::of(self.view, *split),
            given: TrialRow::new(current),
            best: self.best().map(TrialRow::new),
            budget: *budget,
            advice: groups.map(|group| AdviceRow::new(self.view, group)).collect(),
            toml: self.toml(),
            declined: self.refusal(),
            cautions: self.cautions(),
            frontier: frontier.iter().map(|index| TrialRow::new(&trials[*index])).collect(),
        })
    }

    fn html(&self) -> Result<String> {
        page::tune(self)
    }
}
