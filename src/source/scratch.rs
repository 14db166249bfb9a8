//! Private temporary folders that are removed however the process ends, short of a kill.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};

use tempfile::TempDir;

/// A signal handler can reach only what is global.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct TemporaryFolder(TempDir);

impl TemporaryFolder {
    pub fn new() -> std::io::Result<TemporaryFolder> {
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
        Ok(TemporaryFolder(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Makes a file inside, with its folders. The lock keeps that from undoing a removal on a signal.
    pub fn create(&self, name: impl AsRef<Path>) -> std::io::Result<File> {
        let _folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(self.path()))?;
        File::create(path)
    }
}

fn remove_all_and_exit() {
    let folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    for folder in folders.iter() {
        // SQLite may still be making side files in it.
        for _ in 0..100 {
            if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
                break;
            }
        }
    }
    std::process::exit(130);
}
