//! What came before the subject of `why`: changes, the timeline, and a job's earlier incidents.

use super::Why;
use super::text::QUOTES_SHOWN;
use crate::audit::{PastIncidents, totals};
use crate::history::JobId;
use crate::report::doc::{Doc, Line, Table, Tone, mark};
use crate::say::{Count, Words, tell};

const STRIP: usize = 40;

impl Why<'_> {
    pub(super) fn what_changed(&self, doc: &mut Doc) {
        let Some((good, changes)) = self.changes() else { return };
        let (voice, at) = (self.view.voice(), self.view.clock(good.run.at));
        doc.heading(tell!(voice, en: "Since the last good run, {at}", zh: "自上次正常运行（{at}）以来"));
        if changes.is_empty() {
            doc.paragraph(voice.pick(
                "No change of model, prompt, schedule or tools is on record.",
                "记录中没有模型、提示词、计划或工具的变化。",
            ));
        }
        for change in changes {
            doc.item(self.labelled(change.what).text(format!("{} → {}", change.before, change.after)));
        }
    }

    pub(super) fn what_happened_around(&self, doc: &mut Doc) {
        let (view, voice, zone) = (self.view, self.view.voice(), self.view.zone);
        let mut table =
            Table::new(voice.pick(&["when", "what", "detail", "source"], &["时间", "类型", "详情", "出处"]));
        for entry in self.timeline() {
            let source = entry.origin.map(|origin| origin.to_string()).unwrap_or_default();
            table.row([
                view.clock(entry.at).into(),
                view.say(entry.kind).into(),
                Line::new(entry.tone, entry.text),
                Line::new(Tone::Faint, source),
            ]);
        }
        if !table.rows.is_empty() {
            doc.heading(tell!(voice, en: "Timeline ({zone})", zh: "时间线（{zone}）"));
            doc.table(table);
        }
    }

    pub(super) fn the_jobs_past(&self, job: JobId, doc: &mut Doc) {
        let (view, voice, runs) = (self.view, self.view.voice(), self.view.runs_of(job));
        if let Some(first) = runs.clone().next() {
            doc.heading(tell!(voice, en: "Since {at}", zh: "{at} 以来", at = view.clock(first.run.at)));
            let strip: String =
                runs.clone().skip(runs.len().saturating_sub(STRIP)).map(|judged| mark(judged.verdict)).collect();
            let totals = totals(runs).into_iter().rev().filter(|(_, runs)| *runs > 0);
            let totals = totals.map(|(verdict, runs)| format!("{} ({})", view.tally(verdict, runs), mark(verdict)));
            doc.paragraph(Line::new(Tone::Literal, strip).text("  ").text(voice.join(totals, Words::COMMA)));
        }
        for incident in view.incidents().rev().take(PastIncidents::LATEST) {
            doc.item(self.incident_line(&view.problem(incident)));
        }
        if let earlier @ 1.. = view.incidents().count().saturating_sub(PastIncidents::LATEST) {
            let earlier = Count::of(earlier, "earlier incident", "起更早的故障");
            doc.item(tell!(voice, en: "and {earlier}", zh: "另有 {earlier}", earlier));
        }
        for remark in view.job(job).remarks.iter().take(QUOTES_SHOWN) {
            doc.item(self.labelled(voice.pick("the scheduler", "调度器")).and(self.cited(remark.clone(), 160)));
        }
    }
}
