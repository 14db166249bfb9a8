//! Tells a Hermes home, a backup of one, and its loose databases.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::home::HomeLayout;
use super::layout::{self, ProfileLayout};
use super::{backup, markers};
use crate::history::Conventions;
use crate::say::{Problem, say};
use crate::source::scheduler::{Claim, Layout, ROOT_PROFILE, Scheduler};
use crate::source::sqlite::{self, LiveDb, columns};
use crate::source::store_path::StorePath;

pub struct Hermes;

impl Scheduler for Hermes {
    fn conventions(&self) -> &'static Conventions {
        &markers::CONVENTIONS
    }

    fn recognises(&self, folder: &Path) -> bool {
        layout::is_a_home(folder)
    }

    fn home(&self, folder: &Path) -> Box<dyn Layout> {
        Box::new(HomeLayout { profiles: layout::profiles_in(folder), _unpacked: None })
    }

    fn claim(&self, file: &Path, start: &[u8]) -> Result<Option<Claim>> {
        if start.starts_with(sqlite::MAGIC) {
            stores_like(file, &mut ProfileLayout::default())?;
            Ok(Some(Claim::Loose))
        } else if start.starts_with(backup::MAGIC) {
            let unpacked = backup::unpack(file)?;
            let profiles = layout::profiles_in(&unpacked.folder.path().canonicalize()?);
            let layout = HomeLayout { profiles, _unpacked: Some(unpacked.folder) };
            Ok(Some(Claim::Packed(Box::new(layout), unpacked.problems)))
        } else {
            Ok(None)
        }
    }

    fn assemble(&self, files: &mut [StorePath]) -> Option<Box<dyn Layout>> {
        let mut profile = ProfileLayout { name: ROOT_PROFILE.into(), ..ProfileLayout::default() };
        for file in files.iter() {
            match stores_like(&file.path, &mut profile) {
                Ok(stores) => stores.push(file.clone()),
                // It was readable a moment ago. Any reader will name what has befallen it.
                Err(_) => profile.ledgers.push(file.clone()),
            }
        }
        let in_order = [&profile.ledgers, &profile.sessions, &profile.deliveries].into_iter().flatten();
        files.iter_mut().zip(in_order).for_each(|(file, next)| file.clone_from(next));
        Some(Box::new(HomeLayout { profiles: vec![profile], _unpacked: None }))
    }

    fn is_a_store(&self, inside: &str) -> bool {
        layout::store_at(inside).is_some()
    }
}

/// The list that a database belongs in, by its tables.
fn stores_like<'a>(database: &Path, profile: &'a mut ProfileLayout) -> Result<&'a mut Vec<StorePath>> {
    let db = LiveDb::open(database)?.context(Problem(say!(en: "it is empty", zh: "文件为空")))?;
    let holds = |table| db.read(|db| Ok(!columns(db, table)?.is_empty()));
    if holds("executions")? {
        Ok(&mut profile.ledgers)
    } else if holds("sessions")? {
        Ok(&mut profile.sessions)
    } else if holds("deliveries")? {
        Ok(&mut profile.deliveries)
    } else if holds("known_jobs")? {
        bail!(Problem(say!(
            en: "it is an archive; pass it with --archive, beside its home",
            zh: "这是归档文件；请用 --archive 传入，并同时给出它所属的主目录"
        )))
    } else {
        bail!(Problem(say!(
            en: "a SQLite database with no table `executions`, `sessions` or `deliveries`",
            zh: "这个 SQLite 数据库没有 `executions`、`sessions` 或 `deliveries` 表"
        )))
    }
}
