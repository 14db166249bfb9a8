//! `tune`: the frontier, the best rule, and how it did on history that it was not chosen on.

use anyhow::Result;
use serde_json::{Value, json};

use super::{data, page, words};
use crate::audit::View;
use crate::replay::Stage;
use crate::replay::tune::{Axis, FEWEST_INCIDENTS, FEWEST_RUNS, Outcome, Refusal, Trial, Tuning};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::report::json::merged;
use crate::report::{Report, RowList};
use crate::text::count;
use crate::time::DAY;

const COLUMNS: &str = "metric above below floor window for recover repeat group_by on_frontier best notice_count \
    precision recall incident_count caught_count masked_count detection_time reset_time later_notice_count \
    later_precision later_recall later_incident_count later_caught_count later_masked_count";
const TABLE_ROWS: usize = 12;
/// With fewer incidents than this to check on, one more could turn the result.
const FIRM_INCIDENTS: usize = 5;

pub struct Tune<'a> {
    pub stage: Stage<'a>,
    pub view: &'a View<'a>,
    pub tuning: &'a Tuning,
}

/// At most `TABLE_ROWS`, evenly spread, with both ends.
fn spread(rows: &[usize]) -> Vec<usize> {
    let shown = rows.len().min(TABLE_ROWS);
    (0..shown).map(|row| rows[row * (rows.len() - 1) / (shown - 1).max(1)]).collect()
}

fn outcome_cells(outcome: Outcome) -> impl Iterator<Item = Line> {
    std::iter::once(outcome.notices.to_string().into()).chain(words::score_cells(outcome.score))
}

impl Tune<'_> {
    pub(super) fn best(&self) -> Option<&Trial> {
        self.tuning.advice.ok().map(|best| &self.tuning.trials[best])
    }

    pub(super) fn title(&self) -> String {
        format!("Tuning {}, {}", self.tuning.current.rule.name, self.view.period())
    }

    /// A setting by the keys that were varied.
    pub(super) fn varied(&self, trial: &Trial) -> String {
        let values = self.tuning.axes.iter().map(|axis| format!("{} = {}", axis.key, axis.key.of(&trial.rule)));
        values.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn sweep(&self) -> Doc {
        let Tuning { axes, trials, current, frontier, split, .. } = self.tuning;
        let range = |Axis { key, values }: &Axis| match values.as_slice() {
            [first, .., last] if values.len() > 7 => format!("{key} = {first} to {last}"),
            _ => format!("{key} = {}", values.join(", ")),
        };
        let mut doc = Doc::default();
        doc.title(self.title());
        let ranges = axes.iter().map(range).collect::<Vec<_>>().join("; ");
        doc.paragraph(format!("As given: {}.", words::rule(&current.rule)));
        doc.paragraph(format!("Tried {}: {ranges}.", count(trials.len(), "setting")));
        doc.paragraph(words::basis(self.stage.basis));
        let mut rows = frontier.clone();
        match split {
            Some(split) => doc.heading(format!("The frontier, on the history before {}", self.view.clock(*split))),
            None if !frontier.is_empty() => doc.heading("The frontier, on the whole window"),
            None => {
                doc.heading("From the quietest setting to the loudest");
                rows = (0..trials.len()).collect();
                rows.sort_by_key(|index| trials[*index].earlier.notices);
                rows.dedup_by_key(|index| trials[*index].earlier.notices);
            }
        }
        let keys: Vec<String> = axes.iter().map(|axis| axis.key.to_string()).collect();
        let scores = if frontier.is_empty() { &[][..] } else { &words::SCORE_HEADERS };
        let headers: Vec<&str> =
            keys.iter().map(String::as_str).chain([">notices"]).chain(scores.iter().copied()).collect();
        let mut table = Table::new(&headers);
        for trial in spread(&rows).into_iter().map(|index| &trials[index]) {
            let values = axes.iter().map(|axis| axis.key.of(&trial.rule).into());
            table.row(values.chain(outcome_cells(trial.earlier)).take(headers.len()));
        }
        doc.table(table);
        if rows.len() > TABLE_ROWS {
            doc.paragraph(
                Line::default().prose(&format!("{TABLE_ROWS} of {}; `--format csv` lists every setting.", rows.len())),
            );
        }
        doc
    }

    pub(super) fn advice(&self) -> Doc {
        let mut doc = Doc::default();
        let Some(best) = self.best() else {
            doc.heading("No advice");
            doc.paragraph(Line::default().prose(&self.refusal().unwrap_or_default()));
            return doc;
        };
        doc.heading("The best rule, and how it did on the later history");
        let mut table = Table::new(&[&["history", "rule", ">notices"][..], &words::SCORE_HEADERS].concat());
        let current = &self.tuning.current;
        for (history, rule, outcome) in [
            ("earlier", "as given", Some(current.earlier)),
            ("earlier", "best", Some(best.earlier)),
            ("later", "as given", current.later),
            ("later", "best", best.later),
        ] {
            table.row([history.into(), rule.into()].into_iter().chain(outcome.into_iter().flat_map(outcome_cells)));
        }
        doc.table(table);
        self.cautions().iter().for_each(|caution| doc.paragraph(Line::new(Tone::Warning, caution)));
        doc.code("toml", best.rule.to_toml());
        doc
    }

    fn cautions(&self) -> Vec<String> {
        let Some((best, given)) = self.best().and_then(|best| best.later.zip(self.tuning.current.later)) else {
            return Vec::new();
        };
        let incidents = best.score.map_or(0, |score| score.incidents);
        let checked_on = count(incidents, "incident");
        let cautions = [
            (best.caught() < given.caught())
                .then(|| "On the later history it caught less than the rule as given.".to_owned()),
            (best.caught() == 0).then(|| "It caught nothing in the later history: do not rely on it.".to_owned()),
            (incidents < FIRM_INCIDENTS)
                .then(|| format!("It was checked on only {checked_on}: take it as a first guess.")),
        ];
        cautions.into_iter().flatten().collect()
    }

    fn refusal(&self) -> Option<String> {
        Some(match self.tuning.advice.err()? {
            Refusal::NeedsLabels => format!(
                "The audit's incidents cannot judge a rule on `{}`. Mark at least {FEWEST_INCIDENTS} real ones in a file \
                 for `--labels`.",
                self.tuning.current.rule.metric
            ),
            Refusal::NothingCaught => "No setting caught an incident in the earlier history. Try other values with \
                                       `--vary`, or another metric."
                .to_owned(),
            Refusal::TooLittle { runs, incidents } => {
                let wanted = [(runs, FEWEST_RUNS, "run"), (incidents, FEWEST_INCIDENTS, "incident")];
                let short = wanted.iter().filter(|(has, needs, _)| has < needs);
                let more = short.clone().map(|(has, needs, noun)| count(needs - has, &format!("more {noun}")));
                let days = self.tuning.period.to.since(self.tuning.period.from) / DAY;
                let wait = short.map(|(has, needs, _)| days * (needs - has) as f64 / *has as f64).fold(0.0, f64::max);
                let at_this_pace = match wait.is_finite() && wait > 0.0 {
                    true => format!(", about {} more at this pace", count(wait.ceil() as usize, "day")),
                    false => String::new(),
                };
                format!(
                    "Too little history: {} and {}. Choosing on one part and checking on another needs {}{at_this_pace}. \
                     `cronaudit archive` keeps what the scheduler prunes.",
                    count(runs, "run"),
                    count(incidents, "significant incident"),
                    more.collect::<Vec<_>>().join(" and "),
                )
            }
        })
    }

    fn trial_json(trial: &Trial) -> Value {
        let outcome = |outcome: Option<Outcome>| {
            let notices = json!({"notice_count": outcome.map(|outcome| outcome.notices)});
            merged(notices, data::score(outcome.and_then(|outcome| outcome.score)))
        };
        let later = outcome(trial.later);
        let later =
            later.as_object().into_iter().flatten().map(|(name, value)| (format!("later_{name}"), value.clone()));
        merged(merged(data::settings(&trial.rule), outcome(Some(trial.earlier))), later.collect())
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
        let row = |(index, trial)| {
            merged(
                Tune::trial_json(trial),
                json!({"on_frontier": frontier.contains(&index), "best": *advice == Ok(index)}),
            )
        };
        RowList::new("settings", COLUMNS, trials.iter().enumerate().map(row))
    }

    fn fields(&self) -> Value {
        let Tuning { trials, frontier, current, split, .. } = self.tuning;
        let own = json!({
            "split_at": self.view.stamp_json(*split),
            "given": Tune::trial_json(current),
            "best": self.best().map(Tune::trial_json),
            "toml": self.best().map(|best| best.rule.to_toml()),
            "declined": self.refusal(),
            "cautions": self.cautions(),
            "frontier": frontier.iter().map(|index| Tune::trial_json(&trials[*index])).collect::<Value>(),
        });
        merged(merged(self.view.window_json(), data::basis(self.stage.basis)), own)
    }

    fn html(&self) -> Result<String> {
        page::tune(self)
    }
}
