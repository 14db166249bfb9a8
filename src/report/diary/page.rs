//! Lays the diary out for a phone: short lines, no tables, and never more than 80 of them.

use super::agenda::Agenda;
use super::by_cause::ascending;
use super::day::Diary;
use super::notation::Notation;
use super::{blind_spots, changes, headline, open, over, report_lines};
use crate::audit::{AttentionEntry, ProblemView, View};
use crate::history::JobId;
use crate::report::doc::{Block, Doc, Line, Tone};
use crate::say::{Count, Words, tell};

// The most lines of each section. With the headings and the last line they make 75, and the rest is for news.
const IN_FULL: usize = 5;
const IN_A_LINE: usize = 9;
const FRESH: usize = 4;
const ALARMS: usize = 5;
const UNDELIVERED: usize = 4;
const OVER: usize = 6;
const CHANGES: usize = 3;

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
    let agenda = Agenda::new(diary.view, &diary.groups, diary.aside);
    let present = diary.aside.map_or(diary.view, |aside| aside.now);
    let reports = &diary.reports;
    let fresh = fresh_lines(diary, &agenda);
    let is_calm = agenda.open.is_empty() && agenda.over.is_empty() && fresh.is_empty();

    let mut doc = Doc::default();
    let title = Line::new(Tone::Strong, headline::title(diary, &agenda, !fresh.is_empty()));
    doc.blocks.push(Block::Stanza(vec![title, headline::tally(diary)]));
    add_open_trouble(&mut doc, diary, &agenda.open, present);
    add_section(&mut doc, voice.pick("New since midnight", "零点后新出现"), fresh);
    add_section(&mut doc, voice.pick("Alarms", "监控告警"), report_lines::alarms(page, &reports.alarms, ALARMS));
    add_section(&mut doc, voice.pick("Reports that did not arrive", "未送达的报告"), lost_report_lines(diary));
    add_section(&mut doc, voice.pick("Over", "已过去"), over_lines(page, &agenda, present));
    add_section(&mut doc, voice.pick("Changed", "变动"), change_lines(diary));

    let most_lines = if is_calm { LINES_OF_A_CALM_DAY } else { LINES_OF_ANY_DAY };
    let room = most_lines.saturating_sub(line_count(&doc) + LINES_AROUND_THE_NEWS).clamp(1, MOST_NEWS);
    add_section(&mut doc, voice.pick("News", "新消息"), report_lines::news(page, &reports.news, room));
    let last_line = page.sentences(closing_sentences(diary, &agenda));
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
    if diary.period.last.succ_opt() != Some(diary.period.today) {
        return Vec::new();
    }
    let page = Notation { view: aside.now, ..diary.notation() };
    let told: Vec<&ProblemView> = agenda.open.iter().flat_map(AttentionEntry::problems).collect();
    let incidents = aside.fresh(&told);
    let lines = incidents.iter().map(|incident| JobLine { jobs: incident.jobs(), line: over::fresh(page, incident) });
    folded(page, lines.collect(), FRESH)
}

fn lost_report_lines(diary: &Diary) -> Vec<Line> {
    let page = diary.notation();
    let lost = diary.reports.undelivered.iter();
    let lines =
        lost.map(|lost| JobLine { jobs: vec![lost.latest.key.job], line: report_lines::lost_reports(page, lost) });
    folded(page, lines.collect(), UNDELIVERED)
}

fn over_lines(page: Notation, agenda: &Agenda, present: &View) -> Vec<Line> {
    let lines =
        agenda.over.iter().map(|past| JobLine { jobs: past.group.jobs(), line: over::line(page, past, present) });
    folded(page, lines.collect(), OVER)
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

/// What is only counted, the cost, and new blind spots.
fn closing_sentences(diary: &Diary, agenda: &Agenda) -> Vec<Line> {
    let page = diary.notation();
    let voice = page.voice;
    let mut sentences = Vec::new();
    if !agenda.acknowledged.is_empty() {
        let names = page.all_names(&agenda.acknowledged);
        sentences.push(tell!(voice, en: "Acknowledged: {names}.", zh: "已确认：{names}。"));
    }
    let mut counts = Vec::new();
    if diary.reports.others > 0 {
        let reports = Count::of(diary.reports.others, "routine report", "份例行报告");
        counts.push(diary.view.say(reports));
    }
    if let quiet @ 1.. = quiet_jobs(diary, agenda) {
        counts.push(tell!(voice, en: "{jobs} quiet and alive", zh: "{jobs}正常静默", jobs = Count::jobs(quiet)));
    }
    if !counts.is_empty() {
        sentences.push(voice.join(counts, Words::COMMA) + voice.pick(".", "。"));
    }
    // The usual number of tokens is no news, but whoever has costs wants to see them.
    if let Some(spending) = &diary.spending
        && spending.cost.is_some()
        && !spending.is_unusual()
    {
        sentences.push(spending.sentence(diary.view));
    }
    let blind_spots = diary.blind_spots.iter().filter_map(|spot| blind_spots::briefly(page, spot));
    sentences.into_iter().map(Line::from).chain(blind_spots).collect()
}

fn quiet_jobs(diary: &Diary, agenda: &Agenda) -> usize {
    let of_jobs = agenda.open.iter().filter(|entry| !entry.main.kind().is_of_the_scheduler());
    let troubled = ascending(of_jobs.flat_map(AttentionEntry::jobs));
    diary.work.iter().filter(|work| work.heartbeat().is_some() && !troubled.contains(&work.job)).count()
}
