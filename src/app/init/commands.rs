//! Our own commands, spelt so that they work in a scheduler's bare environment.

use std::path::{Path, PathBuf};

use crate::app::request::Request;
use crate::app::settings::CONFIG_NAME;
use crate::say::Lang;
use crate::source::Task;
use crate::text::shell_word;

/// A program that is a script finds these through `PATH`, and may need a newer one than the system's.
const INTERPRETERS: [&str; 2] = ["node", "python3"];

/// What a scheduled command must be told, since it will not inherit it.
pub struct Installation {
    pub binary: PathBuf,
    /// The variables that say where our own files lie.
    pub variables: Vec<(&'static str, String)>,
    /// Where programs are looked for.
    pub search_path: Vec<PathBuf>,
    /// Logs of `run` to read beside the sources, so that a job which is wrapped next week is covered too.
    pub run_logs: Vec<PathBuf>,
}

impl Installation {
    /// A command, with the `PATH` under which it finds `program`. `None` if that is not installed.
    pub(super) fn with_path_for(&self, program: &str, command: &str) -> Option<String> {
        self.folder_of(program)?;
        Some(format!("{}; {command}", self.export_path([program])))
    }

    /// Sets a short `PATH` that finds the same programs as the user's own. Cron limits the length of a line.
    fn export_path<'a>(&self, programs: impl IntoIterator<Item = &'a str>) -> String {
        let needed: Vec<&PathBuf> =
            programs.into_iter().chain(INTERPRETERS).filter_map(|program| self.folder_of(program)).collect();
        let in_order = self.search_path.iter().filter(|folder| needed.contains(folder));
        let mut folders: Vec<String> = Vec::new();
        for folder in in_order.map(|folder| absolute(folder)).chain(["/usr/bin".into(), "/bin".into()]) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        format!("export PATH={}", shell_word(&folders.join(":")))
    }

    fn folder_of(&self, program: &str) -> Option<&PathBuf> {
        self.search_path.iter().find(|folder| !program.contains('/') && folder.join(program).is_file())
    }
}

pub struct Commands<'a> {
    pub request: &'a Request,
    pub here: &'a Installation,
    pub lang: Option<Lang>,
}

impl Commands<'_> {
    pub fn tasks(&self, archives: bool, ask: Option<&str>, chat: Option<&str>) -> Vec<Task> {
        let chat = chat.map(str::to_owned);
        let alert = format!("{} --format markdown", self.command("alert"));
        // Exit 4 comes with a report, which a scheduler would drop for any code but 0.
        let diary = format!("{} || [ $? = 4 ]", self.command("diary"));
        let mut tasks = vec![
            Task { name: "alert", schedule: "*/15 * * * *", command: alert, chat: chat.clone() },
            Task { name: "diary", schedule: "0 7 * * *", command: diary, chat: chat.clone() },
        ];
        if archives {
            let command = format!("{} >/dev/null || [ $? = 4 ]", self.command("archive"));
            tasks.push(Task { name: "archive", schedule: "7 * * * *", command, chat });
        }
        if let Some(ask) = ask {
            // Here exit 4 may mean that the model could not be asked, so it stays a failure.
            let path = self.here.export_path(ask.split(|c: char| c.is_whitespace() || "|;&()'\"".contains(c)));
            let command = format!("{path}; {} --ask {} >/dev/null", self.command("review"), shell_word(ask));
            tasks.push(Task { name: "review", schedule: "37 * * * *", command, chat: None });
        }
        tasks
    }

    /// Saves the config where every command finds it, unless one is there or was named.
    pub fn save_config(&self, deliver: Option<&str>) -> Option<String> {
        if self.request.config.is_some() {
            return None;
        }
        let folder = self.request.machine.config_folder.as_ref()?;
        let file = path_word(&folder.join(CONFIG_NAME));
        let deliver = deliver.map(|chat| format!(" --deliver {}", shell_word(chat))).unwrap_or_default();
        Some(format!(
            "mkdir -p {}; [ -e {file} ] || {}{deliver} --output {file}",
            path_word(folder),
            self.command("init")
        ))
    }

    /// A command with the request's options, and the variables that it needs.
    pub fn command(&self, name: &str) -> String {
        let request = self.request;
        let mut words: Vec<String> =
            self.here.variables.iter().map(|(name, value)| format!("{name}={}", shell_word(value))).collect();
        words.push(path_word(&self.here.binary));
        words.push(self.name_and_sources(name));
        for (flag, file) in [("config", &request.config), ("archive", &request.archive), ("state", &request.state)] {
            words.extend(file.as_ref().map(|file| format!("--{flag} {}", path_word(file))));
        }
        // An archive is of a whole home.
        if name != "archive" {
            words.extend(request.profiles.iter().map(|profile| format!("--profile {}", shell_word(profile))));
        }
        if request.no_archive {
            words.push("--no-archive".to_owned());
        }
        words.extend(request.zone.map(|zone| format!("--tz {}", shell_word(&zone.to_string()))));
        words.extend(self.lang.map(|lang| format!("--lang {lang}")));
        words.join(" ")
    }

    pub fn name_and_sources(&self, name: &str) -> String {
        let sources = &self.request.sources;
        let logs = self.here.run_logs.iter().filter(|log| !sources.contains(log));
        let flags: Vec<String> = sources.iter().chain(logs).map(|source| source_flag(source)).collect();
        format!("{name} {}", flags.join(" "))
    }

    /// The ways in which a command for these sources may begin. A machine may have gained a home since it was written.
    pub fn openings(&self, name: &str) -> Vec<String> {
        self.request.sources.iter().map(|source| format!("{name} {} ", source_flag(source))).collect()
    }
}

fn absolute(path: &Path) -> String {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).to_string_lossy().into_owned()
}

fn source_flag(source: &Path) -> String {
    format!("--source {}", path_word(source))
}

fn path_word(path: &Path) -> String {
    shell_word(&absolute(path))
}
