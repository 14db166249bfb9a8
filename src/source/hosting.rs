//! What a scheduler needs to be told to run cronaudit itself, and to pass on what it prints.

use std::path::Path;

/// One of our commands, on a schedule.
pub struct Task {
    pub name: &'static str,
    /// Five fields, as cron reads them.
    pub schedule: &'static str,
    /// For `sh`. It prints a message or nothing, and exits 0 whenever it has a message.
    pub command: String,
}

/// Every result is for a POSIX shell. A target is spelt as in `Job::targets`.
pub trait Hosting {
    /// The scheduler's own command.
    fn program(&self) -> &'static str;

    /// Lines that make each task a job of the home. Run twice, they add nothing twice.
    fn add_jobs(&self, home: &Path, tasks: &[Task], target: &str) -> Vec<String>;

    /// A command that sends the text in `$news`, given the quoted path of the program.
    fn send(&self, program: &str, home: &Path, target: &str) -> String;
}
