//! The process that runs the scheduler: when it is up, and what it logs.

use super::job::ROOT_PROFILE;
use super::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Start,
    Stop,
    /// Leaves no line in the log.
    Crash,
}

/// One gateway serves every profile. It is up until an event says otherwise.
#[derive(Clone, Debug, Default)]
pub(super) struct Gateway {
    events: Vec<(Time, Event)>,
}

impl Gateway {
    pub fn note(&mut self, time: Time, event: Event) {
        self.events.push((time, event));
        self.events.sort_by_key(|(time, _)| *time);
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = (Time, Event)> {
        self.events.iter().copied()
    }

    pub fn down_since(&self, now: Time) -> Option<Time> {
        let (time, event) = self.events().rfind(|(time, _)| *time <= now)?;
        (event != Event::Start).then_some(time)
    }

    /// The first moment from `due` on at which a run can be claimed.
    pub fn next_tick(&self, due: Time) -> Time {
        let restart = self.events().find(|(time, event)| *time > due && *event == Event::Start);
        self.down_since(due).and(restart).map_or(due, |(time, _)| time)
    }

    pub fn restarts_before(&self, now: Time) -> usize {
        self.events().filter(|(time, event)| *time <= now && *event == Event::Start).count()
    }

    pub fn pid(&self, now: Time) -> u32 {
        4100 + 317 * self.restarts_before(now) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct LogLine {
    pub(super) level: Level,
    pub(super) logger: String,
    pub(super) message: String,
    pub(super) session_id: Option<String>,
    pub(super) profile: String,
}

impl LogLine {
    pub fn new(level: Level, logger: &str, message: impl Into<String>) -> Self {
        let profile = ROOT_PROFILE.to_owned();
        LogLine { level, logger: logger.to_owned(), message: message.into(), session_id: None, profile }
    }

    /// Adds a Python traceback that ends in `exception`, which is `<Type>: <message>`.
    pub fn traceback(self, exception: &str) -> Self {
        let frame = "  File \"/opt/hermes/cron/scheduler.py\", line 2210, in run_job\n    result = future.result()";
        LogLine {
            message: format!("{}\nTraceback (most recent call last):\n{frame}\n{exception}", self.message),
            ..self
        }
    }

    pub fn session(self, session_id: &str) -> Self {
        LogLine { session_id: Some(session_id.to_owned()), ..self }
    }

    pub fn profile(self, profile: &str) -> Self {
        LogLine { profile: profile.to_owned(), ..self }
    }
}
