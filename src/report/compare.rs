//! `compare`: the ruling, then each measure on both sides of the change.

use serde::Serialize;
use serde_json::Value;

use super::Report;
use super::doc::{Doc, Line, Table, Tone};
use super::terms::terms;
use crate::audit::{Judged, View};
use crate::compare::{Comparison, GateResult, Measure, MeasureLimit, Measurement, Quality, percent};
use crate::history::{ChangedSetting, JobId, SettingChange};
use crate::rows::{MeasureRow, RowList, SideRow, Stamp, value};
use crate::say::{Count, Say, Voice, Words, tell};
use crate::text::excerpt;

pub struct CompareReport<'a> {
    pub view: &'a View<'a>,
    pub job: JobId,
    pub comparison: &'a Comparison<'a>,
}

impl CompareReport<'_> {
    fn headline(&self) -> Line {
        let Comparison { before, after, min_runs, measures, .. } = self.comparison;
        let voice = self.view.voice();
        let unchecked = listed(measures.iter().filter(|measure| measure.reading.is_err()), voice);
        let caveat = (!unchecked.is_empty())
            .then(|| tell!(voice, en: " Not checked: {unchecked}.", zh: "未检查：{unchecked}。"));
        let (before, after) = (before.len(), after.len());
        match self.comparison.ruling() {
            GateResult::Pass => Line::new(Tone::Good, voice.pick("PASS", "通过")).text(tell!(
                voice,
                en: ": every measure taken is within its limit.{caveat}",
                zh: "：已测的各项指标都在限度内。{caveat}",
                caveat,
            )),
            GateResult::Fail => Line::new(Tone::Bad, voice.pick("FAIL", "未通过")).text(tell!(
                voice,
                en: ": {failed}.{caveat}",
                zh: "：{failed}。{caveat}",
                failed = listed(self.comparison.failed(), voice),
                caveat,
            )),
            GateResult::TooFewRuns => Line::new(Tone::Warning, voice.pick("No ruling", "无法判定")).text(tell!(
                voice,
                en: ": too few runs. Each side needs {min_runs}; there are {before} before the change and {after} \
                     after it.",
                zh: "：运行次数太少。前后各需 {min_runs} 次；变更前有 {before} 次，变更后有 {after} 次。",
            )),
        }
    }

    fn side(&self, runs: &[Judged]) -> String {
        let count = self.view.say(Count::runs(runs.len()));
        let Some((first, last)) = runs.first().zip(runs.last()) else { return count };
        let (from, to) = (self.view.clock(first.run.at), self.view.clock(last.run.at));
        tell!(self.view.voice(), en: "{count}, {from} to {to}", zh: "{count}，{from} 至 {to}")
    }
}

impl Report for CompareReport<'_> {
    fn doc(&self) -> Doc {
        let (view, comparison, mut doc) = (self.view, self.comparison, Doc::default());
        let (voice, name, at, zone) = (view.voice(), view.name(self.job), view.clock(comparison.at), view.zone);
        doc.title(tell!(voice, en: "{name}, before and after {at} ({zone})", zh: "{name}：{at} 前后对比（{zone}）"));
        doc.paragraph(self.headline());
        comparison.changes.iter().for_each(|change| doc.item(described(change, voice)));
        doc.item(tell!(voice, en: "Before: {runs}.", zh: "变更前：{runs}。", runs = self.side(&comparison.before)));
        doc.item(tell!(voice, en: "After: {runs}.", zh: "变更后：{runs}。", runs = self.side(&comparison.after)));
        if comparison.left_out > 0 {
            doc.item(tell!(
                voice,
                en: "Left out: {runs} in between, with neither setting on record.",
                zh: "未计入：其间的 {runs}，没有记录表明用的是哪种设置。",
                runs = Count::runs(comparison.left_out),
            ));
        }
        if comparison.ruling() == GateResult::TooFewRuns {
            return doc;
        }
        let mut table = Table::new(voice.pick(
            &["measure", "result", ">before", ">after", ">limit", "basis"],
            &["指标", "结果", ">变更前", ">变更后", ">限度", "依据"],
        ));
        comparison.measures.iter().for_each(|measure| table.row(row(measure, voice)));
        doc.table(table);
        let worst = comparison.after.iter().rfind(|judged| !judged.verdict.is_healthy());
        if let Some(judged) = worst.filter(|_| comparison.ruling() == GateResult::Fail) {
            let why = super::command::why(judged.run.short_id());
            let lead = tell!(
                voice,
                en: "The last run to go wrong ({verdict}): ",
                zh: "最近一次出问题的运行（{verdict}）：",
                verdict = judged.verdict
            );
            doc.paragraph(Line::from(lead).then(Tone::Literal, why));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("measures", self.comparison.measures.iter().map(|measure| MeasureRow::new(self.view, measure)))
    }

    fn fields(&self) -> Value {
        let view = self.view;
        let job = view.job(self.job);
        let comparison = self.comparison;
        let changes = comparison.changes.iter();
        value(CompareJson {
            job_id: &job.id,
            job_name: &job.name,
            result: comparison.ruling(),
            at: Stamp::new(view, comparison.at),
            changes: changes.map(|it| SettingChangeJson { setting: it.setting, old: &it.old, new: &it.new }).collect(),
            min_runs: comparison.min_runs,
            before: SideRow::new(view, &comparison.before),
            after: SideRow::new(view, &comparison.after),
            left_out: comparison.left_out,
        })
    }
}

#[derive(Serialize)]
struct CompareJson<'a> {
    job_id: &'a str,
    job_name: &'a str,
    result: GateResult,
    at: Stamp,
    changes: Vec<SettingChangeJson<'a>>,
    min_runs: usize,
    before: SideRow<'a>,
    after: SideRow<'a>,
    left_out: usize,
}

#[derive(Serialize)]
struct SettingChangeJson<'a> {
    setting: ChangedSetting,
    old: &'a str,
    new: &'a str,
}

fn described(change: &SettingChange, voice: Voice) -> String {
    let (old, new) = (excerpt(&change.old, 60), excerpt(&change.new, 60));
    let what = match change.setting {
        ChangedSetting::Model => {
            tell!(voice, en: "The model changed from {old} to {new}.", zh: "模型从 {old} 换成了 {new}。")
        }
        ChangedSetting::Prompt => tell!(voice, en: "The prompt changed.", zh: "提示词已修改。"),
    };
    let doubt = voice.pick(" It is too early to tell whether that will last.", "现在还看不出这一变更是否会保持。");
    what + if change.fresh { doubt } else { "" }
}

terms!(Quality {
    PassRate: "pass rate" "通过率",
    ExpectHeld: "expect held" "满足 expect",
    LengthInRange: "length in range" "长度合规",
    Tokens: "tokens" "token 用量",
    Shape: "shape" "结构",
});

fn listed<'a>(measures: impl Iterator<Item = &'a Measure>, voice: Voice) -> String {
    voice.join(measures.map(|measure| measure.quality), Words::LIST)
}

fn row(Measure { quality, reading }: &Measure, voice: Voice) -> [Line; 6] {
    let shown = |value: f64| match quality {
        Quality::Tokens => format!("{value:.0}"),
        Quality::Shape => format!("{value:.2}"),
        _ => format!("{}%", percent(value)),
    };
    let (result, [before, after, limit], basis) = match reading {
        Err(lack) => (Line::new(Tone::Warning, voice.pick("not checked", "未检查")), Default::default(), lack),
        Ok(reading @ Measurement { before, after, limit, basis }) => {
            let result = if reading.holds() {
                Line::new(Tone::Good, voice.pick("ok", "通过"))
            } else {
                Line::new(Tone::Bad, voice.pick("FAIL", "未通过"))
            };
            let limit = match *limit {
                MeasureLimit::AtLeast(least) => format!("≥ {}", shown(least)),
                MeasureLimit::AtMost(most) => format!("≤ {}", shown(most)),
            };
            (result, [before.map(shown).unwrap_or_default(), shown(*after), limit], basis)
        }
    };
    [quality.say(voice).into(), result, before.into(), after.into(), limit.into(), basis.say(voice).into()]
}
