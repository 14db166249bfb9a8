//! What `tune` advises, how that did on history that it was not chosen on, or why there is no advice.

use super::tune::{Tune, outcome_cells};
use super::words;
use crate::replay::tune::{Advice, Cadence, FEWEST_INCIDENTS, FEWEST_RUNS, Group, Refusal};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::say::{Count, Words, tell};
use crate::time::DAY;

/// With fewer incidents than this to check on, one more could turn the result.
const FIRM_INCIDENTS: usize = 5;

fn pace(cadence: Cadence) -> Words {
    match cadence {
        Cadence::Frequent => Words { en: "every 15m or more often", zh: "间隔不超过 15 分钟" },
        Cadence::Hourly => Words { en: "every 15m to 90m", zh: "间隔 15 至 90 分钟" },
        Cadence::Sparse => Words { en: "less often than every 90m", zh: "间隔超过 90 分钟" },
    }
}

impl Tune<'_> {
    /// Every advised rule, as the config takes it.
    pub(super) fn toml(&self) -> Option<String> {
        let groups = &self.tuning.advice.as_ref().ok()?.groups;
        Some(groups.iter().map(|group| group.trial.rule.to_toml()).collect::<Vec<_>>().join("\n"))
    }

    pub(super) fn advice(&self) -> Doc {
        let (mut doc, voice) = (Doc::default(), self.view.voice());
        let Ok(advice) = &self.tuning.advice else {
            doc.heading(voice.pick("No advice", "暂无建议"));
            doc.paragraph(Line::default().prose(&self.refusal().unwrap_or_default()));
            return doc;
        };
        if advice.is_by_volume {
            doc.heading(voice.pick("A rule that fits the budget", "符合通知预算的规则"));
        } else if advice.groups.len() > 1 {
            doc.heading(voice.pick("A rule for each cadence", "按运行频率分别建议的规则"));
            advice.groups.iter().for_each(|group| doc.item(self.group(group)));
            doc.heading(
                voice.pick("How they did together, also on the later history", "这些规则合起来的表现（含后段历史）"),
            );
            doc.table(self.comparison(advice));
        } else {
            doc.heading(
                voice.pick("The best rule, and how it did on the later history", "最佳规则及其在后段历史上的表现"),
            );
            doc.table(self.comparison(advice));
        }
        if let Some(budget) = self.tuning.budget {
            let (sent, given) =
                (advice.groups.iter().map(|group| group.trial.per_day).sum::<f64>(), self.tuning.current.per_day);
            doc.paragraph(tell!(
                voice,
                en: "Notices a day: {sent:.2} of the {budget} allowed; as given, {given:.2}.",
                zh: "每天 {sent:.2} 条通知，预算为 {budget} 条；当前规则为 {given:.2} 条。",
            ));
        }
        self.cautions().iter().for_each(|caution| doc.paragraph(Line::new(Tone::Warning, caution)));
        doc.code("toml", self.toml().unwrap_or_default());
        doc
    }

    fn group(&self, Group { cadence, jobs, trial }: &Group) -> Line {
        let voice = self.view.voice();
        let (setting, per_day) = (self.varied(trial), trial.per_day);
        let is_a_guess = trial.earlier.caught() == 0;
        let guess = is_a_guess.then(
            || tell!(voice, en: " No earlier incident of theirs bears it out.", zh: "前段历史中没有故障可以印证。"),
        );
        Line::new(Tone::Strong, &trial.rule.name).text(tell!(
            voice,
            en: " ({jobs}, {pace}): {setting}. {per_day:.1} notices a day.{guess}",
            zh: "（{jobs}，{pace}）：{setting}。每天 {per_day:.1} 条通知。{guess}",
            jobs = Count::jobs(jobs.len()),
            pace = cadence.map(pace),
            guess,
        ))
    }

    fn comparison(&self, advice: &Advice) -> Table {
        let voice = self.view.voice();
        let headers = voice.pick(["history", "rule", ">notices"], ["历史", "规则", ">通知"]);
        let mut table = Table::new(&[&headers[..], &words::score_headers(voice)].concat());
        let mut rules = vec![
            (voice.pick("as given", "当前"), &self.tuning.current),
            (self.name_of_best(), &self.tuning.trials[advice.best]),
        ];
        if advice.groups.len() > 1 {
            rules.push((voice.pick("by cadence", "按频率"), &advice.together));
        }
        let earlier = rules.iter().map(|(rule, trial)| (voice.pick("earlier", "前段"), rule, trial.earlier));
        let later = rules.iter().filter_map(|(rule, trial)| Some((voice.pick("later", "后段"), rule, trial.later?)));
        for (history, rule, outcome) in earlier.chain(later) {
            table.row([history, rule].into_iter().map(Line::from).chain(outcome_cells(outcome, voice)));
        }
        table
    }

    pub(super) fn cautions(&self) -> Vec<String> {
        let (voice, Ok(advice)) = (self.view.voice(), &self.tuning.advice) else { return Vec::new() };
        let Some((best, given)) = advice.together.later.zip(self.tuning.current.later) else {
            return vec![tell!(
                voice,
                en: "It was chosen by volume alone: nothing shows that it catches what matters.",
                zh: "这只是按通知量选出的，无法证明它能捕获真正的故障。",
            )];
        };
        let incidents = best.score.map_or(0, |score| score.incidents);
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
            (advice.given_up > 0).then_some(tell!(
                voice,
                en: "The budget costs {incidents} of the earlier history.",
                zh: "为符合预算，放过了前段历史中的 {incidents}。",
                incidents = Count::incidents(advice.given_up),
            )),
            (advice.groups.len() > 1).then_some(tell!(
                voice,
                en: "These rules name their jobs. A new job gets the default policy until you add it to one.",
                zh: "这些规则逐个列出了任务；新建的任务在加入某条规则之前，按默认策略告警。",
            )),
        ];
        cautions.into_iter().flatten().collect()
    }

    pub(super) fn refusal(&self) -> Option<String> {
        let (voice, metric) = (self.view.voice(), self.tuning.current.rule.metric);
        Some(match *self.tuning.advice.as_ref().err()? {
            Refusal::OverBudget(least) => tell!(
                voice,
                en: "No setting fits the budget: the quietest sends {least:.2} notices a day. Try other values with \
                     `--vary`, or mend the loudest job, which `cronaudit replay` names.",
                zh: "没有一组设置符合预算：最安静的每天也有 {least:.2} 条通知。请用 `--vary` 尝试其他取值，\
                     或先修复通知最多的任务（见 `cronaudit replay`）。",
            ),
            Refusal::NeedsLabels => tell!(
                voice,
                en: "The audit's incidents cannot judge a rule on `{metric}`. Mark at least {FEWEST_INCIDENTS} real \
                     ones in a file for `--labels`, or choose by volume with `--max-notices-per-day`.",
                zh: "审计发现的故障无法评判基于 `{metric}` 的规则。请在文件中标注至少 {FEWEST_INCIDENTS} 起真实故障，\
                     并用 `--labels` 传入；或用 `--max-notices-per-day` 按通知量选择。",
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
