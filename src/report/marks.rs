//! `mark`: the list of marks, or the one that was just made or taken back.

use serde::Serialize;
use serde_json::Value;

use super::Report;
use super::doc::{Doc, Line, Table, Tone};
use crate::audit::{Mark, ModelAgreement, View};
use crate::rows::{MarkRow, RowList, rounded, value};
use crate::say::{Count, tell};
use crate::text::excerpt;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MarkAction {
    Listed,
    Marked,
    Cleared,
}

pub struct Marks<'a> {
    pub view: &'a View<'a>,
    pub action: MarkAction,
    pub marks: Vec<Mark>,
}

impl<'a> Marks<'a> {
    /// Those in view. One whose job is no longer on record is shown unless jobs were chosen.
    pub fn listed(view: &'a View<'a>) -> Marks<'a> {
        let history = &view.audit.history;
        let is_shown = |mark: &&Mark| {
            let of_its_job = mark.job_in(history).map(|job| view.shows_any(&[job]));
            view.window.contains(mark.span.from) && of_its_job.unwrap_or(view.jobs.len() == history.jobs.len())
        };
        let mut marks: Vec<Mark> = view.audit.marks.iter().filter(is_shown).cloned().collect();
        marks.sort_by_key(|mark| mark.span.from);
        Marks { view, action: MarkAction::Listed, marks }
    }

    fn table(&self) -> Table {
        let (view, voice) = (self.view, self.view.voice());
        let mut table = Table::new(voice.pick(
            &["when", "job", "run", "mark", "we said", "by", "note"],
            &["时间", "任务", "运行", "标记", "原判定", "标记者", "备注"],
        ));
        for mark @ Mark { correction, .. } in &self.marks {
            let judged = mark.find_in(&view.audit.history).map(|key| view.audit.run(key));
            // A model marks every run that it reads. The line under the table counts those that changed nothing.
            if mark.is_by_a_model() && judged.is_none_or(|judged| correction.agrees_with(judged.our_verdict())) {
                continue;
            }
            let pruned = Line::new(Tone::Faint, voice.pick("run pruned", "记录已清理"));
            table.row([
                view.clock(mark.span.from).into(),
                judged.map_or_else(|| excerpt(&mark.job_name, 60), |judged| view.name(judged.key.job)).into(),
                judged.map_or(&*mark.ids.run, |judged| judged.run.short_id()).into(),
                Line::new(correction.verdict, correction.verdict),
                judged.map_or(pruned, |judged| judged.our_verdict().to_string().into()),
                correction.author.to_string().into(),
                excerpt(correction.note.as_deref().unwrap_or_default(), 80).into(),
            ]);
        }
        table
    }

    fn confirmation(&self, mark: &Mark) -> String {
        let (job, at, verdict) =
            (excerpt(&mark.job_name, 60), self.view.clock(mark.span.from), mark.correction.verdict);
        if self.action == MarkAction::Cleared {
            tell!(self.view.voice(), en: "Cleared the mark of {job}, {at}.", zh: "已清除 {job} {at} 的标记。")
        } else {
            tell!(self.view.voice(), en: "Marked {job}, {at} as {verdict}.", zh: "已将 {job} {at} 标记为 {verdict}。")
        }
    }
}

impl View<'_> {
    /// How often the marks in the window agreed with the checks, and the model with the user: a sentence for each.
    pub fn agreement_in_words(&self) -> Vec<String> {
        let voice = self.voice();
        let mut sentences = Vec::new();
        if let (agreed, marked @ 1..) = self.agreement() {
            sentences.push(tell!(
                voice,
                en: "Marks agreed with our verdict in {agreed} of {marked}.",
                zh: "在已标记的 {marked}中，有 {agreed} 次与我们的判定一致。",
                marked = Count::runs(marked),
            ));
        }
        let model = self.model_agreement();
        if model.marked > 0 {
            let agreed = model.agreed_with_us;
            sentences.push(tell!(
                voice,
                en: "Your model agreed with our verdict in {agreed} of {marked}.",
                zh: "在你的模型标记的 {marked}中，有 {agreed} 次与我们的判定一致。",
                marked = Count::runs(model.marked),
            ));
        }
        if model.also_marked_by_user > 0 {
            let agreed = model.agreed_with_user;
            sentences.push(tell!(
                voice,
                en: "Your model agreed with you in {agreed} of {both} that you both marked.",
                zh: "在你和你的模型都标记过的 {both}中，有 {agreed} 次判定一致。",
                both = Count::runs(model.also_marked_by_user),
            ));
        }
        sentences
    }

    pub fn agreement_json(&self) -> AgreementJson {
        let (agreed, marked) = self.agreement();
        let rate = (marked > 0).then(|| rounded(agreed as f64 / marked as f64, 6));
        AgreementJson { marked, agreed, rate, model: self.model_agreement() }
    }
}

#[derive(Serialize)]
pub struct AgreementJson {
    marked: usize,
    agreed: usize,
    rate: Option<f64>,
    model: ModelAgreement,
}

#[derive(Serialize)]
struct MarksJson {
    action: MarkAction,
    agreement: Option<AgreementJson>,
}

impl Report for Marks<'_> {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        if self.action != MarkAction::Listed {
            self.marks.iter().for_each(|mark| doc.paragraph(self.confirmation(mark)));
        } else if self.marks.is_empty() {
            doc.paragraph(Line::default().prose(self.view.voice().pick(
                "No run is marked. `cronaudit review` offers those that are worth a look.",
                "还没有标记过的运行。`cronaudit review` 会列出值得复核的运行。",
            )));
        } else {
            let table = self.table();
            if !table.rows.is_empty() {
                doc.table(table);
            }
            self.view.agreement_in_words().into_iter().for_each(|words| doc.paragraph(Line::new(Tone::Faint, words)));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("marks", self.marks.iter().map(|mark| MarkRow::new(self.view, mark)))
    }

    fn fields(&self) -> Value {
        let agreement = (self.action == MarkAction::Listed).then(|| self.view.agreement_json());
        value(MarksJson { action: self.action, agreement })
    }
}
