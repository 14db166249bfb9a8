//! Reads and archives a home, whichever scheduler's it is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use arcstr::ArcStr;

use super::archive::owner::HasMoved;
use super::archive::{self, Archive, ArchiveChanges, ArchiveChoice, DoubtfulPresent, Pass, Refusal};
use super::artifacts;
use super::hosting::Hosting;
use super::options::Options;
use super::reach::{Depth, Floors};
use super::reading::Reading;
use super::scheduler::{Layout, Survey};
use crate::history::{Condition, Conventions, History, Store, StoreKind};
use crate::say::{Message, Seconds, Words, say};
use crate::time::{DAY, MINUTE, Span, Time};

pub struct Home {
    /// The source, as the user named it.
    pub label: String,
    /// Its canonical path, which names its archive.
    pub path: PathBuf,
    /// A folder on this machine, not a backup or loose files.
    pub(super) is_live: bool,
    /// Damage that no reader will meet.
    pub(super) damage: Vec<Store>,
    pub(super) layout: Box<dyn Layout>,
    pub(super) conventions: &'static Conventions,
    pub(super) has_moved: HasMoved,
}

/// What one pass of `archive` did to one home.
pub struct Archived {
    pub home: String,
    pub path: PathBuf,
    /// `None` if the home holds nothing, and no archive was made for it.
    pub changes: Option<ArchiveChanges>,
    pub stores: Vec<Store>,
    /// Why nothing was pruned, though that was asked for.
    pub doubt: Option<DoubtfulPresent>,
}

impl Home {
    /// `None` for a backup or loose files, which no scheduler runs in.
    pub fn hosting(&self) -> Option<&'static dyn Hosting> {
        self.is_live.then(|| self.layout.hosting())
    }

    pub(super) fn read(&self, depth: &Depth, options: &Options) -> Result<History> {
        let survey = self.layout.survey(options.reading());
        let mut depth = depth.with_ids(survey.job_names());
        let (mut archive, mut floors) = self.indexes(&*survey, &depth, options)?;
        let last_messages = archive.as_ref().map(|archive| archive.last_messages(&floors)).unwrap_or_default();
        let nearby = messages_just_below(&floors, &last_messages);
        if !nearby.is_empty() {
            for (job, at) in nearby {
                depth.reach_back(&job, at);
            }
            (archive, floors) = self.indexes(&*survey, &depth, options)?;
        }
        if let Some(archive) = &mut archive {
            archive.count_unread(&mut floors);
        }
        let archived_at = archive.as_ref().and_then(|archive| archive.archived_at);
        let mut history = survey.load(floors).join(archive, &self.label, options.zones);
        for job in &mut history.jobs {
            job.last_archived_message = last_messages.get(&job.id).copied();
        }
        if let Some(first) = history.profiles.first_mut() {
            first.stores.extend_from_slice(&self.damage);
        }
        history.profiles.iter_mut().for_each(|profile| weigh_skipped_lines(&mut profile.stores));
        if self.is_live {
            artifacts::observe(&mut history, options.config, &self.path, options.user_folder);
        }
        if self.is_live && !matches!(options.archive, ArchiveChoice::None) {
            for profile in &mut history.profiles {
                profile.caveats.extend(pruning_warning(&profile.stores, archived_at));
            }
        }
        Ok(history)
    }

    /// Opens the archive, and sets the floors by its index and the home's.
    fn indexes(&self, survey: &dyn Survey, depth: &Depth, options: &Options) -> Result<(Option<Archive>, Floors)> {
        let jobs = survey.known_jobs();
        let path = options.archive.path(&self.path, &jobs, self.has_moved);
        let archive = match path.filter(|path| path.symlink_metadata().is_ok()) {
            Some(path) => {
                Archive::open(&path, &self.path, &jobs, survey.kinds(), depth).with_context(|| refused(&path))?
            }
            None => None,
        };
        let mut indexes = survey.indexes();
        indexes.extend(archive.iter().flat_map(Archive::indexes));
        let floors = Floors::new(&indexes, depth);
        Ok((archive, floors))
    }

    /// Adds what is new to the home's archive.
    pub fn archive(&self, window: Span, keep_from: Option<Time>, now: Time, options: &Options) -> Result<Archived> {
        let survey = self.layout.survey(Reading { redact: true, ..options.reading() });
        let jobs = survey.known_jobs();
        let path = options.archive.path(&self.path, &jobs, self.has_moved);
        let path = path.context("there is no place for the archive; pass --archive FILE")?;
        let since = window.from.max(keep_from.unwrap_or(Time::MIN));
        let floors = Floors::new(&survey.indexes(), &Depth::new(since, 0));
        let records = survey.load(floors);
        let (home, stores) = (self.label.clone(), [records.stores(), self.damage.clone()].concat());
        if stores.iter().all(|store| store.records == 0) && !path.exists() {
            return Ok(Archived { home, path, changes: None, stores, doubt: None });
        }
        let pass = Pass { home: &self.path, jobs: &jobs, window, keep_from, now };
        match archive::write(&path, &pass, |writer| records.store_in(writer, &jobs)) {
            Ok(changes) => Ok(Archived { home, path, changes: Some(changes), stores, doubt: None }),
            Err(error) if error.is::<DoubtfulPresent>() => {
                Ok(Archived { doubt: error.downcast().ok(), ..self.archive(window, None, now, options)? })
            }
            Err(error) if error.is::<Refusal>() => Err(error.context(refused(&path))),
            Err(error) => Err(error.context(format!("{} could not be written, and is as it was", path.display()))),
        }
    }
}

/// The audit is likely to ask for these, and would then have every job read again.
fn messages_just_below(floors: &Floors, last_messages: &HashMap<ArcStr, Time>) -> Vec<(ArcStr, Time)> {
    let since = floors.since();
    let mut nearby = Vec::new();
    for (job, at) in last_messages {
        // The runs just above the floor only serve as a baseline for the others.
        let baseline_end = since.minus(since.since(floors.needed_from(job)) / 2.0);
        if since.minus(30.0 * DAY) <= *at && *at < baseline_end {
            nearby.push((job.clone(), *at));
        }
    }
    nearby
}

/// A line of a log only adds to what other stores show. Where there is no other, it may have been a run.
fn weigh_skipped_lines(stores: &mut [Store]) {
    let is_a_log = |store: &Store| matches!(store.kind, StoreKind::Usage | StoreKind::Logs);
    let shows_no_run =
        |store: &Store| matches!(store.kind, StoreKind::Jobs | StoreKind::Heartbeat | StoreKind::Settings);
    if stores.iter().all(|store| store.records == 0 || is_a_log(store) || shows_no_run(store)) {
        stores.iter_mut().filter(|store| is_a_log(store) && store.skipped > 0).for_each(Store::mark_incomplete);
    }
}

fn refused(path: &Path) -> String {
    format!("{} is refused as the archive", path.display())
}

/// Names the fullest store whose unarchived history is about to be pruned.
fn pruning_warning(stores: &[Store], archived_at: Option<Time>) -> Option<Message> {
    let at_risk = stores.iter().filter(|store| store.condition == Condition::Read).filter_map(|store| {
        let (kept, newest) = (store.retention?, store.newest?);
        archived_at.is_none_or(|at| newest.since(at) > 0.75 * kept).then_some((store, kept))
    });
    let (store, kept) = at_risk.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let steps = [7.0 * DAY, DAY, 720.0 * MINUTE, 360.0 * MINUTE, 60.0 * MINUTE, 30.0 * MINUTE, 10.0 * MINUTE];
    let every = steps.into_iter().find(|step| *step <= kept / 2.0).unwrap_or(5.0 * MINUTE);
    let whose = (store.kind == StoreKind::Outputs)
        .then_some(Words { en: " of the busiest job", zh: "（以最频繁的任务计）" });
    Some(say!(
        en: "{path} keeps only {kept}{whose}, and is pruning history that was never archived. Run \
             `cronaudit archive` every {every}.",
        zh: "{path} 只保留 {kept}的记录{whose}，尚未归档的历史正在被清理。请每 {every}运行一次 `cronaudit archive`。",
        path = store.path.clone(),
        kept = Seconds(kept),
        whose,
        every = Seconds(every),
    ))
}
