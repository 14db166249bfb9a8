//! `alert`: each notice in a few lines, for a chat.

mod blindness;
mod trouble;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::doc::{Block, Doc, Line, Tone};
use super::{Report, command, render};
use crate::alert::{About, News};
use crate::audit::View;
use crate::checks::Finding;
use crate::history::JobId;
use crate::replay::NoticeKind;
use crate::rows::{NewsRow, RowList, Stamp, value};
use crate::say::{Count, Words, tell};
use crate::text::lossy;

/// Discord and Weixin take 2,000, and a scheduler that carries the message adds a few lines of its own.
const MESSAGE_CHARS: usize = 1_850;
const QUOTED_CHARS: usize = 200;

pub struct Notices<'a> {
    pub view: &'a View<'a>,
    /// Oldest first.
    pub news: &'a [News],
    /// What a suggested command must pass as `--source`.
    pub sources: &'a [PathBuf],
}

#[derive(Serialize)]
struct AlertFields {
    now: Stamp,
}

impl Notices<'_> {
    fn lines(&self, news: &News) -> Vec<Line> {
        let mut lines = match &news.about {
            About::Blindness { home, sighting } => self.of_blindness(news, home, sighting),
            About::Trouble { step, is_of_the_scheduler, whole_span } => {
                self.of_trouble(news, step, *is_of_the_scheduler, *whole_span)
            }
            About::Rule { .. } => self.of_a_rule(news),
        };
        lines.retain(|line| !line.to_text().is_empty());
        lines
    }

    /// The notices that the text shows: what needs the reader first, and of several reminders of one alert the last.
    fn shown(&self) -> Vec<&News> {
        let mut reminded = BTreeSet::new();
        let mut shown = Vec::new();
        for news in self.news.iter().rev() {
            let is_a_rules_reminder = news.kind == NoticeKind::Repeat && matches!(news.about, About::Rule { .. });
            let is_stale = is_a_rules_reminder && !reminded.insert((news.rule(), news.since, &news.jobs));
            if !is_stale && !news.is_told_with_its_start() {
                shown.push(news);
            }
        }
        shown.reverse();
        // A rule's notices all interrupt, and so keep their order.
        shown.sort_by_key(|news| (!news.interrupts, !news.interrupts && is_good_news(news)));
        shown
    }

    /// Only names and counts, for news that is too long for one message.
    fn summary(&self, shown: &[&News], names_each: usize) -> Doc {
        let voice = self.view.voice();
        let mut groups: [(Words, Vec<String>); 3] = [
            (Words { en: "Alert", zh: "告警" }, Vec::new()),
            (Words { en: "Still open", zh: "仍未恢复" }, Vec::new()),
            (Words { en: "Over", zh: "已恢复" }, Vec::new()),
        ];
        for news in shown {
            let place = if is_good_news(news) { 2 } else { usize::from(news.kind == NoticeKind::Repeat) };
            groups[place].1.extend(self.subjects(news));
        }
        let mut lines = Vec::new();
        for (label, mut names) in groups.into_iter().filter(|(_, names)| !names.is_empty()) {
            let mut seen = BTreeSet::new();
            names.retain(|name| seen.insert(name.clone()));
            let count = names.len();
            let heading = tell!(voice, en: "{label} ({count})", zh: "{label}（{count}）", label);
            let listed = voice.join(names.iter().take(names_each), Words::LIST);
            let line = Line::new(Tone::Strong, heading).text(Words::COLON.of(voice)).text(listed);
            lines.push(if count > names_each { line.text(" …") } else { line });
        }
        let notices = Count::of(self.news.len(), "notice", "条通知");
        let more = tell!(voice, en: "{notices} in all. For the errors: ", zh: "共 {notices}。错误详情：", notices);
        lines.push(Line::from(more).and(self.audit_command()));
        let mut doc = Doc { blocks: vec![Block::Stanza(lines)] };
        doc.defuse();
        doc
    }

    /// What a notice is about, by name.
    fn subjects(&self, news: &News) -> Vec<String> {
        match &news.about {
            About::Blindness { home, sighting } => vec![self.what_is_amiss(home, sighting).to_text()],
            About::Trouble { is_of_the_scheduler: true, .. } => vec![self.view.names(&[])],
            _ => news.jobs.iter().map(|job| self.view.name(*job)).collect(),
        }
    }

    /// What a finding says, with the record's own words set apart.
    fn finding_line(&self, finding: &Finding) -> Line {
        let text = self.view.say(finding.message.excerpt(QUOTED_CHARS));
        self.view.with_quotation(finding, &text)
    }

    fn advice_line(&self, finding: &Finding) -> Option<Line> {
        Some(Line::default().prose(&self.view.advice(finding)?))
    }

    /// A job's id outlasts an incident's, which pruning moves.
    fn why_command(&self, id: JobId) -> Line {
        let history = &self.view.audit.history;
        let job = self.view.job(id);
        let mut flags = self.source_flags();
        if history.jobs.iter().any(|other| other.id == job.id && other.profile != job.profile) {
            flags += &format!(" --profile {}", command::shell_word(&history.profile_of(job).name));
        }
        if job.id.starts_with('-') {
            flags += " --";
        }
        Line::new(Tone::Literal, format!("cronaudit why{flags} {}", command::shell_word(&job.id)))
    }

    fn audit_command(&self) -> Line {
        Line::new(Tone::Literal, format!("cronaudit audit{}", self.source_flags()))
    }

    fn source_flags(&self) -> String {
        let flags =
            self.sources.iter().map(|path| format!(" --source {}", command::shell_word(&path.to_string_lossy())));
        flags.collect()
    }
}

fn is_good_news(news: &News) -> bool {
    news.kind == NoticeKind::Recover || matches!(news.about, About::Trouble { whole_span: Some(_), .. })
}

/// As Markdown, which is the longest form. Chats count as JavaScript does.
fn fits_a_message(doc: &Doc) -> bool {
    let mut text = Vec::new();
    render::markdown::write(doc, &mut text).is_ok() && lossy(&text).encode_utf16().count() <= MESSAGE_CHARS
}

impl Report for Notices<'_> {
    fn doc(&self) -> Doc {
        let shown = self.shown();
        // No message holds a hundred notices, so the rest need not be worded.
        let blocks = shown.iter().take(100).map(|news| Block::Stanza(self.lines(news))).collect();
        let mut doc = Doc { blocks };
        doc.defuse();
        for names_each in [60, 30, 15, 8, 4, 1] {
            if fits_a_message(&doc) {
                break;
            }
            doc = self.summary(&shown, names_each);
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let message = |news| {
            let mut lines = self.lines(news);
            lines.iter_mut().for_each(Line::defuse);
            lines.iter().map(Line::to_text).collect::<Vec<_>>().join("\n")
        };
        RowList::new("notices", self.news.iter().map(move |news| NewsRow::new(self.view, news, message(news))))
    }

    fn fields(&self) -> Value {
        value(AlertFields { now: Stamp::new(self.view, self.view.audit.now) })
    }
}
