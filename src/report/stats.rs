//! `stats`: health first, then time and money, each narrow enough for a terminal.

use serde::Serialize;
use serde_json::Value;

use crate::audit::View;
use crate::checks::Verdict;
use crate::report::Grouping;
use crate::report::Report;
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::report::marks::AgreementJson;
use crate::rows::{RowList, WindowRow, value};
use crate::say::{Count, Seconds, Words, show_dollars, show_tokens, tell};
use crate::stats::{CLASSES, Figures, Group, Spread, Stats};

const ABSENT: &str = "-";

pub struct StatsReport<'a> {
    pub stats: Stats<'a>,
    pub by: Option<Grouping>,
}

impl StatsReport<'_> {
    fn list(&self, by: Grouping) -> RowList<'_> {
        let (name, groups) = groups(&self.stats, by);
        let columns = Stats::columns(by != Grouping::Day, by != Grouping::Job);
        RowList { name, columns, rows: Box::new(groups.iter().map(|group| self.stats.row(group))) }
    }

    /// The rows of the CSV and of the Parquet.
    fn chosen(&self) -> Grouping {
        self.by.unwrap_or(Grouping::JobDay)
    }
}

#[derive(Serialize)]
struct StatsJson {
    #[serde(flatten)]
    window: WindowRow,
    zone: String,
    total: Value,
    marks: AgreementJson,
}

impl Report for StatsReport<'_> {
    fn doc(&self) -> Doc {
        doc(&self.stats, self.by)
    }

    fn records(&self) -> RowList<'_> {
        self.list(self.chosen())
    }

    fn fields(&self) -> Value {
        let Stats { view, total, .. } = &self.stats;
        value(StatsJson {
            window: WindowRow::new(view),
            zone: view.zone.to_string(),
            total: value(self.stats.row(total)),
            marks: view.agreement_json(),
        })
    }

    fn long_lists(&self) -> Vec<RowList<'_>> {
        let others = [Grouping::Job, Grouping::Day, Grouping::JobDay].into_iter().filter(|by| *by != self.chosen());
        others.map(|by| self.list(by)).collect()
    }
}

fn groups<'a>(stats: &'a Stats, by: Grouping) -> (&'static str, &'a [Group]) {
    match by {
        Grouping::Job => ("jobs", &stats.jobs),
        Grouping::Day => ("days", &stats.days),
        Grouping::JobDay => ("job_days", &stats.job_days),
    }
}

fn doc(stats: &Stats, by: Option<Grouping>) -> Doc {
    let (mut doc, voice, period) = (Doc::default(), stats.view.voice(), stats.view.period());
    doc.title(tell!(voice, en: "Health figures for {period}", zh: "健康指标：{period}"));
    if let Some(emptiness) = stats.view.emptiness() {
        doc.paragraph(Line::default().prose(&emptiness));
        return doc;
    }
    doc.paragraph(headline(stats));
    stats.view.agreement_in_words().into_iter().for_each(|agreement| doc.paragraph(agreement));
    for by in by.map_or(vec![Grouping::Job, Grouping::Day], |by| vec![by]) {
        let (words, mut rows) = (words(by).of(voice), groups(stats, by).1.iter().collect::<Vec<_>>());
        rows.sort_by_cached_key(|row| (row.key.job.map(|job| stats.view.name(job).to_lowercase()), row.key));
        doc.heading(tell!(voice, en: "Health by {words}", zh: "按{words}的健康状况"));
        doc.table(health(stats, words, &rows));
        doc.heading(tell!(voice, en: "Time and cost by {words}", zh: "按{words}的耗时与费用"));
        doc.table(effort(stats, words, &rows));
    }
    let legend = tell!(
        voice,
        en: "7 days: the rolling pass rate, ! if under {target}. Change: in points, on the 7 before. \
             Took, late: medians.",
        zh: "7 天：滚动通过率，低于 {target} 时标 !。变化：与前 7 天相比的百分点。耗时、延迟：中位数。",
        target = percent(stats.target),
    );
    doc.paragraph(Line::new(Tone::Faint, legend));
    doc
}

fn words(by: Grouping) -> Words {
    match by {
        Grouping::Job => Words { en: "job", zh: "任务" },
        Grouping::Day => Words { en: "day", zh: "日期" },
        Grouping::JobDay => Words { en: "job and day", zh: "任务和日期" },
    }
}

fn headline(stats: &Stats) -> Line {
    let (Group { figures, trend, .. }, target) = (&stats.total, percent(stats.target));
    let (view, voice) = (stats.view, stats.view.voice());
    let (tone, standing) = match (trend.rolling.map(percent), stats.meets_target(&stats.total)) {
        (Some(rate), Some(true)) => (
            Tone::Good,
            tell!(
                voice,
                en: "7-day pass rate {rate}, target {target} met.",
                zh: "7 天通过率 {rate}，达到目标 {target}。"
            ),
        ),
        (Some(rate), _) => (
            Tone::Bad,
            tell!(
                voice,
                en: "7-day pass rate {rate}, under the target of {target}.",
                zh: "7 天通过率 {rate}，低于目标 {target}。"
            ),
        ),
        (None, _) => (
            Tone::Warning,
            tell!(voice, en: "No run passed or failed in the last 7 days.", zh: "最近 7 天没有通过或出错的运行。"),
        ),
    };
    let under = stats.jobs.iter().filter(|row| stats.meets_target(row) == Some(false)).count();
    let bad = figures.runs_with(Verdict::is_bad);
    let parts = [
        Some(view.say(Count::runs(figures.runs() as usize))),
        Some(tell!(voice, en: "{bad} bad", zh: "{bad} 次出错")),
        (figures.missed > 0).then(|| view.say(Count::of(figures.missed as usize, "missed slot", "次漏跑"))),
        figures.tokens.map(|tokens| show_tokens(tokens as f64) + voice.pick(" tokens", " token")),
        figures.cost.map(show_dollars),
    ];
    Line::new(tone, standing).text(tell!(
        voice,
        en: " Under it: {under} of {jobs}. In the window: {parts}.",
        zh: "{jobs}中有 {under} 个未达标。这段时间内：{parts}。",
        jobs = Count::jobs(stats.jobs.len()),
        parts = voice.join(parts.into_iter().flatten(), Words::COMMA),
    ))
}

fn label(stats: &Stats, row: &Group) -> Line {
    let parts = [row.key.job.map(|job| stats.view.name(job)), row.key.day.map(|day| day.to_string())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ").into()
}

fn health(stats: &Stats, key: &str, rows: &[&Group]) -> Table {
    let mut table = Table::new(&stats.view.voice().pick(
        [key, ">runs", ">ok", ">quiet", ">pass", ">7 days", ">change", "other runs (class)"],
        [key, ">运行", ">正常", ">静默", ">通过率", ">7 天", ">变化", "其他运行（类别）"],
    ));
    for row @ Group { figures, trend, .. } in rows {
        let runs = |kind: Verdict| figures.runs_with(|verdict| verdict == kind).to_string().into();
        let change = trend.rolling.zip(trend.previous).map(|(now, before)| ((now - before) * 1e3).round() / 10.0);
        table.row([
            label(stats, row),
            figures.runs().to_string().into(),
            runs(Verdict::Ok),
            runs(Verdict::Quiet),
            cell(figures.pass_rate().map(percent)),
            match (trend.rolling, stats.meets_target(row)) {
                (Some(rate), Some(false)) => Line::new(Tone::Bad, format!("! {}", percent(rate))),
                (rate, _) => cell(rate.map(percent)),
            },
            cell(change.map(|points| if points == 0.0 { "0".into() } else { format!("{points:+.1}") })),
            other_runs(stats.view, figures).into(),
        ]);
    }
    table
}

/// Those that were not healthy and the slots that had none, then the bad ones by class.
fn other_runs(view: &View, figures: &Figures) -> String {
    let voice = view.voice();
    let verdicts = figures.verdicts.iter().filter(|(verdict, runs)| !verdict.is_healthy() && **runs > 0);
    let missed = Some(figures.missed)
        .filter(|slots| *slots > 0)
        .map(|slots| tell!(voice, en: "{slots} missed", zh: "{slots} 次漏跑"));
    let runs =
        voice.join(verdicts.map(|(verdict, runs)| view.tally(*verdict, *runs as usize)).chain(missed), Words::COMMA);
    let classes = CLASSES.iter().zip(figures.failures).filter(|(_, runs)| *runs > 0);
    let classes = classes.map(|(class, runs)| tell!(voice, en: "{runs} {class}", zh: "{class} {runs}", class));
    let classes = voice.join(classes, Words::COMMA);
    if classes.is_empty() { runs } else { tell!(voice, en: "{runs} ({classes})", zh: "{runs}（{classes}）") }
}

fn effort(stats: &Stats, key: &str, rows: &[&Group]) -> Table {
    let voice = stats.view.voice();
    let mut table = Table::new(&voice.pick(
        [key, ">took", ">p95", ">late", ">p95", ">manual", ">tokens", ">of budget", ">cost"],
        [key, ">耗时", ">p95", ">延迟", ">p95", ">手动", ">token", ">占预算", ">费用"],
    ));
    let time = |spread: Option<Spread>, pick: fn(Spread) -> f64| {
        cell(spread.map(|spread| stats.view.say(Seconds(pick(spread)))))
    };
    for row @ Group { figures, .. } in rows {
        table.row([
            label(stats, row),
            time(figures.duration, |spread| spread.median),
            time(figures.duration, |spread| spread.p95),
            time(figures.lateness, |spread| spread.median),
            time(figures.lateness, |spread| spread.p95),
            cell(figures.manual_rate.map(percent)),
            cell(figures.tokens.map(|tokens| show_tokens(tokens as f64))),
            match (figures.budget_used, figures.over_budget) {
                (Some(used), Some(over @ 1..)) => Line::new(
                    Tone::Warning,
                    tell!(voice, en: "{used}, {over} over", zh: "{used}，{over} 次超出", used = percent(used)),
                ),
                (used, _) => cell(used.map(percent)),
            },
            cell(figures.cost.map(show_dollars)),
        ]);
    }
    table
}

fn cell(text: Option<String>) -> Line {
    text.map_or_else(|| Line::new(Tone::Faint, ABSENT), Line::from)
}

/// Rounded down, so that a rate just short of its target, or of 100%, never reads as reaching it.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1e3 + 1e-9).floor() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_never_reads_better_than_it_is() {
        assert_eq!([0.959_99, 0.96, 0.999_9, 1.0, 0.29].map(percent), ["95.9%", "96%", "99.9%", "100%", "29%"]);
    }
}
