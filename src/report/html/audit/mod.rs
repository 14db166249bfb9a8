//! `audit` as a page: the headline and incidents, the map of verdicts, then coverage.

mod axis;
mod evidence;
mod map;

use anyhow::Result;
use serde_json::{Value, json};

use self::evidence::TEXT_CHARS;
use super::{Page, blocks, line, render};
use crate::audit::{Incident, View, totals};
use crate::checks::{Finding, Severity};
use crate::limits::PAGE_BYTES;
use crate::report::audit::{AuditReport, Fold};
use crate::report::command;
use crate::report::doc::{Block, Doc, Line, Tone};
use crate::text::{count, excerpt};

const PAGE: Page =
    Page { template: include_str!("../templates/audit.html"), style: include_str!("../templates/audit.css") };

/// How many things a page may show. Each has a bounded size, so the smallest room always fits.
#[derive(Clone, Copy)]
struct Room(usize);

impl Room {
    const FULL: Room = Room(160);

    fn rows(self) -> usize {
        self.0
    }

    fn cells(self) -> usize {
        self.0 * 30
    }

    /// Of each list: cards, stores, notes.
    fn entries(self) -> usize {
        self.0.div_ceil(3)
    }

    fn halved(self) -> Option<Room> {
        (self.0 > 1).then_some(Room(self.0 / 2))
    }
}

/// Aggregates further until the page fits.
pub fn page(report: &AuditReport) -> Result<String> {
    let (title, mut room) = (format!("Audit of {}", report.view.period()), Room::FULL);
    loop {
        let html = render(&PAGE, &title, &data(report, room))?;
        match room.halved() {
            Some(smaller) if html.len() > PAGE_BYTES => room = smaller,
            _ => return Ok(html),
        }
    }
}

fn data(report: &AuditReport, room: Room) -> Value {
    let (view, needy) = (report.view, report.needy_jobs());
    let open = report.open_incidents().into_iter().map(Card::Incident);
    let urgent = open.chain(report.folds(Finding::needs_attention).into_iter().map(Card::Fold));
    let settled = view.incidents().rev().filter(|incident| !incident.open || incident.acknowledged);
    let notes =
        report.folds(|finding| finding.open && finding.severity == Severity::Note && !finding.check.is_on_a_run());
    let background = settled.map(Card::Incident).chain(notes.into_iter().map(Card::Fold));
    let legend = totals(view.runs()).into_iter().rev().filter(|(_, runs)| *runs > 0);
    json!({
        "headline": line(&report.headline(&needy)),
        "urgent": cards(view, urgent.collect(), room),
        "background": cards(view, background.collect(), room),
        "legend": legend.map(|(verdict, _)| json!({"symbol": map::symbol(verdict), "name": verdict})).collect::<Value>(),
        "map": map::data(view, &report.findings, &report.listed_jobs(&needy), room),
        "coverage": blocks(&coverage(view, room)),
    })
}

enum Card<'a> {
    Incident(&'a Incident),
    Fold(Fold<'a>),
}

fn cards(view: &View, cards: Vec<Card>, room: Room) -> Value {
    let card = |card: &Card| match card {
        Card::Incident(incident) => incident_card(view, incident),
        Card::Fold(fold) => fold_card(view, fold),
    };
    json!({"total": cards.len(), "shown": cards.iter().take(room.entries()).map(card).collect::<Value>()})
}

fn incident_card(view: &View, incident: &Incident) -> Value {
    let (state, tone) = match (incident.open, incident.acknowledged) {
        (true, false) => ("open", Tone::Bad),
        (true, true) => ("acknowledged", Tone::Plain),
        (false, _) => ("over", Tone::Plain),
    };
    let last_good = incident.last_good.map_or("No good run on record".into(), |key| {
        format!("Last good run {}", view.clock(view.audit.run(key).run.at))
    });
    json!({
        "state": state,
        "line": line(&clipped(view.incident_line(incident, tone))),
        "finding": incident.finding(view.audit).map(evidence::of_finding),
        "advice": incident.open.then(|| format!("{last_good}. {}", incident.cause.class.remedy().en)),
        "command": command::why(&incident.id),
    })
}

fn fold_card(view: &View, Fold { latest, count: times }: &Fold) -> Value {
    let title =
        Line::new(Tone::Strong, view.names(&latest.jobs)).text(": ").then(latest.severity, latest.check.title.en);
    let when = match times {
        1 => format!(", {}", view.clock(latest.from)),
        _ => format!(", {times} times, last {}", view.clock(latest.from)),
    };
    json!({
        "state": latest.severity,
        "line": line(&clipped(title.text(when))),
        "finding": evidence::of_finding(latest),
        "advice": latest.check.next_step.en,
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
        doc.paragraph(Line::default().prose(&format!("And {}: see `--format json`.", count(hidden, "more line"))));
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
