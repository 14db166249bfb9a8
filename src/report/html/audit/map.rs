//! Jobs by time. Every run in the window lies in exactly one cell, however few the cells are.

use serde_json::{Value, json};

use super::axis::TimeAxis;
use super::evidence::{self, Cell};
use super::room::PageBudget;
use crate::audit::{View, totals};
use crate::checks::{Check, Confidence, Finding, SCHEDULER_OUTAGE, SILENT_GAP, Verdict};
use crate::history::JobId;
use crate::report::doc::mark;
use crate::say::{Count, Seconds, Words};
use crate::text::excerpt;
use crate::time::Span;

/// More would leave no room for a letter in each cell on a laptop.
const MOST_COLUMNS: usize = 60;

/// A cell shows the verdict for which this is highest.
fn gravity(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Skipped => 0,
        Verdict::Quiet => 1,
        Verdict::Ok => 2,
        Verdict::Running => 3,
        Verdict::Unrecognised => 4,
        Verdict::Degraded => 5,
        Verdict::Undelivered => 6,
        Verdict::Interrupted => 7,
        Verdict::Failed => 8,
        Verdict::SilentSuccess => 9,
    }
}

/// The CSS class and the letter. Healthy runs have a shape and no letter, so that the others stand out.
pub fn symbol(verdict: Verdict) -> (String, &'static str) {
    match verdict {
        _ if verdict.is_healthy() => (verdict.to_string(), ""),
        _ if verdict.is_bad() => ("fault".into(), mark(verdict)),
        Verdict::Degraded | Verdict::Unrecognised => ("doubt".into(), mark(verdict)),
        _ => ("idle".into(), mark(verdict)),
    }
}

impl Cell<'_> {
    fn has(&self, check: &Check) -> bool {
        self.gaps.iter().any(|finding| finding.check == check)
    }

    fn symbol(&self) -> Option<(String, &'static str)> {
        let gravest = self.runs.first().map(|judged| judged.verdict);
        if self.missed > 0 && !gravest.is_some_and(Verdict::is_bad) {
            return Some(("missed".into(), "×"));
        }
        let (verdict, runs) = (gravest?, || self.runs.iter());
        let (class, letter) = symbol(verdict);
        let is_unverified = runs().all(|judged| judged.judgement.confidence == Confidence::Unverified);
        let is_a_minority = runs().filter(|judged| judged.verdict.is_bad()).count() * 2 < self.runs.len();
        let is_hollow = (verdict.is_healthy() && is_unverified) || (verdict.is_bad() && is_a_minority);
        Some((if is_hollow { class + " hollow" } else { class }, letter))
    }

    fn summary(&self, view: &View) -> String {
        let mut verdicts: Vec<(Verdict, usize)> = totals(self.runs.iter().copied()).into_iter().collect();
        verdicts.sort_by_key(|(verdict, _)| std::cmp::Reverse(gravity(*verdict)));
        let runs = verdicts.iter().filter(|(_, runs)| *runs > 0).map(|(verdict, runs)| view.tally(*verdict, *runs));
        let missed = (self.missed > 0).then(|| view.say(Count::of(self.missed, "missed slot", "次漏跑")));
        let outage =
            self.has(&SCHEDULER_OUTAGE).then(|| view.say(Words { en: "scheduler outage", zh: "调度器停摆" }));
        view.voice().join(runs.chain(missed).chain(outage), Words::COMMA)
    }
}

struct Map<'a> {
    view: &'a View<'a>,
    axis: TimeAxis,
    gaps: Vec<&'a Finding>,
}

/// `jobs` come most urgent first. `None` if nothing happened in the window.
pub fn data<'a>(view: &'a View<'a>, findings: &[&'a Finding], jobs: &[JobId], room: PageBudget) -> Option<Value> {
    let is_a_gap = |finding: &&Finding| finding.check.is_about_missed_slots() || *finding.check == SILENT_GAP;
    let gaps: Vec<&Finding> = findings.iter().copied().filter(is_a_gap).collect();
    let first = view.runs().map(|judged| judged.run.at).chain(gaps.iter().map(|finding| finding.from)).min()?;
    let span = Some(Span::new(first.max(view.window.from), view.window.to)).filter(|span| span.from < span.to)?;
    let rows = rows(jobs, room.rows());
    let columns = (room.cells() / rows.len().max(1)).clamp(1, MOST_COLUMNS);
    let axis = TimeAxis::new(span, view.zone, columns);
    let map = Map { view, axis, gaps };
    Some(json!({
        "step": view.say(Seconds(map.axis.step_seconds())),
        "labels": map.axis.labels(view.voice()),
        "has_shared_rows": rows.len() < jobs.len(),
        "rows": rows.iter().map(|jobs| map.row(jobs)).collect::<Value>(),
    }))
}

/// A row for each job; past `most` rows, the last quarter of them share the remaining jobs.
fn rows(jobs: &[JobId], most: usize) -> Vec<&[JobId]> {
    let shared_rows = most.div_ceil(4);
    let (alone, sharing) = jobs.split_at(if jobs.len() <= most { jobs.len() } else { most - shared_rows });
    alone.chunks(1).chain(sharing.chunks(sharing.len().div_ceil(shared_rows).max(1))).collect()
}

impl<'a> Map<'a> {
    /// An outage concerns every job of its scheduler, also those that had no slot in it.
    fn concerns(&self, finding: &Finding, job: JobId) -> bool {
        match finding.jobs.first().filter(|_| *finding.check == SCHEDULER_OUTAGE) {
            Some(hit) => self.view.job(*hit).profile == self.view.job(job).profile,
            None => finding.jobs.contains(&job),
        }
    }

    fn cells(&self, jobs: &[JobId]) -> Vec<Cell<'a>> {
        let mut cells = vec![Cell::default(); self.axis.columns.len()];
        for finding in self.gaps.iter().filter(|finding| jobs.iter().any(|job| self.concerns(finding, *job))) {
            self.axis.touched(finding.from, finding.to).for_each(|column| cells[column].gaps.push(finding));
        }
        for job in jobs {
            for judged in self.view.runs_of(*job) {
                self.axis.column_of(judged.run.at).into_iter().for_each(|column| cells[column].runs.push(judged));
            }
            for column in self.view.audit.timetable.missed(*job).filter_map(|slot| self.axis.column_of(slot)) {
                // A miss that the config ignores has no finding, and is not drawn.
                let reports_it = |gap: &&Finding| gap.check.is_about_missed_slots() && self.concerns(gap, *job);
                cells[column].missed += usize::from(cells[column].gaps.iter().any(reports_it));
            }
        }
        for cell in &mut cells {
            cell.runs.sort_by_key(|judged| std::cmp::Reverse((gravity(judged.verdict), judged.run.at)));
            cell.gaps.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        }
        cells
    }

    fn row(&self, jobs: &[JobId]) -> Value {
        let (view, cells) = (self.view, self.cells(jobs));
        let (name, note) = match jobs {
            [job] => (view.name(*job), view.schedule(*job)),
            _ => (view.say(Count::jobs(jobs.len())), view.names(jobs)),
        };
        let cell = |(cell, span): (&Cell, &Span)| {
            let (symbol, summary) = (cell.symbol(), cell.summary(view));
            let panel = (!summary.is_empty()).then(|| evidence::of_cell(view, jobs, cell, *span));
            json!({
                "symbol": symbol,
                "in_outage": cell.has(&SCHEDULER_OUTAGE),
                "in_silence": cell.has(&SILENT_GAP),
                "summary": summary,
                "panel": panel,
            })
        };
        let runs = || cells.iter().flat_map(|cell| &cell.runs);
        json!({
            "name": excerpt(&name, 100),
            "note": excerpt(&note, 200),
            "runs": runs().count(),
            "bad": runs().filter(|judged| judged.verdict.is_bad()).count(),
            "cells": cells.iter().zip(&self.axis.columns).map(cell).collect::<Value>(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_hold_every_job_once_and_stay_within_their_number() {
        for (jobs, most) in [(0, 8), (8, 8), (9, 8), (1_000, 160), (1_000, 1)] {
            let jobs: Vec<JobId> = (0..jobs).map(JobId).collect();
            let rows = rows(&jobs, most);
            assert_eq!(rows.concat(), jobs);
            assert!(rows.len() <= most);
        }
    }
}
