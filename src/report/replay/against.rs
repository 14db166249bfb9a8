//! `replay --against`: what a change of config does to the alerts.

use serde::Serialize;

use super::summary;
use crate::audit::View;
use crate::replay::{Changes, Opened, Replayed};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::rows::{OpenedRow, RuleSummary, Stamp};
use crate::say::{Count, Seconds, tell};

/// Of each kind. The JSON lists them all.
const LISTED_CHANGES: usize = 100;

pub struct ConfigComparison<'a> {
    pub file: String,
    pub old: &'a [Replayed<'a>],
    pub changes: Changes<'a>,
}

impl ConfigComparison<'_> {
    pub(super) fn describe(&self, view: &View, doc: &mut Doc) {
        let Changes { added, lost, moved, unchanged } = &self.changes;
        let voice = view.voice();
        doc.heading(tell!(voice, en: "Against {file}", zh: "与 {file} 对比", file = self.file));
        let (loses, moves) = (lost.len(), moved.len());
        doc.paragraph(tell!(
            voice,
            en: "The change adds {adds}, loses {loses}, moves {moves} and keeps {unchanged}.",
            zh: "这次修改新增 {adds}，失去 {loses} 条，{moves} 条时间有变，{unchanged} 条不变。",
            adds = Count::of(added.len(), "alert", "条告警"),
        ));
        let mut table = Table::new(
            voice.pick(&["change", "opened", "job", "rule", "lasted"], &["变化", "触发时间", "任务", "规则", "持续"]),
        );
        let mut row = |change: Line, alert: &Opened| {
            let lasted = match alert.closed {
                Some(closed) => view.say(Seconds(closed.since(alert.at))),
                None => tell!(voice, en: "still open", zh: "尚未解除"),
            };
            table.row([
                change,
                view.clock(alert.at).into(),
                view.name(alert.job).into(),
                alert.rule.into(),
                lasted.into(),
            ]);
        };
        lost.iter()
            .take(LISTED_CHANGES)
            .for_each(|alert| row(Line::new(Tone::Warning, voice.pick("lost", "失去")), alert));
        added
            .iter()
            .take(LISTED_CHANGES)
            .for_each(|alert| row(Line::new(Tone::Strong, voice.pick("added", "新增")), alert));
        for (was, is) in moved.iter().take(LISTED_CHANGES) {
            let way = if is.at > was.at { voice.pick("later", "推后") } else { voice.pick("earlier", "提前") };
            let shift = Seconds(is.at.since(was.at).abs());
            row(tell!(voice, en: "{shift} {way}", zh: "{way} {shift}", shift).into(), is);
        }
        doc.table(table);
        if added.len().max(loses).max(moves) > LISTED_CHANGES {
            doc.paragraph(Line::default().prose(&tell!(
                voice,
                en: "The first {LISTED_CHANGES} of each kind; `--format json` lists all.",
                zh: "每类只列出前 {LISTED_CHANGES} 条；全部见 `--format json`。",
            )));
        }
        doc.heading(voice.pick("Before the change", "修改之前"));
        if self.old.is_empty() {
            doc.paragraph(voice.pick("There was no such rule.", "此前没有这条规则。"));
        }
        doc.table(summary::table(self.old, voice));
    }

    pub(super) fn fields<'a>(&'a self, view: &View<'a>) -> AgainstFields<'a> {
        let Changes { added, lost, moved, unchanged } = &self.changes;
        let moved_row = |(was, is): &'a (Opened, Opened)| MovedRow {
            alert: OpenedRow::new(view, is),
            was_at: Stamp::new(view, was.at),
        };
        AgainstFields {
            file: &self.file,
            added: added.iter().map(|alert| OpenedRow::new(view, alert)).collect(),
            lost: lost.iter().map(|alert| OpenedRow::new(view, alert)).collect(),
            moved: moved.iter().map(moved_row).collect(),
            unchanged: *unchanged,
            rules: self.old.iter().map(RuleSummary::new).collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct AgainstFields<'a> {
    file: &'a str,
    added: Vec<OpenedRow<'a>>,
    lost: Vec<OpenedRow<'a>>,
    moved: Vec<MovedRow<'a>>,
    unchanged: usize,
    /// The old ones.
    rules: Vec<RuleSummary<'a>>,
}

#[derive(Serialize)]
struct MovedRow<'a> {
    #[serde(flatten)]
    alert: OpenedRow<'a>,
    was_at: Stamp,
}
