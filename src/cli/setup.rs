//! From options to a finished audit: the config, the sources, the present, the window and the jobs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::moment::{Moment, Now};
use super::options::Options;
use super::output::{Progress, tell};
use super::{NothingRead, Status, environment};
use crate::audit::{Audit, LOOKBACK_RUNS, View};
use crate::checks::Severity;
use crate::config::{Config, JobPattern};
use crate::history::{Condition, History, Store};
use crate::source::{self, ArchiveChoice, Depth, Fallbacks, Source, files};
use crate::text::{count, did_you_mean, excerpt};
use crate::time::{DAY, Span, Time, Zone};

pub const CONFIG_NAME: &str = "cronaudit.toml";
pub const LAST_WEEK: Moment = Moment::Ago(7.0 * DAY);

pub struct Setup<'a> {
    pub options: &'a Options,
    pub config: Config,
    pub sources: Vec<Source>,
    paths: Vec<PathBuf>,
    archive: ArchiveChoice,
}

/// An audit, with the part of it that was asked about.
pub struct Audited {
    pub audit: &'static Audit,
    pub view: View<'static>,
    fail_on: Option<Severity>,
}

pub fn read_config(path: &Path) -> Result<Config> {
    let bytes = std::fs::File::open(path).and_then(|file| files::read_all(file, crate::limits::SETTINGS_BYTES));
    let bytes = bytes.with_context(|| format!("cannot read the config {}", path.display()))?;
    Config::parse(&crate::text::decode(&bytes), &path.display().to_string())
}

impl<'a> Setup<'a> {
    pub fn new(options: &'a Options) -> Result<Setup<'a>> {
        let paths = options.source_paths();
        let beside_the_source = paths
            .first()
            .filter(|path| *path != Path::new("-"))
            .and_then(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
        let folders = beside_the_source.map(Path::to_owned).into_iter().chain(environment::config_folder());
        let found = || folders.map(|folder| folder.join(CONFIG_NAME)).find(|path| path.is_file());
        let config =
            options.config.clone().or_else(found).map(|path| read_config(&path)).transpose()?.unwrap_or_default();
        let sources = source::locate(&paths, || files::read_all(std::io::stdin(), crate::limits::TABLE_BYTES));
        let homes = sources.iter().filter(|source| matches!(source, Source::Home(_))).count();
        ensure!(
            options.archive.is_none() || homes <= 1,
            "an archive belongs to one home, and {homes} were given with --archive"
        );
        if options.archive.is_some() && sources.iter().all(|source| matches!(source, Source::Table(..))) {
            tell("warning", "--archive is not read: only a Hermes home has an archive");
        }
        let archive = match (&options.archive, environment::archive_folder()) {
            (Some(file), _) => ArchiveChoice::File(file.clone()),
            (None, Some(folder)) if !options.no_archive => ArchiveChoice::InFolder(folder),
            _ => ArchiveChoice::None,
        };
        Ok(Setup { options, config, sources, paths, archive })
    }

    /// Lends the options for reading, with a progress bar.
    pub fn reading<T>(&self, read: impl FnOnce(&source::Options) -> T) -> T {
        let progress = Progress::new();
        read(&source::Options {
            config: &self.config,
            zones: Fallbacks { stated: self.config.source_timezone.map(|zone| zone.0), system: environment::zone() },
            archive: &self.archive,
            redact: !self.options.no_redact,
            user_folder: dirs::home_dir().as_deref(),
            progress: &|done, more| progress.advance(done, more),
        })
    }

    fn read(&self, depth: &Depth) -> Result<History> {
        let mut history = History::default();
        self.reading(|options| {
            self.sources.iter().try_for_each(|source| source.read(depth, options).map(|read| history.append(read)))
        })?;
        if history.jobs.is_empty() && history.profiles.iter().all(|profile| profile.events.is_empty()) {
            report_problems(history.stores().map(|(profile, store)| (&*profile.home, store)));
            bail!(self.nothing_read());
        }
        // A misspelt name would leave its job unchecked, with no sign of it.
        let idle = self.config.job.iter().filter(|entry| !history.jobs.iter().any(|job| entry.pattern.matches(job)));
        let idle: Vec<String> = idle.map(|entry| format!("`{}`", excerpt(&entry.pattern.text, 60))).collect();
        if let Some(profile) = history.profiles.first_mut().filter(|_| !idle.is_empty()) {
            profile
                .caveats
                .push(format!("The config has a [[job]] for {}, which matches no job here.", idle.join(", ")));
        }
        Ok(history)
    }

    pub fn nothing_read(&self) -> NothingRead {
        let places = self.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        NothingRead(format!(
            "no scheduled job or run could be read in {places}\n\
             In a folder, cronaudit looks for cron/executions.db, cron/jobs.json, cron/output/, state.db and logs/, also under profiles/.\n\
             Pass --source with a Hermes home, a backup zip, its databases or a table of runs, or set HERMES_HOME."
        ))
    }

    /// The audit's present, and the zone in which dates on the command line are read.
    pub fn present(&self) -> Result<(Time, Zone)> {
        let (options, clock) = (self.options, environment::clock());
        // Only a glance at the sources tells their newest record and their zone.
        let glance = self.read(&Depth { since: Time::MAX, lookback: 3, whole: HashSet::new() })?;
        let zone = options.tz.unwrap_or_else(|| zone_of(&glance));
        let now = match options.now {
            None => clock,
            Some(Now::Latest) => glance.latest().unwrap_or(clock),
            Some(Now::At(moment)) => moment.resolve(clock, zone),
        };
        Ok((now, zone))
    }

    /// The present, and the window of `--since` and `--until`. Without `--since`, `usual` counts back from its end.
    pub fn window(&self, usual: Moment) -> Result<(Time, Span)> {
        let options = self.options;
        let at = options.now.and_then(|now| if let Now::At(moment) = now { Some(moment) } else { None });
        let needs_a_zone =
            [options.since, options.until, at].iter().any(|moment| matches!(moment, Some(Moment::Wall(_))));
        let (now, zone) = match needs_a_zone || options.now == Some(Now::Latest) {
            true => self.present()?,
            false => (at.unwrap_or(Moment::Ago(0.0)).resolve(environment::clock(), Zone::UTC), Zone::UTC),
        };
        let until = options.until.filter(|until| *until != Moment::All).map(|until| until.resolve(now, zone));
        let since = options
            .since
            .map_or_else(|| usual.resolve(until.unwrap_or(now).min(now), zone), |since| since.resolve(now, zone));
        ensure!(until.is_none_or(|until| since < until), "--since must lie before --until");
        Ok((now, Span::new(since, until.unwrap_or(Time::MAX).min(now.plus(1e-6)))))
    }

    /// Audits the window of the options, reading no more than it needs.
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
        report_problems(audit.history.stores().map(|(profile, store)| (&*profile.home, store)));
        if let Some(archive) = self.options.archive.as_ref().filter(|archive| !archive.exists()) {
            tell("warning", &format!("there is no archive at {}; only the source was read", archive.display()));
        }
        // The process ends with the command, and freeing 100,000 runs one by one takes a tenth of its time.
        let audit: &'static Audit = Box::leak(Box::new(audit));
        let zone = self.options.tz.unwrap_or_else(|| zone_of(&audit.history));
        let view = View { audit, window, zone, jobs: self.select_jobs(&audit.history)? };
        Ok(Audited { audit, view, fail_on: self.options.fail_on.map(Severity::from) })
    }

    fn select_jobs(&self, history: &History) -> Result<Vec<usize>> {
        let (profiles, patterns) =
            (&self.options.profile, self.options.job.iter().cloned().map(JobPattern::from).collect::<Vec<_>>());
        let known = || history.profiles.iter().map(|profile| profile.name.as_str());
        if let Some(unknown) = profiles.iter().find(|name| !known().any(|known| known == *name)) {
            bail!("there is no profile `{unknown}`; there are: {}", known().collect::<Vec<_>>().join(", "));
        }
        let in_profile = || {
            history
                .jobs
                .iter()
                .enumerate()
                .filter(|(_, job)| profiles.is_empty() || profiles.contains(&history.profile_of(job).name))
        };
        if let Some(unknown) = patterns.iter().find(|pattern| !in_profile().any(|(_, job)| pattern.matches(job))) {
            bail!(
                "no job matches `{}`{}",
                unknown.text,
                did_you_mean(&unknown.text, in_profile().map(|(_, job)| job.name.as_str()))
            );
        }
        Ok(in_profile()
            .filter(|(_, job)| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(job)))
            .map(|(index, _)| index)
            .collect())
    }
}

fn zone_of(history: &History) -> Zone {
    history
        .jobs
        .first()
        .map(|job| history.profile_of(job))
        .or(history.profiles.first())
        .map_or(Zone::UTC, |profile| profile.zone)
}

/// Names on standard error each store that is damaged, and what was skipped. Returns whether any is damaged.
pub fn report_problems<'a>(stores: impl Iterator<Item = (&'a str, &'a Store)>) -> bool {
    let mut damaged = false;
    for (home, store) in stores.filter(|(_, store)| !store.problems.is_empty()) {
        let place = if home.contains(&store.path) { store.path.clone() } else { format!("{} in {home}", store.path) };
        let problems = store.problems.join("\n    ");
        match store.condition {
            Condition::Damaged => tell("warning", &format!("cannot read {place}: {problems}")),
            _ => tell("warning", &format!("skipped {} of {place}: {problems}", count(store.skipped, "item"))),
        }
        damaged |= store.condition == Condition::Damaged;
    }
    damaged
}

impl Audited {
    /// Says on standard error that the window is empty, for a command whose answer would not.
    pub fn warn_if_empty(&self) {
        self.view.emptiness().into_iter().for_each(|emptiness| tell("warning", &emptiness));
    }

    /// The exit status, given whether a gate of the command's own tripped.
    pub fn status(&self, gate_tripped: bool) -> Status {
        let fails = |least: Severity| {
            let by_incident = self.view.incidents().any(|incident| {
                incident.open
                    && !incident.acknowledged
                    && self.view.still_hit(incident).iter().any(|job| self.view.shows_any(&[*job]))
            });
            by_incident
                || self.view.findings().iter().any(|finding| finding.needs_attention() && finding.severity >= least)
        };
        if gate_tripped || self.fail_on.is_some_and(fails) {
            Status::Tripped
        } else if self.audit.history.stores().any(|(_, store)| store.condition == Condition::Damaged) {
            Status::Damaged
        } else {
            Status::Done
        }
    }
}
