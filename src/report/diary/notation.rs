//! How the diary writes names, times, errors and commands.

use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate};
use regex::Regex;

use super::period::Period;
use crate::audit::View;
use crate::history::JobId;
use crate::report::command::{self, shell_word};
use crate::report::defuse::defused;
use crate::say::{Message, Voice, Words, tell};
use crate::text::{built_in, excerpt};
use crate::time::Time;

/// Jobs named in a line that folds routine.
const NAMED: usize = 6;

#[derive(Clone, Copy)]
pub struct Notation<'a> {
    pub view: &'a View<'a>,
    pub period: Period,
    pub voice: Voice,
}

impl Notation<'_> {
    pub fn all_names(self, jobs: &[JobId]) -> String {
        match jobs {
            [] => self.view.names(jobs),
            jobs => self.voice.join(jobs.iter().map(|job| self.view.name(*job)), Words::LIST),
        }
    }

    pub fn some_names(self, jobs: &[JobId]) -> String {
        let (first, rest) = jobs.split_at(jobs.len().min(NAMED));
        match (self.all_names(first), rest.len()) {
            (names, 0) => names,
            (names, more) => tell!(self.voice, en: "{names} and {more} more", zh: "{names} 及另外 {more} 个"),
        }
    }

    /// With the year, unless the diary is written in it.
    pub fn date(self, date: NaiveDate) -> String {
        let form = if date.year() == self.period.today.year() {
            self.voice.pick("%b %-d", "%-m月%-d日")
        } else {
            self.voice.pick("%b %-d, %Y", "%Y年%-m月%-d日")
        };
        date.format(form).to_string()
    }

    pub fn day(self, date: NaiveDate) -> String {
        let place = date.weekday().num_days_from_monday() as usize;
        let (weekday, zh, date) = (date.weekday(), ['一', '二', '三', '四', '五', '六', '日'][place], self.date(date));
        tell!(self.voice, en: "{weekday} {date}", zh: "{date} 周{zh}")
    }

    /// `None` for the diary's own day.
    fn other_day(self, at: Time) -> Option<String> {
        match self.view.zone.date(at) {
            date if date == self.period.last && self.period.days() == 1 => None,
            date if date > self.period.last && date == self.period.today => {
                Some(tell!(self.voice, en: "today", zh: "今天"))
            }
            date => Some(self.date(date)),
        }
    }

    /// With the offset in an hour that the clocks repeat.
    fn hour(self, at: Time) -> String {
        let local = self.view.zone.local(at);
        let is_repeated = self.view.zone.instants(local.naive_local()).single().is_none();
        local.format(if is_repeated { "%H:%M%:z" } else { "%H:%M" }).to_string()
    }

    /// `08:00`, `Oct 3 08:00`.
    pub fn clock(self, at: Time) -> String {
        match self.other_day(at) {
            Some(day) => format!("{day} {}", self.hour(at)),
            None => self.hour(at),
        }
    }

    /// `at 08:00`, `today at 08:00`.
    pub fn at(self, at: Time) -> String {
        let hour = self.hour(at);
        match self.other_day(at) {
            Some(day) => tell!(self.voice, en: "{day} at {hour}", zh: "{day} {hour}"),
            None => tell!(self.voice, en: "at {hour}", zh: "{hour}"),
        }
    }

    /// As `at`, with the date if `earlier` was on another day.
    pub fn at_after(self, at: Time, earlier: Time) -> String {
        let (date, hour) = (self.view.zone.date(at), self.hour(at));
        if self.other_day(at).is_some() || date == self.view.zone.date(earlier) {
            return self.at(at);
        }
        tell!(self.voice, en: "{day} at {hour}", zh: "{day} {hour}", day = self.date(date))
    }

    /// `01:10 to 06:40`, or as `at` within one minute.
    pub fn stretch(self, from: Time, to: Time) -> String {
        let is_one_day = self.view.zone.date(from) == self.view.zone.date(to);
        let end = match self.other_day(to) {
            _ if is_one_day => self.hour(to),
            Some(_) => self.clock(to),
            None => format!("{} {}", self.date(self.period.last), self.hour(to)),
        };
        if is_one_day && end == self.hour(from) {
            return self.at(from);
        }
        tell!(self.voice, en: "{start} to {end}", zh: "{start} 至 {end}", start = self.clock(from))
    }

    /// A message as a sentence of at most `chars` characters.
    pub fn brief(self, message: &Message, chars: usize) -> String {
        let text = self.view.say(message).replace(['`', '*'], "").replace('|', " ").replace("RuntimeError: ", "");
        let text = excerpt(&without_paths(&text), chars);
        // Chinese has no space between sentences, so only its own stops set the next one apart.
        let stops: &[char] = self.voice.pick(&['.', '!', '?', '…', '。', '！', '？'], &['。', '！', '？']);
        if text.ends_with(stops) {
            return text;
        }
        tell!(self.voice, en: "{text}.", zh: "{text}。", text = text.trim_end_matches(['.', ':', '：', ',', '，']))
    }

    /// By name, which outlasts the ids of runs and incidents; by id where the name is shared or unfit to type.
    /// `present` has the jobs that exist when the diary is read.
    pub fn why(self, job: JobId, present: &View) -> String {
        let (history, job) = (&present.audit.history, self.view.job(job));
        let called = |name: &str| history.jobs.iter().filter(|other| other.name == name || &*other.id == name).count();
        let is_typable = job.name == excerpt(&job.name, 60)
            && defused(&job.name) == job.name
            && !job.name.starts_with('-')
            && !job.name.contains(|c: char| c.is_control() || "`|".contains(c));
        if is_typable && !job.name.is_empty() && called(&job.name) == 1 {
            return command::why(&job.name);
        }
        if called(&job.id) == 1 {
            return command::why(&job.id);
        }
        format!("{} --profile {}", command::why(&job.id), shell_word(&history.profile_of(job).name))
    }
}

/// A path becomes its file's name.
pub fn without_paths(text: &str) -> String {
    static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(^|[\s"'`*(=：（:])(?:(?:~|\.{1,2}|[A-Za-z]:)?(?:/[\w.@+-]+)+/|[A-Za-z]:\\+(?:[\w.@+ -]+\\+)+)([\w.-])"#,
        )
    });
    FOLDERS.replace_all(text, "$1$2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_cut_to_its_name() {
        for (text, short) in [
            ("timed out: /srv/scripts/copy_tree.py", "timed out: copy_tree.py"),
            (r"no file 'C:\Users\a b\x.py'", "no file 'x.py'"),
            ("vault: D:/notes/tides/log.md", "vault: log.md"),
            ("see `~/charts/tide.png`", "see `tide.png`"),
            ("3/4 done, 10/20/2026 at https://example.com/a/b", "3/4 done, 10/20/2026 at https://example.com/a/b"),
        ] {
            assert_eq!(without_paths(text), short);
        }
    }
}
