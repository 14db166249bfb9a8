//! The shell lines that put our commands on a schedule, for this machine, and those that undo them.
//!
//! - A *task* is one of our commands with its schedule: `alert`, `diary`, `archive`, and `review` if it is asked for.
//! - The *host* is the home whose scheduler runs the tasks, or sends their messages for the system's cron.
//! - A *chat* is where messages go, spelt as a job's target is.
//!
//! For example, in a Hermes home whose jobs all report to `telegram:42`, that home is the host, and the task `diary`
//! becomes its script job `cronaudit diary`, which delivers to that chat.

mod chat;
mod commands;
mod crontab;
mod host;
mod language;

use std::path::Path;

use self::chat::ChatChoice;
use self::commands::Commands;
pub use self::commands::Installation;
use self::host::LocalHome;
use super::error::{AppError, Result};
use super::session::Session;
use super::settings::find_config;
use crate::audit::View;
use crate::say::{Lang, Voice, tell};
use crate::source::Source;
use crate::text::shell_word;

const TASK_NAMES: [&str; 4] = ["alert", "diary", "archive", "review"];

pub struct SetupLines {
    /// The language to write the config in.
    pub lang: Lang,
    /// Saves the config, unless one is there.
    pub save: Option<String>,
    /// Adds the jobs and sends a first message. The error says why that cannot be done.
    pub scheduler: Result<Vec<String>>,
    pub crontab: Result<Vec<String>>,
    /// Sends a first message just as the crontab's lines would. `None` if they leave their messages to cron's mail.
    pub crontab_trial: Option<String>,
    /// The chat that the lines send to.
    pub chat: Option<String>,
}

impl Session<'_> {
    /// `deliver` is the chat that the user named, and `ask` the command for `review --ask`.
    pub fn setup_lines(
        &self,
        view: &View,
        here: &Installation,
        deliver: Option<&str>,
        ask: Option<&str>,
    ) -> Result<SetupLines> {
        let (lang, lang_flag) = self.language(view);
        let voice = Voice { lang, ..view.voice() };
        let commands = Commands { request: &self.request, here, lang: lang_flag };
        if self.request.sources.iter().any(|source| source == Path::new("-")) {
            return Err(AppError::usage(voice.pick(
                "a scheduled command cannot read standard input; pass `init` a path",
                "定时执行的命令无法读取标准输入；请给 `init` 传入路径",
            )));
        }
        let hosts = LocalHome::all(&self.sources, view);
        let choice = ChatChoice::of(view, &hosts, deliver, !self.request.jobs.is_empty());
        let has_a_home = self.sources.iter().any(|source| matches!(source, Source::Home(_)));
        let tasks = commands.tasks(has_a_home && !self.request.no_archive, ask, choice.chat());
        let greeting = format!("echo {}", shell_word(&first_message(voice)));

        let (scheduler, send) = match &choice {
            ChatChoice::One(host, chat) => {
                let send = host.hosting.send(host.home.path, chat);
                let mut lines = vec!["failed=".to_owned()];
                for line in tasks.iter().flat_map(|task| host.hosting.add_job(&host.home, task)) {
                    lines.push(format!("{line} || failed=yes"));
                }
                lines.push(format!("[ -z \"$failed\" ] && {greeting} | ({send})"));
                (Ok(lines), here.with_path_for(host.hosting.program(), &send))
            }
            other => (Err(other.refusal(voice)), None),
        };
        let crontab = match &choice {
            ChatChoice::One(host, _) if send.is_none() && deliver.is_some() => {
                let program = host.hosting.program();
                Err(AppError::usage(tell!(
                    voice,
                    en: "`{program}` is not on your PATH, so a cron line could not send to that chat",
                    zh: "PATH 中没有 `{program}`，cron 行无法向该聊天发送消息"
                )))
            }
            ChatChoice::Several(_) | ChatChoice::Unusable(..) => Err(choice.refusal(voice)),
            _ => Ok(tasks.iter().map(|task| crontab::line(task, send.as_deref(), &commands, voice)).collect()),
        };
        let lines = SetupLines {
            lang,
            save: commands.save_config(deliver),
            scheduler,
            crontab,
            crontab_trial: send
                .map(|send| format!("{greeting} | env -i HOME=\"$HOME\" /bin/sh -c {}", shell_word(&send))),
            chat: choice.chat().map(str::to_owned),
        };
        let all = lines.scheduler.iter().chain(&lines.crontab).flatten().chain(&lines.save);
        ensure_single_lines(all, voice)?;
        Ok(lines)
    }

    /// The lines that take our jobs out of each home's scheduler.
    pub fn scheduler_removal(&self, view: &View) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for host in LocalHome::all(&self.sources, view) {
            lines.extend(TASK_NAMES.iter().flat_map(|name| host.hosting.remove_job(&host.home, name)));
        }
        ensure_single_lines(lines.iter(), view.voice())?;
        Ok(lines)
    }

    /// The line that takes our lines for these sources out of the user's crontab.
    pub fn crontab_removal(&self, here: &Installation) -> String {
        crontab::removal(&TASK_NAMES, &Commands { request: &self.request, here, lang: None })
    }

    /// The language to speak, and the same if the scheduled commands must be told it. A config says it by itself.
    fn language(&self, view: &View) -> (Lang, Option<Lang>) {
        if self.request.lang.is_some() || self.request.config.is_some() || find_config(&self.request).is_some() {
            return (view.lang, self.request.lang);
        }
        let lang = language::of_the_home(view);
        (lang, (lang != Lang::default()).then_some(lang))
    }
}

/// It quotes no job, so that it does no harm in the wrong chat.
fn first_message(voice: Voice) -> String {
    tell!(
        voice,
        en: "cronaudit is set up. This chat gets a diary of your scheduled jobs at 07:00, and a message when one needs you.",
        zh: "cronaudit 已设置完成。每天 07:00 会向这个聊天发送定时任务日报，有任务需要处理时也会通知你。"
    )
}

fn ensure_single_lines<'a>(mut lines: impl Iterator<Item = &'a String>, voice: Voice) -> Result<()> {
    if lines.any(|line| line.contains(char::is_control)) {
        return Err(AppError::usage(voice.pick(
            "a path, the chat or the command holds a control character, which no cron line can",
            "路径、聊天或命令中含有控制字符，无法写入 cron 行",
        )));
    }
    Ok(())
}
