//! The notices about a job or the scheduler: those of the default policy, and those of rules.

use super::Notices;
use crate::alert::policy::{Step, StepKind, WELL_FOR};
use crate::alert::{About, News};
use crate::audit::{BadEvent, ProblemView, breach_in_words};
use crate::replay::NoticeKind;
use crate::report::doc::{Line, Tone};
use crate::say::{Seconds, Words, tell};
use crate::time::Time;

const ALERT: Words = Words { en: "Alert: ", zh: "告警：" };
const STILL_OPEN: Words = Words { en: "Still open: ", zh: "仍未恢复：" };
const OVER: Words = Words { en: "Over: ", zh: "已恢复：" };

impl Notices<'_> {
    pub(super) fn label(&self, kind: NoticeKind) -> Line {
        let label = match kind {
            NoticeKind::Open => ALERT,
            NoticeKind::Repeat => STILL_OPEN,
            NoticeKind::Recover => OVER,
        };
        self.view.say(label).into()
    }

    pub(super) fn of_trouble(
        &self,
        news: &News,
        step: &Step,
        is_of_the_scheduler: bool,
        whole_span: Option<(Time, Time)>,
    ) -> Vec<Line> {
        let who = Line::new(Tone::Strong, self.view.names(if is_of_the_scheduler { &[] } else { &news.jobs }));
        let Some(event) = step.event else { return vec![self.end_line(news, step, is_of_the_scheduler, who)] };
        let finding = self.view.audit.finding(event.finding);
        let command = self.why_command(event.job);
        if let Some((from, to)) = whole_span {
            return vec![self.past_line(who, step, from, to), self.finding_line(finding), command];
        }
        let mut lines = vec![self.headline(news, step, event, who), self.finding_line(finding)];
        if is_of_the_scheduler {
            let names = self.view.names(&news.jobs);
            lines.push(tell!(self.view.voice(), en: "It held up {names}.", zh: "波及 {names}。").into());
        }
        // The reader of a reminder has had the advice.
        if news.kind == NoticeKind::Open {
            lines.extend(self.advice_line(finding));
        }
        if step.kind == StepKind::KeepsFailing {
            let well_for = Seconds(WELL_FOR);
            lines.push(Line::from(tell!(
                self.view.voice(),
                en: "From now on: one reminder a week, until it has been well for {well_for}.",
                zh: "此后每周只提醒一次，直到连续正常 {well_for}。",
                well_for
            )));
        }
        lines.push(if is_of_the_scheduler { self.audit_command() } else { command });
        lines
    }

    fn headline(&self, news: &News, step: &Step, event: BadEvent, who: Line) -> Line {
        let voice = self.view.voice();
        if step.keeps_failing {
            let latest = self.view.clock(event.began);
            let when = tell!(voice, en: ", last on {latest}", zh: "，最近一次在 {latest}");
            let label = match step.kind {
                StepKind::Reminder => voice.pick("Still keeps failing: ", "仍在反复出错："),
                _ => voice.pick("Keeps failing: ", "反复出错："),
            };
            return Line::from(label).and(who).text(when);
        }
        let label = self.label(news.kind);
        let since = self.view.clock(news.since);
        if self.view.audit.incidents[event.incident].kind.is_of_the_scheduler() {
            return label.and(who).text(tell!(voice, en: ": down since {since}", zh: "：自 {since} 起停摆"));
        }
        match self.open_problem(news, event) {
            // The audit's own words, so that both give one count and one start.
            Some(problem) => label.and(self.view.problem_line(&problem, Tone::Plain)),
            None => label.and(who).text(tell!(voice, en: ": in trouble since {since}", zh: "：自 {since} 起出现故障")),
        }
    }

    /// An event's incident, as far as it is open in all of a notice's jobs.
    fn open_problem(&self, news: &News, event: BadEvent) -> Option<ProblemView<'_>> {
        let audit = self.view.audit;
        let problem =
            ProblemView::new(audit, &audit.incidents[event.incident], |job| news.jobs.binary_search(&job).is_ok());
        if problem.is_open() && problem.jobs() == news.jobs { Some(problem) } else { None }
    }

    /// For trouble that was over before it could be told.
    fn past_line(&self, who: Line, step: &Step, from: Time, to: Time) -> Line {
        let voice = self.view.voice();
        let until = if step.keeps_failing { to.minus(WELL_FOR) } else { to };
        let from = self.view.clock(from);
        let until = self.view.clock(until);
        let when = tell!(voice, en: ": was in trouble from {from} to {until}", zh: "：{from} 至 {until} 曾出现故障");
        self.label(NoticeKind::Recover).and(who).text(when)
    }

    fn end_line(&self, news: &News, step: &Step, is_of_the_scheduler: bool, who: Line) -> Line {
        let voice = self.view.voice();
        if step.kind == StepKind::Stopped {
            let what = voice.pick(": now paused or removed", "：现已暂停或删除");
            return Line::from(voice.pick("Closed: ", "已关闭：")).and(who).text(what);
        }
        let what = if step.keeps_failing {
            tell!(voice, en: ": well for {days}", zh: "：已连续正常 {days}", days = Seconds(WELL_FOR))
        } else if news.jobs.len() > 1 && !is_of_the_scheduler {
            // Each had its own start and end.
            tell!(voice, en: ": all working again by {at}", zh: "：截至 {at} 均已恢复", at = self.view.clock(news.at))
        } else {
            tell!(
                voice,
                en: ": working again on {at}, after {lasted}",
                zh: "：于 {at} 恢复，故障持续 {lasted}",
                at = self.view.clock(news.at),
                lasted = lasted(news),
            )
        };
        self.label(news.kind).and(who).text(what)
    }

    pub(super) fn of_a_rule(&self, news: &News) -> Vec<Line> {
        let About::Rule { name, metric, side, value, threshold, quoted } = &news.about else { return Vec::new() };
        let view = self.view;
        let voice = view.voice();
        let headline = self.label(news.kind).then(Tone::Strong, view.names(&news.jobs));
        if news.kind == NoticeKind::Recover {
            return vec![headline.text(tell!(
                voice,
                en: ": rule “{name}” recovered on {at}, after {lasted}",
                zh: "：规则“{name}”于 {at} 解除，持续 {lasted}",
                at = view.clock(news.at),
                lasted = lasted(news),
            ))];
        }
        let since = view.clock(news.since);
        let breach = breach_in_words(*metric, *side, *value, *threshold);
        let mut lines = vec![
            headline.text(tell!(voice, en: ", since {since}", zh: "，始于 {since}")),
            tell!(voice, en: "Rule “{name}”: {breach}", zh: "规则“{name}”：{breach}", breach).into(),
        ];
        if let Some(finding) = quoted.and_then(|run| view.audit.run(run).judgement.decisive()) {
            lines.push(self.finding_line(finding));
            lines.extend(self.advice_line(finding));
        }
        lines.extend(news.jobs.first().map(|job| self.why_command(*job)));
        lines
    }
}

/// To the minute, once it is that long.
fn lasted(news: &News) -> Seconds {
    let seconds = news.at.since(news.since).max(0.0);
    Seconds(if seconds < 60.0 { seconds } else { (seconds / 60.0).round() * 60.0 })
}
