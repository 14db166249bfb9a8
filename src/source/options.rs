//! What a command says about how to read.

use std::path::Path;

use arcstr::ArcStr;

use super::archive::ArchiveChoice;
use super::reading::{Progress, Reading};
use super::zones::Fallbacks;
use crate::config::Config;
use crate::history::{History, Profile, Store};
use crate::source::scheduler::ROOT_PROFILE;
use crate::text::TextMemo;
use crate::time::ZoneBasis;

/// How to read, as the command line resolved it.
pub struct Options<'a> {
    pub config: &'a Config,
    pub zones: Fallbacks,
    pub archive: &'a ArchiveChoice,
    pub redact: bool,
    /// What `~` stands for.
    pub user_folder: Option<&'a Path>,
    pub progress: &'a Progress<'a>,
    /// Empty at first. See `Reading`.
    pub answers_without_secrets: TextMemo<ArcStr>,
}

impl Options<'_> {
    pub(super) fn reading(&self) -> Reading<'_> {
        Reading {
            naive_zone: self.zones.zone().0,
            redact: self.redact,
            progress: self.progress,
            answers_without_secrets: &self.answers_without_secrets,
        }
    }

    /// The history of a source of which nothing could be read.
    pub(super) fn unreadable(&self, store: Store) -> History {
        let mut profile = Profile::new(&store.path, ROOT_PROFILE, self.zones.system, ZoneBasis::Assumed);
        profile.stores.push(store);
        History { profiles: vec![profile], jobs: Vec::new() }
    }
}
