//! `alert`: each notice in a few lines, for a chat.

use serde_json::{Value, json};

use super::defuse::defused;
use super::doc::{Doc, Line, Tone};
use super::{Report, command};
use crate::alert::{About, News};
use crate::audit::{View, breach_in_words};
use crate::checks::{Effect, Finding};
use crate::replay::NoticeKind;
use crate::rows::{NewsRow, RowList};
use crate::say::{Seconds, Words, tell};
use crate::text::excerpt;

const QUOTED_CHARS: usize = 200;

pub struct Notices<'a> {
    pub view: &'a View<'a>,
    /// Oldest first.
    pub news: &'a [News],
}

/// A headline, and the lines under it.
struct Text {
    headline: String,
    lines: Vec<String>,
}

impl Notices<'_> {
    fn text(&self, news: &News) -> Text {
        let Text { headline, lines } = match (&news.about, news.kind) {
            (About::Store { home, path, problem }, _) => self.of_a_store(news, home, path, problem),
            (_, NoticeKind::Recover) => Text { headline: self.recovery(news), lines: Vec::new() },
            (About::Rule { name, metric, side, value, threshold }, _) => {
                let breach = breach_in_words(*metric, *side, *value, *threshold);
                let what =
                    tell!(self.view.voice(), en: "Rule “{name}”: {breach}", zh: "规则“{name}”：{breach}", breach);
                self.of_trouble(news, Some(what), self.failure(news))
            }
            (About::Incident(index), _) => {
                let incident = index.map(|index| &self.view.audit.incidents[index]);
                let finding = self.failure(news).or_else(|| Some(self.view.audit.finding(incident?.lead)));
                // Only a bare error needs to be told what it is.
                let what = match finding {
                    Some(finding) => (finding.effect == Effect::Recorded).then_some(finding.check.title),
                    None => Some(Words { en: "No good run yet", zh: "尚无正常运行" }),
                };
                self.of_trouble(news, what.map(|what| self.view.say(what)), finding)
            }
        };
        let safe = |line: &String| defused(line).into_owned();
        Text { headline: safe(&headline), lines: lines.iter().map(safe).collect() }
    }

    /// What went wrong in the run that brought a notice about.
    fn failure(&self, news: &News) -> Option<&Finding> {
        self.view.audit.run(news.quoted?).judgement.decisive()
    }

    fn of_trouble(&self, news: &News, what: Option<String>, finding: Option<&Finding>) -> Text {
        let (view, voice) = (self.view, self.view.voice());
        let (jobs, since) = (view.names(&news.jobs), view.clock(news.since));
        let headline = if news.kind == NoticeKind::Open {
            tell!(voice, en: "Alert: {jobs}, since {since}", zh: "告警：{jobs}，始于 {since}")
        } else {
            tell!(voice, en: "Still open: {jobs}, since {since}", zh: "仍未恢复：{jobs}，始于 {since}")
        };
        let quote = finding.map(|finding| view.say(finding.message.excerpt(QUOTED_CHARS)));
        let mut lines = vec![voice.join(what.into_iter().chain(quote), Words::COLON)];
        lines.extend(finding.map(|finding| view.say(finding.advice())));
        lines.push(self.next_command(news));
        Text { headline, lines }
    }

    /// A job's id outlasts an incident's, which pruning moves. Only an incident can name several jobs.
    fn next_command(&self, news: &News) -> String {
        match (&news.about, news.jobs.as_slice()) {
            (_, [job]) => command::why(&self.view.job(*job).id),
            (About::Incident(Some(index)), _) => command::why(&self.view.audit.incidents[*index].id),
            _ => "cronaudit audit".to_owned(),
        }
    }

    fn recovery(&self, news: &News) -> String {
        let (view, voice) = (self.view, self.view.voice());
        let (jobs, at, since) = (view.names(&news.jobs), view.clock(news.at), view.clock(news.since));
        let lasted = Seconds(news.at.since(news.since).max(0.0));
        match &news.about {
            About::Rule { name, .. } => tell!(
                voice,
                en: "Over: {jobs}: rule “{name}” recovered on {at}, after {lasted}",
                zh: "已恢复：{jobs}：规则“{name}”于 {at} 解除，持续 {lasted}",
                lasted,
            ),
            _ if news.run.is_some() => tell!(
                voice,
                en: "Over: {jobs}: running again on {at}, after {lasted}",
                zh: "已恢复：{jobs}：于 {at} 恢复运行，持续 {lasted}",
                lasted,
            ),
            _ if news.jobs.is_empty() => tell!(
                voice,
                en: "Closed: the jobs that were in trouble since {since} are no longer on record",
                zh: "已关闭：自 {since} 起出现故障的任务已不在记录中",
            ),
            _ => tell!(
                voice,
                en: "Closed: {jobs}: in trouble since {since}, and now paused or removed",
                zh: "已关闭：{jobs}：自 {since} 起出现故障，现已暂停或删除",
            ),
        }
    }

    fn of_a_store(&self, news: &News, home: &str, path: &str, problem: &str) -> Text {
        let voice = self.view.voice();
        let place = if home.contains(path) { path.to_owned() } else { format!("{path} ({home})") };
        let headline = match news.kind {
            NoticeKind::Open => tell!(voice, en: "Alert: cannot read {place}", zh: "告警：无法读取 {place}"),
            NoticeKind::Repeat => tell!(voice, en: "Still open: cannot read {place}", zh: "仍未恢复：无法读取 {place}"),
            NoticeKind::Recover => {
                let headline = tell!(voice, en: "Over: {place} is no longer damaged", zh: "已恢复：{place} 不再损坏");
                return Text { headline, lines: Vec::new() };
            }
        };
        let advice = voice.pick(
            "Failures may go unseen until it is restored or made readable.",
            "在它被恢复或可以读取之前，故障可能不会被发现。",
        );
        Text { headline, lines: vec![excerpt(problem, QUOTED_CHARS), advice.to_owned(), "cronaudit audit".to_owned()] }
    }

    /// A reminder says nothing that a later one of the same call does not.
    fn is_stale(&self, place: usize) -> bool {
        let news = &self.news[place];
        let repeats_it = |later: &News| later.kind == NoticeKind::Repeat && later.is_of_the_same_alert(news);
        news.kind == NoticeKind::Repeat && self.news[place + 1..].iter().any(repeats_it)
    }
}

impl Report for Notices<'_> {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        for (_, news) in self.news.iter().enumerate().filter(|(place, _)| !self.is_stale(*place)) {
            let Text { headline, lines } = self.text(news);
            doc.heading(headline);
            for line in lines {
                doc.paragraph(Line::new(
                    if line.starts_with("cronaudit ") { Tone::Literal } else { Tone::Plain },
                    line,
                ));
            }
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let message = |news| {
            let Text { headline, lines } = self.text(news);
            [vec![headline], lines].concat().join("\n")
        };
        RowList::new("notices", self.news.iter().map(move |news| NewsRow::new(self.view, news, message(news))))
    }

    fn fields(&self) -> Value {
        json!({"now": self.view.stamp(self.view.audit.now)})
    }
}
