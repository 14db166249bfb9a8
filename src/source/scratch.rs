//! Private temporary folders that are removed however the process ends, short of a kill.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};

use tempfile::TempDir;

/// A signal handler can reach only what is global.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> std::io::Result<Scratch> {
        static ON_SIGNAL: Once = Once::new();
        ON_SIGNAL.call_once(|| {
            // Without the handler, folders are still removed on every ordinary exit.
            let _ = ctrlc::set_handler(remove_all_and_exit);
        });
        let mut folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("cronaudit-").tempdir()?;
        folders.push(folder.path().to_owned());
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

fn remove_all_and_exit() {
    let folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    for folder in folders.iter() {
        // The main thread may still be unpacking into it.
        for _ in 0..100 {
            if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
                break;
            }
        }
    }
    std::process::exit(130);
}
