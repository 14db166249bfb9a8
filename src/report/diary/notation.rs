//! How the diary writes names, times, errors and commands.

use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate};
use regex::Regex;

use crate::audit::View;
use crate::checks::errors::unwrapped;
use crate::checks::{Effect, Finding};
use crate::history::JobId;
use crate::report::command::{self, shell_word};
use crate::report::defuse::defused;
use crate::report::doc::Line;
use crate::say::{DateForm, Say, Voice, Words, tell};
use crate::text::{built_in, excerpt};
use crate::time::{Period, Time};

/// Jobs named in a line that folds routine.
const NAMED: usize = 6;

#[derive(Clone, Copy)]
pub struct Notation<'a> {
    pub view: &'a View<'a>,
    pub period: Period,
    /// Its zone is the one in which times are written.
    pub voice: Voice,
    /// No zone was asked for, so a job's times are in the zone of its profile.
    pub uses_own_zones: bool,
}

impl Notation<'_> {
    /// For a passage about some jobs: in their own zone, if they share one.
    pub fn for_jobs(self, jobs: &[JobId]) -> Self {
        let mut zones = jobs.iter().map(|job| self.view.audit.history.profile_of(self.view.job(*job)).zone);
        match zones.next() {
            Some(zone) if self.uses_own_zones && zones.all(|other| other == zone) => {
                Notation { voice: Voice { zone, ..self.voice }, ..self }
            }
            _ => self,
        }
    }

    /// Whether the diary is of today or yesterday, and so is read for the state of things.
    pub fn is_current(self) -> bool {
        self.period.last.succ_opt().is_none_or(|next| next >= self.period.today)
    }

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
        let form = if date.year() == self.period.today.year() { DateForm::Day } else { DateForm::DayAndYear };
        date.format(form.pattern(self.voice)).to_string()
    }

    pub fn day(self, date: NaiveDate) -> String {
        let place = date.weekday().num_days_from_monday() as usize;
        let (weekday, zh, date) = (date.weekday(), ['一', '二', '三', '四', '五', '六', '日'][place], self.date(date));
        tell!(self.voice, en: "{weekday} {date}", zh: "{date} 周{zh}")
    }

    /// `None` for the diary's own day.
    fn other_day(self, at: Time) -> Option<String> {
        match self.voice.zone.date(at) {
            date if date == self.period.last && self.period.days() == 1 => None,
            // In the diary of an older day, "today" would be read as that day.
            date if Some(date) == self.period.last.succ_opt() && date == self.period.today => {
                Some(tell!(self.voice, en: "today", zh: "今天"))
            }
            date => Some(self.date(date)),
        }
    }

    /// With the offset in an hour that the clocks repeat, and in another zone than the diary's.
    fn hour(self, at: Time) -> String {
        let local = self.voice.zone.local(at);
        let is_repeated = self.voice.zone.instants(local.naive_local()).single().is_none();
        let is_elsewhere = local.naive_local() != self.view.zone.local(at).naive_local();
        let form = if is_repeated || is_elsewhere { DateForm::ClockWithOffset } else { DateForm::Clock };
        form.show(at, self.voice)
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
        let (date, hour) = (self.voice.zone.date(at), self.hour(at));
        if self.other_day(at).is_some() || date == self.voice.zone.date(earlier) {
            return self.at(at);
        }
        tell!(self.voice, en: "{day} at {hour}", zh: "{day} {hour}", day = self.date(date))
    }

    /// `01:10 to 06:40`, or as `at` within one minute.
    pub fn stretch(self, from: Time, to: Time) -> String {
        let is_one_day = self.voice.zone.date(from) == self.voice.zone.date(to);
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

    /// What a finding saw, as a sentence of at most `chars` characters. Words from a record are marked as quoted.
    pub fn finding(self, finding: &Finding, chars: usize) -> Line {
        let text = finding.message.say(self.voice).replace("**", "");
        let text = without_paths(&unwrapped(&text));
        // An error says first what matters. An agent may come to it last.
        let is_an_error = matches!(finding.effect, Effect::Recorded | Effect::MessageLost);
        let text = if is_an_error { to_a_stop(&text, chars) } else { excerpt(&text, chars) };
        let text = text.trim_end_matches(['.', '。', ':', '：', ',', '，']);
        self.view.with_quotation(finding, text).text(self.voice.pick(".", "。"))
    }

    /// The other fault of the run that a finding is on, if it lost both its work and its message.
    pub fn second_fault(self, finding: &Finding) -> Option<Line> {
        const CHARS: usize = 120;
        let second = self.view.second_fault(finding)?;
        Some(Line::from(self.voice.pick("In the same run: ", "同一次运行中：")).and(self.finding(second, CHARS)))
    }

    pub fn sentences(self, sentences: impl IntoIterator<Item = Line>) -> Line {
        self.view.in_one_line(sentences).unwrap_or_default()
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

/// At most so many characters, and whole sentences if those fill a third of the room.
fn to_a_stop(text: &str, chars: usize) -> String {
    let cut = excerpt(text, chars);
    if !cut.ends_with('…') {
        return cut;
    }
    let stop = [". ", "; ", "。", "；"].into_iter().filter_map(|stop| cut.rfind(stop)).max();
    match stop.and_then(|stop| cut.get(..stop)) {
        Some(whole) if 3 * whole.chars().count() >= chars => whole.to_owned(),
        _ => cut,
    }
}

/// A path becomes its file's name.
pub fn without_paths(text: &str) -> String {
    static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(^|[\s"'`*(=：（:])(?:(?:~|\.{1,2}|[A-Za-z]:)?(?:/[\w.@+-]+)+/|(?:[A-Za-z]:|~)\\+(?:[\w.@+ -]+\\+)+)([\w.-])"#,
        )
    });
    FOLDERS.replace_all(text, "$1$2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_error_ends_at_a_stop() {
        assert_eq!(to_a_stop("The gauge did not answer. Please try again later", 40), "The gauge did not answer");
        assert_eq!(to_a_stop("No. The gauge did not answer in time", 24), "No. The gauge did not a…");
        assert_eq!(to_a_stop("No tide. Try later", 40), "No tide. Try later");
    }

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
