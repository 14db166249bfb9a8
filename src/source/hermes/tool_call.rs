//! Reads what an agent asked its tools to do.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{command, snippet};
use crate::history::Role;

/// One entry of a message's `tool_calls`.
pub struct Request {
    pub id: String,
    pub tool: String,
    /// The whole command, path, address or query.
    pub subject: String,
    /// The Python that it runs, if any.
    pub code: String,
    pub digest: u32,
}

/// The arguments are JSON, as a rule inside a string.
#[derive(Deserialize)]
struct Entry<Json> {
    id: Option<String>,
    function: Option<Function<Json>>,
    name: Option<String>,
    arguments: Option<Json>,
}

#[derive(Deserialize)]
struct Function<Json> {
    name: Option<String>,
    arguments: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Option<&'a RawValue>,
    path: Option<&'a RawValue>,
    url: Option<&'a RawValue>,
    urls: Option<&'a RawValue>,
    query: Option<&'a RawValue>,
    goal: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    code: Option<&'a RawValue>,
}

/// `None` if the column is not a list of calls.
pub fn requests(column: &str) -> Option<Vec<Request>> {
    parse(column, |arguments: String| arguments)
        .or_else(|| parse(column, |arguments: &RawValue| unquoted(arguments).into_owned()))
}

fn parse<'a, Json: Deserialize<'a>>(column: &'a str, as_text: impl Fn(Json) -> String) -> Option<Vec<Request>> {
    let entries: Vec<Entry<Json>> = serde_json::from_str(column).ok()?;
    let request = |entry: Entry<Json>| {
        let Function { name, arguments } =
            entry.function.unwrap_or(Function { name: entry.name, arguments: entry.arguments });
        let arguments = arguments.map(&as_text).unwrap_or_default();
        let Arguments { command, path, url, urls, query, goal, name: named, code } =
            arguments.starts_with('{').then(|| serde_json::from_str(&arguments).ok()).flatten().unwrap_or_default();
        let subject = command.or(path).or(url).or(urls).or(query).or(goal).or(named);
        Request {
            id: entry.id.unwrap_or_default(),
            tool: name.unwrap_or_default(),
            subject: subject.map(unquoted).unwrap_or_default().into_owned(),
            code: code.map(unquoted).unwrap_or_default().into_owned(),
            digest: crate::text::digest(arguments.as_bytes()),
        }
    };
    Some(entries.into_iter().map(request).collect())
}

/// A JSON string's content, or any other value as it is written.
pub fn unquoted(value: &RawValue) -> Cow<'_, str> {
    match value.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        Some(escaped) => serde_json::from_str::<String>(value.get()).map_or(escaped.into(), Cow::Owned),
        None => value.get().into(),
    }
}

pub const DELEGATE: &str = "delegate_task";

pub fn role(tool: &str, subject: &str, code: &str) -> Role {
    const READING_VERBS: [&str; 7] = ["get", "list", "search", "read", "fetch", "query", "find"];
    match tool {
        "terminal" => command::role(subject),
        "execute_code" => snippet::role(code),
        "send_message" => Role::Report,
        "browser_snapshot" | "browser_scroll" | "browser_console" | "browser_vision" | "browser_get_images" => {
            Role::Browse
        }
        "todo" | "memory" | "clarify" | "skill_view" | "skills_list" | "tool_search" | "tool_describe"
        | "browser_close" => Role::Bookkeeping,
        "read_file" | "search_files" | "session_search" => Role::Inspect,
        "write_file" | "patch" | "skill_manage" => Role::Write,
        _ if tool.starts_with("web_") || tool.starts_with("browser_") => Role::Fetch,
        _ if tool.split('_').any(|word| READING_VERBS.contains(&word)) => Role::Fetch,
        _ => Role::Act,
    }
}
