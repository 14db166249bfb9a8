//! cronaudit as script jobs of Hermes.

use std::path::Path;

use crate::source::hosting::{Hosting, Task};
use crate::text::shell_word;

pub struct ScriptJobs;

impl Hosting for ScriptJobs {
    fn program(&self) -> &'static str {
        "hermes"
    }

    /// Hermes runs only files under `scripts/`, with no arguments, and takes a second job of the same name.
    fn add_jobs(&self, home: &Path, tasks: &[Task], target: &str) -> Vec<String> {
        let (hermes, target) = (in_home("hermes", home, "\"$home\""), shell_word(target));
        let mut lines = vec![format!("home={}; mkdir -p \"$home/scripts\"", shell_word(&home.to_string_lossy()))];
        for Task { name, schedule, command } in tasks {
            let script = format!("cronaudit-{name}.sh");
            lines.push(format!("printf '%s\\n' {} >\"$home/scripts/{script}\"", shell_word(command)));
            lines.push(format!(
                "grep -qs {script} \"$home/cron/jobs.json\" || {hermes} cron create '{schedule}' \
                 --name 'cronaudit {name}' --script {script} --no-agent --deliver {target}"
            ));
        }
        lines
    }

    fn send(&self, program: &str, home: &Path, target: &str) -> String {
        let hermes = in_home(program, home, &shell_word(&home.to_string_lossy()));
        format!("{hermes} send --quiet --to {} -- \"$news\"", shell_word(target))
    }
}

/// Given only the root, Hermes would go on to the profile that was last made active.
fn in_home(program: &str, home: &Path, spelt: &str) -> String {
    let is_a_profile = home.parent().is_some_and(|parent| parent.ends_with("profiles"));
    format!("HERMES_HOME={spelt} {program}{}", if is_a_profile { "" } else { " -p default" })
}
