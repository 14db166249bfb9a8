//! Turns a [`Home`] into files, one module a store.

mod deliveries;
mod documents;
mod incidents;
mod jobs;
mod ledger;
mod logs;
mod sessions;
mod transcript;
mod usage;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono_tz::Tz;
use rusqlite::Connection;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::era::{Era, Store};
use super::home::{Home, JobHistory};
use super::job::ROOT_PROFILE;
use super::record::{Record, profile_prefix};
use super::run::Ending;
use super::time::{Time, epoch, iso, seconds};

impl Home {
    /// Writes the home, as of [`Home::now`], to a folder that goes when the result is dropped.
    pub fn write(&self) -> TempDir {
        let folder = TempDir::new().expect("a temporary folder");
        self.write_to(folder.path()).expect("a written home");
        folder
    }

    /// Replaces this home's stores under `root` and leaves other files alone, so a home can be written again later.
    pub fn write_to(&self, root: &Path) -> Result<()> {
        for folder in self.folders(root) {
            for &store in self.stores.iter().filter(|store| self.era.has(**store)) {
                folder.replace(store).with_context(|| format!("writing {store:?} in {}", folder.path.display()))?;
            }
        }
        Ok(())
    }

    /// For homes too large for memory: appends the runs added since the last call to the ledger and `state.db`,
    /// and forgets what was said in them. Only the config, the jobs and the heartbeat can be written afterwards.
    pub fn spill(&mut self, root: &Path) -> Result<()> {
        for folder in self.folders(root) {
            ledger::write(&folder)?;
            sessions::write(&folder)?;
        }
        for job in &mut self.jobs {
            for record in &mut job.records[job.spilled..] {
                record.run.steps = Vec::new();
                if let Ending::Answered(text) = &mut record.run.ending {
                    *text = String::new();
                }
            }
            job.spilled = job.records.len();
        }
        Ok(())
    }

    fn folders(&self, root: &Path) -> Vec<Folder<'_>> {
        let now = self.now();
        let profiles: BTreeSet<&str> =
            self.jobs.iter().map(|job| job.latest().profile.as_str()).chain([ROOT_PROFILE]).collect();
        let folder = |profile| Folder { home: self, profile, path: root.join(profile_prefix(profile)), now };
        profiles.into_iter().map(folder).collect()
    }
}

/// One profile's folder at the moment of writing.
struct Folder<'a> {
    home: &'a Home,
    profile: &'a str,
    path: PathBuf,
    now: Time,
}

impl<'a> Folder<'a> {
    fn replace(&self, store: Store) -> Result<()> {
        match store {
            Store::Config => self.put("config.yaml", &format!("timezone: {}\n", self.home.zone)),
            Store::Jobs => jobs::write(self),
            Store::Heartbeat => self.write_heartbeat(),
            Store::Usage => usage::write(self),
            Store::Ledger => self.remove(ledger::FILE).and_then(|()| ledger::write(self)),
            Store::Sessions => self.remove(sessions::FILE).and_then(|()| sessions::write(self)),
            Store::Deliveries => self.remove(deliveries::FILE).and_then(|()| deliveries::write(self)),
            Store::Outputs => self.remove("cron/output").and_then(|()| documents::write(self)),
            Store::Logs => self.remove("logs").and_then(|()| logs::write(self)),
        }
    }

    fn write_heartbeat(&self) -> Result<()> {
        let last_tick = self.home.gateway.down_since(self.now).unwrap_or(self.now) - seconds(1);
        let stamp = format!("{:.6}", epoch(last_tick));
        let pid =
            if self.era() >= Era::V0_21 { format!(" {}", self.home.gateway.pid(last_tick)) } else { String::new() };
        self.put("cron/ticker_heartbeat", &format!("{stamp}{pid}"))?;
        self.put("cron/ticker_last_success", &stamp)
    }

    fn era(&self) -> Era {
        self.home.era
    }

    fn system_zone(&self) -> Tz {
        self.home.system_zone.unwrap_or(self.home.zone)
    }

    fn iso(&self, time: Time) -> String {
        iso(time, self.home.zone)
    }

    /// Whether this folder has `store` at all: it may lie in the root instead.
    fn holds(&self, store: Store) -> bool {
        self.profile == ROOT_PROFILE || !self.home.in_root.contains(&store)
    }

    fn jobs(&self, store: Store) -> impl Iterator<Item = &'a JobHistory> {
        let holds_every_profile = self.home.in_root.contains(&store);
        self.home
            .jobs
            .iter()
            .filter(move |job| self.profile == if holds_every_profile { ROOT_PROFILE } else { &job.latest().profile })
    }

    /// The runs that this folder's `store` knows of by now, oldest first.
    fn records(&self, store: Store) -> Vec<&'a Record> {
        let mut records: Vec<&Record> = self
            .jobs(store)
            .flat_map(|job| &job.records[job.spilled..])
            .filter(|record| record.handle.claimed_at <= self.now && !record.run.absent_from.contains(&store))
            .collect();
        records.sort_by_key(|record| record.handle.claimed_at);
        records
    }

    fn prepare(&self, file: &str) -> Result<PathBuf> {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(path)
    }

    fn put(&self, file: &str, content: &str) -> Result<()> {
        Ok(fs::write(self.prepare(file)?, content)?)
    }

    fn remove(&self, entry: &str) -> Result<()> {
        let path = self.path.join(entry);
        match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Runs `create` if the database is new, then `fill`, and leaves it in WAL mode with no sidecars.
    fn database(
        &self,
        file: &str,
        create: impl FnOnce(&Connection) -> Result<()>,
        fill: impl FnOnce(&Connection) -> Result<()>,
    ) -> Result<()> {
        let path = self.prepare(file)?;
        let is_new = !path.exists();
        let mut database = Connection::open(path)?;
        database.pragma_update(None, "synchronous", "OFF")?;
        database.pragma_update(None, "journal_mode", "MEMORY")?;
        let transaction = database.transaction()?;
        if is_new {
            create(&transaction)?;
        }
        fill(&transaction)?;
        transaction.commit()?;
        Ok(database.pragma_update(None, "journal_mode", "WAL")?)
    }
}

/// Packs a written home as `hermes backup` does: entries relative to the root, with no wrapper folder.
pub fn backup(root: &Path, zip_file: &Path) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(zip_file)?);
    let mut pending = BTreeSet::from([root.to_owned()]);
    while let Some(path) = pending.pop_first() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?);
        } else if path != zip_file {
            let name = path.strip_prefix(root)?.to_string_lossy().replace('\\', "/");
            zip.start_file(name, SimpleFileOptions::default())?;
            io::copy(&mut File::open(&path)?, &mut zip)?;
        }
    }
    zip.finish()?;
    Ok(())
}
