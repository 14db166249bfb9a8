//! `replay` and `tune` in each format.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Replay, Tune, page};
use crate::replay::Ruling;
use crate::replay::tune::{Group, Tuning};
use crate::report::Report;
use crate::report::doc::Doc;
use crate::rows::{BasisRow, RowList, RuleRow, SettingRow, Stamp, TrialRow, WindowRow, merged};

/// Shared among the rules. The JSON lists them all.
const MISSES_ON_A_PAGE: usize = 12;
const RULE_COLUMNS: &str = "name metric above below floor window for recover repeat group_by evaluated notice_count \
    open_count repeat_count recover_count notices_per_day days_firing days_in_a_row flaps truth precision recall \
    true_alert_count incident_count caught_count masked_count detection_time reset_time";
const SETTING_COLUMNS: &str = "metric above below floor window for recover repeat group_by on_frontier best notice_count \
    precision recall incident_count caught_count masked_count detection_time reset_time later_notice_count \
    later_precision later_recall later_incident_count later_caught_count later_masked_count \
    notices_per_day";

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
        let gate = |Ruling { rule, gate, passed, reason }: &Ruling| {
            let reason = self.view.say(reason);
            json!({"rule": rule, "gate": gate, "passed": passed, "reason": reason})
        };
        let own = json!({
            "presets": self.are_presets,
            "gates": self.rulings.iter().map(gate).collect::<Value>(),
            "against": self.against.as_ref().map(|against| against.json(self.view)),
        });
        merged(merged(WindowRow::new(self.view), BasisRow::new(self.basis)), own)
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
        let group = |Group { cadence, jobs, trial }: &Group| {
            let job_ids: Vec<&str> = jobs.iter().map(|job| &*self.view.job(*job).id).collect();
            let cadence = cadence.map(|cadence| cadence.to_string());
            merged(json!({"cadence": cadence, "job_ids": job_ids}), TrialRow::new(trial))
        };
        let own = json!({
            "split_at": Stamp::of(self.view, *split),
            "given": TrialRow::new(current),
            "best": self.best().map(TrialRow::new),
            "budget": budget,
            "advice": advice.iter().flat_map(|advice| &advice.groups).map(group).collect::<Value>(),
            "toml": self.toml(),
            "declined": self.refusal(),
            "cautions": self.cautions(),
            "frontier": frontier.iter().map(|index| TrialRow::new(&trials[*index])).collect::<Vec<_>>(),
        });
        merged(merged(WindowRow::new(self.view), BasisRow::new(self.stage.basis)), own)
    }

    fn html(&self) -> Result<String> {
        page::tune(self)
    }
}
