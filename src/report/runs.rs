//! `runs`: one row for each run.

use serde_json::Value;

use super::Report;
use super::doc::{Doc, Line, Table, Tone};
use crate::audit::{Judged, View};
use crate::checks::Verdict;
use crate::rows::{RowList, RunRow, WindowRow, value};
use crate::say::{Count, Seconds, tell};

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
        let (view, voice) = (self.view, self.view.voice());
        let mut table = Table::new(voice.pick(
            &["when", "job", "verdict", "run", ">took", "status", "why"],
            &["时间", "任务", "判定", "运行", ">耗时", "状态", "原因"],
        ));
        for Judged { key, run, judgement, verdict, .. } in self.runs.iter().copied() {
            let why = judgement.findings.first().map(|finding| view.say(finding.message.excerpt(100)));
            table.row([
                self.view.clock(run.at).into(),
                self.view.name(key.job).into(),
                view.verdict_line(verdict),
                run.short_id().into(),
                view.say(run.duration().map(Seconds)).into(),
                run.wording.status.as_deref().unwrap_or_default().into(),
                why.unwrap_or_default().into(),
            ]);
        }
        let mut doc = Doc::default();
        doc.table(table);
        let (runs, period) = (Count::runs(self.runs.len()), view.period());
        doc.paragraph(Line::new(Tone::Faint, tell!(voice, en: "{runs}, {period}.", zh: "{period}，共 {runs}。", runs)));
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("runs", self.runs.iter().map(|judged| RunRow::new(self.view, *judged)))
    }

    fn fields(&self) -> Value {
        value(WindowRow::new(self.view))
    }
}
