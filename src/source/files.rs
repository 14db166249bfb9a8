//! Bounded reads of plain files.

use std::fs::{File, Metadata, ReadDir};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::limits;
use crate::say::{Problem, say};

/// Opens a regular file only: a pipe or a device in a store's place would never end.
pub fn open(path: &Path) -> io::Result<File> {
    if metadata(path)?.is_file() {
        File::open(path).inspect(|_| log::debug!("opened {}", path.display()))
    } else {
        Err(io::Error::other(Problem(say!(en: "not a regular file", zh: "不是普通文件"))))
    }
}

/// Opens what its folder listed as a regular file, without asking again. If a link or a pipe has taken its place since,
/// that is still neither followed blindly nor waited for.
pub fn open_listed(path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    {
        use nix::libc::{O_NOFOLLOW, O_NONBLOCK};
        use std::os::unix::fs::OpenOptionsExt;
        if let Ok(file) = File::options().read(true).custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path) {
            log::debug!("opened {}", path.display());
            return Ok(file);
        }
    }
    open(path)
}

pub fn holds_credentials(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        [".env", "auth.json", "openclaw.json", "auth-profiles.json"].iter().any(|known| name == *known)
    })
}

/// Follows links, and refuses a scheduler's credentials under any name.
pub fn metadata(path: &Path) -> io::Result<Metadata> {
    if holds_credentials(path) {
        return Err(io::Error::other(Problem(say!(
            en: "it holds credentials, and cronaudit never opens it",
            zh: "该文件保存凭据，cronaudit 不会打开它"
        ))));
    }
    let found = path.symlink_metadata().and_then(|entry| {
        if !entry.is_symlink() {
            return Ok(entry);
        }
        // A link to a pipe, as from process substitution, has no canonical path.
        path.canonicalize().map_or_else(|_| path.metadata(), |real| metadata(&real))
    });
    found.map_err(|error| unless_a_link_dangles(path, error))
}

/// A link to nothing, as to a disk that is not mounted, does not show that there are no records.
fn unless_a_link_dangles(path: &Path, error: io::Error) -> io::Error {
    let dangles = |place: &&Path| place.is_symlink() && !place.exists();
    match path.ancestors().find(dangles).filter(|_| is_missing(&error)) {
        Some(link) => io::Error::other(Problem(say!(
            en: "{link} is a link to nothing",
            zh: "{link} 是失效的链接",
            link = link.display().to_string()
        ))),
        None => error,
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
    if bytes.len() > limit {
        return Err(io::Error::other(too_large(limit)));
    }
    Ok(bytes)
}

/// Visits each line with its number, without the line end. Only the start of an overlong line is seen.
pub fn each_line(path: &Path, visit: impl FnMut(u64, &str)) -> io::Result<()> {
    each_line_within(path, limits::LINE_BYTES, visit)
}

pub fn each_line_within(path: &Path, limit: usize, mut visit: impl FnMut(u64, &str)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(64 * 1024, open(path)?);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if (&mut reader).take(limit as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        visit(number, crate::text::lossy(&line).trim_end_matches(['\n', '\r']));
    }
    Ok(())
}

pub fn entries(folder: &Path) -> io::Result<ReadDir> {
    std::fs::read_dir(folder).map_err(|error| unless_a_link_dangles(folder, error))
}

/// The names in a folder, sorted.
pub fn names(folder: &Path) -> io::Result<Vec<String>> {
    let names = entries(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<String>>>()?;
    names.sort_unstable();
    Ok(names)
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub fn too_large(limit: usize) -> Problem {
    let limit = limit >> 20;
    Problem(say!(en: "larger than the limit of {limit} MiB", zh: "大小超过 {limit} MiB 的上限"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_listed_file_that_became_a_link_to_credentials_or_a_pipe_gives_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let [keys, plain, link, pipe] = [".env", "plain", "link", "pipe"].map(|name| folder.path().join(name));
        std::fs::write(&keys, "KEY=1").and(std::fs::write(&plain, "4.2 m")).unwrap();
        std::os::unix::fs::symlink(&keys, &link).unwrap();
        nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
        let content = |path| open_listed(path).and_then(|file| read_all(file, 100)).unwrap_or_default();
        assert_eq!([&plain, &link, &pipe].map(|path| content(path).len()), [5, 0, 0]);
    }
}
