//! Tells an OpenClaw state folder, and reads it in two steps: what there is, then what a command needs.

use std::path::Path;

use anyhow::Result;

use super::gateway_db::GatewayDb;
use super::hosting::CommandJobs;
use super::records::{self, Boot, JobEntry, Records, RunRecord};
use super::run_logs::{self, RunLogs};
use super::{job_list, join, transcripts};
use crate::history::{Condition, History, Store};
use crate::source::archive::{Archive, KnownJobs, RecordKind, Writer, keep_one_of_each};
use crate::source::files;
use crate::source::hosting::Hosting;
use crate::source::reach::{Dated, Floors};
use crate::source::reading::Reading;
use crate::source::scheduler::{Layout, Loaded, ROOT_PROFILE, Scheduler, Survey};
use crate::source::spot::Spot;
use crate::source::zones::Fallbacks;

const DATABASE: &str = "state/openclaw.sqlite";

pub struct OpenClaw;

impl Scheduler for OpenClaw {
    fn recognises(&self, folder: &Path) -> bool {
        let cron = StateFolder::at(folder).cron.path;
        let has_run_logs = || {
            files::names(&cron.join("runs"))
                .is_ok_and(|names| names.iter().any(|name| run_logs::job_of(name).is_some()))
        };
        let holds = |name: &str| folder.join(name).symlink_metadata().is_ok();
        let has_other_runs = cron.join("output").exists() || cron.join("executions.db").exists();
        holds(DATABASE)
            || files::start(&cron.join("jobs.json"), 64 * 1024).is_ok_and(|start| job_list::is_openclaws(&start))
            || (!has_other_runs && (has_run_logs() || holds("openclaw.json")))
    }

    fn home(&self, folder: &Path) -> Box<dyn Layout> {
        Box::new(StateFolder::at(folder))
    }

    fn is_a_store(&self, inside: &str) -> bool {
        let database =
            |name: &str, own: &str| name.strip_prefix(own).is_some_and(|rest| matches!(rest, "" | "-wal" | "-shm"));
        match inside.split('/').collect::<Vec<_>>()[..] {
            ["openclaw.json"] | ["cron", "jobs.json" | "jobs-state.json"] => true,
            ["cron", "runs", name] => run_logs::job_of(name).is_some(),
            ["state", name] => database(name, "openclaw.sqlite"),
            ["agents", _, "agent", name] => database(name, "openclaw-agent.sqlite"),
            ["agents", _, "sessions", name] => transcripts::session_of(name).is_some(),
            _ => false,
        }
    }
}

struct StateFolder {
    top: Spot,
    cron: Spot,
}

impl StateFolder {
    /// A state folder, or its `cron` folder by itself.
    fn at(folder: &Path) -> StateFolder {
        let top = Spot::new(folder, "");
        let is_flat =
            !folder.join("cron").exists() && ["jobs.json", "runs"].iter().any(|name| folder.join(name).exists());
        StateFolder { cron: if is_flat { top.clone() } else { top.join("cron") }, top }
    }
}

struct OpenFolder<'a> {
    agents: Spot,
    database: GatewayDb,
    logs: RunLogs,
    jobs: Vec<JobEntry>,
    job_stores: Vec<Store>,
    reading: Reading<'a>,
}

impl Layout for StateFolder {
    fn hosting(&self) -> &'static dyn Hosting {
        &CommandJobs
    }

    fn survey<'a>(&'a self, reading: Reading<'a>) -> Box<dyn Survey + 'a> {
        let (mut database, logs) = rayon::join(
            || GatewayDb::open(&self.top.join(DATABASE), reading),
            || RunLogs::open(&self.cron.join("runs")),
        );
        // A file beside a database that holds jobs is one that a migration left behind.
        let has_a_file = self.cron.join("jobs.json").may_exist();
        let in_database =
            database.contents.jobs.take().filter(|(store, _)| store.records + store.skipped > 0 || !has_a_file);
        let (job_stores, jobs) =
            in_database.map_or_else(|| job_list::read(&self.cron, reading), |(store, jobs)| (vec![store], jobs));
        Box::new(OpenFolder { agents: self.top.join("agents"), database, logs, jobs, job_stores, reading })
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

    fn indexes(&self) -> Vec<&dyn Dated> {
        let tables = self.database.contents.tables.iter().map(|table| &table.index as &dyn Dated);
        tables.chain([&self.logs.index as &dyn Dated]).collect()
    }

    fn load(self: Box<Self>, floors: Floors) -> Box<dyn Loaded> {
        let OpenFolder { agents, mut database, mut logs, jobs, job_stores: mut stores, reading } = *self;
        let mut records = Records { jobs, boots: std::mem::take(&mut database.contents.boots), ..Records::default() };
        database.load(&floors, reading, &mut records);
        let in_database = records.runs.len();
        logs.load(&floors, reading, &mut records);
        if database.contents.tables.len() > 1
            || (0 < in_database && in_database < records.runs.len())
            || logs.has_copies()
        {
            keep_one_of_each::<RunRecord, _>(&mut records.runs);
        }
        // A home is of one generation or another, so only the stores that it has are listed.
        let has_a_database = database.store.condition != Condition::Absent;
        stores.extend(has_a_database.then_some(database.store));
        stores.extend((!has_a_database || logs.store.condition != Condition::Absent).then_some(logs.store));
        stores.append(&mut transcripts::attach(&agents, &mut records.runs, reading));
        Box::new(HomeRecords { records, stores, floors })
    }
}

struct HomeRecords {
    records: Records,
    stores: Vec<Store>,
    floors: Floors,
}

impl Loaded for HomeRecords {
    fn stores(&self) -> Vec<Store> {
        self.stores.clone()
    }

    fn store_in(&self, writer: &mut Writer, _: &KnownJobs) -> Result<()> {
        writer.store::<JobEntry>(ROOT_PROFILE, &self.records.jobs, None)?;
        writer.store::<RunRecord>(ROOT_PROFILE, &self.records.runs, None)?;
        writer.store::<Boot>(ROOT_PROFILE, &self.records.boots, None)
    }

    fn join(self: Box<Self>, archive: Option<Archive>, label: &str, zones: Fallbacks) -> History {
        let HomeRecords { mut records, mut stores, floors } = *self;
        let add = |_, mut kept: Records| {
            records.jobs.append(&mut kept.jobs);
            records.runs.append(&mut kept.runs);
            records.boots.append(&mut kept.boots);
        };
        stores.extend(archive.map(|archive| archive.load(&floors, add)));
        join::join(records, stores, &floors, label, zones)
    }
}
