//! Copies one of the job's output streams to ours as it comes.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::capture::Capture;

/// How long a process that the job left behind, such as a `tee`, may go on writing into the record.
const GRACE: Duration = Duration::from_millis(100);
/// The most that a pipe can still hold of the job's own output when it ends.
const PIPE_BYTES: usize = 1 << 20;

/// `job_ended` reaches its end when the job does.
pub fn relay(mut from: PipeReader, to: BorrowedFd, job_ended: &PipeReader, mut capture: Capture) -> Capture {
    let mut buffer = vec![0; 64 * 1024];
    let mut after_the_end = AfterTheEnd::default();
    while after_the_end.wait_for_more(&from, job_ended) {
        let length = match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return capture,
            Ok(length) => length,
        };
        after_the_end.count(length);
        let written = if capture.write_error.is_none() { write_all(to, &buffer[..length]) } else { Ok(()) };
        capture.push(&buffer[..length]);
        match written {
            // The reader has gone, as `head` does. Closing the pipe tells the job so.
            Err(Errno::EPIPE) => return capture,
            // After any other error the job goes on, and its output is read and dropped.
            Err(error) => capture.write_error = Some(error.into()),
            Ok(()) => {}
        }
    }
    hand_over(from, to);
    capture
}

/// Decides how long to go on reading once the job has ended.
#[derive(Default)]
struct AfterTheEnd {
    has_ended: bool,
    bytes_since: usize,
    /// Time spent waiting for output since then. A slow reader of ours does not count.
    waited: Duration,
}

impl AfterTheEnd {
    /// Whether the pipe has something to read, or has been closed.
    fn wait_for_more(&mut self, from: &PipeReader, job_ended: &PipeReader) -> bool {
        while !self.has_ended {
            let mut pipes = [from, job_ended].map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN));
            match poll(&mut pipes, PollTimeout::NONE) {
                Err(Errno::EINTR) => {}
                Ok(_) if pipes[1].any() == Some(true) => self.has_ended = true,
                _ => return true,
            }
        }
        while self.bytes_since <= PIPE_BYTES && self.waited < GRACE {
            let began = Instant::now();
            let timeout = PollTimeout::try_from(GRACE - self.waited).unwrap_or(PollTimeout::ZERO);
            let ready = poll(&mut [PollFd::new(from.as_fd(), PollFlags::POLLIN)], timeout);
            self.waited += began.elapsed();
            if ready != Err(Errno::EINTR) {
                return ready != Ok(0);
            }
        }
        false
    }

    fn count(&mut self, bytes: usize) {
        if self.has_ended {
            self.bytes_since += bytes;
        }
    }
}

fn write_all(to: BorrowedFd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        match nix::unistd::write(to, bytes) {
            Ok(written) => bytes = bytes.get(written..).unwrap_or_default(),
            // Whoever started us may have made the stream non-blocking.
            Err(Errno::EAGAIN) => _ = poll(&mut [PollFd::new(to, PollFlags::POLLOUT)], PollTimeout::NONE),
            Err(Errno::EINTR) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// A daemon that the job started still holds the pipe. We must not wait for it, and closing the pipe would kill it at
/// its next line, so `cat` takes our place.
fn hand_over(from: PipeReader, to: BorrowedFd) {
    if let Ok(to) = to.try_clone_to_owned() {
        let _ = Command::new("cat").stdin(from).stdout(to).stderr(Stdio::null()).spawn();
    }
}
