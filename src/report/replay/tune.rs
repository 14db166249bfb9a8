//! `tune`: the settings that were tried, and the frontier among them.

use super::words;
use crate::audit::View;
use crate::replay::ReplayScope;
use crate::replay::tune::{Axis, Outcome, Trial, Tuning};
use crate::report::doc::{Doc, Line, Table};
use crate::say::{Count, Voice, tell};

const TABLE_ROWS: usize = 12;

pub struct Tune<'a> {
    pub scope: ReplayScope<'a>,
    pub view: &'a View<'a>,
    pub tuning: &'a Tuning,
}

/// At most `TABLE_ROWS`, evenly spread, with both ends.
fn spread(rows: &[usize]) -> Vec<usize> {
    let shown = rows.len().min(TABLE_ROWS);
    (0..shown).map(|row| rows[row * (rows.len() - 1) / (shown - 1).max(1)]).collect()
}

pub(super) fn outcome_cells(outcome: Outcome, voice: Voice) -> impl Iterator<Item = Line> {
    std::iter::once(outcome.notices.to_string().into()).chain(words::score_cells(outcome.score, voice))
}

impl Tune<'_> {
    pub(super) fn best(&self) -> Option<&Trial> {
        self.tuning.advice.as_ref().ok().map(|advice| &self.tuning.trials[advice.best])
    }

    /// What to call `best`, which is not the best rule where others are advised or the budget alone chose it.
    pub(super) fn name_of_best(&self) -> &'static str {
        let voice = self.view.voice();
        match &self.tuning.advice {
            Ok(advice) if advice.groups.len() > 1 => voice.pick("one for all", "统一一条"),
            Ok(advice) if advice.is_by_volume => voice.pick("fits the budget", "符合预算"),
            _ => voice.pick("best", "最佳"),
        }
    }

    pub(super) fn title(&self) -> String {
        let (name, period) = (&self.tuning.current.rule.name, self.view.period());
        tell!(self.view.voice(), en: "Tuning {name}, {period}", zh: "调优 {name}：{period}")
    }

    /// A setting by the keys that were varied.
    pub(super) fn varied(&self, trial: &Trial) -> String {
        let values = self.tuning.axes.iter().map(|axis| format!("{} = {}", axis.key, axis.key.of(&trial.rule)));
        values.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn sweep(&self) -> Doc {
        let Tuning { axes, trials, current, frontier, split, .. } = self.tuning;
        let voice = self.view.voice();
        let range = |Axis { key, values }: &Axis| match values.as_slice() {
            [first, .., last] if values.len() > 7 => {
                tell!(voice, en: "{key} = {first} to {last}", zh: "{key} = {first} 至 {last}")
            }
            _ => format!("{key} = {}", values.join(", ")),
        };
        let mut doc = Doc::default();
        doc.title(self.title());
        let ranges = axes.iter().map(range).collect::<Vec<_>>().join("; ");
        doc.paragraph(tell!(
            voice,
            en: "As given: {rule}.",
            zh: "当前规则：{rule}。",
            rule = words::rule(&current.rule, voice)
        ));
        let settings = Count::of(trials.len(), "setting", "组设置");
        doc.paragraph(tell!(voice, en: "Tried {settings}: {ranges}.", zh: "试了 {settings}：{ranges}。", settings));
        doc.paragraph(words::basis(self.scope.basis, voice));
        let mut rows = frontier.clone();
        let catches = frontier.last().is_some_and(|last| trials[*last].earlier.caught() > 0);
        let split = split.filter(|_| catches);
        if let Some(split) = split.map(|split| self.view.clock(split)) {
            doc.heading(tell!(voice, en: "The frontier, on the history before {split}", zh: "最优前沿（基于 {split} 之前的历史）"));
        } else {
            doc.heading(voice.pick("From the quietest setting to the loudest", "从最安静的设置到最吵的"));
            rows = (0..trials.len()).collect();
            rows.sort_by(|a, b| trials[*a].per_day.total_cmp(&trials[*b].per_day));
            rows.dedup_by_key(|index| trials[*index].per_day);
        }
        let keys: Vec<String> = axes.iter().map(|axis| axis.key.to_string()).collect();
        let mut headers: Vec<&str> = keys.iter().map(String::as_str).collect();
        headers.extend(split.is_none().then_some(voice.pick(">a day", ">每天")));
        headers.push(voice.pick(">notices", ">通知"));
        headers.extend(words::score_headers(voice).into_iter().filter(|_| catches));
        let mut table = Table::new(&headers);
        for trial in spread(&rows).into_iter().map(|index| &trials[index]) {
            let values = axes.iter().map(|axis| axis.key.of(&trial.rule));
            let values = values.chain(split.is_none().then(|| format!("{:.1}", trial.per_day))).map(Line::from);
            let all = Outcome {
                notices: trial.earlier.notices + trial.later.map_or(0, |later| later.notices),
                ..trial.earlier
            };
            let outcome = if split.is_some() { trial.earlier } else { all };
            table.row(values.chain(outcome_cells(outcome, voice)).take(headers.len()));
        }
        doc.table(table);
        if rows.len() > TABLE_ROWS {
            let all = rows.len();
            doc.paragraph(Line::default().prose(&tell!(
                voice,
                en: "{TABLE_ROWS} of {all}; `--format csv` lists every setting.",
                zh: "{all} 组中列出 {TABLE_ROWS} 组；全部见 `--format csv`。",
            )));
        }
        doc
    }
}
