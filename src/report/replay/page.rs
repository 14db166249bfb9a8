//! `replay` and `tune` as pages: their documents, with a picture under each part.

use anyhow::Result;
use serde_json::json;

use super::{Replay, Tune, frontier, plot};
use crate::report::html::{self, Page, blocks};

const PAGE: Page = Page { template: include_str!("page.html"), style: include_str!("page.css") };
/// Plots on one page, so that it stays small however many jobs and rules there are.
const PLOTS: usize = 40;
const PLOTS_PER_RULE: usize = 4;

pub fn replay(report: &Replay) -> Result<String> {
    let each = (PLOTS / report.rules.len().max(1)).clamp(1, PLOTS_PER_RULE);
    let rules = report.rules.iter().enumerate().map(|(index, rule)| {
        let timelines = (index < PLOTS).then(|| plot::timelines(report.view, rule, None, each));
        json!({"doc": blocks(&report.details(rule)), "timelines": timelines})
    });
    let sections: Vec<_> = std::iter::once(json!({"doc": blocks(&report.overview())})).chain(rules).collect();
    html::render(&PAGE, &report.title(), &json!({"sections": sections}), report.view.voice())
}

pub fn tune(report: &Tune) -> Result<String> {
    let rule = &report.best().unwrap_or(&report.tuning.current).rule;
    let timelines = plot::timelines(report.view, &report.stage.replay(rule), report.tuning.split, PLOTS_PER_RULE);
    let sections = json!([
        {"doc": blocks(&report.sweep()), "frontier": frontier::chart(report)},
        {"doc": blocks(&report.advice()), "timelines": timelines},
    ]);
    html::render(&PAGE, &report.title(), &json!({"sections": sections}), report.view.voice())
}
