//! What the words of a call or a task say about its purpose.

use crate::history::{Role, ToolCall};

/// Starts of words, so that `push` also stands for `pushover`.
#[rustfmt::skip]
const HANDING_OVER: &[&str] = &[
    "push", "publish", "send", "post", "upload", "deploy", "notify", "submit", "sync", "backup", "rsync", "rclone",
    "scp", "mail",
];
/// Subcommands that change nothing, as in `gh repo view` or `systemctl status`.
const LOOKING: &[&str] = &["view", "status", "info", "show", "list", "ls", "ps", "describe", "version", "whoami"];
/// How many words into a command its subcommand may stand.
const SUBCOMMAND_WORDS: usize = 2;
/// Programs that print a line for each file that they handle.
const LISTING_FILES: &[&str] = &["tar", "zip", "unzip", "rsync", "rclone", "restic", "borg", "make"];
const GIT_LISTING_FILES: &[&str] = &["add", "commit", "push", "pull", "fetch", "clone", "status"];
const GIT_SHOWING_DATA: &[&str] = &["log", "diff", "show", "grep"];
#[rustfmt::skip]
const LOOKING_UP: &[&str] = &[
    "search", "research", "look up", "fetch", "scan", "scrape", "crawl", "monitor", "check ", "latest", "news",
    "http://", "https://", ".py", ".sh", "搜索", "检索", "查询", "抓取", "获取", "扫描", "监控", "检查", "最新", "新闻",
];
const NOTES: &[&str] = &["memory", "memories", "记忆"];

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a task asks for something that only a tool can find out.
pub fn asks_for_a_lookup(task: &str) -> bool {
    let task = task.to_lowercase();
    LOOKING_UP.iter().any(|sign| task.contains(sign))
}

/// Whether a text or a path speaks of the notes that an agent keeps for itself.
pub fn is_about_notes(text: &str) -> bool {
    let text = text.to_lowercase();
    NOTES.iter().any(|sign| text.contains(sign))
}

/// Whether the call pushes, sends or publishes something.
pub fn hands_over_a_result(call: &ToolCall) -> bool {
    if call.role != Role::Act || only_looks(call) {
        return call.role == Role::Report;
    }
    let aim = format!("{} {}", call.asked.tool, call.asked.subject).to_lowercase();
    words_of(&aim).any(|word| HANDING_OVER.iter().any(|verb| word.starts_with(verb)))
}

/// Whether the call asks for the state of something, and brings no data that a report could be made of.
pub fn only_looks(call: &ToolCall) -> bool {
    if call.role != Role::Act {
        return matches!(call.role, Role::Probe | Role::Measure | Role::SetUp);
    }
    last_statement(call).split_whitespace().skip(1).take(SUBCOMMAND_WORDS).any(|word| LOOKING.contains(&word))
}

fn last_statement(call: &ToolCall) -> &str {
    call.asked.subject.rsplit("&&").next().unwrap_or_default()
}

/// Whether a prompt asks for this very call: its tool, its script or address, or its command.
pub fn is_named_in(prompt: &str, call: &ToolCall) -> bool {
    // A plain word such as `exec` or `message` may stand in any prompt.
    if call.asked.tool.contains('_') && prompt.contains(&*call.asked.tool) {
        return true;
    }
    let words: Vec<&str> = last_statement(call).split_whitespace().collect();
    if words.len() > 1 && prompt.contains(&words[..2].join(" ")) {
        return true;
    }
    let bare_words = words.iter().map(|word| word.trim_matches(['"', '\'']).trim_start_matches("./"));
    let mut names = bare_words.flat_map(|word| word.split('/')).filter(|name| name.len() > 3 && name.contains('.'));
    names.any(|name| prompt.contains(name))
}

/// Whether the output only tells of the command's progress, so that nobody needs all of it.
pub fn prints_only_progress(call: &ToolCall) -> bool {
    let has_any = |wanted: &[&str]| words_of(&call.asked.subject).any(|word| wanted.contains(&word));
    match call.role {
        Role::Report | Role::SetUp | Role::Write => true,
        Role::Act | Role::Inspect if has_any(&["git"]) => has_any(GIT_LISTING_FILES) && !has_any(GIT_SHOWING_DATA),
        Role::Act => has_any(LISTING_FILES) || hands_over_a_result(call),
        _ => false,
    }
}

/// Whether a later call's subject holds a telling word of an earlier one's.
pub fn is_aimed_alike(earlier: &ToolCall, later: &ToolCall) -> bool {
    let words = words_of(&earlier.asked.subject);
    let mut names = words.filter(|word| word.len() > 3 && !matches!(*word, "curl" | "http" | "https"));
    names.any(|name| later.asked.subject.contains(name))
}
