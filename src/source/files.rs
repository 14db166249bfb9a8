//! Bounded reads of plain files.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::limits;

/// Opens a regular file only: a pipe or a device in a store's place would never end.
pub fn open(path: &Path) -> io::Result<File> {
    match metadata(path)?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("not a regular file")),
    }
}

pub fn holds_credentials(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == ".env" || name == "auth.json")
}

/// Follows links, and refuses Hermes's credentials under any name.
pub fn metadata(path: &Path) -> io::Result<Metadata> {
    if holds_credentials(path) {
        return Err(io::Error::other("it holds credentials, and cronaudit never opens it"));
    }
    match path.symlink_metadata()? {
        // A link to a pipe, as from process substitution, has no canonical path.
        link if link.is_symlink() => path.canonicalize().map_or_else(|_| path.metadata(), |real| metadata(&real)),
        plain => Ok(plain),
    }
}

pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    read_all(open(path)?, limit)
}

/// The first bytes, by which a file's kind is told.
pub fn start(path: &Path, bytes: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    open(path)?.take(bytes as u64).read_to_end(&mut start)?;
    Ok(start)
}

pub fn read_all(from: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 * 1024);
    from.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    match bytes.len() > limit {
        true => Err(io::Error::other(format!("larger than the limit of {} MiB", limit >> 20))),
        false => Ok(bytes),
    }
}

/// Visits each line with its number, without the line end. Only the start of an overlong line is seen.
pub fn each_line(path: &Path, mut visit: impl FnMut(u64, &str)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(64 * 1024, open(path)?);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if (&mut reader).take(limits::LINE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        visit(number, crate::text::lossy(&line).trim_end_matches(['\n', '\r']));
    }
    Ok(())
}

/// The names in a folder, sorted.
pub fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries = std::fs::read_dir(folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut names: Vec<String> = entries.collect();
    names.sort_unstable();
    Ok(names)
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
