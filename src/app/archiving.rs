//! One pass of `archive`.

use super::error::{AppError, Result};
use super::moment::Moment;
use super::session::Session;
use crate::history::Condition;
use crate::rows::ArchiveRow;
use crate::say::tell;
use crate::source::{self, ArchiveChanges, Archived, Source};

impl Session<'_> {
    /// Adds what is new to each home's archive, and forgets what is over `keep` seconds old. Also says whether a
    /// store is damaged.
    pub fn archive(&self, keep: Option<f64>) -> Result<(Vec<ArchiveRow>, bool)> {
        let (now, window) = self.window(Moment::All)?;
        if let Some(name) = self.table_to_refuse() {
            return Err(AppError::usage(format!("{name} is not a scheduler's home; only a home has an archive")));
        }
        let keep_from = keep.map(|keep| now.minus(keep));
        let (mut passes, mut damaged) = (Vec::new(), false);
        for source in &self.sources {
            match source {
                Source::Home(home) => {
                    let pass = self.reading(source, |options| home.archive(window, keep_from, now, options))?;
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
        if let Some((pass, cause)) =
            passes.iter().find_map(|pass| Some((pass, pass.changes.as_ref()?.traces_left.as_ref()?)))
        {
            let path = pass.path.display();
            return Err(AppError::usage(tell!(
                self.voice(),
                en: "{path} is up to date, but scrubbed text may still lie in its free space: {cause}. The next pass \
                     tries again.",
                zh: "{path} 已更新，但被清除的文本可能仍留在其空闲空间中：{cause}。下次归档时会重试。"
            )));
        }
        Ok((passes.into_iter().filter_map(row_of).collect(), damaged))
    }

    /// Beside a home, the log of `run` is passed over: it keeps its own history.
    fn table_to_refuse(&self) -> Option<&str> {
        let has_a_home = self.sources.iter().any(|source| matches!(source, Source::Home(_)));
        self.sources.iter().find_map(|source| match source {
            Source::Table(_, file) if has_a_home && file.is_a_run_log() => None,
            Source::Table(name, _) => Some(name.as_str()),
            _ => None,
        })
    }
}

/// `None` for a home that holds nothing.
fn row_of(Archived { home, path, changes, .. }: Archived) -> Option<ArchiveRow> {
    let ArchiveChanges { added, updated, pruned, held, .. } = changes?;
    let path = path.display().to_string();
    Some(ArchiveRow { home, path, format: source::file_kind::ARCHIVE.format, added, updated, pruned, held })
}
