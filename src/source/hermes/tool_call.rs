//! Reads what an agent asked its tools to do.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::stores::Reading;
use super::{command, snippet};
use crate::history::Role;
use crate::text::head;

const SUBJECT_BYTES: usize = 160;
/// A longer call holds a document, and will hardly come again.
const LONGEST_REMEMBERED: usize = 2_000;

/// One entry of a message's `tool_calls`.
pub struct Request {
    pub id: CallId,
    pub call: Rc<Call>,
}

/// Enough of a call's id to pair it with its result.
#[derive(Clone, Copy, PartialEq)]
pub struct CallId {
    hash: u64,
    length: usize,
}

impl CallId {
    pub fn of(id: &[u8]) -> CallId {
        CallId { hash: FxBuildHasher.hash_one(id), length: id.len() }
    }

    pub fn is_absent(self) -> bool {
        self.length == 0
    }

    /// Some providers number their calls anew in each turn; a long id is random.
    pub fn is_unique(self) -> bool {
        self.length > 12
    }
}

/// A tool with its arguments.
pub struct Call {
    pub tool: Arc<str>,
    pub role: Role,
    /// The whole command, path, address or query.
    pub subject: String,
    /// Its start, without secrets.
    pub kept_subject: Arc<str>,
    /// The Python that it runs, if any.
    pub code: String,
    pub digest: u32,
}

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    function: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    /// JSON, as a rule inside a string.
    arguments: Option<&'a RawValue>,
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

/// The calls met so far, by their JSON: a scheduled job makes the same ones run after run.
#[derive(Default)]
pub struct KnownCalls(FxHashMap<Box<str>, Rc<Call>>);

impl KnownCalls {
    /// `None` if the column is not a list of calls.
    pub fn requests(&mut self, column: &str, reading: Reading) -> Option<Vec<Request>> {
        let entries: Vec<Entry> = serde_json::from_str(column).ok()?;
        let request = |Entry { id, function, name, arguments }| {
            let call = match function {
                Some(function) => self.call(function.get(), reading)?,
                None => Rc::new(Call::new(Function { name, arguments }, reading)),
            };
            Some(Request { id: CallId::of(id.map(unquoted).unwrap_or_default().as_bytes()), call })
        };
        entries.into_iter().map(request).collect()
    }

    fn call(&mut self, function: &str, reading: Reading) -> Option<Rc<Call>> {
        if let Some(known) = self.0.get(function) {
            return Some(known.clone());
        }
        let call = Rc::new(Call::new(serde_json::from_str(function).ok()?, reading));
        if function.len() <= LONGEST_REMEMBERED {
            self.0.insert(function.into(), call.clone());
        }
        Some(call)
    }
}

impl Call {
    fn new(Function { name, arguments }: Function, reading: Reading) -> Call {
        let [tool, arguments] = [name, arguments].map(|field| field.map(unquoted).unwrap_or_default());
        let Arguments { command, path, url, urls, query, goal, name, code } =
            arguments.starts_with('{').then(|| serde_json::from_str(&arguments).ok()).flatten().unwrap_or_default();
        let subject = command.or(path).or(url).or(urls).or(query).or(goal).or(name);
        let [subject, code] = [subject, code].map(|field| field.map(unquoted).unwrap_or_default().into_owned());
        // Masked before it is cut, or the start of a secret could stay.
        let masked = reading.keep(head(&subject, 8 * SUBJECT_BYTES), usize::MAX);
        Call {
            role: role(&tool, &subject, &code),
            tool: tool.into(),
            kept_subject: head(&masked, SUBJECT_BYTES).into(),
            subject,
            code,
            digest: crate::text::digest(arguments.as_bytes()),
        }
    }

    /// A call of which only the result could be read.
    pub fn unread(tool: &str) -> Call {
        let (subject, kept_subject, code) = Default::default();
        Call { tool: tool.into(), role: role(tool, "", ""), subject, kept_subject, code, digest: 0 }
    }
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

fn role(tool: &str, subject: &str, code: &str) -> Role {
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
