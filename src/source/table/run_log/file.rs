//! Adds a row to the log, safely beside other wrappers that do the same.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use std::time::{Duration, Instant};

use super::pruning::pruned;
use super::row::{LogRow, without_a_torn_row};
use crate::limits;
use crate::say::{Problem, say};
use crate::source::archive::owner::create_privately;

/// How long a job waits for another's hold on the log.
const PATIENCE: Duration = Duration::from_secs(2);

/// On an error the log holds no part of the row.
pub fn append(path: &Path, row: &LogRow) -> io::Result<()> {
    let mut line = serde_json::to_vec(row)?;
    line.push(b'\n');
    let (mut file, is_locked) = open_locked(path)?;
    let mut length = file.metadata()?.len();
    if length > 0 && byte_at(&file, 0)? != b'{' {
        return Err(refusal(Problem(
            say!(en: "it holds something else than JSON Lines", zh: "其中的内容不是 JSON Lines"),
        )));
    }
    if !is_locked {
        // Whatever holds the lock has hung. A single append is safe without it.
        return file.write_all(&line);
    }
    if length > 0 && byte_at(&file, length - 1)? != b'\n' {
        length = mend_last_line(&mut file)?;
    }
    if let Err(error) = file.write_all(&line) {
        // Half a row would spoil the next one, and an empty log would count as damage.
        if length == 0 && !path.is_symlink() {
            std::fs::remove_file(path)?;
        }
        file.set_len(length)?;
        return Err(error);
    }
    if length > limits::RUN_LOG_BYTES as u64 && row.finished_at.is_some() {
        prune(&file, &path.canonicalize()?)?;
    }
    Ok(())
}

/// Also says whether the lock was had in time.
fn open_locked(path: &Path) -> io::Result<(File, bool)> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let file = open(path)?;
        let is_locked = match file.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => false,
            // Some network file systems have no locks.
            Err(TryLockError::Error(_)) => return Ok((file, true)),
        };
        // Another wrapper may have pruned since the file was opened, which puts a new file in its place.
        let opened = file.metadata()?;
        if is_locked && path.metadata().is_ok_and(|named| named.ino() == opened.ino()) {
            return Ok((file, true));
        }
        if Instant::now() > deadline {
            return Ok((file, false));
        }
        drop(file);
        std::thread::sleep(Duration::from_millis(3));
    }
}

fn open(path: &Path) -> io::Result<File> {
    match path.metadata() {
        // Opening a pipe would wait for its reader.
        Ok(found) if !found.is_file() => {
            return Err(refusal(Problem(say!(en: "not a regular file", zh: "不是普通文件"))));
        }
        Ok(found) if found.len() > 0 => {}
        _ => create_privately(path)?,
    }
    File::options().read(true).append(true).create(true).mode(0o600).open(path)
}

fn refusal(problem: Problem) -> io::Error {
    io::Error::other(problem)
}

fn byte_at(file: &File, offset: u64) -> io::Result<u8> {
    let mut byte = [0];
    file.read_exact_at(&mut byte, offset)?;
    Ok(byte[0])
}

/// Drops half a row of ours, or ends a whole line that an editor left open. Returns the new length.
fn mend_last_line(file: &mut File) -> io::Result<u64> {
    let bytes = read_whole(file)?;
    let kept = without_a_torn_row(&bytes).len();
    if kept < bytes.len() {
        file.set_len(kept as u64)?;
    } else {
        file.write_all(b"\n")?;
    }
    Ok(file.metadata()?.len())
}

fn read_whole(mut file: &File) -> io::Result<Vec<u8>> {
    io::Seek::rewind(&mut file)?;
    crate::source::files::read_all(Read::by_ref(&mut file), limits::TABLE_BYTES)
}

/// Replaces the log all at once, so that a reader or a crash sees the old one or the new.
fn prune(file: &File, path: &Path) -> io::Result<()> {
    let bytes = read_whole(file)?;
    let mut shorter = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let mut writer = io::BufWriter::new(&mut shorter);
    for line in pruned(&bytes, limits::RUN_LOG_BYTES / 2) {
        writer.write_all(line)?;
    }
    writer.flush()?;
    drop(writer);
    // Root may prune a user's log, which must stay that user's.
    let old = file.metadata()?;
    fchown(shorter.as_file(), Some(old.uid()), Some(old.gid()))?;
    shorter.as_file().set_permissions(old.permissions())?;
    shorter.as_file().sync_all()?;
    // A wrapper that lost its patience meanwhile has added a row behind those that were read.
    let mut late_rows = file;
    io::copy(&mut late_rows, &mut shorter)?;
    shorter.persist(path)?;
    Ok(())
}
