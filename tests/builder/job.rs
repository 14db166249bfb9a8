//! A job's definition and its schedule.

use chrono::TimeDelta;
use chrono_tz::Tz;
use croner::Cron;

use super::time::{Time, When, iso, seconds};

pub(super) const ROOT_PROFILE: &str = "default";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Agent,
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Scheduled,
    Paused,
    Removed,
}

#[derive(Clone, Debug)]
pub(super) enum Schedule {
    Cron(String),
    Interval(TimeDelta),
    Once(When),
}

/// Unless told otherwise: daily at 09:00, in the root profile, delivered to `telegram:ops`.
#[derive(Clone, Debug)]
pub struct Job {
    pub(super) id: Option<String>,
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) state: State,
    pub(super) profile: String,
    pub(super) schedule: Schedule,
    pub(super) prompt: String,
    pub(super) model: String,
    pub(super) script: Option<String>,
    pub(super) skills: Vec<String>,
    /// `None` is `deliver: local`.
    pub(super) target: Option<String>,
    pub(super) created: Option<When>,
}

impl Job {
    pub fn agent(name: &str) -> Self {
        Job {
            id: None,
            name: name.to_owned(),
            kind: Kind::Agent,
            state: State::Scheduled,
            profile: ROOT_PROFILE.to_owned(),
            schedule: Schedule::Cron("0 9 * * *".to_owned()),
            prompt: "Look at what changed since the last run and report it.".to_owned(),
            model: "standard-model".to_owned(),
            script: None,
            skills: Vec::new(),
            target: Some("telegram:ops".to_owned()),
            created: None,
        }
    }

    /// A `no_agent` job: its runs have no session, and their answer is the script's stdout.
    pub fn script(name: &str) -> Self {
        Job { kind: Kind::Script, prompt: String::new(), ..Job::agent(name) }.script_file("job.py")
    }

    pub fn id(self, id: &str) -> Self {
        Job { id: Some(id.to_owned()), ..self }
    }

    pub fn profile(self, profile: &str) -> Self {
        Job { profile: profile.to_owned(), ..self }
    }

    pub fn cron(self, expression: &str) -> Self {
        Job { schedule: Schedule::Cron(expression.to_owned()), ..self }
    }

    pub fn every(self, interval: TimeDelta) -> Self {
        Job { schedule: Schedule::Interval(interval), ..self }
    }

    pub fn once(self, when: impl Into<When>) -> Self {
        Job { schedule: Schedule::Once(when.into()), ..self }
    }

    pub fn prompt(self, prompt: &str) -> Self {
        Job { prompt: prompt.to_owned(), ..self }
    }

    pub fn model(self, model: &str) -> Self {
        Job { model: model.to_owned(), ..self }
    }

    /// A script job's script, or an agent job's pre-run script.
    pub fn script_file(self, file: &str) -> Self {
        Job { script: Some(file.to_owned()), ..self }
    }

    pub fn without_its_agent(self) -> Self {
        Job { kind: Kind::Script, ..self.script_file("job.py") }
    }

    pub fn skill(mut self, skill: &str) -> Self {
        self.skills.push(skill.to_owned());
        self
    }

    /// `target` is `<platform>:<chat>`.
    pub fn deliver_to(self, target: &str) -> Self {
        Job { target: Some(target.to_owned()), ..self }
    }

    pub fn local(self) -> Self {
        Job { target: None, ..self }
    }

    /// The default is the home's start.
    pub fn created(self, when: impl Into<When>) -> Self {
        Job { created: Some(when.into()), ..self }
    }

    pub(super) fn deliver_setting(&self) -> &str {
        self.target.as_deref().unwrap_or("local")
    }
}

impl Schedule {
    /// `None` for a spent one-shot, and for an expression that only Hermes could read.
    pub fn slot_after(&self, time: Time, zone: Tz) -> Option<Time> {
        match self {
            Schedule::Cron(expression) => {
                let cron: Cron = expression.parse().ok()?;
                let whole_second = Time::from_timestamp(time.timestamp(), 0)?;
                Some(cron.find_next_occurrence(&whole_second.with_timezone(&zone), false).ok()?.to_utc())
            }
            Schedule::Interval(interval) => Some(time + *interval),
            Schedule::Once(when) => Some(when.resolve(zone)).filter(|slot| *slot > time),
        }
    }

    /// How late the run for `slot` may be before Hermes calls the slot missed.
    pub fn grace(&self, slot: Time, zone: Tz) -> TimeDelta {
        let period = self.slot_after(slot, zone).map_or(TimeDelta::zero(), |next| next - slot);
        (period / 2).clamp(seconds(120), seconds(7200))
    }

    pub fn display(&self, zone: Tz) -> String {
        match self {
            Schedule::Cron(expression) => expression.clone(),
            Schedule::Interval(interval) => format!("every {}m", interval.num_minutes()),
            Schedule::Once(when) => format!("once at {}", iso(when.resolve(zone), zone)),
        }
    }
}
