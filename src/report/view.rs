//! How a view words its window, its jobs and their verdicts.

use super::doc::Line;
use crate::audit::View;
use crate::checks::Verdict;
use crate::history::{JobId, Schedule};
use crate::say::{Lang, Seconds, Words, tell};
use crate::time::Time;

impl View<'_> {
    /// Ends a list that was cut.
    pub fn and_more(&self, hidden: usize) -> Line {
        Line::default().prose(&tell!(
            self.voice(),
            en: "And {hidden} more: narrow with `--job`, or see all with `--format json`.",
            zh: "另有 {hidden} 项：可用 `--job` 缩小范围，或用 `--format json` 查看全部。",
        ))
    }

    /// Some sentences, in one line. `None` if there are none.
    pub fn in_one_line(&self, sentences: impl IntoIterator<Item = Line>) -> Option<Line> {
        let space = Words::SPACE.of(self.voice());
        sentences.into_iter().reduce(|line, next| line.text(space).and(next))
    }

    /// `3 failed`.
    pub fn tally(&self, verdict: Verdict, runs: usize) -> String {
        tell!(self.voice(), en: "{runs} {verdict}", zh: "{runs} 次{verdict}", verdict)
    }

    pub fn verdict_line(&self, verdict: Verdict) -> Line {
        Line::new(verdict, self.say(verdict))
    }

    /// A job's schedule, or why it is no longer due.
    pub fn schedule(&self, job: JobId) -> String {
        let job = self.job(job);
        match job.schedule {
            _ if job.is_retired() => self.say(job.state),
            Schedule::Interval { seconds, .. } if self.lang == Lang::Zh => format!("每 {}", self.say(Seconds(seconds))),
            Schedule::Once(_) => self.voice().pick("once", "仅一次").to_owned(),
            _ => job.schedule.to_string(),
        }
    }

    /// The window in words.
    pub fn period(&self) -> String {
        let until = self.clock(self.window.to.min(self.audit.now));
        let (voice, zone) = (self.voice(), self.zone);
        match self.window.from {
            Time::MIN => tell!(voice, en: "all history to {until} ({zone})", zh: "截至 {until} 的全部历史（{zone}）"),
            from => tell!(
                voice,
                en: "{from} to {until} ({zone})",
                zh: "{from} 至 {until}（{zone}）",
                from = self.clock(from)
            ),
        }
    }

    /// Of any job in view, in the window or not.
    pub fn last_record(&self) -> Option<Time> {
        self.jobs.iter().filter_map(|job| self.job(*job).runs.last()).map(|run| run.last_seen()).max()
    }

    /// What to say where the window holds no run.
    pub fn emptiness(&self) -> Option<String> {
        if self.runs().next().is_some() {
            return None;
        }
        let voice = self.voice();
        let is_at_the_end = self.audit.history.latest().is_some_and(|latest| self.audit.now <= latest);
        Some(match self.last_record() {
            Some(last) if is_at_the_end => tell!(
                voice,
                en: "No run lies in this window. The last on record is from {last}; `--since all` shows it.",
                zh: "这段时间内没有运行。记录中最后一次在 {last}；加上 `--since all` 即可查看。",
                last = self.stamp(last)
            ),
            Some(last) => tell!(
                voice,
                en: "No run lies in this window. The last record is from {last}; for a copy, pass `--now latest`.",
                zh: "这段时间内没有运行。最后一条记录在 {last}；若读取的是副本，请加上 `--now latest`。",
                last = self.stamp(last),
            ),
            None if self.jobs.iter().any(|job| self.job(*job).has_later_runs) => tell!(
                voice,
                en: "Every run on record lies after the audit's present.",
                zh: "记录中的运行都晚于审计所设的当前时间。",
            ),
            None => tell!(
                voice,
                en: "No run is on record, so nothing is known to be healthy.",
                zh: "没有任何运行记录，无法判断是否正常。",
            ),
        })
    }
}
