//! Which chat gets the diary and the alerts. They quote every job, so it is never a guess.

use std::collections::BTreeMap;

use super::host::LocalHome;
use crate::app::error::AppError;
use crate::audit::View;
use crate::say::{Count, Voice, tell};
use crate::text::excerpt;

const CHATS_LISTED: usize = 20;

/// Each chat that jobs report to, with those jobs.
type Chats = BTreeMap<String, Vec<ReportingJob>>;

pub struct ReportingJob {
    name: String,
    home: String,
}

pub enum ChatChoice<'a> {
    /// The user named it, or all jobs report to it.
    One(&'a LocalHome<'a>, String),
    Several(Chats),
    /// The user named one that the scheduler cannot send to. The jobs' own may help.
    Unusable(String, Chats),
    /// No job names a chat that can be sent to.
    Unknown,
    /// No source is a scheduler's folder on this machine.
    NoHost,
}

impl<'a> ChatChoice<'a> {
    /// `ignores_view` if the view leaves out jobs that the scheduled commands will quote.
    pub fn of(view: &View, hosts: &'a [LocalHome<'a>], named: Option<&str>, ignores_view: bool) -> ChatChoice<'a> {
        if hosts.is_empty() {
            return ChatChoice::NoHost;
        }
        let chats = chats_of(view, ignores_view);
        if let Some(named) = named.map(str::trim) {
            let found = sent_by_a_host(named, &chats, hosts);
            let completed = || sent_by_a_host(only_chat_on(named, &chats)?, &chats, hosts);
            return found.or_else(completed).unwrap_or_else(|| ChatChoice::Unusable(named.to_owned(), chats));
        }
        if chats.len() > 1 {
            return ChatChoice::Several(chats);
        }
        let only = chats.keys().next().filter(|chat| is_plain(chat));
        only.and_then(|chat| sent_by_a_host(chat, &chats, hosts)).unwrap_or(ChatChoice::Unknown)
    }

    pub fn chat(&self) -> Option<&str> {
        match self {
            ChatChoice::One(_, chat) => Some(chat),
            _ => None,
        }
    }

    /// Why there are no lines, for any choice but `One`.
    pub fn refusal(&self, voice: Voice) -> AppError {
        match self {
            ChatChoice::Several(chats) => {
                let message = voice.pick(
                    "the jobs report to several chats, and the diary quotes every job. Name your own with --deliver:",
                    "任务分别发往多个聊天，而日报会引用所有任务的内容。请用 --deliver 指定你自己的聊天：",
                );
                with_chats(AppError::usage(message), chats, voice)
            }
            ChatChoice::Unusable(named, chats) => {
                let message = tell!(
                    voice,
                    en: "the scheduler cannot send to `{named}`; name a channel and a chat, such as --deliver telegram:1234",
                    zh: "调度器无法发送到 `{named}`；请同时指定渠道和聊天，例如 --deliver telegram:1234",
                    named = excerpt(named, 80),
                );
                with_chats(AppError::usage(message), chats, voice)
            }
            ChatChoice::NoHost => AppError::usage(voice.pick(
                "the source is no scheduler's folder; use --lines cron",
                "数据来源不是调度器的目录；请使用 --lines cron",
            )),
            ChatChoice::One(..) | ChatChoice::Unknown => AppError::usage(voice.pick(
                "no job names a chat; name yours with --deliver, such as --deliver telegram:1234",
                "没有任务指定聊天；请用 --deliver 指定，例如 --deliver telegram:1234",
            )),
        }
    }
}

/// The chats of the jobs that a diary may quote. Where our own jobs send was not the choice of any other.
fn chats_of(view: &View, ignores_view: bool) -> Chats {
    let history = &view.audit.history;
    let mut chats = Chats::new();
    for (id, job) in history.jobs_with_ids() {
        let has_run_lately = job.runs.last().is_some_and(|run| run.at >= view.window.from);
        let is_quoted = (ignores_view || view.jobs.contains(&id)) && (has_run_lately || !job.is_retired());
        if !is_quoted || job.is_our_own() {
            continue;
        }
        // An address that takes posts has no readers.
        for chat in job.targets.iter().filter(|target| !target.starts_with("webhook")) {
            let job = ReportingJob { name: job.name.clone(), home: history.profile_of(job).home.clone() };
            chats.entry(chat.clone()).or_default().push(job);
        }
    }
    chats
}

/// A home whose own jobs report to the chat is known to reach it, and comes first.
fn sent_by_a_host<'a>(chat: &str, chats: &Chats, hosts: &'a [LocalHome<'a>]) -> Option<ChatChoice<'a>> {
    let jobs = chats.get(chat).map(Vec::as_slice).unwrap_or_default();
    let able = hosts.iter().filter(|host| host.hosting.can_send_to(chat));
    let host = able.min_by_key(|host| !jobs.iter().any(|job| job.home == host.label))?;
    Some(ChatChoice::One(host, chat.to_owned()))
}

/// The chat that a channel's name alone means, if jobs report to just one there.
fn only_chat_on<'c>(channel: &str, chats: &'c Chats) -> Option<&'c str> {
    let mut there = chats.keys().filter(|chat| chat.split([':', '@']).next() == Some(channel));
    match (there.next(), there.next()) {
        (Some(only), None) if is_plain(only) => Some(only),
        _ => None,
    }
}

/// A target that was masked or cut as it was read is of no use.
fn is_plain(chat: &str) -> bool {
    chat.chars().all(|c| c.is_alphanumeric() || ":_-@#.+!=/ ".contains(c))
}

fn with_chats(mut error: AppError, chats: &Chats, voice: Voice) -> AppError {
    for (chat, jobs) in chats.iter().take(CHATS_LISTED) {
        error = error.hint(tell!(
            voice,
            en: "  {chat}  {count}, such as {name}",
            zh: "  {chat}  {count}，例如 {name}",
            chat = excerpt(chat, 200),
            count = Count::of(jobs.len(), "job", "个任务"),
            name = jobs.first().map(|job| excerpt(&job.name, 40)),
        ));
    }
    error
}
