//! Reads a home in two steps: first what is cheap and tells what there is, then what a command needs.

use anyhow::Result;
use arcstr::ArcStr;

use super::hosting::ScriptJobs;
use super::layout::ProfileLayout;
use super::records::{HomeRecords, ProfileRecords, Records};
use super::stores::ledger::Ledger;
use super::stores::outputs::Outputs;
use super::stores::sessions::Sessions;
use super::stores::settings::Settings;
use super::stores::{deliveries, heartbeat, jobs, logs, pause_file, settings, usage};
use super::{join, keyed};
use crate::history::{History, Store};
use crate::source::Fallbacks;
use crate::source::archive::{Archive, JobIds, KnownJobs, RecordKind, Writer};
use crate::source::hermes::stores::session_files::SessionFiles;
use crate::source::hosting::Hosting;
use crate::source::reach::{Dated, Floors};
use crate::source::reading::Reading;
use crate::source::scheduler::{Layout, Loaded, ROOT_PROFILE, Survey};
use crate::source::scratch::TemporaryFolder;

pub struct HomeLayout {
    pub profiles: Vec<ProfileLayout>,
    /// Where a backup lies unpacked.
    pub _unpacked: Option<TemporaryFolder>,
}

struct OpenHome<'a> {
    profiles: Vec<OpenProfile<'a>>,
    reading: Reading<'a>,
}

struct OpenProfile<'a> {
    layout: &'a ProfileLayout,
    read: ProfileRecords,
    ledgers: Vec<Ledger<'a>>,
    sessions: Vec<Sessions<'a>>,
    session_files: Option<SessionFiles>,
    outputs: Option<Outputs>,
}

impl Layout for HomeLayout {
    fn hosting(&self) -> &'static dyn Hosting {
        &ScriptJobs
    }

    fn survey<'a>(&'a self, reading: Reading<'a>) -> Box<dyn Survey + 'a> {
        let profiles = self.profiles.iter().map(|profile| OpenProfile::open(profile, reading)).collect();
        Box::new(OpenHome { profiles, reading })
    }
}

impl Survey for OpenHome<'_> {
    fn kinds(&self) -> &'static [RecordKind] {
        &keyed::KINDS
    }

    fn known_jobs(&self) -> KnownJobs {
        let mut known = KnownJobs::new();
        for profile in self.profiles.iter().filter(|profile| !profile.layout.borrowed) {
            for index in profile.indexes() {
                index.each_job(&mut |job, _| _ = known.entry(job.clone()).or_insert(None));
            }
            known.extend(profile.read.records.jobs.iter().map(|entry| (entry.id.clone(), entry.created_at)));
        }
        known
    }

    fn job_names(&self) -> Vec<(&ArcStr, &str)> {
        let entries = self.profiles.iter().flat_map(|profile| &profile.read.records.jobs);
        entries.filter_map(|entry| Some((&entry.id, entry.name.as_deref()?))).collect()
    }

    fn indexes(&self) -> Vec<&dyn Dated> {
        self.profiles.iter().flat_map(OpenProfile::indexes).collect()
    }

    fn load(mut self: Box<Self>, floors: Floors) -> Box<dyn Loaded> {
        // Ledgers first: a run that they show as finished is then complete in every store that is read after them.
        for profile in &mut self.profiles {
            for mut ledger in profile.ledgers.drain(..) {
                profile.read.records.executions.append(ledger.load(&floors, self.reading));
                profile.read.records.incidents.append(&mut ledger.survey.incidents);
                profile.read.stores.push(ledger.store);
            }
        }
        let profiles = self.profiles.into_iter().map(|profile| profile.load(&floors, self.reading)).collect();
        Box::new(HomeRecords { profiles, floors })
    }
}

impl Loaded for HomeRecords {
    fn stores(&self) -> Vec<Store> {
        self.profiles.iter().flat_map(|profile| profile.stores.clone()).collect()
    }

    fn store_in(&self, writer: &mut Writer, jobs: &KnownJobs) -> Result<()> {
        // Of a borrowed root, only what it holds of this home's jobs.
        let mut profiles = self.profiles.iter();
        profiles
            .try_for_each(|profile| profile.records.store_in(writer, &profile.name, profile.borrowed.then_some(jobs)))
    }

    fn join(mut self: Box<Self>, archive: Option<Archive>, label: &str, zones: Fallbacks) -> History {
        let profiles = &mut self.profiles;
        let with_its_jobs = |profile: &ProfileRecords| (profile.name.clone(), job_ids(&profile.records));
        let live = || profiles.iter().map(with_its_jobs).collect::<Vec<_>>();
        let new_names =
            archive.as_ref().map(|archive| archive.renamed_profiles(&live(), ROOT_PROFILE)).unwrap_or_default();
        let add = |name: String, records: Records| {
            let name = new_names.get(&name).cloned().unwrap_or(name);
            let place = profiles.iter().position(|profile| profile.name == name).unwrap_or_else(|| {
                profiles.push(ProfileRecords { name, ..ProfileRecords::default() });
                profiles.len() - 1
            });
            profiles[place].records.append(records);
            profiles[place].has_copies = true;
        };
        let store = archive.map(|archive| archive.load(&self.floors, add));
        if let Some(first) = self.profiles.first_mut() {
            first.stores.extend(store);
        }
        join::join(*self, label, zones)
    }
}

impl<'a> OpenProfile<'a> {
    fn open(layout: &'a ProfileLayout, reading: Reading) -> OpenProfile<'a> {
        let mut read = ProfileRecords {
            name: layout.name.clone(),
            borrowed: layout.borrowed,
            stores: layout.unlisted.clone(),
            has_copies: layout.ledgers.len() > 1 || layout.sessions.len() > 1,
            ..ProfileRecords::default()
        };
        let settings = layout.settings.as_ref().map_or_else(Settings::default, |store_path| {
            let (store, settings) = settings::read(store_path);
            read.stores.push(store);
            settings
        });
        read.configured_zone = settings.zone;
        let reading = Reading { naive_zone: settings.zone.unwrap_or(reading.naive_zone), ..reading };
        read.pause_file = layout.pause_file.as_ref().and_then(|store_path| pause_file::read(store_path, reading));
        for store_path in &layout.jobs {
            let (store, mut entries) = jobs::read(store_path, reading);
            read.stores.push(store);
            read.records.jobs.append(&mut entries);
        }
        let (ledgers, sessions) = rayon::join(
            || layout.ledgers.iter().map(|store_path| Ledger::open(store_path, reading)).collect(),
            || layout.sessions.iter().map(|store_path| Sessions::open(store_path, &settings)).collect(),
        );
        let outputs = layout.cron.as_ref().map(|cron| Outputs::open(cron.join("output"), settings.output_retention));
        let session_files = layout.session_files.as_ref().and_then(SessionFiles::open);
        OpenProfile { layout, read, ledgers, sessions, session_files, outputs }
    }

    fn indexes(&self) -> Vec<&dyn Dated> {
        let mut indexes: Vec<&dyn Dated> = Vec::new();
        indexes.extend(self.ledgers.iter().map(|ledger| &ledger.survey.index as &dyn Dated));
        indexes.extend(self.sessions.iter().map(|sessions| &sessions.survey.index as &dyn Dated));
        indexes.extend(self.session_files.iter().map(|files| &files.index as &dyn Dated));
        indexes.extend(self.outputs.iter().map(|outputs| &outputs.index as &dyn Dated));
        indexes
    }

    fn load(self, floors: &Floors, reading: Reading) -> ProfileRecords {
        let OpenProfile { layout, mut read, sessions, session_files, outputs, .. } = self;
        let (stores, records) = (&mut read.stores, &mut read.records);
        for mut sessions in sessions {
            records.sessions.append(sessions.load(floors, reading));
            stores.push(sessions.store);
        }
        if let Some(mut files) = session_files {
            let known = records.sessions.iter().map(|session| &*session.id).collect();
            records.session_files = files.load(floors, &known, reading);
            stores.push(files.store);
        }
        if let Some(mut outputs) = outputs {
            records.outputs = outputs.load(floors, reading);
            stores.push(outputs.store);
        }
        for store_path in &layout.deliveries {
            collect(deliveries::read(store_path, reading), stores, &mut records.sends);
        }
        if let Some(cron) = &layout.cron {
            collect(usage::read(&cron.join("usage_audit.jsonl"), floors, reading), stores, &mut records.usage);
            collect(heartbeat::read(cron, reading), stores, &mut records.heartbeats);
        }
        if let Some(folder) = &layout.logs {
            collect(logs::read(folder, reading), stores, &mut records.lines);
        }
        read
    }
}

fn job_ids(records: &Records) -> JobIds {
    let listed = records.jobs.iter().map(|entry| &entry.id);
    listed
        .chain(records.executions.jobs())
        .chain(records.sessions.jobs())
        .chain(records.outputs.jobs())
        .cloned()
        .collect()
}

fn collect<T>((store, found): (Store, impl IntoIterator<Item = T>), stores: &mut Vec<Store>, records: &mut Vec<T>) {
    stores.push(store);
    records.extend(found);
}
