//! `compare`: the ruling, then each measure on both sides of the change.

use serde_json::{Value, json};

use super::doc::{Doc, Line, Table, Tone};
use super::{Report, RowList};
use crate::audit::{Judged, View};
use crate::compare::{Change, Comparison, Limit, Measure, Measurement, Quality, Ruling, Setting, percent};
use crate::text::{count, excerpt};

pub struct CompareReport<'a> {
    pub view: &'a View<'a>,
    pub job: usize,
    pub comparison: &'a Comparison<'a>,
}

impl CompareReport<'_> {
    fn headline(&self) -> Line {
        let Comparison { before, after, min_runs, measures, .. } = self.comparison;
        let unchecked = listed(measures.iter().filter(|measure| measure.reading.is_err()));
        let caveat = if unchecked.is_empty() { unchecked } else { format!(" Not checked: {unchecked}.") };
        match self.comparison.ruling() {
            Ruling::Pass => {
                Line::new(Tone::Good, "PASS").text(format!(": every measure taken is within its limit.{caveat}"))
            }
            Ruling::Fail => {
                Line::new(Tone::Bad, "FAIL").text(format!(": {}.{caveat}", listed(self.comparison.failed())))
            }
            Ruling::TooFewRuns => Line::new(Tone::Warning, "No ruling").text(format!(
                ": too few runs. Each side needs {min_runs}; there are {} before the change and {} after it.",
                before.len(),
                after.len()
            )),
        }
    }

    fn side(&self, runs: &[Judged]) -> String {
        let span = runs
            .first()
            .zip(runs.last())
            .map(|(first, last)| format!(", {} to {}", self.view.clock(first.run.at), self.view.clock(last.run.at)));
        count(runs.len(), "run") + &span.unwrap_or_default()
    }

    fn side_json(&self, runs: &[Judged]) -> Value {
        json!({
            "runs": runs.len(),
            "from": self.view.stamp_json(runs.first().map(|judged| judged.run.at)),
            "to": self.view.stamp_json(runs.last().map(|judged| judged.run.at)),
            "run_ids": runs.iter().map(|judged| &judged.run.id).collect::<Vec<_>>(),
        })
    }
}

impl Report for CompareReport<'_> {
    fn doc(&self) -> Doc {
        let (view, comparison, mut doc) = (self.view, self.comparison, Doc::default());
        doc.title(format!("{}, before and after {} ({})", view.name(self.job), view.clock(comparison.at), view.zone));
        doc.paragraph(self.headline());
        comparison.changes.iter().for_each(|change| doc.item(described(change)));
        doc.item(format!("Before: {}.", self.side(&comparison.before)));
        doc.item(format!("After: {}.", self.side(&comparison.after)));
        if comparison.left_out > 0 {
            doc.item(format!(
                "Left out: {} in between, with neither setting on record.",
                count(comparison.left_out, "run")
            ));
        }
        if comparison.ruling() == Ruling::TooFewRuns {
            return doc;
        }
        let mut table = Table::new(&["measure", "result", ">before", ">after", ">limit", "basis"]);
        comparison.measures.iter().for_each(|measure| table.row(row(measure)));
        doc.table(table);
        let worst = comparison.after.iter().rfind(|judged| !judged.verdict.is_healthy());
        if let Some(judged) = worst.filter(|_| comparison.ruling() == Ruling::Fail) {
            let why = super::command::why(judged.run.short_id());
            doc.paragraph(
                Line::from(format!("The last run to go wrong was {}: ", judged.verdict)).then(Tone::Literal, why),
            );
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let rows = self.comparison.measures.iter().map(|Measure { quality, reading }| {
            let taken = reading.as_ref().ok();
            let (at_least, at_most) = match taken.map(|reading| reading.limit) {
                Some(Limit::AtLeast(least)) => (Some(least), None),
                Some(Limit::AtMost(most)) => (None, Some(most)),
                None => (None, None),
            };
            let rounded = |value: Option<f64>| value.map(|value| (value * 1e4).round() / 1e4);
            json!({
                "measure": quality,
                "result": taken.map_or("not_checked", |reading| if reading.holds() { "pass" } else { "fail" }),
                "before": rounded(taken.and_then(|reading| reading.before)),
                "after": rounded(taken.map(|reading| reading.after)),
                "at_least": rounded(at_least),
                "at_most": rounded(at_most),
                "basis": reading.as_ref().map_or_else(|lack| lack, |reading| &reading.basis),
            })
        });
        RowList::new("measures", "measure result before after at_least at_most basis", rows)
    }

    fn fields(&self) -> Value {
        let (job, comparison) = (self.view.job(self.job), self.comparison);
        let change = |change: &Change| json!({"setting": change.setting, "old": change.old, "new": change.new});
        json!({
            "job_id": job.id,
            "job_name": job.name,
            "result": comparison.ruling(),
            "at": self.view.stamp(comparison.at),
            "changes": comparison.changes.iter().map(change).collect::<Vec<_>>(),
            "min_runs": comparison.min_runs,
            "before": self.side_json(&comparison.before),
            "after": self.side_json(&comparison.after),
            "left_out": comparison.left_out,
        })
    }
}

fn described(change: &Change) -> String {
    let doubt = if change.fresh { " It is too early to tell whether that will last." } else { "" };
    match change.setting {
        Setting::Model => {
            format!("The model changed from {} to {}.{doubt}", excerpt(&change.old, 60), excerpt(&change.new, 60))
        }
        Setting::Prompt => format!("The prompt changed.{doubt}"),
    }
}

fn name(quality: Quality) -> &'static str {
    match quality {
        Quality::PassRate => "pass rate",
        Quality::ExpectHeld => "expect held",
        Quality::LengthInRange => "length in range",
        Quality::Tokens => "tokens",
        Quality::Shape => "shape",
    }
}

fn listed<'a>(measures: impl Iterator<Item = &'a Measure>) -> String {
    measures.map(|measure| name(measure.quality)).collect::<Vec<_>>().join(", ")
}

fn row(Measure { quality, reading }: &Measure) -> [Line; 6] {
    let shown = |value: f64| match quality {
        Quality::Tokens => format!("{value:.0}"),
        Quality::Shape => format!("{value:.2}"),
        _ => format!("{}%", percent(value)),
    };
    let (result, [before, after, limit], basis) = match reading {
        Err(lack) => (Line::new(Tone::Warning, "not checked"), Default::default(), lack),
        Ok(reading @ Measurement { before, after, limit, basis }) => {
            let result = if reading.holds() { Line::new(Tone::Good, "ok") } else { Line::new(Tone::Bad, "FAIL") };
            let limit = match *limit {
                Limit::AtLeast(least) => format!("≥ {}", shown(least)),
                Limit::AtMost(most) => format!("≤ {}", shown(most)),
            };
            (result, [before.map(shown).unwrap_or_default(), shown(*after), limit], basis)
        }
    };
    [name(*quality).into(), result, before.into(), after.into(), limit.into(), basis.as_str().into()]
}
