//! Tells an OpenClaw state folder, and reads it in two steps: what there is, then what a command needs.

use std::path::Path;

use anyhow::Result;
use arcstr::ArcStr;

use super::gateway_db::GatewayDb;
use super::hosting::CommandJobs;
use super::job_list::ListAuthor;
use super::records::{self, FolderRecords, JobDefinition, RunRecord};
use super::run_logs::{self, RunLogs};
use super::{job_list, join, markers, transcripts};
use crate::history::{Condition, Conventions, History, Store};
use crate::source::archive::{Archive, KnownJobs, RecordKind, Writer, keep_one_of_each};
use crate::source::files;
use crate::source::hosting::Hosting;
use crate::source::reach::{Dated, Floors};
use crate::source::reading::Reading;
use crate::source::scheduler::{Claim, Layout, Loaded, ROOT_PROFILE, Scheduler, Survey};
use crate::source::sqlite::{self, LiveDb, columns};
use crate::source::store_path::StorePath;
use crate::source::zones::Fallbacks;

const DATABASE: &str = "state/openclaw.sqlite";

pub struct OpenClaw;

impl Scheduler for OpenClaw {
    fn conventions(&self) -> &'static Conventions {
        &markers::CONVENTIONS
    }

    fn recognises(&self, folder: &Path) -> bool {
        let cron = cron_folder(&StorePath::new(folder, "")).path;
        if folder.join(DATABASE).symlink_metadata().is_ok() {
            return true;
        }
        let start = files::start(&cron.join("jobs.json"), 64 * 1024).unwrap_or_default();
        match job_list::author_of(&crate::text::decode(&start)) {
            ListAuthor::OpenClaw => true,
            ListAuthor::AnotherScheduler => false,
            // Hermes's ledger is a sure sign. Anybody may keep a folder called `output`.
            ListAuthor::Unknown if cron.join("executions.db").exists() => false,
            ListAuthor::Unknown if has_run_logs(&cron) => true,
            ListAuthor::Unknown => {
                folder.join("openclaw.json").symlink_metadata().is_ok() && !cron.join("output").exists()
            }
        }
    }

    fn home(&self, folder: &Path) -> Box<dyn Layout> {
        let top = StorePath::new(folder, "");
        let folders = Some(Folders { cron: cron_folder(&top), agents: top.join("agents") });
        Box::new(StateFolder { database: top.join(DATABASE), folders })
    }

    fn claim(&self, file: &Path, start: &[u8]) -> Result<Option<Claim>> {
        let Some(db) = start.starts_with(sqlite::MAGIC).then(|| LiveDb::open(file)).transpose()?.flatten() else {
            return Ok(None);
        };
        let is_the_gateways =
            db.read(|db| Ok(!columns(db, "cron_jobs")?.is_empty() && columns(db, "executions")?.is_empty()))?;
        let layout =
            || Box::new(StateFolder { database: StorePath::new(file, &file.display().to_string()), folders: None });
        Ok(is_the_gateways.then(|| Claim::Packed(layout(), Vec::new())))
    }

    fn is_a_store(&self, inside: &str) -> bool {
        let database =
            |name: &str, own: &str| name.strip_prefix(own).is_some_and(|rest| matches!(rest, "" | "-wal" | "-shm"));
        match inside.split('/').collect::<Vec<_>>()[..] {
            ["cron", "jobs.json" | "jobs-state.json"] => true,
            ["cron", "runs", name] => run_logs::job_of(name).is_some(),
            ["state", name] => database(name, "openclaw.sqlite"),
            ["agents", _, "agent", name] => database(name, "openclaw-agent.sqlite"),
            ["agents", _, "sessions", name] => transcripts::session_of(name).is_some(),
            _ => false,
        }
    }
}

fn has_run_logs(cron: &Path) -> bool {
    let names = files::names(&cron.join("runs")).unwrap_or_default();
    names.iter().any(|name| run_logs::job_of(name).is_some())
}

/// A `cron` folder is also read by itself.
fn cron_folder(top: &StorePath) -> StorePath {
    let holds = |name: &str| top.path.join(name).exists();
    if !holds("cron") && (holds("jobs.json") || holds("runs")) { top.clone() } else { top.join("cron") }
}

struct StateFolder {
    database: StorePath,
    /// `None` for a database that was given by itself.
    folders: Option<Folders>,
}

struct Folders {
    cron: StorePath,
    agents: StorePath,
}

struct OpenFolder<'a> {
    agents: Option<&'a StorePath>,
    database: GatewayDb,
    logs: Option<RunLogs>,
    jobs: Vec<JobDefinition>,
    job_stores: Vec<Store>,
    reading: Reading<'a>,
}

impl Layout for StateFolder {
    fn hosting(&self) -> &'static dyn Hosting {
        &CommandJobs
    }

    fn survey<'a>(&'a self, reading: Reading<'a>) -> Box<dyn Survey + 'a> {
        let (cron, agents) = self.folders.as_ref().map(|folders| (&folders.cron, &folders.agents)).unzip();
        let open_logs = || cron.map(|cron| RunLogs::open(&cron.join("runs")));
        let (mut database, logs) = rayon::join(|| GatewayDb::open(&self.database, reading), open_logs);
        // A file beside a database that holds jobs is one that a migration left behind.
        let is_passed_over =
            |store: &Store, cron: &StorePath| store.records + store.skipped == 0 && cron.join("jobs.json").may_exist();
        let (job_stores, jobs) = match (database.contents.jobs.take(), cron) {
            (Some((store, jobs)), _) if !cron.is_some_and(|cron| is_passed_over(&store, cron)) => (vec![store], jobs),
            (_, Some(cron)) => job_list::read(cron, reading),
            (_, None) => Default::default(),
        };
        Box::new(OpenFolder { agents, database, logs, jobs, job_stores, reading })
    }
}

impl Survey for OpenFolder<'_> {
    fn kinds(&self) -> &'static [RecordKind] {
        &records::KINDS
    }

    fn known_jobs(&self) -> KnownJobs {
        let mut known = KnownJobs::new();
        for index in self.indexes() {
            index.each_job(&mut |job, _| _ = known.insert(job.clone(), None));
        }
        known.extend(self.jobs.iter().map(|entry| (entry.id.clone(), entry.created_at)));
        known
    }

    fn job_names(&self) -> Vec<(&ArcStr, &str)> {
        self.jobs.iter().filter_map(|entry| Some((&entry.id, entry.name.as_deref()?))).collect()
    }

    fn indexes(&self) -> Vec<&dyn Dated> {
        let tables = self.database.contents.tables.iter().map(|table| &table.index as &dyn Dated);
        tables.chain(self.logs.iter().map(|logs| &logs.index as &dyn Dated)).collect()
    }

    fn load(self: Box<Self>, floors: Floors) -> Box<dyn Loaded> {
        let OpenFolder { agents, mut database, mut logs, jobs, job_stores: mut stores, reading } = *self;
        let mut records =
            FolderRecords { jobs, boots: std::mem::take(&mut database.contents.boots), ..FolderRecords::default() };
        database.load(&floors, reading, &mut records);
        logs.iter_mut().for_each(|logs| logs.load(&floors, reading, &mut records));
        // A migration leaves its records in two stores.
        let in_logs = logs.as_ref().map_or(0, RunLogs::most_copies);
        if database.contents.tables.len() + in_logs > 1 {
            keep_one_of_each::<RunRecord, _>(&mut records.runs);
        }
        // A home is of one generation or another, so only the stores that it has are listed.
        let has_a_database = database.store.condition != Condition::Absent;
        stores.extend(has_a_database.then_some(database.store));
        stores.extend(
            logs.map(|logs| logs.store).filter(|store| !has_a_database || store.condition != Condition::Absent),
        );
        stores.extend(agents.into_iter().flat_map(|agents| transcripts::attach(agents, &mut records.runs, reading)));
        Box::new(LoadedFolder { records, stores, floors })
    }
}

struct LoadedFolder {
    records: FolderRecords,
    stores: Vec<Store>,
    floors: Floors,
}

impl Loaded for LoadedFolder {
    fn stores(&self) -> Vec<Store> {
        self.stores.clone()
    }

    fn store_in(&self, writer: &mut Writer, _: &KnownJobs) -> Result<()> {
        writer.store(ROOT_PROFILE, &self.records.jobs, None)?;
        writer.store(ROOT_PROFILE, self.records.runs.iter().map(|run| &**run), None)?;
        writer.store(ROOT_PROFILE, &self.records.boots, None)
    }

    fn join(self: Box<Self>, archive: Option<Archive>, label: &str, zones: Fallbacks) -> History {
        let LoadedFolder { mut records, mut stores, floors } = *self;
        let add = |_, mut kept: FolderRecords| {
            records.jobs.append(&mut kept.jobs);
            records.runs.append(&mut kept.runs);
            records.boots.append(&mut kept.boots);
        };
        stores.extend(archive.map(|archive| archive.load(&floors, add)));
        join::join(records, stores, &floors, label, zones)
    }
}
