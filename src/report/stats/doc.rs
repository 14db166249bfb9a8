//! The figures for people: health first, then time and money, each narrow enough for a terminal.

use super::figures::{CLASSES, Figures, Spread};
use super::{Row, Stats};
use crate::checks::Verdict;
use crate::report::Grouping;
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::text::count;
use crate::time::show_duration;

const ABSENT: &str = "-";

pub fn of(stats: &Stats) -> Doc {
    let mut doc = Doc::default();
    doc.title(format!("Health figures for {}", stats.view.period()));
    if let Some(emptiness) = stats.view.emptiness() {
        doc.paragraph(Line::default().prose(&emptiness));
        return doc;
    }
    doc.paragraph(headline(stats));
    for by in stats.by.map_or(vec![Grouping::Job, Grouping::Day], |by| vec![by]) {
        let (words, mut rows) = (words(by), stats.rows(by).1.iter().collect::<Vec<_>>());
        rows.sort_by_cached_key(|row| (row.key.job.map(|job| stats.view.name(job).to_lowercase()), row.key));
        doc.heading(format!("Health by {words}"));
        doc.table(health(stats, words, &rows));
        doc.heading(format!("Time and cost by {words}"));
        doc.table(effort(stats, words, &rows));
    }
    doc.paragraph(Line::new(
        Tone::Faint,
        format!(
            "7 days: the rolling pass rate, ! if under {}. Change: in points, on the 7 before. Took, late: medians.",
            percent(stats.target)
        ),
    ));
    doc
}

fn words(by: Grouping) -> &'static str {
    match by {
        Grouping::Job => "job",
        Grouping::Day => "day",
        Grouping::JobDay => "job and day",
    }
}

fn headline(stats: &Stats) -> Line {
    let (Row { figures, trend, .. }, target) = (&stats.total, percent(stats.target));
    let standing = match (trend.rolling, stats.meets_target(&stats.total)) {
        (Some(rate), Some(true)) => {
            Line::new(Tone::Good, format!("7-day pass rate {}, target {target} met.", percent(rate)))
        }
        (Some(rate), _) => {
            Line::new(Tone::Bad, format!("7-day pass rate {}, under the target of {target}.", percent(rate)))
        }
        (None, _) => Line::new(Tone::Warning, "No run passed or failed in the last 7 days."),
    };
    let under = stats.jobs.iter().filter(|row| stats.meets_target(row) == Some(false)).count();
    let parts = [
        Some(count(figures.runs() as usize, "run")),
        Some(format!("{} bad", figures.runs_with(Verdict::is_bad))),
        (figures.missed > 0).then(|| count(figures.missed as usize, "missed slot")),
        figures.tokens.map(|tokens| format!("{} tokens", short(tokens as f64))),
        figures.cost.map(dollars),
    ];
    let parts = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    standing.text(format!(" Under it: {under} of {}. In the window: {parts}.", count(stats.jobs.len(), "job")))
}

fn label(stats: &Stats, row: &Row) -> Line {
    let parts = [row.key.job.map(|job| stats.view.name(job)), row.key.day.map(|day| day.to_string())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ").into()
}

fn health(stats: &Stats, key: &str, rows: &[&Row]) -> Table {
    let mut table = Table::new(&[key, ">runs", ">ok", ">quiet", ">pass", ">7 days", ">change", "other runs (class)"]);
    for row @ Row { figures, trend, .. } in rows {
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
            other_runs(figures).into(),
        ]);
    }
    table
}

/// Those that were not healthy and the slots that had none, then the bad ones by class.
fn other_runs(figures: &Figures) -> String {
    let verdicts = figures.verdicts.iter().filter(|(verdict, runs)| !verdict.is_healthy() && **runs > 0);
    let missed = (figures.missed > 0).then(|| format!("{} missed", figures.missed));
    let runs: Vec<String> = verdicts.map(|(verdict, runs)| format!("{runs} {verdict}")).chain(missed).collect();
    let classes = CLASSES.iter().zip(figures.failures).filter(|(_, runs)| *runs > 0);
    match classes.map(|(class, runs)| format!("{runs} {class}")).collect::<Vec<_>>().as_slice() {
        [] => runs.join(", "),
        classes => format!("{} ({})", runs.join(", "), classes.join(", ")),
    }
}

fn effort(stats: &Stats, key: &str, rows: &[&Row]) -> Table {
    let mut table = Table::new(&[key, ">took", ">p95", ">late", ">p95", ">manual", ">tokens", ">of budget", ">cost"]);
    let time = |spread: Option<Spread>, pick: fn(Spread) -> f64| cell(spread.map(pick).map(show_duration));
    for row @ Row { figures, .. } in rows {
        table.row([
            label(stats, row),
            time(figures.duration, |spread| spread.median),
            time(figures.duration, |spread| spread.p95),
            time(figures.lateness, |spread| spread.median),
            time(figures.lateness, |spread| spread.p95),
            cell(figures.manual_rate.map(percent)),
            cell(figures.tokens.map(|tokens| short(tokens as f64))),
            match (figures.budget_used, figures.over_budget) {
                (Some(used), Some(over @ 1..)) => Line::new(Tone::Warning, format!("{}, {over} over", percent(used))),
                (used, _) => cell(used.map(percent)),
            },
            cell(figures.cost.map(dollars)),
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

fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.005 { "<$0.01".into() } else { format!("${cost:.2}") }
}

fn short(number: f64) -> String {
    let unit = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| number >= *size);
    unit.map_or_else(|| number.to_string(), |(size, letter)| format!("{:.1}{letter}", number / size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_never_reads_better_than_it_is() {
        assert_eq!([0.959_99, 0.96, 0.999_9, 1.0, 0.29].map(percent), ["95.9%", "96%", "99.9%", "100%", "29%"]);
    }
}
