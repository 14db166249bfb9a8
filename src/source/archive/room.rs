//! Keeps a pass from filling the disk, which the scheduler writes to as well.

use std::path::Path;

use rusqlite::Connection;

use crate::source::sqlite::sql;

/// Caps the file's growth, so that the pass fails before anybody else's write does.
pub fn leave_some(db: &Connection, path: &Path) -> rusqlite::Result<()> {
    let Some(bytes) = to_spare(path) else { return Ok(()) };
    let number = |name| db.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).map(u64::from);
    let pages = number("page_count")? + bytes / number("page_size")?;
    db.pragma_update_and_check(None, "max_page_count", u32::try_from(pages.max(1)).unwrap_or(u32::MAX - 1), |_| Ok(()))
}

/// Whether the disk could take the file a second time, as its journal does while it is written anew.
pub fn holds_a_copy(path: &Path) -> bool {
    let size = path.metadata().map_or(0, |file| file.len());
    to_spare(path).is_none_or(|spare| spare >= size)
}

#[cfg(unix)]
fn to_spare(path: &Path) -> Option<u64> {
    let disk = nix::sys::statvfs::statvfs(path).ok()?;
    let bytes = |blocks| (blocks as f64 * disk.fragment_size() as f64) as u64;
    // Some file systems report no size at all.
    let size = Some(bytes(disk.blocks())).filter(|size| *size > 0)?;
    Some(bytes(disk.blocks_available()).saturating_sub(crate::limits::DISK_LEFT_BYTES.min(size / 20)))
}

#[cfg(not(unix))]
fn to_spare(_: &Path) -> Option<u64> {
    None
}

/// After a failed write SQLite leaves its rollback to the next connection, and the file at its full size until then.
pub fn give_back(db: &Connection) {
    // If this fails too, the journal stays for the next pass.
    let _ = db.query_row(sql!("sqlite/probe"), [], |_| Ok(()));
}
