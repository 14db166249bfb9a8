//! cronaudit as command jobs of OpenClaw.

use std::path::Path;

use crate::source::hosting::{HostHome, Hosting, Task, job_name};
use crate::text::shell_word;

/// How long a job may take. OpenClaw's own limit is too short for a model to read a few dozen runs.
const TIMEOUT_SECONDS: u32 = 3_000;

pub struct CommandJobs;

impl Hosting for CommandJobs {
    fn program(&self) -> &'static str {
        "openclaw"
    }

    fn can_send_to(&self, chat: &str) -> bool {
        Route::parse(chat).is_some()
    }

    /// A job with a declaration key is added once, and updated after that. One that has none is edited by its id.
    fn add_job(&self, home: &HostHome, task: &Task) -> Vec<String> {
        let openclaw = openclaw_in(home.path);
        let route = task.chat.as_deref().and_then(Route::parse);
        let settings = settings(task, route.as_ref(), home.zone.as_deref());
        let name = shell_word(&job_name(task.name));
        let add = format!("{openclaw} cron add --name {name} {settings} --declaration-key cronaudit-{}", task.name);
        let Some(id) = job_ids(home, task.name).pop() else {
            return vec![format!("{add} </dev/null >/dev/null")];
        };
        // An edit keeps whatever it does not name.
        let cleared = match route {
            Some(Route { account: None, .. }) => " --clear-thread-id --clear-account",
            Some(_) => " --clear-thread-id",
            None => "",
        };
        vec![format!("{openclaw} cron edit {id} {settings}{cleared} </dev/null >/dev/null")]
    }

    fn remove_job(&self, home: &HostHome, task_name: &str) -> Vec<String> {
        let openclaw = openclaw_in(home.path);
        job_ids(home, task_name).iter().map(|id| format!("{openclaw} cron rm {id} </dev/null >/dev/null")).collect()
    }

    fn send(&self, home: &Path, chat: &str) -> String {
        let route = Route::parse(chat).map(|route| route.flags("--target")).unwrap_or_default();
        format!("{} message send {route} --message \"$(cat)\" >/dev/null", openclaw_in(home))
    }
}

/// The flags that `cron add` and `cron edit` share.
fn settings(task: &Task, route: Option<&Route>, zone: Option<&str>) -> String {
    let command = match route {
        Some(_) => for_announcing(&task.command),
        None => format!("{} && echo NO_REPLY", task.command),
    };
    let mut flags = vec![format!("--cron '{}' --command {}", task.schedule, shell_word(&command))];
    flags.push(match route {
        Some(route) => format!("--announce {}", route.flags("--to")),
        None => "--no-deliver".to_owned(),
    });
    flags.extend(zone.map(|zone| format!("--tz {}", shell_word(zone))));
    flags.push(format!("--timeout-seconds {TIMEOUT_SECONDS}"));
    flags.join(" ")
}

/// OpenClaw stays silent only for its token, and announces standard error too. So that is held back, unless it says why
/// the command failed.
fn for_announcing(command: &str) -> String {
    let news = format!(r#"news=$({command}) && printf '%s\n' "${{news:-NO_REPLY}}" >&3"#);
    format!(r#"exec 3>&1; errors=$({{ {news}; }} 2>&1) || {{ code=$?; printf '%s\n' "$errors" >&2; exit $code; }}"#)
}

/// Our jobs for a task, each id as a word for the shell.
fn job_ids(home: &HostHome, task_name: &str) -> Vec<String> {
    let name = job_name(task_name);
    let ours = home.jobs.iter().filter(|job| job.is_our_own() && job.name == name);
    ours.map(|job| shell_word(&job.id)).collect()
}

fn openclaw_in(home: &Path) -> String {
    format!("OPENCLAW_STATE_DIR={} openclaw", shell_word(&home.to_string_lossy()))
}

/// A chat, spelt `CHANNEL:TO`, or `CHANNEL@ACCOUNT:TO` where a channel has several accounts.
struct Route<'a> {
    channel: &'a str,
    account: Option<&'a str>,
    to: &'a str,
}

impl<'a> Route<'a> {
    /// `None` unless it names both a channel and a chat in it. `last` means something only to a job.
    fn parse(chat: &'a str) -> Option<Route<'a>> {
        let (sender, to) = chat.split_once(':')?;
        let (channel, account) = match sender.split_once('@') {
            Some((channel, account)) => (channel, Some(account)),
            None => (sender, None),
        };
        if to.is_empty() || matches!(channel, "" | "last" | "webhook") {
            return None;
        }
        Some(Route { channel, account, to })
    }

    fn flags(&self, chat_flag: &str) -> String {
        let account = self.account.map(|account| format!(" --account {}", shell_word(account))).unwrap_or_default();
        format!("--channel {} {chat_flag} {}{account}", shell_word(self.channel), shell_word(self.to))
    }
}
