//! `replay` and `tune` as pages: their documents, with a picture under each part.

use anyhow::Result;
use serde_json::json;

use super::{Replay, Tune, frontier, plot};
use crate::report::html::{self, Page, blocks};

const PAGE: Page = Page { template: include_str!("page.html"), style: include_str!("page.css") };
/// Plots on one page, so that it stays small however many jobs and rules there are.
const PLOTS: usize = 40;
const PLOTS_PER_RULE: usize = 4;
/// For each rule. The JSON lists them all.
const LISTED_MISSES: usize = 50;

pub fn replay(report: &Replay) -> Result<String> {
    let each = (PLOTS / report.rules.len().max(1)).clamp(1, PLOTS_PER_RULE);
    let rules = report.rules.iter().enumerate().map(|(index, rule)| {
        let timelines = (index < PLOTS).then(|| plot::timelines(report.view, rule, None, each));
        json!({"doc": blocks(&report.details(rule, LISTED_MISSES)), "timelines": timelines})
    });
    let sections: Vec<_> = std::iter::once(json!({"doc": blocks(&report.overview())})).chain(rules).collect();
    html::render(&PAGE, &report.title(), &json!({"sections": sections}), report.view.voice())
}

pub fn tune(report: &Tune) -> Result<String> {
    let rules = match &report.tuning.advice {
        Ok(advice) => advice.groups.iter().map(|group| &group.trial.rule).collect(),
        Err(_) => vec![&report.tuning.current.rule],
    };
    let mut sections = vec![json!({"doc": blocks(&report.sweep()), "frontier": frontier::chart(report)})];
    let mut doc = blocks(&report.advice());
    for rule in rules {
        let timelines = plot::timelines(report.view, &report.scope.replay(rule), report.tuning.split, PLOTS_PER_RULE);
        sections.push(json!({"doc": std::mem::replace(&mut doc, json!([])), "timelines": timelines}));
    }
    html::render(&PAGE, &report.title(), &json!({"sections": sections}), report.view.voice())
}
