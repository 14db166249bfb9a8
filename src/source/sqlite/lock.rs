//! SQLite's own reader lock, taken from outside SQLite.

use std::fs::File;
use std::io;

/// What came of asking for the lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Held,
    /// This platform or file system has no open-file-description locks.
    Unsupported,
}

/// Takes a shared lock that lasts until `file` closes. Writers in WAL mode carry on, but cannot delete their log.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub fn share(file: &File) -> io::Result<Lock> {
    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;

    let range = libc::flock {
        l_type: libc::F_RDLCK as libc::c_short,
        l_whence: libc::SEEK_SET as libc::c_short,
        l_start: 0x4000_0002,
        l_len: 510,
        l_pid: 0,
    };
    // A writer holds the range alone while it closes.
    for _ in 0..2_000 {
        match fcntl(file, FcntlArg::F_OFD_SETLK(&range)) {
            Ok(_) => return Ok(Lock::Held),
            Err(Errno::EAGAIN | Errno::EACCES | Errno::EINTR) => std::thread::sleep(super::live::PAUSE),
            Err(_) => return Ok(Lock::Unsupported),
        }
    }
    Err(io::Error::other("another process holds it locked"))
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub fn share(_: &File) -> io::Result<Lock> {
    Ok(Lock::Unsupported)
}

/// Without the lock SQLite may create side files, which would shut out a writer who is another user.
#[cfg(unix)]
pub fn is_ours(file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|metadata| metadata.uid() == nix::unistd::geteuid().as_raw())
}

#[cfg(not(unix))]
pub fn is_ours(_: &File) -> bool {
    true
}
