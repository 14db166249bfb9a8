//! `audit` as a page: the headline and incidents, the map of verdicts, then coverage.
//!
//! The *map* has a row for each job and a column for each stretch of time; the *axis* lays out those columns. A *cell*
//! is one job's runs in one column, and shows the gravest: five good runs and a failed one make a failed cell. The
//! *budget* is how many rows and quotations fit within the page's size.

mod axis;
mod evidence;
mod map;
mod room;

use anyhow::Result;
use serde_json::{Value, json};

use self::evidence::TEXT_CHARS;
use self::room::PageBudget;
use super::{Page, blocks, line, render};
use crate::audit::{AttentionEntry, ProblemView, View, totals};
use crate::checks::Finding;
use crate::limits::PAGE_BYTES;
use crate::report::audit::AuditReport;
use crate::report::command;
use crate::report::doc::{Block, Doc, Line};
use crate::say::{Count, tell};
use crate::text::excerpt;

const PAGE: Page =
    Page { template: include_str!("../templates/audit.html"), style: include_str!("../templates/audit.css") };

/// Aggregates further until the page fits.
pub fn page(report: &AuditReport) -> Result<String> {
    let (title, mut room) = (report.title(), PageBudget::FULL);
    loop {
        let html = render(&PAGE, &title, &data(report, room), report.view.voice())?;
        match room.halved() {
            Some(smaller) if html.len() > PAGE_BYTES => room = smaller,
            _ => return Ok(html),
        }
    }
}

fn data(report: &AuditReport, room: PageBudget) -> Value {
    let view = report.view;
    let urgent = report.entries.iter().map(|entry| entry_card(view, entry));
    let settled = report.settled_incidents();
    let notes = report.notes();
    let settled_cards = settled.iter().rev().map(|incident| settled_card(view, incident));
    let background = settled_cards.chain(notes.iter().map(|note| note_card(report, note)));
    let legend = totals(view.runs()).into_iter().rev().filter(|(_, runs)| *runs > 0);
    json!({
        "headline": line(&report.headline()),
        "urgent": cards(view, urgent, report.entries.len(), room),
        "background": cards(view, background, settled.len() + notes.len(), room),
        "legend": legend.map(|(verdict, _)| json!({"symbol": map::symbol(verdict), "name": view.say(verdict)})).collect::<Value>(),
        "map": map::data(view, &report.findings, &report.listed_jobs(), room),
        "coverage": blocks(&coverage(view, room)),
    })
}

fn cards(view: &View, cards: impl Iterator<Item = Value>, total: usize, room: PageBudget) -> Value {
    json!({
        "total": total,
        "shown": cards.take(room.entries()).collect::<Value>(),
        "more": line(&view.and_more(total.saturating_sub(room.entries()))),
    })
}

fn entry_card(view: &View, entry: &AttentionEntry) -> Value {
    let main = &entry.main;
    let finding = main.finding();
    let (state, label) = if main.kind().is_an_incident() {
        let (_, standing) = view.standing(main);
        (standing.en.to_owned(), view.say(standing))
    } else {
        (finding.severity.to_string(), view.say(finding.severity))
    };
    let mut steps = view.next_steps(entry);
    // The lines of jobs that share an entry stay together, in view.
    let only_step = if steps.len() == 1 { steps.pop() } else { None };
    json!({
        "state": state,
        "label": label,
        "line": line(&clipped(view.entry_line(entry))),
        "finding": evidence::of_finding(view, finding),
        "also": view.rest_of_entry(entry).iter().chain(&steps).map(line).collect::<Vec<_>>(),
        "advice": only_step.as_ref().map(line),
        "command": view.why_command(main),
    })
}

fn settled_card(view: &View, incident: &ProblemView) -> Value {
    let (tone, standing) = view.standing(incident);
    json!({
        "state": standing.en,
        "label": view.say(standing),
        "line": line(&clipped(view.problem_line(incident, tone))),
        "finding": evidence::of_finding(view, incident.finding()),
        "also": [],
        "advice": null,
        "command": view.why_command(incident),
    })
}

fn note_card(report: &AuditReport, note: &Finding) -> Value {
    let view = report.view;
    json!({
        "state": note.severity,
        "label": view.say(note.severity),
        "line": line(&clipped(report.note_heading(note).then(note.severity, view.say(note.check.title)))),
        "finding": evidence::of_finding(view, note),
        "also": [],
        "advice": view.advice(note).map(|advice| line(&Line::default().prose(&advice))),
        "command": note.jobs.first().map(|job| command::why(&view.job(*job).id)),
    })
}

/// The coverage of the text form, cut to the room.
fn coverage(view: &View, room: PageBudget) -> Doc {
    let mut doc = Doc::default();
    view.coverage_doc(&mut doc);
    let mut hidden = doc.blocks.drain(room.entries().min(doc.blocks.len())..).count();
    for block in &mut doc.blocks {
        match block {
            Block::Paragraph(text) => *text = clipped(std::mem::take(text)),
            Block::Table(table) => {
                hidden += table.rows.drain(room.entries().min(table.rows.len())..).count();
                table.rows.iter_mut().flatten().for_each(|cell| *cell = clipped(std::mem::take(cell)));
            }
            _ => {}
        }
    }
    if hidden > 0 {
        let lines = Count::of(hidden, "more line", "行");
        let more = tell!(
            view.voice(),
            en: "And {lines}: see `--format json`.",
            zh: "另有 {lines}，见 `--format json`。",
            lines
        );
        doc.paragraph(Line::default().prose(&more));
    }
    doc
}

fn clipped(mut line: Line) -> Line {
    const PIECES: usize = 16;
    line.0.truncate(PIECES);
    for (_, text) in line.0.iter_mut().filter(|(_, text)| text.len() > 2 * TEXT_CHARS) {
        *text = excerpt(text, 2 * TEXT_CHARS);
    }
    line
}
