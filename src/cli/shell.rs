//! Runs a command that the user named in a flag: text in, text out, within a time limit.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::limits::COMMAND_OUTPUT_BYTES;
use crate::say::{Message, Seconds, Words, say};
use crate::text::{excerpt, lossy, masked};

const POLL: Duration = Duration::from_millis(5);
/// How long to wait for the last output of a command that has ended.
const LAST_OUTPUT: Duration = Duration::from_secs(2);

/// What the command printed, if it exited 0. Whatever it started is ended with it.
pub fn run(command: &str, input: &str, limit: Seconds) -> Result<String, Message> {
    let group = ProcessGroup::new().map_err(not_run)?;
    let mut child = group.start(command).map_err(not_run)?;
    write_in_background(child.stdin.take(), input.to_owned());
    let stdout = read_in_background(child.stdout.take());
    let stderr = read_in_background(child.stderr.take());
    let status = wait(&mut child, limit.0);
    drop(group);
    let Some(status) = status.map_err(not_run)? else {
        // It may have left the group. If it has ended already, there is nothing to do.
        let _ = child.kill().and_then(|()| child.wait());
        return Err(say!(en: "it was stopped after {limit}", zh: "超过 {limit}，已被终止", limit));
    };
    let printed = stdout.recv_timeout(LAST_OUTPUT).unwrap_or_default();
    if printed.len() > COMMAND_OUTPUT_BYTES {
        return Err(
            say!(en: "it printed over {COMMAND_OUTPUT_BYTES} bytes", zh: "其输出超过 {COMMAND_OUTPUT_BYTES} 字节"),
        );
    }
    if !status.success() {
        let complaint = stderr.recv_timeout(LAST_OUTPUT).unwrap_or_default();
        return Err(failure(status, last_line(&complaint).or_else(|| last_line(&printed))));
    }
    Ok(lossy(&printed).into_owned())
}

fn not_run(error: io::Error) -> Message {
    say!(en: "it could not be run: {error}", zh: "无法运行：{error}", error = Message::from(&error))
}

fn failure(status: ExitStatus, last_words: Option<Message>) -> Message {
    let how = match status.code() {
        Some(code) => say!(en: "it exited with {code}", zh: "其退出码为 {code}"),
        None => say!(en: "a signal ended it", zh: "它被信号终止"),
    };
    Message::join(std::iter::once(how).chain(last_words).collect(), Words::COLON)
}

fn last_line(output: &[u8]) -> Option<Message> {
    let output = lossy(output);
    Some(Message::verbatim(excerpt(masked(output.trim()).lines().last()?, 200)))
}

/// `None` if the time ran out.
fn wait(child: &mut Child, seconds: f64) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || started.elapsed().as_secs_f64() > seconds {
            return Ok(status);
        }
        thread::sleep(POLL);
    }
}

/// A command need not read its input, so a failed write is no error.
fn write_in_background(pipe: Option<impl Write + Send + 'static>, input: String) {
    thread::spawn(move || pipe.map(|mut pipe| pipe.write_all(input.as_bytes())));
}

/// Reads one byte past the limit and then closes the pipe, which ends a command that prints without end.
fn read_in_background(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(pipe) = pipe {
            // What was read before an error is still the command's output.
            let _ = pipe.take(COMMAND_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes);
        }
        sender.send(bytes)
    });
    receiver
}

/// A process group that is killed when this is dropped, or when cronaudit ends in any way.
///
/// Ctrl-C does not reach another group, and no handler sees a `kill -9`. So the group's leader is a shell that waits
/// for its input to close, which both bring about, and then kills its own group.
struct ProcessGroup {
    leader: Child,
}

impl ProcessGroup {
    fn new() -> io::Result<ProcessGroup> {
        let mut leader = shell_in_group("trap '' HUP INT TERM TTIN TTOU; read -r line; kill -s KILL 0", 0)?;
        let leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(ProcessGroup { leader })
    }

    fn start(&self, command: &str) -> io::Result<Child> {
        let mut shell = shell_in_group(command, self.leader.id())?;
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the leader's input first.
        let _ = self.leader.wait();
    }
}

/// Group 0 is a new one.
#[cfg(unix)]
fn shell_in_group(script: &str, group: u32) -> io::Result<Command> {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(script).process_group(group.cast_signed());
    Ok(shell)
}

#[cfg(not(unix))]
fn shell_in_group(_script: &str, _group: u32) -> io::Result<Command> {
    Err(io::ErrorKind::Unsupported.into())
}
