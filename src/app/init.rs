//! The shell lines that put `archive`, `alert` and `diary` on a schedule, for this machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::error::{AppError, Result};
use super::request::Request;
use super::session::Session;
use super::settings::CONFIG_NAME;
use crate::history::History;
use crate::source::{Hosting, Source, Task};
use crate::text::shell_word;

/// For a home whose jobs name no chat.
const USUAL_TARGET: &str = "telegram";

/// What a scheduled command must be told, since it will not inherit it.
pub struct Installation {
    pub binary: PathBuf,
    /// The variables that say where our own files lie.
    pub variables: Vec<(&'static str, String)>,
    /// Where programs are looked for.
    pub search_path: Vec<PathBuf>,
}

pub struct SetupLines {
    /// Saves the config, unless one is there.
    pub save: Option<String>,
    /// Empty unless the source is a scheduler's folder.
    pub scheduler: Vec<String>,
    pub crontab: Vec<String>,
    /// The chat that the lines send to.
    pub target: String,
    /// The user or a job named that chat.
    pub is_target_known: bool,
}

impl Session<'_> {
    pub fn setup_lines(&self, history: &History, here: &Installation, target: Option<String>) -> Result<SetupLines> {
        if self.request.sources.iter().any(|source| source == Path::new("-")) {
            return Err(AppError::usage("a scheduled command cannot read standard input; pass `init` a path"));
        }
        let known_target = target.or_else(|| commonest_target(history));
        let target = known_target.clone().unwrap_or_else(|| USUAL_TARGET.to_owned());
        let command = |words: &str| command(&self.request, here, words);
        let homes =
            || self.sources.iter().filter_map(|source| if let Source::Home(home) = source { Some(home) } else { None });
        let archives = homes().next().is_some() && !self.request.no_archive;
        // Exit 4 comes with a report, which a scheduler would drop for any code but 0.
        let task =
            |name, schedule, words| Task { name, schedule, command: format!("{} || [ $? = 4 ]", command(words)) };
        let mut tasks = vec![task("alert", "*/15 * * * *", "alert"), task("diary", "0 7 * * *", "diary")];
        tasks.extend(archives.then(|| task("archive", "7 * * * *", "archive >/dev/null")));

        let host = homes().find_map(|home| Some((home.hosting()?, &*home.path)));
        let send = host
            .filter(|_| known_target.is_some())
            .and_then(|(hosting, home)| Some(hosting.send(&path_word(&find_program(hosting, here)?), home, &target)));
        let config = self.request.machine.config_folder.as_ref().filter(|_| self.request.config.is_none());
        let lines = SetupLines {
            save: config.map(|folder| {
                let (file, folder) = (path_word(&folder.join(CONFIG_NAME)), path_word(folder));
                format!("mkdir -p {folder}; [ -e {file} ] || {} --output {file}", command("init"))
            }),
            scheduler: host.map(|(hosting, home)| hosting.add_jobs(home, &tasks, &target)).unwrap_or_default(),
            crontab: tasks.iter().map(|task| crontab_line(task, send.as_deref())).collect(),
            target,
            is_target_known: known_target.is_some(),
        };
        if lines.save.iter().chain(&lines.scheduler).chain(&lines.crontab).any(|line| line.contains(char::is_control)) {
            return Err(AppError::usage("a path or the target holds a control character, which no cron line can"));
        }
        Ok(lines)
    }
}

/// `words` are the command's name, and what follows its options.
fn command(request: &Request, here: &Installation, words: &str) -> String {
    let (name, rest) = words.split_once(' ').unwrap_or((words, ""));
    let mut line: Vec<String> =
        here.variables.iter().map(|(name, value)| format!("{name}={}", shell_word(value))).collect();
    line.extend([path_word(&here.binary), name.to_owned()]);
    line.extend(request.sources.iter().map(|source| format!("--source {}", path_word(source))));
    let files = [("config", &request.config), ("archive", &request.archive), ("state", &request.state)];
    line.extend(files.iter().filter_map(|(flag, file)| Some(format!("--{flag} {}", path_word(file.as_ref()?)))));
    line.extend(
        request.profiles.iter().filter(|_| name != "archive").map(|name| format!("--profile {}", shell_word(name))),
    );
    line.extend(request.no_archive.then(|| "--no-archive".to_owned()));
    line.extend(request.zone.map(|zone| format!("--tz {}", shell_word(&zone.to_string()))));
    line.extend(request.lang.map(|lang| format!("--lang {lang}")));
    line.extend((!rest.is_empty()).then(|| rest.to_owned()));
    line.join(" ")
}

/// With no command to send it, cron mails what is printed. It takes a bare `%` for a line end.
fn crontab_line(Task { name, schedule, command }: &Task, send: Option<&str>) -> String {
    let command = match send {
        Some(send) if *name != "archive" => format!("news=$({command}); [ -z \"$news\" ] || {send}"),
        _ => command.clone(),
    };
    format!("{schedule} {}", command.replace('%', "\\%"))
}

fn path_word(path: &Path) -> String {
    shell_word(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).to_string_lossy())
}

fn find_program(hosting: &dyn Hosting, here: &Installation) -> Option<PathBuf> {
    here.search_path.iter().map(|folder| folder.join(hosting.program())).find(|path| path.is_file())
}

/// The chat that most active jobs report to. One that is relative to a job, or was masked, is of no use here.
fn commonest_target(history: &History) -> Option<String> {
    let is_plain = |target: &&String| target.chars().all(|c| c.is_alphanumeric() || ":_-@#.+!".contains(c));
    let is_absolute = |target: &&String| !matches!(target.as_str(), "origin" | "all" | "last");
    let mut uses: BTreeMap<&String, usize> = BTreeMap::new();
    for job in history.jobs.iter().filter(|job| !job.is_retired()) {
        job.targets
            .iter()
            .filter(is_plain)
            .filter(is_absolute)
            .for_each(|target| *uses.entry(target).or_default() += 1);
    }
    uses.into_iter().max_by_key(|(_, jobs)| *jobs).map(|(target, _)| target.clone())
}
