//! What a scheduler needs to be told to run cronaudit itself, and to pass on what it prints.

use std::path::Path;

use crate::history::Job;

/// One of our commands, on a schedule.
pub struct Task {
    /// The command's name, such as `diary`.
    pub name: &'static str,
    /// Five fields, as cron reads them.
    pub schedule: &'static str,
    /// For `sh`. It prints a message or nothing, and exits 0 whenever it has a message.
    pub command: String,
    /// The chat that gets its messages and the scheduler's notices of its failure.
    pub chat: Option<String>,
}

/// The home that is to run the tasks.
pub struct HostHome<'a> {
    pub path: &'a Path,
    /// The jobs that it defines now, among which ours may be.
    pub jobs: Vec<&'a Job>,
    /// The name of the zone in which schedules are meant, if it has one.
    pub zone: Option<String>,
}

/// Every result is for a POSIX shell. A chat is spelt as in `Job::targets`.
pub trait Hosting {
    /// The scheduler's own command.
    fn program(&self) -> &'static str;

    /// Whether a message can be sent to this chat from outside a job.
    fn can_send_to(&self, chat: &str) -> bool;

    /// Lines that make a task a job of the home, or bring that job up to date. The last line fails if they did not.
    fn add_job(&self, home: &HostHome, task: &Task) -> Vec<String>;

    /// Lines that undo `add_job`. There are none if the home has no such job.
    fn remove_job(&self, home: &HostHome, task_name: &str) -> Vec<String>;

    /// A command that sends its standard input to a chat. It prints only errors, and fails if it could not send.
    fn send(&self, home: &Path, chat: &str) -> String;
}

/// The name of the job that runs one of our commands. `Job::is_our_own` goes by it.
pub fn job_name(task_name: &str) -> String {
    format!("cronaudit {task_name}")
}
