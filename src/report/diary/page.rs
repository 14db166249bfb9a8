//! Lays the diary out for a phone: short lines, no tables, and never more than 80 of them.

use super::agenda::Agenda;
use super::by_cause::ascending;
use super::day::Diary;
use super::notation::Notation;
use super::{changes, closing, headline, open, outages, over, report_lines};
use crate::audit::{AttentionEntry, View};
use crate::history::JobId;
use crate::report::doc::{Block, Doc, Line, Tone};
use crate::say::tell;

// The most lines of each section. With the headings and the last line they stay under 80, and the rest is for news.
const IN_FULL: usize = 5;
const IN_A_LINE: usize = 9;
const FRESH: usize = 4;
const ALARMS: usize = 6;
const UNDELIVERED: usize = 4;
const OVER: usize = 6;
const CHANGES: usize = 5;

const LINES_OF_A_CALM_DAY: usize = 20;
const LINES_OF_ANY_DAY: usize = 80;
/// The heading of the news, and the last line, each with a blank line above it.
const LINES_AROUND_THE_NEWS: usize = 4;
const MOST_NEWS: usize = 14;

/// A line, and the jobs that it is about.
struct JobLine {
    jobs: Vec<JobId>,
    line: Line,
}

pub fn doc(diary: &Diary) -> Doc {
    let page = diary.notation();
    let voice = page.voice;
    let agenda = Agenda::new(diary.view, diary.aside);
    let present = diary.aside.map_or(diary.view, |aside| aside.now);
    let reports = &diary.reports;
    let fresh = fresh_lines(diary, &agenda);
    let is_calm = agenda.is_empty() && fresh.is_empty();

    let mut doc = Doc::default();
    let title = Line::new(Tone::Strong, headline::title(diary, &agenda, !fresh.is_empty()));
    doc.blocks.push(Block::Stanza(vec![title, headline::tally(diary)]));
    add_open_trouble(&mut doc, diary, &agenda.open, present);
    add_section(&mut doc, voice.pick("New since midnight", "零点后新出现"), fresh);
    add_section(&mut doc, voice.pick("Alarms", "监控告警"), alarm_lines(diary));
    add_section(&mut doc, voice.pick("Reports that did not arrive", "未送达的报告"), lost_report_lines(diary));
    add_section(&mut doc, voice.pick("Over", "已过去"), over_lines(diary, &agenda, present));
    add_section(&mut doc, voice.pick("Changed", "变动"), change_lines(diary));

    let most_lines = if is_calm { LINES_OF_A_CALM_DAY } else { LINES_OF_ANY_DAY };
    let room = most_lines.saturating_sub(line_count(&doc) + LINES_AROUND_THE_NEWS).clamp(1, MOST_NEWS);
    add_section(&mut doc, voice.pick("News", "新消息"), report_lines::news(page, &reports.news, room));
    let last_line = page.sentences(closing::sentences(diary, &agenda));
    if !last_line.0.is_empty() {
        doc.blocks.push(Block::Stanza(vec![last_line]));
    }
    doc.defuse();
    doc
}

/// What is new gets a paragraph. What the last diary told, and what does not fit, gets a line.
fn add_open_trouble(doc: &mut Doc, diary: &Diary, entries: &[AttentionEntry], present: &View) {
    let page = diary.notation();
    let (told, new): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| open::was_told(diary.view, entry, diary.before));
    let (in_full, more) = new.split_at(new.len().min(IN_FULL));
    for entry in in_full {
        doc.blocks.push(Block::Stanza(open::in_full(page, entry, present)));
    }
    let mut lines = Vec::new();
    for entry in more.iter().chain(&told) {
        lines.push(JobLine { jobs: entry.jobs(), line: open::in_a_line(page, entry, present) });
    }
    let heading = if more.is_empty() {
        page.voice.pick("Still open", "仍未解决")
    } else {
        page.voice.pick("Also open", "其他待处理")
    };
    add_section(doc, heading, folded(page, lines, IN_A_LINE));
}

/// An empty one is left out: "no reports" would read as a failure.
fn add_section(doc: &mut Doc, heading: &str, lines: Vec<Line>) {
    if lines.is_empty() {
        return;
    }
    doc.blocks.push(Block::Stanza(vec![Line::new(Tone::Strong, heading)]));
    for line in lines {
        doc.item(line);
    }
}

/// As Markdown has them: a blank line stands above each stanza but the first.
fn line_count(doc: &Doc) -> usize {
    let mut count = 0;
    for block in &doc.blocks {
        count += if let Block::Stanza(lines) = block { lines.len() + 1 } else { 1 };
    }
    count.saturating_sub(1)
}

/// At most `most` lines. If there are more, the last names every job of the rest.
fn folded(page: Notation, mut lines: Vec<JobLine>, most: usize) -> Vec<Line> {
    if lines.len() > most {
        let rest = lines.split_off(most - 1);
        let more = rest.len();
        let jobs = ascending(rest.into_iter().flat_map(|line| line.jobs));
        let names = page.all_names(&jobs);
        let line = tell!(page.voice, en: "{more} more, in {names}", zh: "另有 {more} 项，涉及 {names}").into();
        lines.push(JobLine { jobs, line });
    }
    lines.into_iter().map(|line| line.line).collect()
}

/// Only yesterday's diary is read for the state of things.
fn fresh_lines(diary: &Diary, agenda: &Agenda) -> Vec<Line> {
    let Some(aside) = diary.aside else { return Vec::new() };
    if !diary.notation().is_current() {
        return Vec::new();
    }
    let page = Notation { view: aside.now, ..diary.notation() };
    let incidents = aside.fresh(&agenda.open);
    let lines = incidents.iter().map(|incident| JobLine { jobs: incident.jobs(), line: over::fresh(page, incident) });
    folded(page, lines.collect(), FRESH)
}

fn alarm_lines(diary: &Diary) -> Vec<Line> {
    let page = diary.notation();
    let alarms = diary.reports.quoted_alarms();
    let lines =
        alarms.map(|alarm| JobLine { jobs: vec![alarm.quotation.run.key.job], line: report_lines::alarm(page, alarm) });
    folded(page, lines.collect(), ALARMS)
}

fn lost_report_lines(diary: &Diary) -> Vec<Line> {
    let page = diary.notation();
    let lost = diary.reports.undelivered.iter();
    let lines =
        lost.map(|lost| JobLine { jobs: vec![lost.latest.key.job], line: report_lines::lost_reports(page, lost) });
    folded(page, lines.collect(), UNDELIVERED)
}

fn over_lines(diary: &Diary, agenda: &Agenda, present: &View) -> Vec<Line> {
    let page = diary.notation();
    let of_the_scheduler = outages::line(page, &agenda.past_outages, diary.aside).map(Line::from);
    let news = agenda.past.iter().filter(|past| !past.is_only_a_recovery(diary.view) && !past.is_forgotten);
    let of_jobs = news.map(|past| JobLine { jobs: past.jobs.clone(), line: over::line(page, past, present) });
    let recoveries = over::recoveries(page, &agenda.past);
    of_the_scheduler.into_iter().chain(folded(page, of_jobs.collect(), OVER)).chain(recoveries).collect()
}

fn change_lines(diary: &Diary) -> Vec<Line> {
    let page = diary.notation();
    let edits = diary.changes.iter();
    let edits = edits.map(|(change, jobs)| JobLine { jobs: jobs.clone(), line: changes::line(page, change, jobs) });
    let mut lines = folded(page, edits.collect(), CHANGES);
    if let Some(spending) = &diary.spending
        && spending.is_unusual()
    {
        lines.push(spending.sentence(diary.view).into());
    }
    lines
}
