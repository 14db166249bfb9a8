//! `audit` as a page: the headline and incidents, the map of verdicts, then coverage.

mod axis;
mod evidence;
mod map;
mod room;

use anyhow::Result;
use serde_json::{Value, json};

use self::evidence::TEXT_CHARS;
use self::room::Room;
use super::{Page, blocks, line, render};
use crate::audit::{Outlook, View, totals};
use crate::limits::PAGE_BYTES;
use crate::report::audit::{AuditReport, Fold};
use crate::report::command;
use crate::report::doc::{Block, Doc, Line};
use crate::say::{Count, tell};
use crate::text::excerpt;

const PAGE: Page =
    Page { template: include_str!("../templates/audit.html"), style: include_str!("../templates/audit.css") };

/// Aggregates further until the page fits.
pub fn page(report: &AuditReport) -> Result<String> {
    let (title, mut room) = (report.title(), Room::FULL);
    loop {
        let html = render(&PAGE, &title, &data(report, room), report.view.voice())?;
        match room.halved() {
            Some(smaller) if html.len() > PAGE_BYTES => room = smaller,
            _ => return Ok(html),
        }
    }
}

fn data(report: &AuditReport, room: Room) -> Value {
    let (view, needy) = (report.view, report.needy_jobs());
    let open = report.open_incidents();
    let warnings = report.warnings(&open);
    let urgent = open.into_iter().map(Card::Incident).chain(warnings.into_iter().map(Card::Fold));
    let settled = view.outlooks().rev().filter(|outlook| !outlook.needs_attention());
    let background = settled.map(Card::Incident).chain(report.notes().into_iter().map(Card::Fold));
    let legend = totals(view.runs()).into_iter().rev().filter(|(_, runs)| *runs > 0);
    json!({
        "headline": line(&report.headline(&needy)),
        "urgent": cards(report, urgent.collect(), room),
        "background": cards(report, background.collect(), room),
        "legend": legend.map(|(verdict, _)| json!({"symbol": map::symbol(verdict), "name": view.say(verdict)})).collect::<Value>(),
        "map": map::data(view, &report.findings, &report.listed_jobs(&needy), room),
        "coverage": blocks(&coverage(view, room)),
    })
}

enum Card<'a> {
    Incident(Outlook<'a>),
    Fold(Fold<'a>),
}

fn cards(report: &AuditReport, cards: Vec<Card>, room: Room) -> Value {
    let card = |card: &Card| match card {
        Card::Incident(outlook) => incident_card(report.view, outlook),
        Card::Fold(fold) => fold_card(report, fold),
    };
    json!({
        "total": cards.len(),
        "shown": cards.iter().take(room.entries()).map(card).collect::<Value>(),
        "more": line(&report.view.and_more(cards.len().saturating_sub(room.entries()))),
    })
}

fn incident_card(view: &View, outlook: &Outlook) -> Value {
    let (tone, state) = view.standing(outlook);
    json!({
        "state": state.en,
        "label": view.say(state),
        "line": line(&clipped(view.incident_line(outlook, tone))),
        "finding": outlook.finding.map(|finding| evidence::of_finding(view, finding)),
        "advice": outlook.open.then(|| line(&Line::default().prose(&view.outlook_advice(outlook)))),
        "command": command::why(&outlook.incident.id),
    })
}

fn fold_card(report: &AuditReport, fold: &Fold) -> Value {
    let (view, latest) = (report.view, fold.latest);
    json!({
        "state": latest.severity,
        "label": view.say(latest.severity),
        "line": line(&clipped(report.fold_line(fold))),
        "finding": evidence::of_finding(view, latest),
        "advice": line(&Line::default().prose(&view.say(latest.advice()))),
        "command": latest.jobs.first().map(|job| command::why(&view.job(*job).id)),
    })
}

/// The coverage of the text form, cut to the room.
fn coverage(view: &View, room: Room) -> Doc {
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
