//! `tune`: the frontier, the best rule, and how it did on history that it was not chosen on.

use super::words;
use crate::audit::View;
use crate::replay::Stage;
use crate::replay::tune::{Axis, FEWEST_INCIDENTS, FEWEST_RUNS, Outcome, Refusal, Trial, Tuning};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::say::{Count, Voice, Words, tell};
use crate::time::DAY;

const TABLE_ROWS: usize = 12;
/// With fewer incidents than this to check on, one more could turn the result.
const FIRM_INCIDENTS: usize = 5;

pub struct Tune<'a> {
    pub stage: Stage<'a>,
    pub view: &'a View<'a>,
    pub tuning: &'a Tuning,
}

/// At most `TABLE_ROWS`, evenly spread, with both ends.
fn spread(rows: &[usize]) -> Vec<usize> {
    let shown = rows.len().min(TABLE_ROWS);
    (0..shown).map(|row| rows[row * (rows.len() - 1) / (shown - 1).max(1)]).collect()
}

fn outcome_cells(outcome: Outcome, voice: Voice) -> impl Iterator<Item = Line> {
    std::iter::once(outcome.notices.to_string().into()).chain(words::score_cells(outcome.score, voice))
}

impl Tune<'_> {
    pub(super) fn best(&self) -> Option<&Trial> {
        self.tuning.advice.ok().map(|best| &self.tuning.trials[best])
    }

    pub(super) fn title(&self) -> String {
        let (name, period) = (&self.tuning.current.rule.name, self.view.period());
        tell!(self.view.voice(), en: "Tuning {name}, {period}", zh: "调优 {name}：{period}")
    }

    /// A setting by the keys that were varied.
    pub(super) fn varied(&self, trial: &Trial) -> String {
        let values = self.tuning.axes.iter().map(|axis| format!("{} = {}", axis.key, axis.key.of(&trial.rule)));
        values.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn sweep(&self) -> Doc {
        let Tuning { axes, trials, current, frontier, split, .. } = self.tuning;
        let voice = self.view.voice();
        let range = |Axis { key, values }: &Axis| match values.as_slice() {
            [first, .., last] if values.len() > 7 => {
                tell!(voice, en: "{key} = {first} to {last}", zh: "{key} = {first} 至 {last}")
            }
            _ => format!("{key} = {}", values.join(", ")),
        };
        let mut doc = Doc::default();
        doc.title(self.title());
        let ranges = axes.iter().map(range).collect::<Vec<_>>().join("; ");
        doc.paragraph(tell!(
            voice,
            en: "As given: {rule}.",
            zh: "当前规则：{rule}。",
            rule = words::rule(&current.rule, voice)
        ));
        let settings = Count::of(trials.len(), "setting", "组设置");
        doc.paragraph(tell!(voice, en: "Tried {settings}: {ranges}.", zh: "试了 {settings}：{ranges}。", settings));
        doc.paragraph(words::basis(self.stage.basis, voice));
        let mut rows = frontier.clone();
        match split {
            Some(split) => doc.heading(tell!(
                voice,
                en: "The frontier, on the history before {split}",
                zh: "最优前沿（基于 {split} 之前的历史）",
                split = self.view.clock(*split),
            )),
            None if !frontier.is_empty() => {
                doc.heading(voice.pick("The frontier, on the whole window", "最优前沿（基于整个时间范围）"))
            }
            None => {
                doc.heading(voice.pick("From the quietest setting to the loudest", "从最安静的设置到最吵的"));
                rows = (0..trials.len()).collect();
                rows.sort_by_key(|index| trials[*index].earlier.notices);
                rows.dedup_by_key(|index| trials[*index].earlier.notices);
            }
        }
        let keys: Vec<String> = axes.iter().map(|axis| axis.key.to_string()).collect();
        let scores = if frontier.is_empty() { &[][..] } else { &words::score_headers(voice) };
        let headers: Vec<&str> = keys
            .iter()
            .map(String::as_str)
            .chain([voice.pick(">notices", ">通知")])
            .chain(scores.iter().copied())
            .collect();
        let mut table = Table::new(&headers);
        for trial in spread(&rows).into_iter().map(|index| &trials[index]) {
            let values = axes.iter().map(|axis| axis.key.of(&trial.rule).into());
            table.row(values.chain(outcome_cells(trial.earlier, voice)).take(headers.len()));
        }
        doc.table(table);
        if rows.len() > TABLE_ROWS {
            let all = rows.len();
            doc.paragraph(Line::default().prose(&tell!(
                voice,
                en: "{TABLE_ROWS} of {all}; `--format csv` lists every setting.",
                zh: "{all} 组中列出 {TABLE_ROWS} 组；全部见 `--format csv`。",
            )));
        }
        doc
    }

    pub(super) fn advice(&self) -> Doc {
        let (mut doc, voice) = (Doc::default(), self.view.voice());
        let Some(best) = self.best() else {
            doc.heading(voice.pick("No advice", "暂无建议"));
            doc.paragraph(Line::default().prose(&self.refusal().unwrap_or_default()));
            return doc;
        };
        doc.heading(voice.pick("The best rule, and how it did on the later history", "最佳规则及其在后段历史上的表现"));
        let headers = voice.pick(["history", "rule", ">notices"], ["历史", "规则", ">通知"]);
        let mut table = Table::new(&[&headers[..], &words::score_headers(voice)].concat());
        let current = &self.tuning.current;
        let [earlier, later, given, chosen] =
            voice.pick(["earlier", "later", "as given", "best"], ["前段", "后段", "当前", "最佳"]);
        for (history, rule, outcome) in [
            (earlier, given, Some(current.earlier)),
            (earlier, chosen, Some(best.earlier)),
            (later, given, current.later),
            (later, chosen, best.later),
        ] {
            table.row(
                [history.into(), rule.into()]
                    .into_iter()
                    .chain(outcome.into_iter().flat_map(|outcome| outcome_cells(outcome, voice))),
            );
        }
        doc.table(table);
        self.cautions().iter().for_each(|caution| doc.paragraph(Line::new(Tone::Warning, caution)));
        doc.code("toml", best.rule.to_toml());
        doc
    }

    pub(super) fn cautions(&self) -> Vec<String> {
        let Some((best, given)) = self.best().and_then(|best| best.later.zip(self.tuning.current.later)) else {
            return Vec::new();
        };
        let incidents = best.score.map_or(0, |score| score.incidents);
        let voice = self.view.voice();
        let cautions = [
            (best.caught() < given.caught()).then_some(tell!(
                voice,
                en: "On the later history it caught less than the rule as given.",
                zh: "在后段历史上，它捕获的故障比当前规则少。",
            )),
            (best.caught() == 0).then_some(tell!(
                voice,
                en: "It caught nothing in the later history: do not rely on it.",
                zh: "它在后段历史上一无所获，不要依赖它。",
            )),
            (incidents < FIRM_INCIDENTS).then_some(tell!(
                voice,
                en: "It was checked on only {incidents}: take it as a first guess.",
                zh: "只用 {incidents}验证过，请当作初步估计。",
                incidents = Count::incidents(incidents),
            )),
        ];
        cautions.into_iter().flatten().collect()
    }

    pub(super) fn refusal(&self) -> Option<String> {
        let (voice, metric) = (self.view.voice(), self.tuning.current.rule.metric);
        Some(match self.tuning.advice.err()? {
            Refusal::NeedsLabels => tell!(
                voice,
                en: "The audit's incidents cannot judge a rule on `{metric}`. Mark at least {FEWEST_INCIDENTS} real \
                     ones in a file for `--labels`.",
                zh: "审计发现的故障无法评判基于 `{metric}` 的规则。请在文件中标注至少 {FEWEST_INCIDENTS} 起真实故障，\
                     并用 `--labels` 传入。",
            ),
            Refusal::NothingCaught => tell!(
                voice,
                en: "No setting caught an incident in the earlier history. Try other values with `--vary`, or \
                     another metric.",
                zh: "没有一组设置在前段历史中捕获到故障。请用 `--vary` 尝试其他取值，或换一个指标。",
            ),
            Refusal::TooLittle { runs, incidents } => {
                let wanted = [
                    (runs, FEWEST_RUNS, ("more run", "次运行")),
                    (incidents, FEWEST_INCIDENTS, ("more incident", "起故障")),
                ];
                let short = wanted.iter().filter(|(has, needs, _)| has < needs);
                let more = short.clone().map(|(has, needs, (en, zh))| Count::of(needs - has, en, zh));
                let days = self.tuning.period.to.since(self.tuning.period.from) / DAY;
                let wait = short.map(|(has, needs, _)| days * (needs - has) as f64 / *has as f64).fold(0.0, f64::max);
                let days = Count::days(wait.ceil() as usize);
                let pace = tell!(voice, en: ", about {days} more at this pace", zh: "，照目前的速度约需 {days}", days);
                tell!(
                    voice,
                    en: "Too little history: {runs} and {incidents}. Choosing on one part and checking on another \
                         needs {more}{pace}. `cronaudit archive` keeps what the scheduler prunes.",
                    zh: "历史太少：只有 {runs}和 {incidents}。要在一段上选择、在另一段上验证，还需要 {more}{pace}。\
                         `cronaudit archive` 可保存被调度器清理的记录。",
                    runs = Count::runs(runs),
                    incidents = Count::of(incidents, "significant incident", "起重要故障"),
                    more = voice.join(more, Words { en: " and ", zh: "和 " }),
                    pace = (wait.is_finite() && wait > 0.0).then_some(pace),
                )
            }
        })
    }
}
