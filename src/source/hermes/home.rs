//! Reads a home in two steps: first what is cheap and tells what there is, then what a command needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::layout::{Layout, ProfileLayout};
use super::records::Records;
use super::stores::ledger::Ledger;
use super::stores::outputs::Outputs;
use super::stores::sessions::Sessions;
use super::stores::settings::Settings;
use super::stores::{deliveries, heartbeat, jobs, logs, settings, usage};
use crate::history::Store;
use crate::source::hermes::stores::session_files::SessionFiles;
use crate::source::reach::{Depth, Floors};
use crate::source::reading::Reading;
use crate::time::{Time, Zone};

pub struct HomeRecords {
    pub profiles: Vec<ProfileRecords>,
    pub floors: Floors,
}

#[derive(Default)]
pub struct ProfileRecords {
    pub name: String,
    /// See `ProfileLayout::borrowed`.
    pub borrowed: bool,
    pub configured_zone: Option<Zone>,
    pub stores: Vec<Store>,
    pub records: Records,
    /// Some records may be held twice.
    pub has_copies: bool,
}

pub struct OpenHome<'a> {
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

impl<'a> OpenHome<'a> {
    pub fn open(layout: &'a Layout, reading: Reading<'a>) -> OpenHome<'a> {
        OpenHome {
            profiles: layout.profiles.iter().map(|profile| OpenProfile::open(profile, reading)).collect(),
            reading,
        }
    }

    /// Every job that the home knows of, with its creation time where that is known.
    pub fn known_jobs(&self) -> BTreeMap<Arc<str>, Option<Time>> {
        let mut known = BTreeMap::new();
        for profile in self.profiles.iter().filter(|profile| !profile.layout.borrowed) {
            let in_ledgers = profile.ledgers.iter().flat_map(|ledger| ledger.survey.index.jobs().map(|(job, _)| job));
            let in_sessions =
                profile.sessions.iter().flat_map(|sessions| sessions.survey.index.jobs().map(|(job, _)| job));
            let in_outputs = profile.outputs.iter().flat_map(|outputs| outputs.index.jobs().map(|(job, _)| job));
            let in_files = profile.session_files.iter().flat_map(|files| files.index.jobs().map(|(job, _)| job));
            for job in in_ledgers.chain(in_sessions).chain(in_files).chain(in_outputs) {
                known.entry(job.clone()).or_insert(None);
            }
            known.extend(profile.read.records.jobs.iter().map(|entry| (entry.id.clone(), entry.created_at)));
        }
        known
    }

    pub fn fit(&self, floors: &mut Floors, depth: &Depth) {
        for profile in &self.profiles {
            profile.ledgers.iter().for_each(|ledger| floors.fit(&ledger.survey.index, depth));
            profile.sessions.iter().for_each(|sessions| floors.fit(&sessions.survey.index, depth));
            profile.session_files.iter().for_each(|files| floors.fit(&files.index, depth));
            profile.outputs.iter().for_each(|outputs| floors.fit(&outputs.index, depth));
        }
    }

    pub fn load(mut self, mut floors: Floors) -> HomeRecords {
        for profile in &self.profiles {
            profile.ledgers.iter().for_each(|ledger| floors.count_unread(&ledger.survey.index));
            profile.sessions.iter().for_each(|sessions| floors.count_unread(&sessions.survey.index));
            profile.session_files.iter().for_each(|files| floors.count_unread(&files.index));
            profile.outputs.iter().for_each(|outputs| floors.count_unread(&outputs.index));
        }
        floors.settle();
        // Ledgers first: a run that they show as finished is then complete in every store that is read after them.
        for profile in &mut self.profiles {
            for mut ledger in profile.ledgers.drain(..) {
                profile.read.records.executions.append(&mut ledger.load(&floors, self.reading));
                profile.read.records.incidents.append(&mut ledger.survey.incidents);
                profile.read.stores.push(ledger.store);
            }
        }
        let profiles = self.profiles.into_iter().map(|profile| profile.load(&floors, self.reading)).collect();
        HomeRecords { profiles, floors }
    }
}

impl<'a> OpenProfile<'a> {
    fn open(layout: &'a ProfileLayout, reading: Reading) -> OpenProfile<'a> {
        let mut read = ProfileRecords {
            name: layout.name.clone(),
            borrowed: layout.borrowed,
            has_copies: layout.ledgers.len() > 1 || layout.sessions.len() > 1,
            ..ProfileRecords::default()
        };
        let settings = layout.settings.as_ref().map_or_else(Settings::default, |spot| {
            let (store, settings) = settings::read(spot);
            read.stores.push(store);
            settings
        });
        read.configured_zone = settings.zone;
        let reading = Reading { naive_zone: settings.zone.unwrap_or(reading.naive_zone), ..reading };
        for spot in &layout.jobs {
            let (store, mut entries) = jobs::read(spot, reading);
            read.stores.push(store);
            read.records.jobs.append(&mut entries);
        }
        let (ledgers, sessions) = rayon::join(
            || layout.ledgers.iter().map(|spot| Ledger::open(spot, reading)).collect(),
            || layout.sessions.iter().map(|spot| Sessions::open(spot, &settings)).collect(),
        );
        let outputs = layout.cron.as_ref().map(|cron| Outputs::open(cron.join("output"), settings.output_retention));
        let session_files = layout.session_files.as_ref().and_then(SessionFiles::open);
        OpenProfile { layout, read, ledgers, sessions, session_files, outputs }
    }

    fn load(self, floors: &Floors, reading: Reading) -> ProfileRecords {
        let OpenProfile { layout, mut read, sessions, session_files, outputs, .. } = self;
        let (stores, records) = (&mut read.stores, &mut read.records);
        for mut sessions in sessions {
            records.sessions.append(&mut sessions.load(floors, reading));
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
        for spot in &layout.deliveries {
            collect(deliveries::read(spot, reading), stores, &mut records.sends);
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

fn collect<T>((store, found): (Store, impl IntoIterator<Item = T>), stores: &mut Vec<Store>, records: &mut Vec<T>) {
    stores.push(store);
    records.extend(found);
}
