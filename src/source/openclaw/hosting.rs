//! cronaudit as command jobs of OpenClaw.

use std::path::Path;

use crate::source::hosting::{Hosting, Task};
use crate::text::shell_word;

pub struct CommandJobs;

impl Hosting for CommandJobs {
    fn program(&self) -> &'static str {
        "openclaw"
    }

    /// OpenClaw would announce standard error too, and stays silent only for its token.
    fn add_jobs(&self, home: &Path, tasks: &[Task], target: &str) -> Vec<String> {
        let openclaw = "OPENCLAW_STATE_DIR=\"$home\" openclaw";
        let add = |Task { name, schedule, command }: &Task| {
            let command = format!("news=$({{ {command}; }} 2>/dev/null) && printf '%s\\n' \"${{news:-NO_REPLY}}\"");
            format!(
                "{openclaw} cron list --all --json | grep -q 'cronaudit {name}' || {openclaw} cron add \
                 --name 'cronaudit {name}' --cron '{schedule}' --command {} --announce {}",
                shell_word(&command),
                recipient(target, "--to"),
            )
        };
        let home = format!("home={}", shell_word(&home.to_string_lossy()));
        std::iter::once(home).chain(tasks.iter().map(add)).collect()
    }

    fn send(&self, program: &str, home: &Path, target: &str) -> String {
        let (home, recipient) = (shell_word(&home.to_string_lossy()), recipient(target, "--target"));
        format!("OPENCLAW_STATE_DIR={home} {program} message send {recipient} --message \"$news\" >/dev/null")
    }
}

fn recipient(target: &str, chat_flag: &str) -> String {
    match target.split_once(':') {
        Some((channel, chat)) => format!("--channel {} {chat_flag} {}", shell_word(channel), shell_word(chat)),
        None => format!("--channel {}", shell_word(target)),
    }
}
