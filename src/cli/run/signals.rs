//! Passes on to the job the signals that are sent to its wrapper.

use std::io;
use std::process::{Child, ExitCode, ExitStatus};

use nix::libc::{
    self, SIGABRT, SIGALRM, SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH, SIGXFSZ,
    c_int,
};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

pub type CaughtSignals = SignalsInfo<WithOrigin>;

const ASKING_TO_STOP: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
/// systemd ends a hung service with `SIGABRT`, and follows a request to stop with `SIGCONT`.
const OTHERS_PASSED_ON: [c_int; 6] = [SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGCONT, SIGWINCH];

/// `None` if the system refuses; the job then runs without this.
pub fn catch() -> Option<CaughtSignals> {
    // With `SIGXFSZ` caught, a log that outgrows `ulimit -f` is an error like any other.
    let wanted = ASKING_TO_STOP.into_iter().chain(OTHERS_PASSED_ON).chain([SIGXFSZ]);
    // A job inherits an ignored signal, as from `nohup`, only if we leave it ignored.
    CaughtSignals::new(wanted.filter(|signal| !is_ignored(*signal)).chain([SIGCHLD])).ok()
}

#[expect(unsafe_code, reason = "neither the standard library nor nix can ask this without changing it")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with a null second argument the call only fills in the third.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Waits for the job's end. Also says whether the wrapper was asked to stop meanwhile.
pub fn wait_for(job: &mut Child, signals: Option<CaughtSignals>) -> io::Result<(ExitStatus, bool)> {
    let Some(mut signals) = signals else { return Ok((job.wait()?, false)) };
    let mut was_stopped = false;
    loop {
        // Only this thread reaps the job, so its id cannot have passed to another process when a signal goes to it.
        let status = job.try_wait()?;
        let arrived = if status.is_some() { signals.pending() } else { signals.wait() };
        for origin in arrived {
            let asks_to_stop = ASKING_TO_STOP.contains(&origin.signal);
            was_stopped |= asks_to_stop;
            // The terminal sends Ctrl-C to the job too, and a second one would tell many programs to skip their clean-up.
            let is_from_the_keyboard = matches!(origin.signal, SIGINT | SIGQUIT) && origin.process.is_none();
            let is_for_the_job = asks_to_stop || OTHERS_PASSED_ON.contains(&origin.signal);
            if status.is_none() && is_for_the_job && !is_from_the_keyboard {
                // This fails only if the job has changed its user.
                let _ = Signal::try_from(origin.signal).and_then(|signal| kill(Pid::from_raw(job.id() as i32), signal));
            }
        }
        if let Some(status) = status {
            return Ok((status, was_stopped));
        }
    }
}

/// Ends as the job did, so that a shell or systemd sees the same. Returns a shell's code for it if that fails.
pub fn die_of(signal: c_int) -> ExitCode {
    // A core dump of the wrapper would replace the job's.
    let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    ExitCode::from(128 + signal as u8)
}
