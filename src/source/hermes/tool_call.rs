//! Reads what an agent asked its tools to do.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{command, snippet};
use crate::history::Role;
use crate::source::reading::Reading;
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
    function: Option<Function<'a>>,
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

/// A scheduled job makes the same calls run after run, and only their ids differ. So the lists of one call that have
/// been parsed are kept, by their text from `"function":` on.
#[derive(Default)]
pub struct KnownCalls(FxHashMap<Box<[u8]>, Rc<Call>>);

impl KnownCalls {
    pub fn recall(&self, column: &[u8]) -> Option<Request> {
        let (id, rest) = id_and_function(column)?;
        Some(Request { id: CallId::of(id), call: self.0.get(rest)?.clone() })
    }

    /// `None` if the column is not a list of calls.
    pub fn parse(&mut self, column: &str, reading: Reading) -> Option<Vec<Request>> {
        let request = |Entry { id, function, name, arguments }| Request {
            id: CallId::of(id.map(unquoted).unwrap_or_default().as_bytes()),
            call: Rc::new(Call::new(function.unwrap_or(Function { name, arguments }), reading)),
        };
        let requests: Vec<Request> =
            serde_json::from_str::<Vec<Entry>>(column).ok()?.into_iter().map(request).collect();
        if let ([only], Some((_, rest))) = (&requests[..], id_and_function(column.as_bytes())) {
            self.0.insert(rest.into(), only.call.clone());
        }
        Some(requests)
    }
}

/// Splits a list as Hermes writes it: the id first, then only plain fields, then the function.
fn id_and_function(column: &[u8]) -> Option<(&[u8], &[u8])> {
    static FUNCTION: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"function\":"));
    let fields = column.strip_prefix(b"[{\"id\":").filter(|_| column.len() <= LONGEST_REMEMBERED)?;
    let (before, rest) = fields.split_at(FUNCTION.find(fields)?);
    let id =
        before.trim_ascii_start().strip_prefix(b"\"").filter(|_| memchr::memchr2(b'{', b'\\', before).is_none())?;
    Some((&id[..memchr::memchr(b'"', id)?], rest))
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
            tool: reading.keep(&tool, SUBJECT_BYTES).into(),
            kept_subject: head(&masked, SUBJECT_BYTES).into(),
            subject,
            code,
            digest: crate::text::digest(arguments.as_bytes()),
        }
    }

    /// A call of which only the result could be read.
    pub fn unread(tool: &str, reading: Reading) -> Call {
        let (subject, kept_subject, code) = Default::default();
        let kept = reading.keep(tool, SUBJECT_BYTES).into();
        Call { tool: kept, role: role(tool, "", ""), subject, kept_subject, code, digest: 0 }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(id: &str, command: &str) -> String {
        let arguments = format!(r#""{{\"command\": \"{command}\"}}""#);
        format!(r#"{{"id": "{id}", "type": "function", "function": {{"name": "terminal", "arguments": {arguments}}}}}"#)
    }

    #[test]
    fn only_the_same_call_is_recalled_and_under_its_own_id() {
        let mut known = KnownCalls::default();
        let (curl, date) = (entry("a", "curl x"), entry("b", "date"));
        for column in [format!("[{curl}]"), format!("[{date}, {curl}]")] {
            known.parse(&column, Reading::for_tests()).unwrap();
        }
        let recall = |column: String| known.recall(column.as_bytes());
        let again = recall(format!("[{}]", entry("c", "curl x"))).unwrap();
        assert!(again.id == CallId::of(b"c") && again.call.subject == "curl x" && again.call.role == Role::Fetch);
        assert!(recall(format!("[{}]", entry("c", "curl y"))).is_none());
        assert!(recall(format!("[{date}, {curl}]")).is_none());
        assert!(recall(format!(r#"[{{"id": "z", "name": "todo"}}, {curl}]"#)).is_none());
        assert!(recall(format!("[{}]", entry(r"\u0063", "curl x"))).is_none());
    }
}
