//! One call of `alert`: read as far back as the last one, tell what is new, and only then remember it.
//!
//! Whatever goes wrong on the way becomes a notice, since nobody reads the errors of a timer.

use std::cell::RefCell;

use super::audited::Audited;
use super::clock::hidden_run;
use super::error::{AppError, ErrorKind, Result};
use super::moment::{Moment, Now};
use super::request::{Host, Request};
use super::session::Session;
use super::settings::config_of;
use super::state::{self, AlertMemory, StateFile};
use crate::alert::policy::{MessageTiming, keep_recent};
use crate::alert::{self, Blindness, Call, News, Present, Sighting, Undo};
use crate::audit::{Audit, View};
use crate::config::Config;
use crate::history::History;
use crate::text::masked;
use crate::time::{HOUR, Span, Time};

/// A day to judge blips by, and two hours since the last call. Then the sources are read only once.
const USUAL_REACH: f64 = 26.0 * HOUR;

/// How a call ended, once its notices were told.
pub struct Alerted {
    pub audited: Audited,
    /// What other commands would have printed as they read.
    pub warnings: Vec<String>,
    /// A mistake in the request. It has been told too.
    pub mistake: Option<AppError>,
}

/// Holds warnings back: whatever carries the notices would carry these too, at every call.
struct HeldWarnings<'a> {
    host: &'a dyn Host,
    warnings: RefCell<Vec<String>>,
}

impl Host for HeldWarnings<'_> {
    fn warn(&self, warning: &str) {
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.iter().any(|known| known == warning) {
            warnings.push(warning.to_owned());
        }
    }

    fn stdin(&self) -> std::io::Result<Vec<u8>> {
        self.host.stdin()
    }
}

/// Hands `tell` the notices that no earlier call has told. They count as told once it succeeds, and only if `save`.
pub fn alert(
    request: Request,
    host: &dyn Host,
    save: bool,
    tell: impl FnOnce(&View, &[News]) -> anyhow::Result<()>,
) -> Result<Alerted> {
    let held = HeldWarnings { host, warnings: RefCell::default() };
    let mut seen = Vec::new();
    let config = config_of(&request, &held).unwrap_or_else(|error| {
        seen.push(Sighting::new(Blindness::BadConfig, masked(&error.to_string())));
        Config::default()
    });
    let session = Session::with_config(request, config, &held)?;
    let mut mistake = None;
    let audited = match session.audit_since_last_call() {
        Ok(audited) => audited,
        Err(error) => {
            // A warning names the store that could not be read, where the error only says that none could.
            let cause = match held.warnings.borrow().last() {
                Some(warning) if error.kind == ErrorKind::NothingRead => warning.clone(),
                _ => error.to_string().lines().next().unwrap_or_default().to_owned(),
            };
            seen.push(Sighting::new(Blindness::CannotAudit, cause));
            if error.kind == ErrorKind::Usage {
                mistake = Some(error);
            }
            session.audit_of_nothing()
        }
    };
    if let Some((_, at)) = hidden_run(&audited.audit.history, &session.request) {
        seen.push(Sighting::new(Blindness::SlowClock, audited.view().clock(at)));
    }
    for unsaved in session.tell_news(&audited, seen, save, tell)? {
        host.warn(&unsaved);
    }
    Ok(Alerted { audited, warnings: held.warnings.take(), mistake })
}

impl Session<'_> {
    /// Returns what could not be saved afterwards.
    fn tell_news(
        &self,
        audited: &Audited,
        mut seen: Vec<Sighting>,
        save: bool,
        tell: impl FnOnce(&View, &[News]) -> anyhow::Result<()>,
    ) -> Result<Vec<String>> {
        let now = audited.audit.now;
        let mut news = Vec::new();
        let mut memories: Vec<(AlertMemory, Undo)> = Vec::new();
        for (place, (home, file)) in self.homes(audited).into_iter().enumerate() {
            // The lock is held while the notices are written, so a second call waits and then finds them told.
            let (mut memory, fault) = AlertMemory::open(file, &self.scope(), save);
            let seen = std::mem::take(&mut seen).into_iter().chain(fault).collect();
            let gathered = alert::gather(&self.call(audited, home, place == 0), seen, &mut memory.told);
            news.extend(gathered.news);
            memories.push((memory, gathered.undo));
        }
        let mut sent: Vec<Time> =
            memories.iter().flat_map(|(memory, _)| &memory.told.calls.messages).copied().collect();
        sent.retain(|at| *at <= now);
        keep_recent(&mut sent);
        let timing = MessageTiming { quiet_hours: self.config.quiet_hours(), zone: audited.zone };
        let must_wait = timing.earliest(now, news.iter().any(|news| news.interrupts), &sent) > now;
        if must_wait {
            news.clear();
        }
        news.sort_by_key(|news| news.at);
        tell(&audited.view(), &news)?;

        let mut unsaved = Vec::new();
        for (mut memory, undo) in memories {
            if must_wait {
                memory.told.undo(undo);
            } else if !news.is_empty() {
                memory.told.calls.messages = sent.iter().copied().chain([now]).collect();
                memory.told.calls.last_message = Some(undo);
            }
            unsaved.extend(memory.save().err().map(|error| format!("{error:#}")));
        }
        Ok(unsaved)
    }

    fn audit_since_last_call(&self) -> Result<Audited> {
        let (now, _) = self.window(Moment::All)?;
        let audit_from = |from: Time| self.audit_of(now, Span::new(from, now.plus(1e-6)), from);
        let audited = audit_from(now.minus(USUAL_REACH))?;
        let mut from = audited.window.from;
        for (home, file) in self.homes(&audited) {
            // A state file that cannot be read is told of later.
            if let Some(told) = file.and_then(|file| file.told(&self.scope()).ok()) {
                from = from.min(alert::read_from(&self.call(&audited, home, false), &told));
            }
        }
        if from < audited.window.from && audited.audit.history.jobs.iter().any(|job| job.has_earlier_runs) {
            drop(audited);
            return audit_from(from);
        }
        Ok(audited)
    }

    /// Stands in where no audit could be made, so that we can say so and remember having said it.
    fn audit_of_nothing(&self) -> Audited {
        let voice = self.voice();
        let clock = self.request.machine.clock;
        let now = match self.request.now {
            Some(Now::At(moment)) => moment.resolve(clock, voice.zone),
            Some(Now::Latest) | None => clock,
        };
        let history = History::default();
        let states = state::find::files(&self.request, &self.sources, &history).unwrap_or_default();
        let audit = Audit::new(history, &self.config, Vec::new(), now);
        Audited {
            audit,
            window: Span::new(now, now),
            zone: voice.zone,
            lang: voice.lang,
            jobs: Vec::new(),
            states,
            hides_runs: false,
        }
    }

    /// Each source with its state file, if it has one. All calls lock them in one order, so no two wait for each other.
    fn homes<'a>(&'a self, audited: &'a Audited) -> Vec<(&'a str, Option<&'a StateFile>)> {
        let mut homes = Vec::new();
        for home in self.sources.iter().map(state::find::label_of) {
            // The next table that is piped in may be another machine's.
            let is_nameless = home == crate::source::PIPED && self.request.state.is_none();
            homes.push((home, if is_nameless { None } else { audited.state_of(home).ok() }));
        }
        if homes.is_empty() {
            homes.push(("", None));
        }
        homes.sort_by_key(|(_, file)| file.map(|file| &file.path));
        homes.dedup_by(|(_, one), (_, other)| one.zip(*other).is_some_and(|(one, other)| one.path == other.path));
        homes
    }

    fn call<'a>(&'a self, audited: &'a Audited, home: &'a str, is_of_the_first_home: bool) -> Call<'a> {
        let mut view = audited.view();
        let history = &audited.audit.history;
        view.jobs.retain(|job| history.profile_of(&history.jobs[*job]).home == home);
        let present = match self.request.now {
            None => Present::Clock,
            Some(Now::Latest) => Present::NewestRecord,
            Some(Now::At(_)) => Present::Given,
        };
        Call { view, home, config: &self.config, present, is_of_the_first_home }
    }

    /// Names the part of a home that a call watches. It is empty for all of it.
    fn scope(&self) -> String {
        let profiles = self.request.profiles.iter().map(|profile| format!("--profile {profile}"));
        let jobs = self.request.jobs.iter().map(|job| format!("--job {job}"));
        profiles.chain(jobs).collect::<Vec<_>>().join(" ")
    }
}
