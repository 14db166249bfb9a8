//! From a request to a finished audit: the config, the sources, the present and the window.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::NaiveDate;

use super::audited::{Audited, zone_of};
use super::error::{AppError, ErrorKind, Result};
use super::moment::{Day, Moment, Now};
use super::request::{Host, Machine, Request};
use crate::audit::{Audit, LOOKBACK_RUNS};
use crate::checks::Check;
use crate::config::Config;
use crate::history::{Condition, History, Store};
use crate::rows::ArchiveRow;
use crate::say::Voice;
use crate::say::say;
use crate::say::{Count, Words, tell};
use crate::source::{self, ArchiveChoice, Archived, Changes, Depth, Fallbacks, Source, encoding, files};
use crate::text::excerpt;
use crate::time::{Span, Time, Zone};

pub const CONFIG_NAME: &str = "cronaudit.toml";

/// A request whose config has been read and whose sources have been found.
pub struct Session<'a> {
    pub request: Request,
    pub config: Config,
    sources: Vec<Source>,
    host: &'a dyn Host,
}

pub fn read_config(path: &Path, machine: &Machine, host: &dyn Host) -> Result<Config> {
    let bytes = std::fs::File::open(path)
        .and_then(|file| files::read_all(file, crate::limits::SETTINGS_BYTES))
        .with_context(|| format!("cannot read the config {}", path.display()))?;
    let (name, (text, guessed)) = (path.display().to_string(), encoding::decode(&bytes, machine.zone));
    if guessed.is_some() || text.contains(char::REPLACEMENT_CHARACTER) {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let (line, read_as) = (valid.matches('\n').count() + 1, guessed.unwrap_or("UTF-8 without its bad bytes"));
        host.warn(&format!("{name}, line {line}: this is not UTF-8, and was read as {read_as}; save it as UTF-8"));
    }
    let vet_code = |code: &str| code.parse::<&Check>().map(drop);
    Ok(Config::parse_with_checks(&text, &name, vet_code)?)
}

fn find_config(request: &Request) -> Option<PathBuf> {
    let first = request.sources.first().filter(|path| *path != Path::new("-"));
    let beside = first.and_then(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
    let folders = beside.into_iter().chain(request.machine.config_folder.as_deref());
    folders.map(|folder| folder.join(CONFIG_NAME)).find(|path| path.is_file())
}

/// `None` for a home that holds nothing.
fn row_of(Archived { home, path, changes, .. }: Archived) -> Option<ArchiveRow> {
    let Changes { added, updated, pruned, held } = changes?;
    let path = path.display().to_string();
    Some(ArchiveRow { home, path, format: source::ARCHIVE_FORMAT, added, updated, pruned, held })
}

fn config_of(request: &Request, host: &dyn Host) -> Result<Config> {
    match request.config.clone().or_else(|| find_config(request)) {
        Some(path) => read_config(&path, &request.machine, host),
        None => Ok(Config::default()),
    }
}

fn voice_of(request: &Request, config: &Config) -> Voice {
    Voice { lang: request.lang.unwrap_or(config.lang), zone: request.zone.unwrap_or(request.machine.zone) }
}

impl Request {
    /// For a command that reads no source, and that a faulty config therefore does not stop.
    pub fn voice(&self, host: &dyn Host) -> Voice {
        voice_of(self, &config_of(self, host).unwrap_or_default())
    }
}

impl<'a> Session<'a> {
    pub fn open(request: Request, host: &'a dyn Host) -> Result<Session<'a>> {
        let config = config_of(&request, host)?;
        let sources = source::locate(&request.sources, || host.stdin());
        if request.archive.is_some() {
            let homes = sources.iter().filter(|source| matches!(source, Source::Home(_))).count();
            if homes > 1 {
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

    /// The audit's present, and the zone in which the request's dates are read.
    pub fn present(&self) -> Result<(Time, Zone)> {
        let clock = self.request.machine.clock;
        // Only a glance at the sources tells their newest record and their zone.
        let glance = self.read(&Depth { since: Time::MAX, lookback: 3, whole: HashSet::new() })?;
        let zone = self.request.zone.unwrap_or_else(|| zone_of(&glance));
        let now = match self.request.now {
            None => clock,
            Some(Now::Latest) => glance.latest().unwrap_or(clock),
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
        let mut depth = Depth { since: read_from.min(now), lookback: LOOKBACK_RUNS, whole: HashSet::new() };
        let mut audit = Audit::new(self.read(&depth)?, &self.config, now);
        depth.whole.extend(audit.cut_short(depth.since));
        if !depth.whole.is_empty() {
            drop(audit);
            audit = Audit::new(self.read(&depth)?, &self.config, now);
        }
        audit.add_findings(crate::replay::alert_findings(&audit));
        self.warn_of_stores(&audit.history);
        if let Some(archive) = self.request.archive.as_ref().filter(|archive| !archive.exists()) {
            let path = archive.display();
            self.host.warn(&tell!(
                self.voice(),
                en: "there is no archive at {path}; only the source was read",
                zh: "{path} 处没有归档；只读取了数据来源"
            ));
        }
        Audited::new(audit, window, &self.request, self.voice().lang)
    }

    /// Adds what is new to each home's archive, and forgets what is over `keep` seconds old. Also says whether a
    /// store is damaged.
    pub fn archive(&self, keep: Option<f64>) -> Result<(Vec<ArchiveRow>, bool)> {
        let (now, window) = self.window(Moment::All)?;
        if let Some(Source::Table(name, _)) = self.sources.iter().find(|source| matches!(source, Source::Table(..))) {
            return Err(AppError::usage(format!("{name} is not a Hermes home; only a home has an archive")));
        }
        let keep_from = keep.map(|keep| now.minus(keep));
        let (mut passes, mut damaged) = (Vec::new(), false);
        for source in &self.sources {
            match source {
                Source::Home(home) => {
                    let pass = self.reading(|options| home.archive(window, keep_from, now, options))?;
                    for store in &pass.stores {
                        self.warn_of(&pass.home, store);
                        damaged |= store.condition == Condition::Damaged;
                    }
                    passes.extend(pass.changes.is_some().then_some(pass));
                }
                Source::Unreadable(store) => {
                    self.warn_of(&store.path, store);
                    damaged = true;
                }
                Source::Table(..) => {}
            }
        }
        if passes.is_empty() {
            return Err(self.nothing_read());
        }
        if let Some((pass, doubt)) = passes.iter().find_map(|pass| Some((pass, pass.doubt.as_ref()?))) {
            let hint =
                format!("The present was taken as {}. Check the clock and --now.", now.utc().format("%F %R UTC"));
            let message = format!("{} is up to date, but was not pruned: {doubt}", pass.path.display());
            return Err(AppError::usage(message).hint(hint));
        }
        Ok((passes.into_iter().filter_map(row_of).collect(), damaged))
    }

    /// Lends the options for one reading of the sources.
    fn reading<T>(&self, read: impl FnOnce(&source::Options) -> T) -> T {
        let machine = &self.request.machine;
        let archive = match (&self.request.archive, &machine.data_folder) {
            (Some(file), _) => ArchiveChoice::File(file.clone()),
            (None, Some(folder)) if !self.request.no_archive => ArchiveChoice::InFolder(folder.clone()),
            _ => ArchiveChoice::None,
        };
        read(&source::Options {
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
        self.reading(|options| {
            self.sources.iter().try_for_each(|source| source.read(depth, options).map(|read| history.append(read)))
        })?;
        if history.jobs.is_empty() && history.profiles.iter().all(|profile| profile.events.is_empty()) {
            self.warn_of_stores(&history);
            return Err(self.nothing_read());
        }
        self.note_idle_entries(&mut history);
        Ok(history)
    }

    /// A misspelt name in the config would leave its job unchecked, with no sign of it.
    fn note_idle_entries(&self, history: &mut History) {
        let idle = self.config.job.iter().filter(|entry| !history.jobs.iter().any(|job| entry.pattern.matches(job)));
        let idle: Vec<String> = idle.map(|entry| format!("`{}`", excerpt(&entry.pattern.text, 60))).collect();
        if let Some(profile) = history.profiles.first_mut().filter(|_| !idle.is_empty()) {
            let idle = idle.join(", ");
            profile.caveats.push(say!(
                en: "The config has a [[job]] for {idle}, which matches no job here.",
                zh: "配置中有针对 {idle} 的 [[job]]，但这里没有与之匹配的任务。"
            ));
        }
    }

    fn nothing_read(&self) -> AppError {
        let places: Vec<String> = self.request.sources.iter().map(|path| path.display().to_string()).collect();
        let message = format!("no scheduled job or run could be read in {}", places.join(", "));
        AppError::new(ErrorKind::NothingRead, message)
            .hint(
                "In a folder, cronaudit looks for cron/executions.db, cron/jobs.json, cron/output/, state.db and \
                 logs/, also under profiles/.",
            )
            .hint(
                "Pass --source with a Hermes home, a backup zip, its databases or a table of runs, or set \
                 HERMES_HOME.",
            )
    }

    fn warn_of_stores(&self, history: &History) {
        history.stores().for_each(|(profile, store)| self.warn_of(&profile.home, store));
    }

    /// Names a store that is damaged, or what was skipped of it.
    fn warn_of(&self, home: &str, store: &Store) {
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
