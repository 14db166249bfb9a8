//! SQLite's own reader lock, taken from outside SQLite.

use std::fs::File;
use std::time::Duration;

/// Between two tries at what a writer is in the way of.
pub const PAUSE: Duration = Duration::from_millis(5);

/// What came of asking for the lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Held,
    /// This platform or file system has no open-file-description locks.
    Unsupported,
}

pub use platform::{release, share};

#[cfg(all(any(target_os = "linux", target_os = "macos"), target_pointer_width = "64", not(no_ofd_locks)))]
mod platform {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;

    use nix::errno::Errno;
    use nix::libc;

    use super::{Lock, PAUSE};

    /// Takes a shared lock that lasts until `file` closes. Writers in WAL mode carry on, but cannot delete their log.
    pub fn share(file: &File) -> io::Result<Lock> {
        // A writer holds the range alone while it closes.
        for _ in 0..2_000 {
            match set(file, libc::F_RDLCK as _) {
                Ok(()) => return Ok(Lock::Held),
                Err(Errno::EAGAIN | Errno::EACCES | Errno::EINTR) => std::thread::sleep(PAUSE),
                Err(_) => return Ok(Lock::Unsupported),
            }
        }
        let problem = crate::say::say!(en: "another process holds it locked", zh: "被另一个进程锁定");
        Err(io::Error::other(crate::say::Problem(problem)))
    }

    pub fn release(file: &File) {
        // This fails only where there was no lock to take.
        let _ = set(file, libc::F_UNLCK as _);
    }

    #[expect(unsafe_code, reason = "nix wraps this call on Linux only")]
    fn set(file: &File, kind: libc::c_short) -> nix::Result<()> {
        let range =
            libc::flock { l_type: kind, l_whence: libc::SEEK_SET as _, l_start: 0x4000_0002, l_len: 510, l_pid: 0 };
        // SAFETY: the descriptor is open, and this command only reads the `flock`, which outlives the call.
        Errno::result(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &raw const range) }).map(drop)
    }
}

/// `--cfg no_ofd_locks` builds this on Linux too, so that it can be tested there.
#[cfg(not(all(any(target_os = "linux", target_os = "macos"), target_pointer_width = "64", not(no_ofd_locks))))]
mod platform {
    use std::fs::File;

    use super::Lock;

    pub fn share(_: &File) -> std::io::Result<Lock> {
        Ok(Lock::Unsupported)
    }

    pub fn release(_: &File) {}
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
