//! From a request to a finished audit: the config, the sources, the present and the window.

use chrono::NaiveDate;

use super::audited::{Audited, zone_of};
use super::clock;
use super::error::{AppError, ErrorKind, Result};
use super::moment::{Day, Moment, Now};
use super::request::{Host, Request};
use super::settings::{config_of, voice_of};
use super::state::{self, StateFile};
use crate::audit::{Audit, LOOKBACK_RUNS};
use crate::config::{Config, JobPattern, Window};
use crate::history::{Condition, History, Store};
use crate::say::{Count, Voice, Words, say, tell};
use crate::source::{self, ArchiveChoice, Depth, Fallbacks, Source};
use crate::text::excerpt;
use crate::time::{Span, Time, Zone};

/// A request whose config has been read and whose sources have been found.
pub struct Session<'a> {
    pub request: Request,
    pub config: Config,
    pub(super) sources: Vec<Source>,
    host: &'a dyn Host,
}

impl<'a> Session<'a> {
    pub fn open(request: Request, host: &'a dyn Host) -> Result<Session<'a>> {
        let config = config_of(&request, host)?;
        Session::with_config(request, config, host)
    }

    pub(super) fn with_config(request: Request, config: Config, host: &'a dyn Host) -> Result<Session<'a>> {
        let sources = source::locate(&request.sources, || host.stdin());
        if request.archive.is_some() {
            let homes = sources.iter().filter(|source| matches!(source, Source::Home(_))).count();
            if homes > 1 && !request.sources_are_defaults {
                let message = format!("an archive belongs to one home, and {homes} were given with --archive");
                return Err(AppError::usage(message));
            }
            if sources.iter().all(|source| matches!(source, Source::Table(..))) {
                host.warn(voice_of(&request, &config).pick(
                    "--archive is not read: only a scheduler's home has an archive",
                    "未读取 --archive：只有调度器的主目录才有归档",
                ));
            }
        }
        Ok(Session { request, config, sources, host })
    }

    /// How to speak where no audit gives the home's zone.
    pub fn voice(&self) -> Voice {
        voice_of(&self.request, &self.config)
    }

    /// Whether a preset is worth trying on these sources.
    pub fn suits(&self, preset: &str) -> bool {
        !source::is_anothers_policy(preset, &self.sources)
    }

    /// The audit's present, and the zone in which the request's dates are read.
    pub fn present(&self) -> Result<(Time, Zone)> {
        let clock = self.request.machine.clock;
        // Only a glance at the sources tells their newest record and their zone.
        let glance = self.read(&Depth::new(Time::MAX, 3))?;
        let zone = self.request.zone.unwrap_or_else(|| zone_of(&glance, &self.request));
        let now = match self.request.now {
            None => clock,
            Some(Now::Latest) => clock::latest(&glance, clock),
            Some(Now::At(moment)) => moment.resolve(clock, zone),
        };
        Ok((now, zone))
    }

    /// The date of a day that has begun, with the present and the zone that make it so.
    pub fn date_of(&self, day: Day) -> Result<(NaiveDate, Time, Zone)> {
        let (now, zone) = self.present()?;
        let today = zone.date(now);
        let date = day.resolve(today);
        if date > today {
            let message = format!("{date} has not begun: at the audit's present it is {today} in {zone}");
            return Err(AppError::usage(message));
        }
        Ok((date, now, zone))
    }

    /// The present, and the request's window. If that has no start, `usual` counts back from its end.
    pub fn window(&self, usual: Moment) -> Result<(Time, Span)> {
        let Request { since, until, now, .. } = self.request;
        let is_local = |moment| matches!(moment, Some(Moment::Wall(_)));
        let clock = self.request.machine.clock;
        let (now, zone) = match now {
            _ if is_local(since) || is_local(until) => self.present()?,
            Some(Now::Latest | Now::At(Moment::Wall(_))) => self.present()?,
            Some(Now::At(moment)) => (moment.resolve(clock, Zone::UTC), Zone::UTC),
            None => (clock, Zone::UTC),
        };
        let until = until.filter(|until| *until != Moment::All).map(|until| until.resolve(now, zone));
        let since = match since {
            Some(since) => since.resolve(now, zone),
            None => usual.resolve(until.unwrap_or(now).min(now), zone),
        };
        if until.is_some_and(|until| until <= since) {
            return Err(AppError::usage("--since must lie before --until"));
        }
        Ok((now, Span::new(since, until.unwrap_or(Time::MAX).min(now.plus(1e-6)))))
    }

    /// Audits the request's window, reading no more than it needs.
    pub fn audit(&self, usual: Moment) -> Result<Audited> {
        let (now, window) = self.window(usual)?;
        self.audit_of(now, window, window.from)
    }

    /// Audits a window, reading everything from `read_from` on, and before it what baselines and incidents need.
    pub fn audit_of(&self, now: Time, window: Span, read_from: Time) -> Result<Audited> {
        let audited = self.audit_to(self.depth(read_from.min(now)), now, window)?;
        self.warn_of_sources(&audited.audit.history);
        Ok(audited)
    }

    /// Audits without a warning, for a command that may audit again.
    pub(super) fn audit_to(&self, depth: Depth, now: Time, window: Span) -> Result<Audited> {
        let (audit, states) = self.judge(depth, now)?;
        Audited::new(audit, states, window, &self.request, self.voice().lang)
    }

    pub(super) fn warn_of_sources(&self, history: &History) {
        self.warn_of_stores(history);
        if let Some((job, at)) = clock::hidden_run(history, &self.request) {
            self.host.warn(&clock::warning(job, at, self.voice()));
        }
        if let Some(archive) = self.request.archive.as_ref().filter(|archive| !archive.exists()) {
            let path = archive.display();
            self.host.warn(&tell!(
                self.voice(),
                en: "there is no archive at {path}; only the source was read",
                zh: "{path} 处没有归档；只读取了数据来源"
            ));
        }
    }

    /// Audits another window, in the zone of an audit that has warned of the stores already.
    pub(super) fn audit_beside(&self, first: &Audited, now: Time, window: Span) -> Result<Audited> {
        let second = self.audit_to(self.depth(window.from.min(now)), now, window)?;
        Ok(Audited { zone: first.zone, ..second })
    }

    /// Judges all history anew under another config. An earlier audit has warned of the stores.
    pub fn judge_under(&mut self, config: Config, now: Time) -> Result<Audit> {
        self.config = config;
        Ok(self.judge(self.depth(Time::MIN), now)?.0)
    }

    fn judge(&self, mut depth: Depth, now: Time) -> Result<(Audit, Vec<StateFile>)> {
        let (mut audit, mut states) = self.judge_to(&depth, now)?;
        let cut_short = audit.cut_short(depth.since, &self.config);
        if !cut_short.is_empty() {
            for (job, from) in cut_short {
                depth.reach_back(&job, from);
            }
            drop(audit);
            (audit, states) = self.judge_to(&depth, now)?;
        }
        if audit.history.jobs.iter().any(|job| job.has_earlier_runs) {
            audit.all_read_from = depth.since;
        }
        Ok((audit, states))
    }

    /// Deep enough for baselines, and for the windows of the config's rules.
    pub(super) fn depth(&self, since: Time) -> Depth {
        let mut depth = Depth::new(since, LOOKBACK_RUNS);
        for rule in &self.config.alert {
            match rule.condition.window {
                Window::Runs(runs) => depth.lookback = depth.lookback.max(runs.saturating_add(LOOKBACK_RUNS / 2)),
                Window::Seconds(seconds) => depth.since = depth.since.min(since.minus(seconds)),
            }
        }
        depth
    }

    fn judge_to(&self, depth: &Depth, now: Time) -> Result<(Audit, Vec<StateFile>)> {
        let mut history = self.read(depth)?;
        let states = state::find::files(&self.request, &self.sources, &history)?;
        let marks = state::find::marks(&states, &mut history)?;
        let mut audit = Audit::new(history, &self.config, marks, now);
        // Damage to a state file has been noted with its marks.
        let acks = states.iter().flat_map(|state| state.acks(&audit.history).unwrap_or_default()).collect();
        audit.acknowledge(acks);
        Ok((audit, states))
    }

    /// Lends the options for one reading of a source.
    pub(super) fn reading<T>(&self, source: &Source, read: impl FnOnce(&source::Options) -> T) -> T {
        let machine = &self.request.machine;
        let is_first = self.sources.first().is_some_and(|first| std::ptr::eq(first, source));
        let archive = match (&self.request.archive, &machine.data_folder) {
            (Some(file), _) if is_first || !self.request.sources_are_defaults => ArchiveChoice::File(file.clone()),
            (_, Some(folder)) if !self.request.no_archive => ArchiveChoice::InFolder(folder.clone()),
            _ => ArchiveChoice::None,
        };
        read(&source::Options {
            answers_without_secrets: Default::default(),
            config: &self.config,
            zones: Fallbacks { stated: self.config.source_timezone.map(|zone| zone.0), system: machine.zone },
            archive: &archive,
            redact: self.request.redact,
            user_folder: machine.user_folder.as_deref(),
            progress: &*self.host.progress(),
        })
    }

    fn read(&self, depth: &Depth) -> Result<History> {
        let mut history = History::default();
        for source in &self.sources {
            history.append(self.reading(source, |options| source.read(depth, options))?);
        }
        if history.jobs.is_empty() && history.profiles.iter().all(|profile| profile.events.is_empty()) {
            self.warn_of_stores(&history);
            return Err(self.nothing_read());
        }
        self.note_idle_entries(&mut history);
        Ok(history)
    }

    /// A misspelt name in the config would leave its job unchecked, with no sign of it.
    fn note_idle_entries(&self, history: &mut History) {
        let of_jobs: Vec<&JobPattern> = self.config.job.iter().map(|entry| &entry.pattern).collect();
        let of_rules = self.config.alert.iter().flat_map(|rule| rule.keys.jobs.iter().flatten()).collect();
        for (table, patterns) in [
            (Words { en: "a [[job]]", zh: "[[job]]" }, of_jobs),
            (Words { en: "an [[alert]]", zh: "[[alert]]" }, of_rules),
        ] {
            let idle = patterns.iter().filter(|pattern| !history.jobs.iter().any(|job| pattern.matches(job)));
            let idle: Vec<String> = idle.map(|pattern| format!("`{}`", excerpt(&pattern.text, 60))).collect();
            if let Some(profile) = history.profiles.first_mut().filter(|_| !idle.is_empty()) {
                let idle = idle.join(", ");
                profile.caveats.push(say!(
                    en: "The config has {table} for {idle}, which matches no job here.",
                    zh: "配置中有针对 {idle} 的 {table}，但这里没有与之匹配的任务。",
                    table,
                ));
            }
        }
    }

    pub(super) fn nothing_read(&self) -> AppError {
        let places: Vec<String> = self.request.sources.iter().map(|path| path.display().to_string()).collect();
        let (voice, places) = (self.voice(), places.join(", "));
        let message = tell!(
            voice,
            en: "no scheduled job or run could be read in {places}",
            zh: "在 {places} 中没有读到任何定时任务或运行"
        );
        AppError::new(ErrorKind::NothingRead, message)
            .hint(voice.pick(
                "In a folder, cronaudit looks for cron/executions.db, cron/jobs.json, cron/output/, state.db and \
                 logs/, also under profiles/.",
                "cronaudit 会在目录及其 profiles/ 下查找 cron/executions.db、cron/jobs.json、cron/output/、\
                 state.db 和 logs/。",
            ))
            .hint(voice.pick(
                "Pass --source with a Hermes home, a backup zip, its databases, an OpenClaw state folder or a table \
                 of runs, or set HERMES_HOME.",
                "请用 --source 指定 Hermes 主目录、备份 zip、数据库文件、OpenClaw 状态目录或运行表，\
                 或设置 HERMES_HOME。",
            ))
    }

    fn warn_of_stores(&self, history: &History) {
        history.stores().for_each(|(profile, store)| self.warn_of(&profile.home, store));
    }

    /// Names a store that is damaged, or what was skipped of it.
    pub(super) fn warn_of(&self, home: &str, store: &Store) {
        if store.problems.is_empty() {
            return;
        }
        let (voice, path) = (self.voice(), &store.path);
        let place = if home.contains(path) {
            path.clone()
        } else {
            tell!(voice, en: "{path} in {home}", zh: "{home} 中的 {path}")
        };
        let problems = voice.join(&store.problems, Words { en: "\n    ", zh: "\n    " });
        let items = Count::of(store.skipped, "item", "项");
        self.host.warn(&match store.condition {
            Condition::Damaged => {
                tell!(voice, en: "cannot read {place}: {problems}", zh: "无法读取 {place}：{problems}")
            }
            _ => tell!(
                voice,
                en: "skipped {items} of {place}: {problems}",
                zh: "跳过了 {place} 的 {items}：{problems}",
                items
            ),
        });
    }
}
