//! Starts the job with its output in pipes, and follows it to its end.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use nix::sys::stat::fstat;

use super::capture::Capture;
use super::relay::relay;
use super::signals::{self, CaughtSignals};
use crate::history::Kind;

#[derive(Clone, Copy)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

pub struct Ending {
    pub exit: Exit,
    /// The wrapper was asked to stop while the job ran.
    pub was_stopped: bool,
    pub stdout: Capture,
    /// Empty where both streams went through one pipe.
    pub stderr: Capture,
}

pub fn run(command: &[OsString], kind: Kind, signals: Option<CaughtSignals>) -> Ending {
    follow(command, kind, signals).unwrap_or_else(|error| {
        let program = command.first().map(|program| program.to_string_lossy()).unwrap_or_default();
        // The words and the codes are a shell's, which cron would have used.
        let (code, message) = match error.kind() {
            io::ErrorKind::NotFound => (127, format!("{program}: command not found")),
            _ => (126, format!("{program}: {error}")),
        };
        crate::cli::console::tell("error", &message);
        let mut stderr = Capture::default();
        stderr.push(message.as_bytes());
        Ending { exit: Exit::Code(code), was_stopped: false, stdout: Capture::default(), stderr }
    })
}

fn follow(command: &[OsString], kind: Kind, signals: Option<CaughtSignals>) -> io::Result<Ending> {
    let (from_stdout, stdout) = io::pipe()?;
    let (from_stderr, mut stderr) = io::pipe()?;
    // Two pipes would mix up the order of lines that go to one place. An agent's answer is worth that.
    if kind == Kind::Script && streams_go_to_one_place() {
        stderr = stdout.try_clone()?;
    }
    let (job_ended, tell_of_the_end): (PipeReader, PipeWriter) = io::pipe()?;
    let mut job = start(command, stdout, stderr)?;
    // Masking is set up while the job runs, so that its end need not wait for that.
    let _ = std::thread::Builder::new().spawn(|| crate::text::may_hold_a_secret(""));
    std::thread::scope(|scope| {
        let stdout = scope.spawn(|| relay(from_stdout, io::stdout().as_fd(), &job_ended, Capture::for_output(kind)));
        let stderr = scope.spawn(|| relay(from_stderr, io::stderr().as_fd(), &job_ended, Capture::default()));
        let waited = signals::wait_for(&mut job, signals);
        drop(tell_of_the_end);
        let (status, was_stopped) = waited?;
        Ok(Ending {
            exit: status.signal().map_or(Exit::Code(status.code().unwrap_or(1)), Exit::Signal),
            was_stopped,
            stdout: stdout.join().unwrap_or_default(),
            stderr: stderr.join().unwrap_or_default(),
        })
    })
}

/// As under cron, in a terminal, and after `2>&1`.
fn streams_go_to_one_place() -> bool {
    match (fstat(io::stdout()), fstat(io::stderr())) {
        (Ok(out), Ok(err)) => out.st_dev == err.st_dev && out.st_ino == err.st_ino,
        _ => false,
    }
}

fn start(command: &[OsString], stdout: PipeWriter, stderr: PipeWriter) -> io::Result<Child> {
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::NotFound)?;
    match Command::new(program).args(arguments).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn() {
        // A script with no `#!` line runs from a crontab, because a shell reads it.
        Err(error) if error.raw_os_error() == Some(nix::libc::ENOEXEC) => Command::new("/bin/sh")
            .args(["-c", r#"exec "$0" "$@""#])
            .args(command)
            .stdout(stdout)
            .stderr(stderr)
            .spawn(),
        started => started,
    }
}
