//! The page's lines for alarms, undelivered reports and news.

use super::notation::Notation;
use super::reports::{Alarm, LostReports, Quotation};
use crate::history::JobId;
use crate::report::command;
use crate::report::doc::{Line, Tone};
use crate::say::{Words, tell};

pub fn alarm(page: Notation, alarm: &Alarm) -> Line {
    let run = alarm.quotation.run;
    let page = page.for_jobs(&[run.key.job]);
    let voice = page.voice;
    let name = page.view.name(run.key.job);
    let at = page.at(run.run.at);
    let when = match alarm.times {
        1 => at,
        times => tell!(voice, en: "{times} times, last {at}", zh: "共 {times} 次，最近一次 {at}"),
    };
    let since = match (alarm.has_passed, alarm.is_repeated) {
        (true, _) => voice.pick("; none at its last run", "；此后的运行未再告警"),
        (false, true) => voice.pick("; it warned of this before", "；此前已有同类告警"),
        (false, false) => "",
    };
    Line::from(tell!(voice, en: "{name} ({when}{since}): ", zh: "{name}（{when}{since}）："))
        .quote(&alarm.quotation.text)
}

/// A short report is quoted whole. For a longer one, the line gives the command that prints it.
pub fn lost_reports(page: Notation, lost: &LostReports) -> Line {
    let run = lost.latest;
    let page = page.for_jobs(&[run.key.job]);
    let voice = page.voice;
    let name = page.view.name(run.key.job);
    let at = page.at(run.run.at);
    let line = Line::from(match lost.count {
        1 => tell!(voice, en: "{name} ({at}): ", zh: "{name}（{at}）："),
        count => {
            tell!(voice, en: "{name} ({count} reports, last {at}): ", zh: "{name}（共 {count} 份，最近一份 {at}）：")
        }
    });
    match &lost.whole {
        Some(whole) => line.quote(whole),
        None => {
            let command = format!("{} --full", command::why(run.run.short_id()));
            line.text(voice.pick("read it with ", "查看全文：")).then(Tone::Literal, command)
        }
    }
}

/// A line for each of the first `most`, and one that names the jobs of the rest. Jobs that say the same share a line.
pub fn news(page: Notation, quotations: &[Quotation], most: usize) -> Vec<Line> {
    let mut by_text: Vec<(&str, Vec<JobId>)> = Vec::new();
    for quotation in quotations {
        match by_text.iter_mut().find(|(text, _)| *text == quotation.text) {
            Some((_, jobs)) => jobs.push(quotation.run.key.job),
            None => by_text.push((&quotation.text, vec![quotation.run.key.job])),
        }
    }
    let shown = if by_text.len() <= most { by_text.len() } else { most - 1 };
    let (first, rest) = by_text.split_at(shown);
    let mut lines: Vec<Line> = first.iter().map(|(text, jobs)| news_line(page, jobs, text)).collect();
    if !rest.is_empty() {
        let jobs: Vec<JobId> = rest.iter().flat_map(|(_, jobs)| jobs.iter().copied()).collect();
        lines.push(tell!(page.voice, en: "Also {names}", zh: "另有 {names}", names = page.some_names(&jobs)).into());
    }
    lines
}

fn news_line(page: Notation, jobs: &[JobId], text: &str) -> Line {
    Line::from(page.all_names(jobs)).text(Words::COLON.of(page.voice)).quote(text)
}
