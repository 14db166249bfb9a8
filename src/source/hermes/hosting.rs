//! cronaudit as script jobs of Hermes.

use std::path::Path;

use crate::source::hosting::{HostHome, Hosting, Task, job_name};
use crate::text::shell_word;

pub struct ScriptJobs;

impl Hosting for ScriptJobs {
    fn program(&self) -> &'static str {
        "hermes"
    }

    /// A platform's name alone stands for its home channel. These words mean something only to a job.
    fn can_send_to(&self, chat: &str) -> bool {
        chat.split(',').all(|chat| !matches!(chat.trim(), "" | "origin" | "all" | "local"))
    }

    /// Hermes runs only files under `scripts/`, with no arguments. It takes a second job of the same name, and exits 0
    /// when it refuses one, so its list is looked at before and after.
    fn add_job(&self, home: &HostHome, task: &Task) -> Vec<String> {
        let hermes = hermes_in(home.path);
        let name = shell_word(&job_name(task.name));
        let script = script_name(task.name);
        let deliver = shell_word(task.chat.as_deref().unwrap_or("local"));
        let is_listed = is_listed(home.path, &script);
        let existing = job_ids(home, &script).pop().unwrap_or_else(|| name.clone());
        let edit = format!("{hermes} cron edit {existing} --deliver {deliver}");
        let create = format!(
            "{hermes} cron create '{}' --name {name} --script {script} --no-agent --deliver {deliver}",
            task.schedule
        );
        vec![
            format!(
                "mkdir -p {} && printf '%s\\n' {} >{}",
                inside(home.path, "scripts"),
                shell_word(&task.command),
                inside(home.path, &format!("scripts/{script}")),
            ),
            format!("if {is_listed}; then {edit}; else {create}; fi </dev/null && {is_listed}"),
        ]
    }

    fn remove_job(&self, home: &HostHome, task_name: &str) -> Vec<String> {
        let script = script_name(task_name);
        let mut lines = Vec::new();
        for id in job_ids(home, &script) {
            lines.push(format!("{} cron remove {id} </dev/null", hermes_in(home.path)));
        }
        if !lines.is_empty() {
            // A job that is still there would fail without its script.
            let file = inside(home.path, &format!("scripts/{script}"));
            lines.push(format!("! {} && rm -f {file}", is_listed(home.path, &script)));
        }
        lines
    }

    /// `--quiet` would hide errors too.
    fn send(&self, home: &Path, chat: &str) -> String {
        let hermes = hermes_in(home);
        if !chat.contains(',') {
            return format!("{hermes} send --to {} >/dev/null", shell_word(chat));
        }
        let chats: Vec<String> = chat.split(',').map(|chat| shell_word(chat.trim())).collect();
        let send = format!("{hermes} send --to \"$chat\" -- \"$text\" >/dev/null");
        format!("text=$(cat); for chat in {}; do {send} || exit; done", chats.join(" "))
    }
}

fn script_name(task_name: &str) -> String {
    format!("cronaudit-{task_name}.sh")
}

/// The jobs that run a script, each id as a word for the shell.
fn job_ids(home: &HostHome, script: &str) -> Vec<String> {
    let jobs = home.jobs.iter().filter(|job| job.script.as_ref().is_some_and(|own| own.name == script));
    jobs.map(|job| shell_word(&job.id)).collect()
}

/// A test for a job with this script. A prompt that quotes the same words has backslashes before its quotes.
fn is_listed(home: &Path, script: &str) -> String {
    format!("grep -qs '\"script\": *\"{script}\"' {}", inside(home, "cron/jobs.json"))
}

fn inside(home: &Path, path: &str) -> String {
    shell_word(&home.join(path).to_string_lossy())
}

/// Given only the root, Hermes would go on to the profile that was last made active.
fn hermes_in(home: &Path) -> String {
    let is_a_profile = home.parent().is_some_and(|parent| parent.ends_with("profiles"));
    let profile = if is_a_profile { "" } else { " -p default" };
    format!("HERMES_HOME={} hermes{profile}", shell_word(&home.to_string_lossy()))
}
