//! What each job did in the period, and what it should have done.

use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthChar;

use crate::audit::{Judged, View};
use crate::checks::Verdict;
use crate::checks::{MISSED_RUN, SCHEDULER_OUTAGE};
use crate::text::{built_in, excerpt, head};
use crate::time::Time;

/// Columns of a report's opening: about two lines on a phone.
const OPENING_WIDTH: usize = 80;

pub struct Work<'a> {
    pub job: usize,
    /// Oldest first.
    pub runs: Vec<Judged<'a>>,
    /// Slots that provably had no run.
    pub missed: Vec<Time>,
}

/// Every job that ran, was due or is still active, in order of name.
pub fn by_job<'a>(view: &View<'a>) -> Vec<Work<'a>> {
    let work = |job: &usize| {
        let is_ignored =
            [&MISSED_RUN, &SCHEDULER_OUTAGE].iter().any(|check| view.audit.rules[*job].ignores(check.code));
        let missed = view.audit.timetable.missed(*job).filter(|slot| !is_ignored && view.window.contains(*slot));
        Work { job: *job, runs: view.runs_of(*job).collect(), missed: missed.collect() }
    };
    let mut all: Vec<Work> = view.jobs.iter().map(work).collect();
    all.retain(|work| !work.runs.is_empty() || !work.missed.is_empty() || !view.job(work.job).is_retired());
    all.sort_by_cached_key(|work| view.name(work.job).to_lowercase());
    all
}

impl<'a> Work<'a> {
    /// The runs that did their work and had something to say, whether or not it arrived.
    pub fn reports(&self) -> impl DoubleEndedIterator<Item = Judged<'a>> {
        self.runs.iter().copied().filter(|judged| match judged.verdict {
            Verdict::Ok | Verdict::Undelivered => true,
            verdict => verdict == Verdict::Degraded && judged.run.silence.is_none(),
        })
    }

    pub fn quiet_runs(&self) -> usize {
        self.runs.iter().filter(|judged| judged.verdict == Verdict::Quiet).count()
    }

    /// Its last run, if the job reported nothing and that run shows it alive and well.
    pub fn heartbeat(&self) -> Option<Judged<'a>> {
        let last = self.runs.iter().rfind(|judged| !matches!(judged.verdict, Verdict::Running | Verdict::Skipped))?;
        let has_stopped = self.missed.last().is_some_and(|slot| *slot > last.run.at);
        (last.verdict == Verdict::Quiet && !has_stopped && self.reports().next().is_none()).then_some(*last)
    }

    pub fn had_trouble(&self) -> bool {
        let is_amiss = |judged: &Judged| judged.verdict.is_bad() || judged.verdict == Verdict::Degraded;
        !self.missed.is_empty() || self.runs.iter().any(is_amiss)
    }
}

/// The first words of a report, without its own Markdown.
pub fn opening(report: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| built_in(r"^(?:#{1,6} |[>*+•-] |```\w*)+|\*\*|`"));
    let bare = |line: &str| match line.trim().strip_prefix('|') {
        Some(row) => MARKUP.replace_all(row, "").split_terminator('|').map(str::trim).collect::<Vec<_>>().join(", "),
        None => MARKUP.replace_all(line.trim(), "").into_owned(),
    };
    let lines = head(report.trim_start(), 2_000).lines().map(bare);
    let mut joined = String::new();
    for line in lines.filter(|line| line.chars().any(|c| c.is_alphanumeric() || c.width() == Some(2))) {
        let runs_on = joined.is_empty() || joined.ends_with(['.', ':', '!', '?', ',', '{', '[', '。', '：', '，']);
        joined += if runs_on { " " } else { " · " };
        joined += &line;
    }
    if joined.is_empty() {
        return excerpt(report, OPENING_WIDTH);
    }
    let mut width = 0;
    let fitting = joined.chars().take_while(|c| {
        width += c.width().unwrap_or(0);
        width <= OPENING_WIDTH
    });
    excerpt(&joined, fitting.count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_is_the_words_without_their_markup() {
        assert_eq!(
            opening("# **Prices**\n\n---\n- tea: `3`\n- rice is up.\nNo more"),
            "Prices · tea: 3 · rice is up. No more"
        );
        assert_eq!(opening(&"好".repeat(100)).chars().count(), 40);
        assert_eq!(opening("| Tea | Price |\n|--|--:|\n| green | 3 |"), "Tea, Price · green, 3");
        assert_eq!(opening("✅"), "✅");
    }
}
