//! Rules and scores in words, the same in every report.

use crate::config::{Alert, Condition, GroupBy, Metric, Pacing, Repeat, Side};
use crate::replay::{Basis, Score};
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Say, Seconds, Voice, Words, tell};

/// `duration above 3x median over 20 runs, for 2 runs`
pub fn rule(rule @ Alert { metric, condition, pacing, keys, .. }: &Alert, voice: Voice) -> String {
    let Condition { window, threshold, .. } = condition;
    let Pacing { open_after, recover, .. } = *pacing;
    let over = rule.looks_back().then(|| tell!(voice, en: " over {window}", zh: "（回看 {window}）"));
    let side =
        if condition.side == Side::Above { voice.pick("above", "高于") } else { voice.pick("below", "低于") };
    let jobs = voice.join(keys.jobs.iter().flatten().map(|job| &job.text), Words::LIST);
    let what = if *metric == Metric::Trouble {
        tell!(voice, en: "the default policy, with a tolerance of {threshold}", zh: "默认策略，容忍时长 {threshold}")
    } else {
        format!("{metric} {side} {threshold}{}", over.unwrap_or_default())
    };
    let parts = [
        Some(what),
        condition
            .floor
            .map(|floor| tell!(voice, en: "at least {floor} from the median", zh: "与中位数至少相差 {floor}")),
        (open_after > 1).then(|| tell!(voice, en: "for {open_after} runs", zh: "连续 {open_after} 次才触发")),
        (recover > 1)
            .then(|| tell!(voice, en: "closing after {recover} clean runs", zh: "连续 {recover} 次正常后解除")),
        (pacing.group_by == GroupBy::Cause).then(|| tell!(voice, en: "by cause", zh: "按原因分组")),
        match pacing.repeat {
            Repeat::Never => None,
            Repeat::Always => Some(tell!(voice, en: "repeating at every breach", zh: "每次越限都重复通知")),
            after => Some(tell!(voice, en: "repeating after {after}", zh: "每隔 {after} 重复通知")),
        },
        (!jobs.is_empty()).then(|| tell!(voice, en: "on {jobs}", zh: "适用于 {jobs}")),
    ];
    voice.join(parts.into_iter().flatten(), Words::COMMA)
}

pub fn basis(basis: &Basis, voice: Voice) -> Line {
    let text = match basis {
        Basis::Labels(labels) => tell!(
            voice,
            en: "Scored against your {labels}. An alert outside them counts as false, also in a job that has none.",
            zh: "按你的 {labels}评分。标注之外的告警都算误报，没有标注的任务也不例外。",
            labels = Count::of(labels.len(), "label", "条标注"),
        ),
        Basis::Derived { tolerance } => tell!(
            voice,
            en: "Scored against the audit's own incidents that lasted over {tolerance}. That favours rules on its \
                 verdicts, so rules on other metrics get volume only; `--labels` scores any rule against incidents \
                 of your own.",
            zh: "按审计自己发现的、持续超过 {tolerance}的故障评分。这对基于判定的规则有利，\
                 所以其他指标的规则只统计通知量；用 `--labels` 可按你自己标注的故障为任何规则评分。",
            tolerance = Seconds(*tolerance),
        ),
    };
    Line::default().prose(&text)
}

/// `2/3 67%`, or a dash for nothing out of nothing.
fn share(part: usize, whole: usize) -> Line {
    match whole {
        0 => absent(),
        _ => {
            // Only all of them is 100%.
            let percent = (100.0 * part as f64 / whole as f64).round().min(if part < whole { 99.0 } else { 100.0 });
            format!("{part}/{whole} {percent:>3}%").into()
        }
    }
}

fn absent() -> Line {
    Line::new(Tone::Faint, "-")
}

pub fn score_headers(voice: Voice) -> [&'static str; 5] {
    voice.pick(
        [">precision", ">recall", ">masked", ">detection", ">reset"],
        [">精确率", ">召回率", ">被掩盖", ">发现用时", ">解除用时"],
    )
}

pub fn score_cells(score: Option<Score>, voice: Voice) -> [Line; 5] {
    let Some(score) = score else { return std::array::from_fn(|_| absent()) };
    let time = |seconds: Option<f64>| seconds.map_or_else(absent, |seconds| Seconds(seconds).say(voice).into());
    [
        share(score.true_alerts, score.alerts),
        share(score.caught, score.incidents),
        Line::new(if score.masked > 0 { Tone::Bad } else { Tone::Plain }, score.masked),
        time(score.detection_time),
        time(score.reset_time),
    ]
}
