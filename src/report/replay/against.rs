//! `replay --against`: what a change of config does to the alerts.

use serde_json::{Value, json};

use super::{data, prose};
use crate::audit::View;
use crate::replay::{Changes, Opened, Replayed};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::report::json::merged;
use crate::text::count;
use crate::time::show_duration;

/// Of each kind. The JSON lists them all.
const LISTED_CHANGES: usize = 100;

pub struct Against<'a> {
    pub file: String,
    pub old: &'a [Replayed<'a>],
    pub changes: Changes<'a>,
}

impl Against<'_> {
    pub(super) fn describe(&self, view: &View, doc: &mut Doc) {
        let Changes { added, lost, moved, unchanged } = &self.changes;
        doc.heading(format!("Against {}", self.file));
        let (adds, loses, moves) = (count(added.len(), "alert"), lost.len(), moved.len());
        doc.paragraph(format!("The change adds {adds}, loses {loses}, moves {moves} and keeps {unchanged}."));
        let mut table = Table::new(&["change", "opened", "job", "rule", "lasted"]);
        let mut row = |change: Line, alert: &Opened| {
            let lasted = alert.closed.map_or("still open".to_owned(), |closed| show_duration(closed.since(alert.at)));
            table.row([
                change,
                view.clock(alert.at).into(),
                view.name(alert.job).into(),
                alert.rule.into(),
                lasted.into(),
            ]);
        };
        lost.iter().take(LISTED_CHANGES).for_each(|alert| row(Line::new(Tone::Warning, "lost"), alert));
        added.iter().take(LISTED_CHANGES).for_each(|alert| row(Line::new(Tone::Strong, "added"), alert));
        for (was, is) in moved.iter().take(LISTED_CHANGES) {
            let way = if is.at > was.at { "later" } else { "earlier" };
            row(format!("{} {way}", show_duration(is.at.since(was.at).abs())).into(), is);
        }
        doc.table(table);
        if added.len().max(loses).max(moves) > LISTED_CHANGES {
            doc.paragraph(
                Line::default().prose(&format!("The first {LISTED_CHANGES} of each kind; `--format json` lists all.")),
            );
        }
        doc.heading("Before the change");
        if self.old.is_empty() {
            doc.paragraph("There was no such rule.");
        }
        doc.table(prose::summary(self.old));
    }

    pub(super) fn json(&self, view: &View) -> Value {
        let alert = |alert: &Opened| {
            let own = json!({
                "rule": alert.rule,
                "at": view.stamp(alert.at),
                "closed_at": view.stamp_json(alert.closed),
                "run_id": alert.run_id,
            });
            merged(own, data::job(view, alert.job))
        };
        let Changes { added, lost, moved, unchanged } = &self.changes;
        json!({
            "file": self.file,
            "added": added.iter().map(alert).collect::<Value>(),
            "lost": lost.iter().map(alert).collect::<Value>(),
            "moved": moved.iter().map(|(was, is)| merged(alert(is), json!({"was_at": view.stamp(was.at)}))).collect::<Value>(),
            "unchanged": unchanged,
            "rules": self.old.iter().map(data::summary).collect::<Value>(),
        })
    }
}
