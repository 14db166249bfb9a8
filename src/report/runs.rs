//! `runs`: one row for each run.

use serde_json::Value;

use super::doc::{Doc, Line, Table, Tone};
use super::json::RUN_COLUMNS;
use super::{Report, RowList};
use crate::audit::{Judged, View};
use crate::checks::Verdict;
use crate::text::{count, excerpt};
use crate::time::show_duration;

pub struct Runs<'a> {
    pub view: &'a View<'a>,
    /// Oldest first.
    pub runs: Vec<Judged<'a>>,
}

impl<'a> Runs<'a> {
    /// With no `verdicts`, every run in the window.
    pub fn new(view: &'a View<'a>, verdicts: &[Verdict]) -> Runs<'a> {
        let mut runs = view.runs_in_order();
        runs.retain(|judged| verdicts.is_empty() || verdicts.contains(&judged.verdict));
        Runs { view, runs }
    }
}

impl Report for Runs<'_> {
    fn doc(&self) -> Doc {
        let mut table = Table::new(&["when", "job", "verdict", "run", ">took", "status", "why"]);
        for Judged { key, run, judgement, verdict, .. } in self.runs.iter().copied() {
            let why = judgement
                .findings
                .first()
                .map(|finding| format!("{}: {}", finding.check.code, excerpt(&finding.message, 90)));
            table.row([
                self.view.clock(run.at).into(),
                self.view.name(key.job).into(),
                Line::new(verdict, verdict),
                run.short_id().into(),
                run.duration().map(show_duration).unwrap_or_default().into(),
                run.status.as_deref().unwrap_or_default().into(),
                why.unwrap_or_default().into(),
            ]);
        }
        let mut doc = Doc::default();
        doc.table(table);
        doc.paragraph(Line::new(Tone::Faint, format!("{}, {}.", count(self.runs.len(), "run"), self.view.period())));
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("runs", RUN_COLUMNS, self.runs.iter().map(|judged| self.view.run_json(*judged)))
    }

    fn fields(&self) -> Value {
        self.view.window_json()
    }
}
