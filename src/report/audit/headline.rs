//! The audit's first line: how things stand, and the runs that this rests on.

use super::AuditReport;
use crate::audit::{ProblemKind, totals};
use crate::checks::{Confidence, Verdict};
use crate::history::Condition;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Words, tell};

impl AuditReport<'_> {
    pub fn headline(&self) -> Line {
        if self.entries.is_empty()
            && let Some(emptiness) = self.view.emptiness()
        {
            return Line::default().prose(&emptiness);
        }
        let (tone, state) = if self.entries.is_empty() { self.with_nothing_open() } else { self.who_needs_attention() };
        Line::new(tone, state).text(self.run_counts()).text(self.unverified_runs())
    }

    fn who_needs_attention(&self) -> (Tone, String) {
        let voice = self.view.voice();
        // Such a warning names the jobs that it held up in the past, and they may be well now.
        let jobs_are_well = self.entries.iter().all(|entry| entry.main.kind() == ProblemKind::SchedulerWarning);
        let who = match self.needy.len() {
            _ if jobs_are_well => tell!(voice, en: "The scheduler needs attention.", zh: "调度器需要处理。"),
            1 => tell!(voice, en: "1 job needs attention.", zh: "1 个任务需要处理。"),
            jobs => tell!(voice, en: "{jobs} jobs need attention.", zh: "{jobs} 个任务需要处理。"),
        };
        (Tone::Bad, who)
    }

    fn with_nothing_open(&self) -> (Tone, String) {
        let view = self.view;
        let voice = view.voice();
        if view.stores().any(|(_, store)| store.condition == Condition::Damaged) {
            let state = tell!(
                voice,
                en: "Nothing open in what could be read, but a store is damaged.",
                zh: "能读到的记录中没有未解决的问题，但有文件损坏。",
            );
            return (Tone::Warning, state);
        }
        if view.runs().any(|judged| judged.verdict == Verdict::Unrecognised) {
            let state = tell!(
                voice,
                en: "Nothing is open, but some statuses are not recognised.",
                zh: "没有未解决的问题，但有些状态无法识别。",
            );
            return (Tone::Warning, state);
        }
        (Tone::Good, tell!(voice, en: "Nothing needs attention.", zh: "没有需要处理的问题。"))
    }

    fn run_counts(&self) -> String {
        let view = self.view;
        let voice = view.voice();
        let totals = totals(view.runs());
        let given = totals.iter().rev().filter(|(_, runs)| **runs > 0);
        let parts = voice.join(given.map(|(verdict, runs)| view.tally(*verdict, *runs)), Words::COMMA);
        match totals.values().sum() {
            0 => tell!(voice, en: " No run lies in this window.", zh: "这段时间内没有运行。"),
            runs => tell!(voice, en: " {runs}: {parts}.", zh: "共 {runs}：{parts}。", runs = Count::runs(runs)),
        }
    }

    fn unverified_runs(&self) -> String {
        let healthy = self.view.runs().filter(|judged| judged.verdict.is_healthy());
        match healthy.filter(|judged| judged.judgement.confidence == Confidence::Unverified).count() {
            0 => String::new(),
            runs => {
                tell!(self.view.voice(), en: " For {runs} only a status survives.", zh: "其中 {runs} 次只留下了状态。")
            }
        }
    }
}
