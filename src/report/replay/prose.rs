//! `replay` for people: the rules side by side, then what each one got wrong.

use super::{Replay, summary, words};
use crate::history::Label;
use crate::replay::{FLAP_RUNS, IncidentResult, NoticeKind, Replayed, ScoredIncident, TruthSource, Volume};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::say::{Count, DateForm, Seconds, Voice, Words, tell};

const LOUDEST_JOBS: usize = 3;

impl Replay<'_> {
    pub(super) fn title(&self) -> String {
        let (en, zh) = if self.are_presets { ("preset", "条预设规则") } else { ("rule", "条规则") };
        let (rules, period) = (Count::of(self.rules.len(), en, zh), self.view.period());
        tell!(self.view.voice(), en: "Replay of {rules}, {period}", zh: "回放 {rules}：{period}", rules)
    }

    pub(super) fn overview(&self) -> Doc {
        let (mut doc, voice) = (Doc::default(), self.view.voice());
        doc.title(self.title());
        if self.are_presets {
            doc.paragraph(Line::default().prose(voice.pick(
                "The config has no `[[alert]]`, so `alert` follows `default`. Try another rule with `--metric`.",
                "配置中没有 `[[alert]]`，因此 `alert` 按 `default` 告警。可用 `--metric` 试其他规则。",
            )));
        }
        doc.table(summary::table(self.rules, voice));
        doc.paragraph(words::basis(self.basis, voice));
        if !self.rulings.is_empty() {
            doc.heading(voice.pick("Gates", "门禁"));
        }
        for ruling in self.rulings {
            let result = if ruling.passed {
                Line::new(Tone::Good, voice.pick("PASS", "通过"))
            } else {
                Line::new(Tone::Bad, voice.pick("FAIL", "未通过"))
            };
            let gate = result.text(format!(" {} ", ruling.rule)).then(Tone::Literal, &ruling.gate);
            doc.item(gate.prose(&tell!(voice, en: ": {reason}", zh: "：{reason}", reason = ruling.reason)));
        }
        if let Some(against) = &self.against {
            against.describe(self.view, &mut doc);
        }
        doc
    }

    /// With at most `listed` of the incidents that it missed, the masked ones first.
    pub(super) fn details(&self, replayed: &Replayed, listed: usize) -> Doc {
        let (mut doc, voice) = (Doc::default(), self.view.voice());
        doc.heading(voice.join([&replayed.rule.name, &words::rule(&replayed.rule, voice)], Words::COLON));
        self.volume(replayed, &mut doc);
        let mut misses: Vec<_> =
            replayed.results.iter().filter_map(|(incident, result)| self.miss(incident, *result)).collect();
        misses.sort_by_key(|(is_masked, _)| !is_masked);
        let unlisted = misses.len().saturating_sub(listed);
        misses.into_iter().take(listed).for_each(|(_, line)| doc.item(line));
        if unlisted > 0 {
            doc.item(Line::default().prose(&tell!(
                voice,
                en: "And {unlisted} more, listed by `--format json`.",
                zh: "另有 {unlisted} 项，见 `--format json`。"
            )));
        }
        if self.lists_notices {
            doc.table(self.notices(replayed));
        }
        doc
    }

    fn volume(&self, replayed: &Replayed, doc: &mut Doc) {
        let Volume { notices, opens, repeats, recovers, flaps, ref by_job, .. } = replayed.volume;
        let voice = self.view.voice();
        let Some((day, most)) = replayed.volume.busiest_day() else {
            return doc.paragraph(without_notices(replayed, voice));
        };
        let day = day.format(DateForm::AlignedDay.pattern(voice));
        let mut text = tell!(
            voice,
            en: "{notices}: {opens} open, {repeats} repeat, {recovers} recover. The busiest day was {day}, with {most}.",
            zh: "{notices}：触发 {opens}，重复 {repeats}，恢复 {recovers}。最多的一天是 {day}，有 {most} 条。",
            notices = Count::of(notices, "notice", "条通知"),
        );
        if flaps > 0 {
            text += &tell!(
                voice,
                en: " Flapping: {alerts} opened within {FLAP_RUNS} runs of a recovery.",
                zh: "抖动：{alerts}在恢复后 {FLAP_RUNS} 次运行内又触发。",
                alerts = Count::of(flaps, "alert", "条告警"),
            );
        }
        if replayed.sent.len() > 1 {
            let loudest =
                by_job.iter().take(LOUDEST_JOBS).map(|(job, sent)| format!("{} ({sent})", self.view.name(*job)));
            let loudest = voice.join(loudest, Words::LIST);
            text += &tell!(voice, en: " Most came from {loudest}.", zh: "主要来自 {loudest}。");
        }
        doc.paragraph(text);
    }

    /// Also says whether it was masked.
    fn miss(&self, incident: &ScoredIncident, result: IncidentResult) -> Option<(bool, Line)> {
        let view = self.view;
        let voice = view.voice();
        let (tone, word) = match result {
            IncidentResult::Caught { .. } => return None,
            IncidentResult::Masked { .. } => (Tone::Bad, voice.pick("Masked", "被掩盖")),
            IncidentResult::StillOpen { .. } | IncidentResult::Missed => (Tone::Warning, voice.pick("Missed", "漏报")),
        };
        let why = match result {
            IncidentResult::Masked { under } => {
                tell!(voice, en: ", under the alert of {at}", zh: "，被 {at} 的告警盖住", at = view.clock(under))
            }
            IncidentResult::StillOpen { since } => tell!(
                voice,
                en: ", with its alert of {at} still open",
                zh: "，{at} 的告警当时尚未解除",
                at = view.clock(since)
            ),
            _ => String::new(),
        };
        let lasted = match incident.to.map(|to| Seconds(to.since(incident.from))) {
            Some(lasted) => tell!(voice, en: "for {lasted}", zh: "持续 {lasted}", lasted),
            None => tell!(voice, en: "until now", zh: "持续至今"),
        };
        let (names, from) = (view.names(&incident.jobs()), view.clock(incident.from));
        let line = Line::new(tone, word).text(tell!(
            voice,
            en: " {names}, from {from} {lasted}{why} ",
            zh: " {names}，自 {from} 起{lasted}{why} "
        ));
        let source = match incident.subject {
            TruthSource::Label(&Label { line, .. }) => {
                tell!(voice, en: "(label on line {line})", zh: "（第 {line} 行的标注）")
            }
            TruthSource::Incident(found) => {
                let message = view.say(view.audit.finding(found.lead).message.excerpt(70));
                format!("({}: {message})", found.id)
            }
        };
        let line = line.then(Tone::Faint, source);
        Some((matches!(result, IncidentResult::Masked { .. }), line))
    }

    fn notices(&self, replayed: &Replayed) -> Table {
        let mut table = Table::new(self.view.voice().pick(
            &["when", "job", "notice", ">value", ">threshold", "run"],
            &["时间", "任务", "通知", ">数值", ">阈值", "运行"],
        ));
        for (job, notice) in replayed.notices() {
            let tone = if notice.kind == NoticeKind::Recover { Tone::Good } else { Tone::Bad };
            table.row([
                self.view.clock(notice.point.at).into(),
                self.view.name(job).into(),
                Line::new(tone, self.view.say(notice.kind)),
                replayed.rule.metric.show(notice.point.value).into(),
                replayed.rule.metric.show(notice.threshold).into(),
                notice.point.run.map(|run| self.view.job(job).runs[run].short_id()).unwrap_or_default().into(),
            ]);
        }
        table
    }
}

fn without_notices(Replayed { rule, evaluated, .. }: &Replayed, voice: Voice) -> Line {
    if *evaluated > 0 {
        let times = Count::of(*evaluated, "evaluation", "次评估");
        return tell!(voice, en: "No notice in {times}.", zh: "{times}中没有发出通知。", times).into();
    }
    let lack = voice.pick(", or too few before it in the rule's window have", "，或回看范围内带有该指标的运行太少");
    let text = tell!(
        voice,
        en: "Never evaluated: no run in this period has the metric{lack}.",
        zh: "从未评估：这段时间内的运行都没有该指标{lack}。",
        lack = rule.looks_back().then_some(lack),
    );
    Line::new(Tone::Warning, text)
}
