//! Opens a database so that no file is created or changed, no committed row is missed and no write is made to fail.
//!
//! A plain read-only open creates `-wal` and `-shm` files, which shut out a writer who is another user. `immutable=1`
//! and a plain copy miss what is still in the WAL. So the way to read depends on the state of the file. In WAL mode we
//! hold SQLite's reader lock from outside: writers carry on, but cannot delete their side files under us.
//!
//! | State | How it is read | Why |
//! |---|---|---|
//! | No `-wal` | `immutable=1`, and again if a `-wal` appears | No side file is made, and no commit missed |
//! | `-wal` and `-shm` | `mode=ro&readonly_shm=1` | It sees every commit, and writes no read mark |
//! | `-wal` alone, or a hot journal | From a private copy | Recovery would write to the original |
//! | Journal mode | `mode=ro`, one thread at a time | Overlapping readers would starve the writer |
//!
//! Where there is no such lock, a file with no `-wal` is also read again if its length or time has changed. One with a
//! `-wal` is read in place only if it is ours, and otherwise from a copy during which no checkpoint ran.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use percent_encoding::NON_ALPHANUMERIC;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use super::checkpoint_state::CheckpointState;
use super::lock::{self, Lock, PAUSE};
use super::{MAGIC, sql};
use crate::say::{Message, Problem, say};
use crate::source::files;
use crate::source::scratch::TemporaryFolder;

const ATTEMPTS: usize = 40;

pub struct LiveDb {
    path: PathBuf,
    /// Stays open to the end: closing any descriptor of the file would drop SQLite's locks on it.
    file: File,
    mode: Mode,
    /// A private copy, made when the original needs a recovery that would write to it.
    copy: Mutex<Option<TemporaryFolder>>,
    /// Whether a write-ahead log lay beside it.
    pub had_wal: bool,
}

enum Mode {
    /// One thread reads at a time: overlapping readers would never let a writer commit.
    Journal(Mutex<()>),
    /// With the reader lock held.
    LockedWal,
    UnlockedWal,
}

/// `None` if the snapshot proved unsafe, or a copy has been made to read from.
type ReadAttempt<T> = Result<Option<rusqlite::Result<T>>>;

impl LiveDb {
    /// `None` for a file of no bytes, which to SQLite is an empty database.
    pub fn open(path: &Path) -> Result<Option<LiveDb>> {
        files::metadata(path)?;
        let path = path.canonicalize()?;
        let file = files::open(&path)?;
        let mut header = Vec::new();
        (&file).take(100).read_to_end(&mut header)?;
        if header.is_empty() {
            return Ok(None);
        }
        ensure!(
            header.starts_with(MAGIC) || MAGIC.starts_with(&header),
            Problem(say!(en: "not a SQLite database", zh: "不是 SQLite 数据库"))
        );
        let Some(&[high, low, version]) = header.get(16..19).filter(|_| header.len() == 100) else {
            let bytes = header.len();
            bail!(Problem(say!(en: "cut short: it has only {bytes} bytes", zh: "文件被截断：只有 {bytes} 字节")));
        };
        // SQLite reads a file that lacks the end of a page without complaint, and wrongly.
        let page = if (high, low) == (0, 1) { 65_536 } else { u64::from(u16::from_be_bytes([high, low])) };
        let whole = || file.metadata().is_ok_and(|metadata| metadata.len().is_multiple_of(page));
        // A write that ran out of disk leaves that too, with a journal that undoes it.
        let undone = || sibling(&path, "-journal").metadata().is_ok_and(|journal| journal.len() > 0);
        ensure!(
            whole() || undone() || after_a_pause(whole),
            Problem(say!(
                en: "cut short: its length is not a whole number of pages",
                zh: "文件被截断：长度不是整数个页"
            ))
        );
        let mode = match version {
            2 if lock::share(&file)? == Lock::Held => Mode::LockedWal,
            2 => Mode::UnlockedWal,
            _ => Mode::Journal(Mutex::default()),
        };
        let had_wal = sibling(&path, "-wal").exists();
        Ok(Some(LiveDb { path, file, mode, copy: Mutex::new(None), had_wal }))
    }

    /// Runs `work` on one snapshot. It runs again if that snapshot proves unsafe, so it must have no side effect.
    pub fn read<T>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut last_error = None;
        for tried in 0..ATTEMPTS {
            if let Some(copy) = self.copy_path() {
                return Ok(attempt(&copy, "immutable=1", &work)?);
            }
            let outcome = match &self.mode {
                Mode::Journal(turn) => {
                    let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
                    self.read_journalled(&work)?
                }
                Mode::LockedWal => self.read_locked(&work)?,
                Mode::UnlockedWal => self.read_unlocked(&work, tried >= ATTEMPTS / 2)?,
            };
            match outcome {
                Some(Ok(value)) => return Ok(value),
                Some(Err(error)) if is_passing(&error) => last_error = Some(error),
                Some(Err(error)) => return Err(error.into()),
                None => {}
            }
            sleep(PAUSE);
        }
        Err(last_error.map_or_else(
            || anyhow::anyhow!(Problem(say!(en: "it kept changing while it was read", zh: "读取期间文件一直在变化"))),
            Into::into,
        ))
    }

    fn read_journalled<T>(&self, work: &impl Fn(&Connection) -> rusqlite::Result<T>) -> ReadAttempt<T> {
        match attempt(&self.path, "mode=ro", work) {
            Err(error) if needs_rollback(&error) => {
                // The lock stops every commit, so it is held for the copy alone.
                lock::share(&self.file)?;
                let copied = self.make_copy("-journal", || true);
                lock::release(&self.file);
                copied.map(|()| None)
            }
            result => Ok(Some(result)),
        }
    }

    fn read_locked<T>(&self, work: &impl Fn(&Connection) -> rusqlite::Result<T>) -> ReadAttempt<T> {
        let (wal, shm) = (sibling(&self.path, "-wal"), sibling(&self.path, "-shm"));
        if !wal.exists() {
            let result = attempt(&self.path, "immutable=1", work);
            Ok((!wal.exists()).then_some(result))
        } else if shm.exists() || after_a_pause(|| shm.exists()) {
            Ok(Some(attempt(&self.path, "mode=ro&readonly_shm=1", work)))
        } else {
            self.make_copy("-wal", || !shm.exists()).map(|()| None)
        }
    }

    /// A writer may close and delete its side files at any moment. SQLite would then make them anew in our name,
    /// which is harmless only if the writer is the same user.
    fn read_unlocked<T>(&self, work: &impl Fn(&Connection) -> rusqlite::Result<T>, is_busy: bool) -> ReadAttempt<T> {
        let (wal, shm) = (sibling(&self.path, "-wal"), sibling(&self.path, "-shm"));
        let is_ours = lock::is_ours(&self.file);
        if is_ours && wal.exists() && shm.exists() {
            return Ok(Some(attempt(&self.path, "mode=ro&readonly_shm=1", work)));
        }
        if is_ours && is_busy {
            // A writer that is never still will remove any side file when it next closes.
            return Ok(Some(attempt(&self.path, "mode=ro", work)));
        }
        let Some(checkpoints) = CheckpointState::of(&self.file, &wal) else { return Ok(None) };
        let is_still = || checkpoints.holds(&self.file, &wal);
        if wal.exists() {
            return self.make_copy("-wal", is_still).map(|()| None);
        }
        let result = attempt(&self.path, "immutable=1", work);
        Ok((is_still() && !wal.exists()).then_some(result))
    }

    fn copy_path(&self) -> Option<PathBuf> {
        self.copy.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(|folder| folder.path().join("db"))
    }

    /// Copies the database with its log or journal, and keeps the copy if the original was `still_idle`.
    fn make_copy(&self, suffix: &str, still_idle: impl Fn() -> bool) -> Result<()> {
        let mut copy = self.copy.lock().unwrap_or_else(PoisonError::into_inner);
        if copy.is_some() {
            return Ok(());
        }
        if let Some(folder) = self.copy_with(suffix)?.filter(|_| still_idle()) {
            // Reading recovers it, and closing folds its log in.
            Connection::open(folder.path().join("db"))?.query_row(sql!("sqlite/probe"), [], |_| Ok(()))?;
            *copy = Some(folder);
        }
        Ok(())
    }

    /// `None` if the log or journal has gone meanwhile.
    fn copy_with(&self, suffix: &str) -> Result<Option<TemporaryFolder>> {
        let mut log = match files::open(&sibling(&self.path, suffix)) {
            Ok(log) => log,
            Err(error) if files::is_missing(&error) => return Ok(None),
            Err(error) => bail!(Problem(say!(
                en: "its {suffix} file: {error}",
                zh: "它的 {suffix} 文件：{error}",
                suffix = suffix.to_owned(),
                error = Message::from(&error)
            ))),
        };
        let (folder, mut original) = (TemporaryFolder::new()?, &self.file);
        original.rewind()?;
        std::io::copy(&mut original, &mut folder.create("db")?)?;
        std::io::copy(&mut log, &mut folder.create(format!("db{suffix}"))?)?;
        Ok(Some(folder))
    }
}

fn attempt<T>(path: &Path, mode: &str, work: &impl Fn(&Connection) -> rusqlite::Result<T>) -> rusqlite::Result<T> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let path = percent_encoding::percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let db = Connection::open_with_flags(format!("file:{path}?{mode}"), flags)?;
    // A view in a table's place could compute for ever.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, crate::limits::MESSAGE_BYTES as i32)?;
    db.busy_timeout(Duration::from_millis(500))?;
    db.execute_batch(sql!("sqlite/begin"))?;
    db.query_row(sql!("sqlite/probe"), [], |_| Ok(()))?;
    work(&db)
}

fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn after_a_pause(holds: impl Fn() -> bool) -> bool {
    (0..3).any(|_| {
        sleep(PAUSE);
        holds()
    })
}

fn needs_rollback(error: &rusqlite::Error) -> bool {
    error.sqlite_error().is_some_and(|error| error.extended_code.get() == ffi::SQLITE_READONLY_ROLLBACK)
}

/// What a reader meets while a writer opens, commits or closes.
fn is_passing(error: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    matches!(
        error.sqlite_error_code(),
        Some(DatabaseBusy | DatabaseLocked | ReadOnly | CannotOpen | FileLockingProtocolFailed | SystemIoFailure)
    )
}
