//! `reconcile`: where the scheduler's status and the keywords disagree, and what each veto policy would say.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Report;
use super::doc::{Doc, Line, Table, Tone};
use crate::audit::{Judged, View};
use crate::checks::{KeywordScan, Keywords};
use crate::config::Veto;
use crate::history::{Outcome, Run};
use crate::rows::{DisagreementRow, RowList, Stamp, WindowRow, value};
use crate::say::{Count, Words, tell};

const ROWS_SHOWN: usize = 30;

pub struct Reconcile<'a> {
    view: &'a View<'a>,
    disagreements: Vec<Disagreement<'a>>,
}

/// A successful run with a keyword that the whitelist leaves.
struct Disagreement<'a> {
    judged: Judged<'a>,
    word: &'a str,
    excerpt: String,
    /// As `Veto::ALL`.
    results: [Keywords; 3],
}

impl Disagreement<'_> {
    fn row(&self, view: &View) -> DisagreementRow<'_> {
        let (Judged { job, run, verdict, .. }, [always, long, never]) = (self.judged, self.results);
        DisagreementRow {
            run_id: &run.id,
            job_id: &job.id,
            job_name: &job.name,
            at: Stamp::new(view, run.at),
            status: run.wording.status.as_deref(),
            end_reason: run.wording.end_reason.as_deref(),
            verdict,
            word: self.word,
            excerpt: &self.excerpt,
            always,
            long,
            never,
        }
    }
}

impl<'a> Reconcile<'a> {
    pub fn new(view: &'a View<'a>) -> Reconcile<'a> {
        let disagrees = |judged: &Judged| judged.run.outcome == Outcome::Success && judged.keywords().matched();
        let describe = |judged: Judged<'a>| {
            let scan = KeywordScan::of(judged.run, &view.audit.rules[judged.key.job]);
            let (word, excerpt) = scan.quote(judged.run)?;
            Some(Disagreement { judged, word, excerpt, results: Veto::ALL.map(|veto| scan.under(veto, judged.run)) })
        };
        Reconcile {
            view,
            disagreements: view.runs_in_order().into_iter().filter(disagrees).filter_map(describe).collect(),
        }
    }

    fn tally(&self, word: fn(&Run) -> Option<&str>) -> BTreeMap<&str, usize> {
        let mut tally = BTreeMap::new();
        self.view.runs().filter_map(|judged| word(judged.run)).for_each(|word| *tally.entry(word).or_default() += 1);
        tally
    }

    fn tallies(&self) -> [(&'static str, BTreeMap<&str, usize>); 3] {
        [
            ("statuses", self.tally(|run| run.wording.status.as_deref())),
            ("end_reasons", self.tally(|run| run.wording.end_reason.as_deref())),
            ("delivery_outcomes", self.tally(|run| run.wording.delivery_outcome.as_deref())),
        ]
    }

    /// The runs that a policy leaves with a hit.
    fn flagged(&self, policy: usize) -> impl Iterator<Item = &Disagreement<'a>> {
        self.disagreements.iter().filter(move |disagreement| disagreement.results[policy] == Keywords::Hit)
    }

    /// Successful runs that did no work, and hold no keyword.
    fn unseen(&self) -> usize {
        let is_lost = |judged: &Judged| judged.verdict == crate::checks::Verdict::SilentSuccess;
        self.view.runs().filter(|judged| is_lost(judged) && !judged.keywords().matched()).count()
    }
}

impl Report for Reconcile<'_> {
    fn doc(&self) -> Doc {
        let (mut doc, voice, period) = (Doc::default(), self.view.voice(), self.view.period());
        doc.title(tell!(voice, en: "Status against keywords, {period}", zh: "状态与关键词对照：{period}"));
        let names = voice.pick(["statuses", "end reasons", "delivery outcomes"], ["状态", "结束原因", "发送结果"]);
        for (name, (_, tally)) in names.into_iter().zip(self.tallies()) {
            let counts = voice.join(tally.iter().map(|(word, runs)| format!("{runs} {word}")), Words::COMMA);
            let counts = if tally.is_empty() { voice.pick("none recorded", "没有记录") } else { &counts };
            doc.item(Line::new(Tone::Strong, name).text(Words::COLON.of(voice)).text(counts));
        }
        doc.heading(
            voice.pick("Successful runs that each veto policy leaves flagged", "各否决策略下仍被标出的成功运行"),
        );
        let mut policies = Table::new(
            voice.pick(&["veto", ">flagged", "a keyword is overruled"], &["veto", ">被标出", "何时否决关键词"]),
        );
        let meanings = voice.pick(
            ["on any run that ended well", "on a session that ended well after more than 5 tool calls", "never"],
            ["运行正常结束即否决", "会话正常结束，且工具调用超过 5 次", "从不"],
        );
        for (policy, (veto, meaning)) in Veto::ALL.iter().zip(meanings).enumerate() {
            policies.row([veto.to_string().into(), self.flagged(policy).count().to_string().into(), meaning.into()]);
        }
        doc.table(policies);
        doc.paragraph(tell!(
            voice,
            en: "No keyword shows in {runs} that did no work.",
            zh: "有 {runs}其实未完成工作，却不含任何关键词。",
            runs = Count::of(self.unseen(), "successful run", "次记为成功的运行"),
        ));
        if self.disagreements.is_empty() {
            return doc;
        }
        doc.heading(voice.pick("Successful runs that hold a keyword", "含有关键词的成功运行"));
        let mut table = Table::new(voice.pick(
            &["when", "job", "verdict", "always", "long", "never", "excerpt", "run"],
            &["时间", "任务", "判定", "always", "long", "never", "摘录", "运行"],
        ));
        let earlier = self.disagreements.len().saturating_sub(ROWS_SHOWN);
        for Disagreement { judged, excerpt, results, .. } in self.disagreements.iter().skip(earlier) {
            let results = results.map(|result| {
                Line::new(if result == Keywords::Hit { Tone::Warning } else { Tone::Faint }, self.view.say(result))
            });
            let about = [
                self.view.clock(judged.run.at).into(),
                self.view.name(judged.key.job).into(),
                self.view.verdict_line(judged.verdict),
            ];
            table.row(
                about
                    .into_iter()
                    .chain(results)
                    .chain([crate::text::excerpt(excerpt, 70).into(), judged.run.short_id().into()]),
            );
        }
        doc.table(table);
        let more = tell!(
            voice,
            en: "{earlier} earlier ones are in `--format csv`. ",
            zh: "更早的 {earlier} 条见 `--format csv`。"
        );
        doc.paragraph(Line::default().prose(&tell!(
            voice,
            en: "{more}Add a harmless phrase to `expected` to take it off this list.",
            zh: "{more}把无害的说法加入 `expected`，它就不再列出。",
            more = (earlier > 0).then_some(more),
        )));
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("disagreements", self.disagreements.iter().map(|disagreement| disagreement.row(self.view)))
    }

    fn fields(&self) -> Value {
        let [(_, statuses), (_, end_reasons), (_, delivery_outcomes)] = self.tallies();
        let mut flagged = Map::new();
        for (policy, veto) in Veto::ALL.iter().enumerate() {
            flagged.insert(veto.to_string(), self.flagged(policy).count().into());
        }
        value(ReconcileJson {
            window: WindowRow::new(self.view),
            statuses,
            end_reasons,
            delivery_outcomes,
            flagged,
            silent_successes_without_keyword: self.unseen(),
        })
    }
}

#[derive(Serialize)]
struct ReconcileJson<'a> {
    #[serde(flatten)]
    window: WindowRow,
    statuses: BTreeMap<&'a str, usize>,
    end_reasons: BTreeMap<&'a str, usize>,
    delivery_outcomes: BTreeMap<&'a str, usize>,
    /// By policy, in the order of `Veto::ALL`.
    flagged: Map<String, Value>,
    silent_successes_without_keyword: usize,
}
