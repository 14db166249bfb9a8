//! Sorts the problems for the page: what needs the reader, what is over, and what they have acknowledged.

use super::aside::Aside;
use super::by_cause::ascending;
use super::past::PastTrouble;
use super::stories;
use crate::audit::{AttentionEntry, ProblemView, View};
use crate::history::JobId;

pub struct Agenda<'a> {
    pub open: Vec<AttentionEntry<'a>>,
    /// The times when the scheduler was down, oldest first.
    pub past_outages: Vec<ProblemView<'a>>,
    pub past: Vec<PastTrouble<'a>>,
    pub acknowledged: Vec<JobId>,
}

impl<'a> Agenda<'a> {
    pub fn new(view: &View<'a>, aside: Option<Aside>) -> Agenda<'a> {
        let mut open = Vec::new();
        let mut over = Vec::new();
        let mut acknowledged = Vec::new();
        for part in view.problems().flat_map(|problem| parts_of(view, problem)) {
            if !part.is_open() {
                over.push(part);
            } else if part.is_acknowledged() {
                acknowledged.extend(part.jobs());
            } else if aside.is_some_and(|aside| aside.has_mended(&part)) {
                over.push(part);
            } else {
                open.push(part);
            }
        }
        let open = AttentionEntry::group(rejoined(open));
        let (past_outages, of_jobs) = over.into_iter().partition(|part| part.kind().is_of_the_scheduler());
        Agenda {
            past: stories::find(view, aside, of_jobs, &open),
            past_outages: only_outages(past_outages),
            acknowledged: ascending(acknowledged.into_iter()),
            open,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.past.is_empty() && self.past_outages.is_empty()
    }
}

/// A job's trouble may be over while another's of the same cause goes on, so each span in the period stands alone.
fn parts_of<'a>(view: &View<'a>, problem: ProblemView<'a>) -> Vec<ProblemView<'a>> {
    if problem.kind().is_of_the_scheduler() || !problem.kind().is_an_incident() {
        return vec![problem];
    }
    let spans = problem.problem.spans.iter();
    let in_view = spans.filter(|span| view.shows_any(&[span.job]) && view.window.overlaps(span.from, span.to));
    in_view.map(|span| problem.with_spans(vec![span])).collect()
}

/// Puts the parts of each problem together again. They follow each other.
fn rejoined(parts: Vec<ProblemView>) -> Vec<ProblemView> {
    let mut problems: Vec<ProblemView> = Vec::new();
    for part in parts {
        match problems.last_mut() {
            Some(last) if std::ptr::eq(last.problem, part.problem) => last.spans.extend(part.spans),
            _ => problems.push(part),
        }
    }
    problems
}

/// A warning about the scheduler that no longer holds is no news.
fn only_outages(mut problems: Vec<ProblemView>) -> Vec<ProblemView> {
    problems.retain(|problem| problem.kind().is_an_incident());
    problems
}
