//! A state file, as one call of `alert` uses it. The call goes on whatever is wrong with the file.

use anyhow::Result;

use super::file::{LockedStateFile, StateFile};
use crate::alert::{Blindness, Sighting, Told};

pub struct AlertMemory<'a> {
    pub told: Told,
    scope: String,
    /// `None` if nothing is to be saved, or nothing can be.
    writing: Option<LockedStateFile<'a>>,
}

impl<'a> AlertMemory<'a> {
    /// Locks the file if it is to be saved. Also returns what is wrong with it.
    pub fn open(file: Option<&'a StateFile>, scope: &str, save: bool) -> (AlertMemory<'a>, Option<Sighting>) {
        let unsaved = |told: Told| AlertMemory { told, scope: scope.to_owned(), writing: None };
        let Some(file) = file else {
            let fault = if save { Some(Sighting::new(Blindness::StateUnusable, "")) } else { None };
            return (unsaved(Told::default()), fault);
        };
        let opened = if save { AlertMemory::locked(file, scope) } else { file.told(scope).map(unsaved) };
        let error = match opened {
            Ok(memory) => return (memory, None),
            Err(error) => error,
        };
        // Left in place, it would have every call tell everything anew.
        if save
            && file.is_damaged_by(&error)
            && let Ok(kept_at) = file.replace()
            && let Ok(memory) = AlertMemory::locked(file, scope)
        {
            return (memory, Some(Sighting::new(Blindness::StateReplaced, kept_at.display().to_string())));
        }
        let fault = Sighting::new(Blindness::StateUnusable, format!("{error:#}"));
        (unsaved(file.told(scope).unwrap_or_default()), Some(fault))
    }

    fn locked(file: &'a StateFile, scope: &str) -> Result<AlertMemory<'a>> {
        // These two writes fail on a full disk, while the message can still say so. The first makes a new file.
        file.lock()?.commit()?;
        let writing = file.lock()?;
        let told = writing.told(scope)?;
        writing.replace_told(&told, scope)?;
        Ok(AlertMemory { told, scope: scope.to_owned(), writing: Some(writing) })
    }

    pub fn save(self) -> Result<()> {
        let Some(writing) = self.writing else { return Ok(()) };
        writing.replace_told(&self.told, &self.scope)?;
        writing.commit()
    }
}
